"""Transcribing a recording into a source, or attaching one to a written transcript."""

import hashlib
import io
import time
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import IO, Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.utils.text import slugify

from core import speech
from core.accounts import Caller, get_record
from core.errors import Conflict, InvalidRequest, ModelUnavailable, NotFound
from core.jobs.definitions import define_job
from core.jobs.execution import JobContext, JobOwnershipLostError
from core.jobs.models import Job
from core.nlp.sentences import split_sentences
from core.speech import audio, mp3_storage, whisper
from core.speech.alignment import align_transcript
from signals_app.citations import format_timestamp
from signals_app.formats.transcripts.timing import Span, compute_exclusive_spans, is_timed
from signals_app.models import Fragment, Recording, RecordingPiece, Source
from signals_app.schemas.responses import RecordingResponse, SourceImportResponse
from signals_app.services.audio_clips import (
    compute_fragment_spans,
    erase_passage_audio,
    stream_recording,
)
from signals_app.services.invalidation import lock_archive
from signals_app.services.source_revisions import StoredSource
from signals_app.services.sources import (
    SourceOptions,
    find_previous_version,
    import_source,
    query_sources,
    validate_options,
)

# Seconds of the recording that are done, and its length.
Progress = Callable[[float, float], None]

# A transcription yields to queued jobs after this long.
TIME_SLICE_SECONDS = 120
REVIEW_NOTICE = (
    "A machine transcribed it, and cannot tell one speaker from another. Its passages are pending: "
    "check them beside the audio, on the source's page in the admin."
)


@dataclass(frozen=True)
class RecordingImport:
    """A recording to transcribe as a new source, or to attach to the source `attach_to`."""

    caller: Caller
    name: str
    file: IO[bytes]
    options: SourceOptions
    attach_to: str = ""

    def check(self) -> SourceImportResponse:
        """Validate the import without writing, and return the dry run's response."""
        self.caller.require_scope("write")
        seconds = audio.read_header_duration(self.file)
        validate_options(self.name, self.options)
        previous = self._find_source()
        if self.attach_to:
            note = "The recording would be attached to it."
        elif self._is_repeat(previous):
            note = "This recording is already there."
        elif previous and not self.options.replace:
            raise Conflict(
                "There is already a source of this name. Attach the recording to it, "
                "give it another name, or say that it is to replace that source.",
                code="SOURCE_EXISTS",
            )
        else:
            note = f"The recording would be transcribed. {REVIEW_NOTICE}"
        length = [f"It lasts {format_timestamp(seconds)}."] if seconds else []
        return self._build_summary(previous, [*length, note])

    def enqueue(self) -> Job:
        self.check()
        self.file.seek(0)
        # A `read` key can list jobs, so this one shows nothing that may be a masked name.
        parameters = {
            "name": self.name,
            "options": asdict(self.options),
            "attach_to": self.attach_to,
        }
        return run_recording_import.submit(self.caller, parameters, upload=self.file.read())

    def compute_digest(self) -> str:
        self.file.seek(0)
        return hashlib.file_digest(self.file, "sha256").hexdigest()  # type: ignore[call-overload]

    def _find_source(self) -> Source | None:
        if self.attach_to:
            return get_record(query_sources(self.caller), self.attach_to)
        return find_previous_version(self.caller.account, self.name, self.options.title)

    def _is_repeat(self, source: Source | None) -> bool:
        if source is None or self.options.replace or self.attach_to:
            return False
        return Recording.objects.filter(source=source, digest=self.compute_digest()).exists()

    def _build_summary(self, source: Source | None, notes: list[str]) -> SourceImportResponse:
        return SourceImportResponse(
            id=str(source.pk) if source else None,
            name=source.name if source else self.options.title or self.name,
            replaced=False,
            status=Fragment.Status.PENDING.value,
            fragments_added=0,
            fragments_changed=0,
            fragments_removed=0,
            speakers=[],
            suggested_interviewers=[],
            notes=notes,
        )

    def execute(
        self, run: JobContext, draft_id: UUID, progress: Progress, *, index_later: bool = True
    ) -> SourceImportResponse:
        """Run the import. After a pause or an interruption, the same `draft_id` resumes it."""
        try:
            recording = self._prepare(draft_id, progress)
            with run.commit_step():
                summary = self._finish(recording, index_later)
                added = ("status", "fragments_added") if summary.fragments_added else ()
                run.finish(summary.model_dump(include={"id", *added, "notes"}))
        except Exception, JobOwnershipLostError:
            Recording.objects.filter(pk=draft_id).delete()
            raise
        return summary

    def _prepare(self, draft_id: UUID, progress: Progress) -> Recording | None:
        """Store and transcribe the audio outside any transaction, resuming the draft `draft_id`."""
        self.check()
        source = self._find_source()
        if self._is_repeat(source):
            return None
        if not self.attach_to:
            whisper.get_model()
        recording, _ = Recording.objects.get_or_create(
            pk=draft_id, account=self.caller.account, defaults={"digest": self.compute_digest()}
        )
        if recording.seconds is None:
            self._store(recording, progress)
        turns = StoredSource(source).turns if source and self.attach_to else None
        if turns is None or not is_timed(turns, recording.seconds or 0):
            try:
                self._transcribe(recording, progress)
            except ModelUnavailable:
                if not compute_exclusive_spans(turns or [], recording.seconds or 0):
                    raise
        return recording

    def _store(self, recording: Recording, progress: Progress) -> None:
        stated, size = audio.read_header_duration(self.file) or 0, 0
        for number, content in enumerate(mp3_storage.encode_chunks(self.file)):
            piece = RecordingPiece(recording=recording, number=number, content=content)
            RecordingPiece.objects.bulk_create([piece], ignore_conflicts=True)
            size += len(content)
            progress(0, stated)
        recording.seconds = mp3_storage.compute_duration(size)
        recording.save(update_fields=["seconds"])

    def _transcribe(self, recording: Recording, progress: Progress) -> None:
        language, resume_seconds = settings.SPEECH_LANGUAGE, recording.heard_until
        progress(resume_seconds, recording.seconds or 0)
        for chunk in speech.transcribe(self.file, language=language, resume_seconds=resume_seconds):
            recording.heard += chunk.words
            recording.heard_until = chunk.end
            recording.save(update_fields=["heard", "heard_until"])
            progress(chunk.end, recording.seconds or 0)

    def _finish(self, recording: Recording | None, index_later: bool) -> SourceImportResponse:
        if recording is None:
            return self.check()
        words = [speech.Word(*word) for word in recording.heard]
        with lock_archive(self.caller.account):
            if self.attach_to:
                source = get_record(query_sources(self.caller), self.attach_to)
                summary = self._build_summary(source, [_attach(recording, source, words)])
            else:
                summary = self._import(words, index_later)
                source = get_record(query_sources(self.caller), summary.id)
            previous = Recording.objects.filter(source=source)
            if self.attach_to and (same := previous.filter(digest=recording.digest).first()):
                # Reuse the stored audio, so that erased ranges stay erased.
                recording.pieces.all().delete()
                same.pieces.update(recording=recording)
            previous.delete()
            # Under a new id, since the same file would give the draft's again.
            fields = {name: getattr(recording, name) for name in ("digest", "seconds", "spans")}
            attached = Recording.objects.create(
                account=self.caller.account, source=source, **fields
            )
            if not recording.pieces.update(recording=attached):
                raise Conflict("Another request imported or deleted this recording.")
            recording.delete()
            stored = StoredSource(source)
            erase_passage_audio(
                attached, {t.fragment for t in stored.turns} - {"", *stored.fragments}
            )
            _store_sentence_spans(stored, compute_fragment_spans(attached), words)
        return summary

    def _import(self, words: list[speech.Word], index_later: bool) -> SourceImportResponse:
        if not words:
            raise InvalidRequest("No speech was heard in the recording.", code="NO_SPEECH")
        is_private = self.options.status == Fragment.Status.PRIVATE
        return import_source(
            caller=self.caller,
            name=self.name,
            document=replace(
                speech.build_document(words), notes=() if is_private else (REVIEW_NOTICE,)
            ),
            options=replace(
                self.options, status="private" if is_private else "pending", keep_both=True
            ),
            machine_transcribed=True,
            index_later=index_later,
        )


def _store_sentence_spans(
    stored: StoredSource, spans: dict[str, Span], words: list[speech.Word]
) -> None:
    """Store each sentence's time range, by which a passage can be trimmed or split later."""
    midpoints = [(word.start + word.end) / 2 for word in words]
    for turn in stored.turns:
        turn.sentence_spans = turn.timed_version = None
        if words and turn.fragment in spans and turn.text:
            start, end = (bisect_left(midpoints, seconds) for seconds in spans[turn.fragment])
            sentences = [sentence.text for sentence in split_sentences(turn.text)]
            turn.sentence_spans = align_transcript(sentences, words[start:end])
            turn.timed_version = stored.fragments[turn.fragment].version
    stored.save_turns()


def _attach(recording: Recording, source: Source, words: list[speech.Word]) -> str:
    turns = StoredSource(source).turns
    aligned = zip(turns, align_transcript([turn.text for turn in turns], words), strict=True)
    spans = {
        fragment_id: span
        for turn, span in aligned
        if span and (fragment_id := turn.archived["id"] if turn.archived else turn.fragment)
    }
    stated = compute_exclusive_spans(turns, recording.seconds or 0)
    recording.spans = spans if len(spans) >= len(stated) else {}
    if not (playable := recording.spans or stated):
        raise InvalidRequest(
            "None of the transcript's passages could be found in this recording. "
            "Check that the two belong together.",
            code="RECORDING_DIFFERS",
        )
    narrated_ids = {turn.fragment for turn in turns if turn.fragment and turn.text}
    count = f"{len(narrated_ids & playable.keys())} of {len(narrated_ids)}"
    return f"The recording is attached. Passages that can be played: {count}."


@define_job("take_in_recording", "Take in a recording")
def run_recording_import(
    run: JobContext, name: str, options: dict[str, Any], attach_to: str
) -> None:
    file = io.BytesIO(run.read_upload())
    recording_import = RecordingImport(run.caller, name, file, SourceOptions(**options), attach_to)
    start_time, done_before = time.monotonic(), run.done

    def report_progress(done: float, total: float) -> None:
        run.report_progress(done, total)
        if done > done_before + 1 and time.monotonic() - start_time > TIME_SLICE_SECONDS:
            run.yield_to_queue()

    recording_import.execute(run, run.job.pk, report_progress)


def get_recording(caller: Caller, source_id: object) -> Recording:
    source = get_record(query_sources(caller), source_id)
    if (recording := Recording.objects.filter(source=source).first()) is None:
        raise NotFound("This source has no recording.")
    return recording


def describe_recording(caller: Caller, source_id: object) -> RecordingResponse:
    recording = get_recording(caller, source_id)
    fragments = Fragment.objects.filter(source=recording.source_id, withdrawn=False)
    spans = compute_fragment_spans(recording)
    count = sum(str(pk) in spans for pk in fragments.values_list("pk", flat=True))
    return RecordingResponse(duration_seconds=recording.seconds or 0, playable_fragments=count)


def delete_recording(*, caller: Caller, source_id: object) -> None:
    with lock_archive(caller.account):
        get_recording(caller, source_id).delete()


def export_recordings(account: User, output_directory: Path) -> None:
    """Write each recording to `output_directory` as an MP3 that can be attached again."""
    attached = Recording.objects.filter(account=account, source__isnull=False)
    for recording in attached.select_related("source"):
        name = slugify(str(recording.source), allow_unicode=True)[:50]
        with (output_directory / f"recording-{name}-{str(recording.source_id)[:8]}.mp3").open(
            "wb"
        ) as file:
            file.writelines(stream_recording(recording))
