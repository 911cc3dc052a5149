"""Synchronizing a source's fragments with its turns, on an import or a correction."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import timedelta
from typing import Any

from django.utils import timezone

from signals_app.citations import Citation
from signals_app.formats.entries import compute_identity
from signals_app.formats.transcripts.alignment import (
    align_turns,
    find_omitted_turns,
    find_withdrawn_overlaps,
)
from signals_app.formats.transcripts.speakers import Speaker
from signals_app.formats.transcripts.turns import Turn, get_location, iter_prompts
from signals_app.fuzzy_matching import normalize_typography
from signals_app.models import Fragment, Source, Transcript
from signals_app.services.archived_fragments import (
    deserialize_fragment,
    restore_records,
    serialize_fragments,
)
from signals_app.services.audio_clips import erase_fragment_audio
from signals_app.services.fragments import drop_fragments, update_fragments
from signals_app.services.prompt_visibility import refresh_prompt_states
from signals_app.services.removals import MIN_DISTINCTIVE_LENGTH, RemovalIndex, compute_keyed_hash

PRIVATE = Fragment.Status.PRIVATE
# A file that retains less of the narrators' text than this may be another interview.
MIN_RETAINED_FRACTION = 0.5


class StoredSource:
    """A source's stored turns, with each narrator's text loaded from its fragment."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.transcript = Transcript.objects.filter(source=source.pk).first() or Transcript()
        self.speakers = [Speaker(**speaker) for speaker in self.transcript.speakers]
        self.turns = [Turn(**turn) for turn in self.transcript.outline]
        fragments = Fragment.objects.filter(source=source.pk).order_by("created_at", "pk")
        self.fragments = {str(fragment.pk): fragment for fragment in fragments}
        for turn in self.turns:
            if turn.fragment in self.fragments:
                turn.text = self.fragments[turn.fragment].content
        outlined = {turn.fragment for turn in self.turns}
        # Fragments that a spreadsheet attributed to this source, which have no turn.
        self.loose = [
            Turn(
                fragment.contributor_name,
                fragment.content,
                digest=hash_turn_text(source, fragment.content),
                fragment=pk,
                **get_location(fragment),
            )
            for pk, fragment in self.fragments.items()
            if pk not in outlined
        ]

    def get_default_status(self) -> str:
        """Return the status for new passages. A source with nothing published publishes none."""
        statuses = {fragment.status for fragment in self.fragments.values()}
        if statuses == {PRIVATE}:
            return PRIVATE
        is_published = self.transcript.status == Fragment.Status.PUBLISHED
        if is_published and statuses and Fragment.Status.PUBLISHED not in statuses:
            return Fragment.Status.PENDING
        return self.transcript.status

    def save_turns(self) -> None:
        Transcript.objects.filter(source=self.source).update(outline=serialize_turns(self.turns))

    def is_withdrawn(self, turn: Turn) -> bool:
        fragment = self.fragments.get(turn.fragment)
        return fragment.withdrawn if fragment else bool(turn.fragment)


def serialize_turns(turns: Sequence[Turn]) -> list[dict[str, object]]:
    """Return a `Transcript.outline`, which omits the text that fragments hold."""
    outline = (asdict(replace(turn, text="") if turn.fragment else turn) for turn in turns)
    return [{k: v for k, v in turn.items() if v not in ("", None)} for turn in outline]


def hash_turn_text(source: Source, text: str) -> str:
    return compute_keyed_hash(source.account_id, normalize_typography(text))[:16]


class Revision:
    """The changes that new turns or speakers cause. Only `execute` writes them."""

    def __init__(
        self, stored: StoredSource, turns: Sequence[Turn], speakers: Sequence[Speaker], status: str
    ) -> None:
        self.stored, self.speakers, self.status = stored, speakers, status
        self.turns = [replace(turn, fragment="", archived=None) for turn in turns]
        self.added: list[Fragment] = []
        self.edits: dict[Fragment, dict[str, Any]] = {}
        self.notes: list[str] = []
        self._restored_records: list[Any] = []
        self._start_time = timezone.now()
        self._new_speakers = {speaker.label: speaker for speaker in speakers}
        self._old_speakers = {speaker.label: speaker for speaker in stored.speakers}
        self._old = stored.turns + stored.loose
        self._pairs = align_turns(self._old, self.turns)
        for index, old_index in self._pairs.items():
            turn, old = self.turns[index], self._old[old_index]
            turn.sentence_spans, turn.timed_version = old.sentence_spans, old.timed_version
            turn.is_prompt = old.is_prompt if turn.is_prompt is None else turn.is_prompt
        self._apply_withdrawals()
        self._removals = RemovalIndex(stored.source.account)
        self._old_prompts = _list_prompts(stored.turns, stored.speakers) + [""] * len(stored.loose)
        for index, prompt in enumerate(_list_prompts(self.turns, speakers)):
            if (
                self._new_speakers[self.turns[index].speaker].role == "narrator"
                and not self.turns[index].is_prompt
            ):
                self._add_fragment(index, prompt)
        retained_ids = {turn.fragment for turn in self.turns}
        # A withdrawn one stays, so that a still later file cannot publish it.
        self.dropped = [
            stored.fragments[turn.fragment]
            for turn in stored.turns
            if turn.fragment and turn.fragment not in retained_ids and not stored.is_withdrawn(turn)
        ]
        self.archived_ids = self._archive_fragments()

    @property
    def is_unrelated(self) -> bool:
        """Return whether the file may be another interview that has the same name.

        Only answers count, since interviews can share a questionnaire. For a different narrator,
        only identical text counts.
        """
        labels = {s.label for s in self.speakers} | {s.name for s in self.speakers}
        retained = {
            old_index
            for index, old_index in self._pairs.items()
            if self._old[old_index].speaker in labels
            or self._old[old_index].digest == self.turns[index].digest
        }
        lengths = {
            index: len(turn.text)
            for index, turn in enumerate(self.stored.turns)
            if (turn.fragment or turn.archived) and not turn.is_question
        }
        retained_length = sum(lengths.get(index, 0) for index in retained)
        return retained_length < MIN_RETAINED_FRACTION * sum(lengths.values())

    def _archive_fragments(self) -> set[str]:
        """Serialize the fragments that only a change of role removes, and return their IDs."""
        pairs = {index: old for index, old in self._pairs.items() if not self.turns[index].fragment}
        ids = {self._old[old_index].fragment for old_index in pairs.values()}
        records = serialize_fragments([each for each in self.dropped if str(each.pk) in ids])
        for index, old_index in pairs.items():
            old = self._old[old_index]
            self.turns[index].archived = old.archived
            if old.fragment in records:
                file_values = self._get_file_values(old_index)
                archived = {"id": old.fragment, "records": records[old.fragment]}
                self.turns[index].archived = archived | file_values
        return set(records)

    def _get_file_values(self, old_index: int) -> dict[str, str]:
        """Return what the file gave that turn's fragment, before any edit by staff."""
        old = self._old[old_index]
        speaker = self._old_speakers.get(old.speaker, Speaker("", old.speaker))
        return old.archived or {
            "digest": old.digest,
            "name": speaker.name,
            "relation": speaker.relation,
            "prompt": self._old_prompts[old_index],
        }

    def _apply_withdrawals(self) -> None:
        withdrawn = {
            index for index, turn in enumerate(self._old) if self.stored.is_withdrawn(turn)
        }
        self._withdrawn_overlaps = find_withdrawn_overlaps(
            self._old, self.turns, self._pairs, withdrawn
        )
        overlap_counts = Counter(self._withdrawn_overlaps.values())
        for index, old_index in self._withdrawn_overlaps.items():
            if (
                overlap_counts[old_index] == 1
                and index not in self._pairs
                and not self._old[old_index].text
            ):
                self._pairs[index] = old_index
                self._add_note(index, "stands where one was deleted, so it was left out")
        for index, old_index in self._pairs.items():
            if self.stored.is_withdrawn(self._old[old_index]):
                self.turns[index].fragment = self._old[old_index].fragment

    def _add_fragment(self, index: int, prompt: str) -> None:
        turn, old_index = self.turns[index], self._pairs.get(index)
        speaker = self._new_speakers[turn.speaker]
        if old_index is not None and self._old[old_index].fragment:
            turn.fragment = self._old[old_index].fragment
            if fragment := self.stored.fragments.get(turn.fragment):
                self._update_fragment(fragment, index, old_index, prompt)
            return
        if old_index is not None and (archived := self._old[old_index].archived):
            records = deserialize_fragment(archived["records"])
            turn.fragment = archived["id"]
            self._restored_records += records
            self._update_fragment(records[0], index, old_index, prompt)
            return
        identity = compute_identity(turn.text, speaker.name, speaker.relation)
        is_distinctive = len(turn.text) >= MIN_DISTINCTIVE_LENGTH
        is_withheld = index in self._withdrawn_overlaps or (
            is_distinctive
            and (
                self._removals.contains_withdrawal(identity)
                or self._removals.matches_deleted_text(turn.text)
            )
        )
        # Distinct timestamps preserve the file's order.
        now = self._start_time + timedelta(microseconds=index)
        fragment = Fragment(
            account_id=self.stored.source.account_id,
            source=self.stored.source,
            content=turn.text,
            contributor_name=speaker.name,
            contributor_relation=speaker.relation,
            prompt=prompt,
            withdrawn=is_withheld,
            status=PRIVATE if is_withheld else self.status,
            created_at=now,
            updated_at=now,
            **get_location(turn),
        )
        turn.fragment = str(fragment.pk)
        if is_distinctive and self._removals.contains_fragment(identity):
            self._add_note(index, "was deleted before, so it was left out")
            return
        if is_withheld:
            self._add_note(index, "may repeat words that were withdrawn, so it is private")
        self.added.append(fragment)

    def _update_fragment(self, fragment: Fragment, index: int, old_index: int, prompt: str) -> None:
        """Plan the file's changes to `fragment`, except in fields that staff have edited."""
        turn, file_values = self.turns[index], self._get_file_values(old_index)
        now, old_digest = self._new_speakers[turn.speaker], file_values["digest"]
        updates = get_location(turn)
        for name, before, after in (
            ("contributor_name", file_values["name"], now.name),
            ("contributor_relation", file_values["relation"], now.relation),
            ("prompt", file_values["prompt"], prompt),
        ):
            if getattr(fragment, name) == before:
                updates[name] = after
        if turn.digest != old_digest:
            if hash_turn_text(self.stored.source, fragment.content) in (old_digest, turn.digest):
                updates["content"] = turn.text
                is_unchecked = (
                    self.stored.source.machine_transcribed and turn.text != fragment.content
                )
                if is_unchecked and fragment.status == Fragment.Status.PUBLISHED:
                    updates["status"] = Fragment.Status.PENDING
            else:
                self._add_note(index, "was edited here, and keeps that wording")
        if index in self._withdrawn_overlaps and fragment.status == Fragment.Status.PUBLISHED:
            updates["status"] = PRIVATE
            self._add_note(index, "may repeat words that were withdrawn, so it is private")
        if changes := {k: v for k, v in updates.items() if getattr(fragment, k) != v}:
            self.edits[fragment] = changes

    def _add_note(self, index: int, message: str) -> None:
        location = Citation("", "", **get_location(self.turns[index])).place
        label = f"({location})" if location else f"number {index + 1}"
        self.notes.append(f"A passage {label} {message}.")

    def _erase_omitted_audio(self) -> None:
        """Erase the audio of omitted turns, which the preceding clip would otherwise include."""
        stored, retained_ids = self.stored, {turn.fragment for turn in self.turns}
        # `stored.source` already has the new file's `machine_transcribed`.
        source = Source.objects.filter(pk=stored.source.pk, recording__isnull=False).first()
        if source is None:
            return
        removed = [
            turn
            for turn in stored.turns
            if turn.fragment in stored.fragments and turn.fragment not in retained_ids
            # Machine-transcribed text may be absent only because of recognition errors.
            if stored.is_withdrawn(turn) or not source.machine_transcribed
        ]
        erase_fragment_audio(
            source.pk,
            [stored.fragments[t.fragment] for t in find_omitted_turns(removed, self.turns)],
        )

    def execute(self, file_name: str) -> None:
        """Write the changes. The caller must hold the archive lock."""
        self._erase_omitted_audio()
        source = self.stored.source
        source.updated_at = self._start_time
        source.save()
        drop_fragments(source.account, self.dropped)
        restore_records(source.account_id, self._restored_records)
        update_fragments(source.account, self.edits)
        Fragment.objects.bulk_create(self.added, 500)
        refresh_prompt_states(source.account, [source.pk])
        Transcript(
            source=source,
            file_name=file_name,
            status=self.status,
            speakers=[asdict(speaker) for speaker in self.speakers],
            outline=serialize_turns(self.turns),
        ).save()


def _list_prompts(turns: Sequence[Turn], speakers: Sequence[Speaker]) -> list[str]:
    interviewers = {speaker.label for speaker in speakers if speaker.role == "interviewer"}
    narrators = {speaker.label for speaker in speakers if speaker.role == "narrator"}
    return list(iter_prompts(turns, interviewers, narrators))
