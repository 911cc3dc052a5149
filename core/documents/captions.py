"""Parse WebVTT and SRT captions."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import regex

from core.documents.decoding import unescape
from core.documents.passages import Passage, join_passages
from core.documents.speakers import NAME, SOUND_LABEL, is_metadata_field
from core.documents.timestamps import parse_timestamp
from core.nlp.sentences import has_sentence_terminator

_TIMING = re.compile(r"\s*([\d:.,]{3,20})[ \t]*--?>[ \t]*([\d:.,]{3,20})(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s>]{1,40})?\s([^<>]{1,100})>")
_MARKUP = re.compile(r"</?[a-zA-Z\d][^<>]{0,200}>|\{\\[^{}]{0,100}\}")
_SPEAKER_PREFIX = regex.compile(rf"(?:>> ?|- ?)?(?:({NAME})(?::(?: |$)|：)|\[({NAME})\]:? (?=\S))")
# Zoom prefixes every cue with a free-form display name.
_ANY_LABEL = re.compile(r"([^:.?!]{1,60}|[^:]{1,25}): ")
_SOUND_EFFECT = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|[♪♫ ]+")
_HIGHLIGHT = re.compile(r"<u>|<font ")
PAUSE_SECONDS = 2.5

Cue = list[Passage]


def is_caption_text(text: str) -> bool:
    first, second, *_ = [*text[:200].strip().split("\n"), ""]
    return first.startswith("WEBVTT") or (first.strip().isdigit() and bool(_TIMING.match(second)))


def parse_passages(text: str) -> Iterator[Passage]:
    cues = _deduplicate_cues(_merge_highlights(_parse_cues(text)))
    return group_into_paragraphs(list(_assign_speakers(cues)))


def group_into_paragraphs(lines: Sequence[Passage]) -> Iterator[Passage]:
    """Join timed `lines` into paragraphs, split at speaker changes and pauses."""
    start = 0
    for index, (line, next_line) in enumerate(pairwise(lines), 1):
        pause = (next_line.start_seconds or 0) - (line.end_seconds or 0)
        max_pause = PAUSE_SECONDS if has_sentence_terminator(line.text) else 4 * PAUSE_SECONDS
        if (line.speaker, line.kind) != (next_line.speaker, next_line.kind) or pause > max_pause:
            yield join_passages(lines[start:index])
            start = index
    yield from [join_passages(lines[start:])] if lines else []


def _parse_cues(text: str) -> Iterator[tuple[Cue, int | None]]:
    """Yield each cue, and the offset of its highlighted word."""
    lines = text.split("\n")
    timings = [(index, match) for index, line in enumerate(lines) if (match := _TIMING.match(line))]
    stops = [index for index, _ in timings[1:]] + [len(lines)]
    for (start, timing), stop in zip(timings, stops, strict=False):
        body = list(enumerate(lines[start + 1 : stop], start + 2))
        # The line above the next timing line is that cue's identifier.
        if stop < len(lines) and body and _is_identifier(lines[stop - 1], lines[stop - 2]):
            body.pop()
        cue: Cue = []
        times = parse_timestamp(timing[1]), parse_timestamp(timing[2])
        for has_text, group in groupby(body, lambda line: bool(line[1].strip())):
            block = list(group)
            if has_text and not (cue and re.match(r"(NOTE|STYLE|REGION)(\s|$)", block[0][1])):
                cue += [
                    segment.copy_with_times(*times)
                    for index, line in block
                    for segment in _split_by_voice(line, index)
                ]
        highlight = _HIGHLIGHT.search("\n".join(line for _, line in body))
        if cue:
            yield cue, highlight.start() if highlight else None


def _merge_highlights(cues: Iterable[tuple[Cue, int | None]]) -> list[Cue]:
    """Merge the cues that repeat one text while a highlight advances through its words."""
    merged: list[Cue] = []
    for _, group in groupby(cues, lambda item: [(line.speaker, line.text) for line in item[0]]):
        repeats = list(group)
        is_highlighted = any(offset is not None for _, offset in repeats)
        last_offset = -1
        for index, (cue, offset) in enumerate(repeats):
            if index and is_highlighted and (offset is None or offset > last_offset):
                merged[-1] = [
                    x.copy_with_times(x.start_seconds, cue[0].end_seconds) for x in merged[-1]
                ]
            else:
                merged.append(cue)
            last_offset = last_offset if offset is None else offset
    return merged


def _is_identifier(line: str, previous_line: str) -> bool:
    return not previous_line.strip() or line.strip().isdigit()


def _split_by_voice(line: str, line_number: int) -> Iterator[Passage]:
    parts = ["", *_VOICE.split(line)]
    for voice, text in zip(parts[::2], parts[1::2], strict=True):
        text = " ".join(unescape(_MARKUP.sub("", text)).split())
        if text or voice:
            speaker = " ".join(unescape(voice).split()).strip(" :")
            yield Passage(text, line=line_number, speaker=speaker or None)


def _deduplicate_cues(cues: list[Cue]) -> list[Cue]:
    """Remove the text that rolling captions repeat from the previous cue."""
    trimmed = [_remove_overlap(cue, previous) for previous, cue in pairwise(cues)]
    overlapping = [new for new, cue in zip(trimmed, cues[1:], strict=True) if new != cue]
    # Speech has repetitions too, so require an overlap in at least half of the cues.
    if len(overlapping) * 2 < len(trimmed) or not any(overlapping):
        return cues
    return [cue for cue in (cues[0], *trimmed) if cue]


def _remove_overlap(cue: Cue, previous: Cue) -> Cue:
    old, new = [line.text for line in previous[-4:]], [line.text for line in cue]
    if cue[0].speaker not in (None, previous[0].speaker):
        return cue
    for count in range(min(len(old), len(new)), 0, -1):
        if old[-count:] == new[:count]:
            return cue[count:]
        if old[-count:-1] == new[: count - 1] and new[count - 1].startswith(old[-1] + " "):
            return [cue[count - 1].slice(len(old[-1])), *cue[count:]]
    return cue


def _assign_speakers(cues: list[Cue]) -> Iterator[Passage]:
    lines = [line for cue in cues for line in cue]
    has_voices = any(line.speaker for line in lines)
    labels = [match[1] for cue in cues if (match := _ANY_LABEL.match(cue[0].text))]
    is_zoom = len(labels) > 0.8 * len(cues)
    zoom_names = {x for x in labels if is_zoom and (len(labels) > 3 or not is_metadata_field(x))}
    counts = Counter(
        match[1] or match[2] for x in lines if (match := _SPEAKER_PREFIX.match(x.text))
    )
    speaker, previous = None, "."
    for line in lines:
        speaker = line.speaker or speaker
        if has_voices:
            pass
        elif (label := _ANY_LABEL.match(line.text)) and label[1] in zoom_names:
            speaker = re.sub(r"^\[(.+)\]$", r"\1", label[1].lstrip(">- "))
            line = line.slice(label.end())
        elif (prefix := _SPEAKER_PREFIX.match(line.text)) and _is_speaker(prefix, counts, previous):
            speaker, line = prefix[1] or prefix[2], line.slice(prefix.end())
        elif line.text.startswith(">>"):
            # ">>" marks a change to an unnamed speaker.
            speaker, line = None, line.slice(2)
        if line.text and not (_SOUND_EFFECT.fullmatch(line.text) and speaker is None):
            previous = line.text
            yield replace(line, kind="turn" if speaker else "paragraph", speaker=speaker)


def _is_speaker(prefix: regex.Match[str], counts: Counter[str], previous: str) -> bool:
    if prefix[2]:
        return (counts[prefix[2]] > 1 or "]:" in prefix[0]) and not re.search(
            SOUND_LABEL, prefix[2]
        )
    is_unambiguous = (
        counts[prefix[1]] > 1 or prefix[1].isupper() or has_sentence_terminator(previous)
    )
    return is_unambiguous and not is_metadata_field(prefix[1])
