"""Detect whether a text is a transcript, and find its speaker labels and timestamps."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import regex

from core.documents.speakers import NAME, SOUND_LABEL, TITLE, is_metadata_field
from core.documents.timestamps import TIMESTAMP, parse_timestamp
from core.nlp.sentences import has_sentence_terminator

# Replaces a heading in the searched text.
SECTION_SEPARATOR = "\x1d"

_TIME = rf"(?P<time>{TIMESTAMP})(?: ?(?:-|–|-->) ?{TIMESTAMP})?"
_TIMESTAMP = rf"(?:[\[(]{_TIME}[\])]|#{_TIME}(?:-\d)?#)"
_LABEL_PREFIX = rf"(?:{_TIMESTAMP}\s{{0,2}}(?:[-–] )?|^{_TIME} (?:[-–] )?|(?<!\S))"
_FORMAL_NAME = (
    rf"(?:{TITLE}|Miss|Senator|Representative|Judge|Justice|Chief|General|Colonel|Captain)"
    r"(?: (?:Mc|Mac|De|La)?\p{Lu}[\p{Lu}'’-]{1,24}+){1,3}"
    r"|(?i:The) (?:CHAIR(?:MAN|WOMAN)?|COURT|WITNESS|PRESIDENT|CLERK|INTERPRETER|REPORTER)"
)
# If two patterns match at one offset, the earlier pattern takes precedence.
_LABEL_PATTERNS = tuple(
    regex.compile(pattern, regex.MULTILINE)
    for pattern in (
        # Teams, until 2023
        r"^(?P<time>[\d:.]{5,14}) --> [\d:.]{5,14}\n\n?(?P<name>[^\n.?!]{1,60})$",
        # Otter, Teams, Rev, and Zoom's saved captions
        rf"^(?:\[(?P<name>[^\]\n]{{1,60}})\]|(?P<name>{NAME}(?:, {NAME})?)) "
        rf"(?:{_TIMESTAMP}|{_TIME}):?$",
        rf"{_LABEL_PREFIX}(?P<name>{NAME})(?: {_TIMESTAMP}| {_TIME})? ?(?::(?!\S)|:(?=\p{{Lu}})|：)"
        rf"(?: {_TIMESTAMP})?",
        # WhisperX
        rf"^(?:{_TIMESTAMP} )?\[(?P<name>{NAME})\]:(?!\S)",
        # Hearings and depositions
        rf"{_LABEL_PREFIX}(?P<name>{_FORMAL_NAME})\.(?!\S)(?: {_TIMESTAMP})?",
        r"(?<=\A|\n\n)(?P<name>(?:Mrs?\.|Ms\.|Dr\.|Miss) \p{Lu}\p{Ll}{2,24})\.(?= )",
        rf"\[{_TIME}\]|^{_TIMESTAMP}|(?=#){_TIMESTAMP}|\((?P<time>\d\d?:\d\d:\d\d)\)|^{_TIME}$",
    )
)
# These two patterns need further evidence: see `_find_candidates`.
_QUESTION_OR_ANSWER = regex.compile(r"^(?P<name>[QA])\.(?= )", regex.MULTILINE)
_TIMESTAMPED_LABEL = regex.compile(
    rf"^(?P<name>[^\s\[][^\n.?!:]{{0,50}}) {_TIME}$", regex.MULTILINE
)
# Lists and headings also match these, so they require question-answer exchanges.
_LOOSE_LABEL_PATTERNS = tuple(
    regex.compile(pattern, regex.MULTILINE)
    for pattern in (
        # Word's Transcribe, and Otter with its times turned off
        rf"^(?:{_TIME} )?(?P<name>{NAME})$",
        r"^(?P<name>\p{L}[\w'’]{0,19}(?: [\w'’]{1,20})?):(?= )",
        rf"^(?P<name>{NAME}) [-–—](?= )",
        rf"^(?:{_TIMESTAMP} |{_TIME} )?\[(?!\w*{SOUND_LABEL})(?P<name>{NAME})\](?!\S)",
    )
)
_DIALOGUE_MARKER = regex.compile(
    r"[?？]|\bI\b|(?i:\b(?:we|you|my|me|she|he|her|his|yes|yeah|okay|oh)\b)"
)
_FIRST_PERSON = regex.compile(r"\bI\b|\b[Mm]y\b")
FIRST_PERSON = regex.compile(r"\bI\b|\b(?:[Mm][ye]|[Ww]e|[Oo]ur)\b")
_SECOND_PERSON = regex.compile(r"(?i)\byour?\b")
_FAQ = regex.compile(r"(?i)\bFAQs?\b|frequently asked")
_FIELD = regex.compile(r"^([\p{L} -]{1,30}):", regex.MULTILINE)
_ROLE = regex.compile(r"(?i)(?:interview(?:er|ee|ed)|narrator|subject|speaker|participant)s?\b")


@dataclass(frozen=True, slots=True)
class SpeakerLabel:
    start: int
    end: int
    speaker: str | None
    """None for a standalone timestamp."""
    seconds: float | None


def find_speaker_labels(text: str, title: str) -> list[SpeakerLabel]:
    """Return the labels in `text`, in which one LF separates lines and two separate paragraphs."""
    candidates = list(_find_candidates(text))
    labels = _filter_speaker_labels(text, [label for label in candidates if label.speaker])
    if not _is_transcript(text, title, labels):
        return []
    return sorted(
        labels + [label for label in candidates if not label.speaker], key=lambda x: x.start
    )


def is_dialogue(text: str) -> bool:
    """Return whether `text` is a transcript with repeated question-answer exchanges."""
    labels = [label for label in find_speaker_labels(text, "") if label.speaker]
    return len(_find_active_speakers(text, labels)) > 1


def _find_candidates(text: str) -> Iterator[SpeakerLabel]:
    matches = [match for pattern in _LABEL_PATTERNS for match in pattern.finditer(text)]
    qa_matches = list(_QUESTION_OR_ANSWER.finditer(text))
    matches += qa_matches if len({match["name"] for match in qa_matches}) == 2 else []
    # Meeting software allows free-form display names.
    timed_matches = list(_TIMESTAMPED_LABEL.finditer(text))
    counts = Counter(match["name"] for match in timed_matches)
    matches += [match for match in timed_matches if counts[match["name"]] > 1]
    candidates = list(map(_parse_label, matches))
    candidates = (
        _find_loose_labels(text, sum(bool(label.speaker) for label in candidates)) + candidates
    )
    candidates.sort(key=lambda label: label.start)
    active_speakers = _find_active_speakers(text, [label for label in candidates if label.speaker])
    end = 0
    for label in candidates:
        name = label.speaker
        if label.start >= end and not (
            name and name not in active_speakers and is_metadata_field(name)
        ):
            end = label.end
            yield label


def _parse_label(match: regex.Match[str]) -> SpeakerLabel:
    name, time = map(match.groupdict().get, ("name", "time"))
    return SpeakerLabel(match.start(), match.end(), name, parse_timestamp(time) if time else None)


def _find_loose_labels(text: str, strict_count: int) -> list[SpeakerLabel]:
    for pattern in _LOOSE_LABEL_PATTERNS if "?" in text else ():
        candidates = list(map(_parse_label, pattern.finditer(text)))
        # A match directly after a label is the utterance, such as a bare `Yes`.
        utterances = {b for a, b in pairwise(candidates) if text[a.end : b.start] == "\n"}
        candidates = [label for label in candidates if label not in utterances]
        counts = Counter(label.speaker for label in candidates)
        candidates = [label for label in candidates if counts[label.speaker] > 1]
        if len(candidates) > strict_count and len(_find_active_speakers(text, candidates)) > 1:
            return candidates
    return []


def _find_active_speakers(text: str, labels: list[SpeakerLabel]) -> set[str | None]:
    """Return the speakers who repeatedly ask or answer: `Ann Story:` but not `User Story:`."""
    exchanges = Counter(
        label.speaker
        for a, b in pairwise(labels)
        if a.speaker != b.speaker and _is_after_question(text, b)
        for label in (a, b)
    )
    turn_counts = Counter(label.speaker for label in labels)
    return {name for name, count in exchanges.items() if count >= max(2, turn_counts[name] / 4)}


def _is_after_question(text: str, label: SpeakerLabel) -> bool:
    return _get_preceding_text(text, label).rstrip().endswith("?")


def _get_preceding_text(text: str, label: SpeakerLabel) -> str:
    return text[max(label.start - 8, 0) : label.start]


def _is_at_line_start(text: str, label: SpeakerLabel) -> bool:
    return _get_preceding_text(text, label)[-1:] in ("", "\n")


def _is_at_sentence_start(text: str, label: SpeakerLabel) -> bool:
    prefix = _get_preceding_text(text, label)
    return (
        prefix[-2:] in ("", "\n\n")
        or has_sentence_terminator(prefix)
        or prefix.rstrip().endswith(("-", "—", "]", ")"))
    )


def _filter_speaker_labels(text: str, candidates: list[SpeakerLabel]) -> list[SpeakerLabel]:
    """Keep the candidates that name a speaker, and drop those like `Remember:` in a turn."""
    anchored = [
        x for x in candidates if _is_at_line_start(text, x) or _is_at_sentence_start(text, x)
    ]
    counts = Counter(label.speaker for label in anchored)
    line_start_counts = Counter(
        label.speaker for label in anchored if _is_at_line_start(text, label)
    )
    is_inline = line_start_counts.total() <= len(anchored) / 2
    recurring = [name for name, count in counts.items() if name and count > 1]
    # A label that occurs once must match the style of the recurring labels.
    mostly_timed = sum(label.seconds is not None for label in anchored) > 0.7 * len(anchored)
    # `Q` and initials are uppercase in every style.
    all_uppercase = any(len(name) > 2 for name in recurring) and all(map(_is_uppercase, recurring))
    name_words = {word for name in recurring for word in name.lower().split()}
    lowercase_words = set(regex.findall(r"\b\p{Ll}+", text)) if anchored else set()
    accepted = []
    for label in (_trim_to_known_name(text, label, counts) for label in candidates):
        name = label.speaker or ""
        starts_line, starts_sentence = (
            _is_at_line_start(text, label),
            _is_at_sentence_start(text, label),
        )
        is_boundary = (starts_line and (starts_sentence or not recurring)) or (
            is_inline and starts_sentence
        )
        if label.seconds is not None and (starts_line or starts_sentence):
            is_label = True
        elif counts[name] > 1 and (line_start_counts[name] or is_inline):
            is_label = starts_line or starts_sentence or is_inline or _is_uppercase(name)
        elif _is_uppercase(name):
            is_label = is_boundary
        else:
            is_name = " " in name or name.lower() in name_words or _is_after_question(text, label)
            has_utterance = is_name and text[label.end : label.end + 3].lstrip()[:1].isupper()
            is_outlier = mostly_timed or (all_uppercase and not has_utterance)
            is_common_word = is_outlier or (bool(recurring) and name.lower() in lowercase_words)
            is_label = is_boundary and not is_common_word
        accepted += [label] if is_label else []
    return _skip_title_page(text, accepted)


def _is_uppercase(name: str) -> bool:
    return name.rpartition(" ")[2].isupper() or name.isupper()


def _trim_to_known_name(
    text: str, label: SpeakerLabel, counts: Counter[str | None]
) -> SpeakerLabel:
    """Trim `label` to a known name, as in `so did I. BOB:` or `we moved to Leeds Bob:`."""
    name = label.speaker or ""
    if _is_at_line_start(text, label) or counts[name] > 1 or not text.startswith(name, label.start):
        return label
    for space in regex.finditer(" ", name):
        if counts[rest := name[space.end() :]]:
            return replace(label, start=label.start + space.end(), speaker=rest)
    return label


def _skip_title_page(text: str, labels: list[SpeakerLabel]) -> list[SpeakerLabel]:
    """Drop leading metadata labels such as `Interviewer: Ann Lee`."""
    counts = Counter(label.speaker for label in labels)
    has_repeats = len(counts) < len(labels)
    for index, label in enumerate(labels):
        value = text[label.end : label.end + 200].partition("\n")[0].strip()
        is_name = _ROLE.match(label.speaker or "") and regex.match(rf"{NAME}(?:,|$)", value)
        is_metadata = has_repeats and counts[label.speaker] == 1 and 0 < len(value) < 60
        is_utterance = has_sentence_terminator(value) or label.seconds is not None
        if is_utterance or not (is_name or is_metadata):
            return labels[index:]
    return []


def _is_faq(title: str, labels: list[SpeakerLabel], utterances: list[str]) -> bool:
    """Detect an FAQ: its questions use the first person, whereas an interview's answers do."""
    roles = [(label.speaker or "").upper() for label in labels]
    is_timed = any(label.seconds is not None for label in labels)
    if is_timed or not set(roles) <= {"Q", "A", "QUESTION", "ANSWER"}:
        return False
    turn_counts = Counter(role[0] for role in roles)
    first_person_counts = Counter(
        role[0]
        for role, utterance in zip(roles, utterances, strict=True)
        if len(_FIRST_PERSON.findall(utterance)) > len(_SECOND_PERSON.findall(utterance))
    )
    is_help_request = (
        first_person_counts["Q"] >= max(2, turn_counts["Q"] / 2)
        and first_person_counts["A"] <= turn_counts["A"] / 4
    )
    return is_help_request or bool(_FAQ.search(title))


def _is_transcript(text: str, title: str, labels: list[SpeakerLabel]) -> bool:
    if not labels:
        return False
    ends = [label.start for label in labels[1:]] + [len(text)]
    sections = [
        text[x.end : end].split(SECTION_SEPARATOR) for x, end in zip(labels, ends, strict=True)
    ]
    utterances = ["".join([first, *filter(FIRST_PERSON.search, rest)]) for first, *rest in sections]
    preamble = text[: labels[0].start]
    # A title page may be longer than a short interview, but an example is a small part of a manual.
    speech_length = sum(map(len, utterances)) + sum(label.end - label.start for label in labels)
    if speech_length < (len(text) - min(len(preamble), 1500)) / 2:
        return False
    speakers = {label.speaker or "" for label in labels}
    if _is_faq(title, labels, utterances):
        return False
    turn_count = len(labels)
    has_no_preamble = not preamble.replace(SECTION_SEPARATOR, "").strip()
    dialogue_ratio = (
        sum(bool(_DIALOGUE_MARKER.search(utterance)) for utterance in utterances) / turn_count
    )
    sentence_ratio = sum(map(has_sentence_terminator, utterances)) / turn_count
    change_count = sum(a.speaker != b.speaker for a, b in pairwise(labels))
    if sum(label.seconds is not None for label in labels) > turn_count / 2:
        return (turn_count > 1 or has_no_preamble) and (
            dialogue_ratio > 0 or sentence_ratio >= 0.5 or turn_count > len(speakers)
        )
    if len(speakers) <= turn_count * 2 / 3:
        is_exchange = change_count >= 2 or has_no_preamble
        return is_exchange and (
            dialogue_ratio >= 0.3
            or (has_no_preamble and sentence_ratio > 0.7 and len(speakers) < 5)
        )
    # With each label used about once, it could as well be a glossary or a list of requirements.
    if any(regex.search(r"(?<!(?i:speaker)[ _]\d?)\d", name) for name in speakers):
        return False
    if sum(map(is_metadata_field, _FIELD.findall("\n".join(utterances)))) > 2 * turn_count:
        return False
    first = [utterance.strip().partition("\n\n")[0] for utterance in utterances]
    dialogue_ratio = (
        sum(bool(_DIALOGUE_MARKER.search(utterance)) for utterance in first) / turn_count
    )
    if turn_count == 1:
        return (
            has_no_preamble
            and dialogue_ratio > 0
            and sentence_ratio > 0
            and not utterances[0].startswith("\n\n")
        )
    is_brief = (
        turn_count <= 3
        and has_no_preamble
        and sentence_ratio == 1
        and all(map(_is_uppercase, speakers))
    )
    return is_brief or (dialogue_ratio >= 0.5 and len(preamble) < 300 and sentence_ratio >= 0.5)
