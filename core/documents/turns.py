"""Split a transcript's paragraphs into speaker turns."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise, takewhile

from core.documents.passages import Passage, join_passages
from core.documents.speaker_labels import (
    FIRST_PERSON,
    SECTION_SEPARATOR,
    SpeakerLabel,
    find_speaker_labels,
)

# Annotations by the transcriber or the software, which have no speaker.
EDITORIAL = re.compile(
    r"\[[^\[\]]*\]|\([^()]*\)\.?|Transcribed by \S+|.{1,60} (?:started|stopped) transcription"
    r"|.{1,60} (?:joined|left) the meeting|Meeting ended after .{1,20}"
    r"|(?i:end of (?:the )?(?:interview|tape|recording)\b.{0,20})"
)
_RECORDING_BREAK = re.compile(r"(?i)\b(?:tape|side|reel|dis[ck]|cassette|track)\b")
# The plain text reader classifies any uppercase line as a heading.
_UPPERCASE_SPEECH = re.compile(
    r"(?!.*[a-z]).*(?:\S (?:I|ME|MY|YOUR?|WE|US)\b|^(?:I|YOU|WE) \w\w|!)"
)


def split_into_turns(passages: Sequence[Passage]) -> list[Passage]:
    """Return speaker turns if `passages` are a transcript, or else `passages` unchanged."""
    texts = [_restore_line_breaks(passage) for passage in passages]
    title = passages[0].text[:100] if passages else ""
    labels = deque(find_speaker_labels("\n\n".join(texts), title))
    if not labels:
        return list(passages)
    utterances = list(_iter_utterances(passages, texts, labels))
    completed = iter(fill_end_times([utterance for _, utterance in utterances]))
    paragraphs = groupby(paragraph_id for paragraph_id, _ in utterances)
    return [join_passages([next(completed) for _ in group]) for _, group in paragraphs]


def _restore_line_breaks(passage: Passage) -> str:
    """Return the text of a paragraph with its line breaks restored and offsets unchanged."""
    if passage.kind != "paragraph":
        return SECTION_SEPARATOR if passage.kind == "heading" else "\x1e" * len(passage.text)
    starts = [location.offset for location in passage.get_locations()] + [len(passage.text) + 1]
    return "\n".join(passage.text[start : end - 1] for start, end in pairwise(starts))


def _split_at_labels(
    passages: Sequence[Passage], texts: Sequence[str], labels: deque[SpeakerLabel]
) -> Iterator[Passage | SpeakerLabel | None]:
    """Yield labels and the text between them, with None after each paragraph."""
    offset = consumed = 0
    for passage, text in zip(passages, texts, strict=True):
        while labels and labels[0].start < offset + len(text):
            label = labels.popleft()
            yield passage.slice(max(consumed - offset, 0), label.start - offset)
            yield label
            consumed = label.end
        yield passage.slice(consumed - offset) if consumed > offset else passage
        yield None
        offset += len(text) + 2


def _iter_utterances(
    passages: Sequence[Passage], texts: Sequence[str], labels: deque[SpeakerLabel]
) -> Iterator[tuple[int, Passage]]:
    """Yield (paragraph ID, passage) for each utterance, with its speaker and start time."""
    speaker = time = None
    paragraph_id = 0
    is_time_unused = False
    names = {w.lower() for label in labels for w in re.findall(r"\w{3,}$", label.speaker or "")}
    remaining_turns = sum(bool(label.speaker) for label in labels)
    items = deque(_split_at_labels(passages, texts, labels))
    while items:
        item = items.popleft()
        if speaker and isinstance(item, Passage) and item.kind == "heading":
            if _UPPERCASE_SPEECH.match(item.text):
                item = replace(item, kind="paragraph")
            elif not _is_turn_continuation(item, items, names, is_last_turn=not remaining_turns):
                speaker = None
        if item is None:
            paragraph_id += 1
        elif isinstance(item, SpeakerLabel):
            if item.seconds is not None:
                time, is_time_unused = item.seconds, True
            elif not is_time_unused:
                time = None
            speaker = item.speaker or speaker
            paragraph_id += bool(item.speaker)
            remaining_turns -= bool(item.speaker)
        elif speaker and item.kind in ("paragraph", "item") and item.text:
            if EDITORIAL.fullmatch(item.text):
                yield -paragraph_id, item
            else:
                is_time_unused = False
                turn = replace(item, kind="turn", speaker=speaker, level=0)
                yield paragraph_id, turn.copy_with_times(time, None)
        elif item.text:
            yield paragraph_id, item


def _is_turn_continuation(
    heading: Passage,
    items: Iterable[Passage | SpeakerLabel | None],
    names: set[str],
    is_last_turn: bool,
) -> bool:
    """Whether the section under `heading` is speech, and not an editor's text or an appendix."""
    non_empty = filter(None, items)
    section = takewhile(lambda x: isinstance(x, Passage) and x.kind != "heading", non_empty)
    text = " ".join(passage.text for passage in section if isinstance(passage, Passage))
    is_break = bool(_RECORDING_BREAK.search(heading.text))
    if FIRST_PERSON.search(text[:500]):
        return not is_last_turn or is_break or heading.text.isupper()
    return (not is_last_turn or is_break) and names.isdisjoint(re.findall(r"\w+", text.lower()))


def fill_end_times(passages: Sequence[Passage]) -> list[Passage]:
    """Set each missing end time to the next turn's start, unless the timestamps restart."""
    completed = []
    next_turn: Passage | None = None
    for passage in reversed(passages):
        start = passage.start_seconds
        if next_turn and start is not None and passage.end_seconds is None:
            end = next_turn.start_seconds
            if end == start and next_turn.speaker == passage.speaker:
                end = next_turn.end_seconds
            if end is not None and end >= start:
                passage = passage.copy_with_times(start, end)
        next_turn = passage if passage.kind == "turn" else next_turn
        completed.append(passage)
    return completed[::-1]
