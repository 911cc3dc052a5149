"""Access control, extraction and erasure of fragments' audio."""

from collections.abc import Iterator, Sequence
from uuid import UUID

from django.db.models import QuerySet

from core.errors import NotFound
from core.nlp.sentences import split_sentences
from core.speech import mp3_storage
from signals_app.citations import format_timestamp
from signals_app.formats.transcripts.edits import has_redaction, slice_version
from signals_app.formats.transcripts.timing import (
    Span,
    can_fill_span,
    compute_exclusive_spans,
    is_monotonic,
)
from signals_app.formats.transcripts.turns import Turn
from signals_app.models import Fragment, Recollection, Recording, RecordingPiece, Transcript
from signals_app.services.masking import load_mask


def compute_fragment_spans(recording: Recording) -> dict[str, Span]:
    if recording.spans:
        return dict(recording.spans)
    return compute_exclusive_spans(_load_turns(recording), recording.seconds or 0)


def _load_turns(recording: Recording) -> list[Turn]:
    transcript = Transcript.objects.filter(source=recording.source_id).first()
    return [Turn(**turn) for turn in transcript.outline] if transcript else []


def locate_clip(fragment: Fragment, *, for_staff: bool) -> tuple[Recording, Span] | None:
    """Return the audio that may be played. For staff, that is all that was not withdrawn."""
    recording = fragment.source_id and Recording.objects.filter(source=fragment.source_id).first()
    if not recording or is_silenced(fragment):
        return None
    span = compute_fragment_spans(recording).get(str(fragment.pk))
    if span and not for_staff:
        is_published = fragment.status == Fragment.Status.PUBLISHED
        span = _compute_public_span(fragment, recording, span)[0] if is_published else None
    return (recording, span) if span else None


def is_silenced(fragment: Fragment) -> bool:
    return fragment.withdrawn and fragment.status == Fragment.Status.PRIVATE


def describe_audio_restriction(fragment: Fragment) -> str:
    """Return why readers get less audio than staff once `fragment` is published, or ""."""
    clip = locate_clip(fragment, for_staff=True)
    return _compute_public_span(fragment, *clip)[1] if clip else ""


def _compute_public_span(
    fragment: Fragment, recording: Recording, span: Span
) -> tuple[Span | None, str]:
    """Return the part of `span` that readers may hear, and a notice unless that is all of it.

    The audio still has the words that an edit removed, so every version is checked.
    """
    mask = load_mask(fragment.account_id)
    versions: list[Recollection] = [fragment, *fragment.past_versions.all()]
    texts, notice = {version.version: version.content for version in versions}, ""
    if any(has_redaction(text, fragment.content) for text in texts.values()):
        turn = next((t for t in _load_turns(recording) if t.fragment == str(fragment.pk)), Turn())
        if not (trimmed := _trim_clip(turn, texts, fragment.content)):
            return None, (
                "Readers get no player: the audio has words that were removed from the text. To "
                "keep a player, restore them, split the passage, and withdraw that part."
            )
        span, texts = trimmed
        notice = "Readers hear only the remaining sentences, from {} to {} in the recording."
    if any(map(mask.contains_name, [fragment.content, *texts.values()])) or any(
        mask.contains_name(version.contributor_relation)
        or mask.label(version.contributor_name) != version.contributor_name
        for version in versions
    ):
        return None, "Readers get no player: a masked person speaks or is named in the audio."
    if not can_fill_span(fragment.content, span):
        return None, "Readers get no player: the audio is much longer than the text."
    return span, notice.format(*map(format_timestamp, span))


def _trim_clip(
    turn: Turn, texts: dict[int, str], content: str
) -> tuple[Span, dict[int, str]] | None:
    """Return the time range of the sentences that `content` retains, and that slice of `texts`.

    Return None unless only whole sentences were removed, from the start or the end.
    """
    reference, spans = texts.get(turn.timed_version or 0, ""), turn.sentence_spans or []
    sentences = split_sentences(reference)
    if len(sentences) != len(spans):
        return None
    retained = [
        (sentence, span)
        for sentence, span in zip(sentences, spans, strict=True)
        if (text := slice_version(content, reference, sentence.start, sentence.end))
        and any(map(str.isalnum, text))
        and not has_redaction(sentence.text, text)
    ]
    if not retained:
        return None
    (first, first_span), (last, last_span) = retained[0], retained[-1]
    slices = {n: slice_version(text, reference, first.start, last.end) for n, text in texts.items()}
    # The clip must have all of `content`, and nothing else.
    if has_redaction(content, slices[max(slices)]):
        return None
    if not (first_span and last_span) or any(has_redaction(t, content) for t in slices.values()):
        return None
    return (first_span[0], last_span[1]), slices


def extract_clip(fragment: Fragment, *, for_staff: bool) -> bytes:
    """Return the fragment's audio as MP3, or raise `NotFound`."""
    if (match := locate_clip(fragment, for_staff=for_staff)) is None:
        raise NotFound("There is no sound to play for this recollection.")
    return b"".join(bytes(piece.content)[part] for piece, part in _iter_piece_slices(*match))


def _iter_piece_slices(recording: Recording, span: Span) -> Iterator[tuple[RecordingPiece, slice]]:
    start, end = map(mp3_storage.compute_byte_offset, span)
    numbers = start // mp3_storage.CHUNK_BYTES, end // mp3_storage.CHUNK_BYTES
    pieces: QuerySet[RecordingPiece] = recording.pieces.filter(number__range=numbers)
    for piece in pieces.order_by("number"):
        yield piece, _compute_piece_slice(piece, span)


def _compute_piece_slice(piece: RecordingPiece, span: Span) -> slice:
    piece_offset = piece.number * mp3_storage.CHUNK_BYTES
    return slice(*(max(mp3_storage.compute_byte_offset(time) - piece_offset, 0) for time in span))


def erase_fragment_audio(source_id: UUID | None, fragments: Sequence[Fragment]) -> None:
    """Erase the audio of `fragments`. Call it before they are removed from the transcript."""
    recordings = Recording.objects.filter(source=source_id)
    if source_id and fragments and (recording := recordings.first()):
        erase_passage_audio(recording, {str(fragment.pk) for fragment in fragments})


def erase_passage_audio(recording: Recording, fragment_ids: set[str]) -> None:
    for span in _compute_erasure_spans(recording, fragment_ids):
        for piece, part in _iter_piece_slices(recording, span):
            piece.content = _fill_with_silence(bytes(piece.content), part)
            piece.save()


def stream_recording(recording: Recording) -> Iterator[bytes]:
    """Yield the audio in one-minute chunks, with withdrawn passages silenced."""
    withdrawn = Fragment.objects.filter(source=recording.source_id, withdrawn=True)
    ids = {str(fragment.pk) for fragment in withdrawn if is_silenced(fragment)}
    spans = _compute_erasure_spans(recording, ids)
    for piece in recording.pieces.order_by("number").iterator(chunk_size=10):
        audio = bytes(piece.content)
        for span in spans:
            audio = _fill_with_silence(audio, _compute_piece_slice(piece, span))
        yield audio


def _fill_with_silence(audio: bytes, part: slice) -> bytes:
    return audio[: part.start] + mp3_storage.replace_with_silence(audio[part]) + audio[part.stop :]


def _compute_erasure_spans(recording: Recording, fragment_ids: set[str]) -> list[Span]:
    """Return the ranges to erase, overlaps included. An unlocated passage takes its whole gap."""
    outline, length = _load_turns(recording), recording.seconds or 0
    spans = [span for pk, span in recording.spans.items() if pk in fragment_ids]
    if recording.spans:
        gap_start, has_unlocated = 0.0, False
        for turn in outline:
            if match := recording.spans.get(turn.fragment):
                spans += [(gap_start, max(gap_start, match[0]))] if has_unlocated else []
                gap_start, has_unlocated = match[1], False
            else:
                has_unlocated |= turn.fragment in fragment_ids
        spans += [(gap_start, max(gap_start, length))] if has_unlocated else []
    elif is_monotonic(outline):
        exclusive = compute_exclusive_spans(outline, length)
        for turn in outline:
            if turn.fragment in fragment_ids and turn.start_seconds is not None:
                end = turn.end_seconds or exclusive.get(turn.fragment, (0, turn.start_seconds))[1]
                spans.append((turn.start_seconds, max(end, turn.start_seconds)))
    return spans
