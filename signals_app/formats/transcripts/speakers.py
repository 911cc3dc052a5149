"""Resolving a transcript's speaker labels to people and roles."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple, get_args

from core.errors import InvalidRequest, TooLarge
from core.nlp.words import fold_word
from signals_app.formats.transcripts.turns import Turn
from signals_app.masks import TITLES

Role = Literal["narrator", "interviewer", "left_out"]
ROLES = get_args(Role)

MAX_SPEAKER_COUNT = 200
UNLABELLED = ""
# Unlabelled text is a title page or a stage direction, unless it is nearly all that there is.
MIN_LABELLED_RATIO = 0.2
# "Mr. Lee" may be Ann Lee's husband.
_GENDERED_TITLES = frozenset({"mr", "mrs", "ms", "miss"})
_GENERATIONAL_SUFFIXES = frozenset({"jr", "sr"})
_GENERIC_LABEL = re.compile(
    r"a|(answer|interviewee|narrator|participant|respondent|speaker|subject) ?\d*", re.I
)
_CAPITALS = re.compile(r"(?<![^\W\d_])(Ma?c|De|O['’])?([^\W\d_]{3,})")


@dataclass(frozen=True)
class Speaker:
    """One label as the file writes it. The labels of one person share a name."""

    label: str
    name: str
    role: Role = "narrator"
    relation: str = ""


class _Name(NamedTuple):
    title: str
    parts: tuple[str, ...]
    generation: str
    in_capitals: bool


@lru_cache(maxsize=1000)
def _parse_name(label: str) -> _Name:
    last, comma, first = label.partition("(")[0].partition(",")
    is_inverted = comma and fold_word(first.strip(" .")) not in _GENERATIONAL_SUFFIXES
    # By spaces, or 王明 would be taken for a short form of 王小明.
    written = re.split(r"[\s.:_]+", f"{first} {last}" if is_inverted else f"{last} {first}")
    parts = list(filter(None, map(fold_word, written)))
    generation = parts.pop() if parts[1:] and parts[-1] in _GENERATIONAL_SUFFIXES else ""
    title = parts.pop(0) if parts[1:] and parts[0] in TITLES else ""
    return _Name(title, tuple(parts), generation, label.isupper())


def _is_short_form(short: _Name, full: _Name) -> bool:
    """Return whether `short` is a given name, surname, initials or subset of `full`."""
    a, b = short.parts, full.parts
    clash = short.title and full.title and short.title != full.title
    if clash or not a or not b or (a[1:] and short.generation != full.generation):
        return False
    if a == b:
        return True
    if len(b) < 2 or any(part.isdigit() for part in b):
        return False
    initials = "".join(part[0] for part in b)
    if short.in_capitals and "".join(a) in (initials, initials[0] + initials[-1]):
        return True
    if len(a) == 1:
        return len(a[0]) > 1 and a[0] in (b[0], b[-1])
    ends = all(a[index] in (b[index], b[index][0]) for index in (0, -1))
    return ends and all(any(p in (q, q[0]) for q in b[1:-1]) for p in a[1:-1])


def _score_completeness(label: str) -> tuple[int, bool, bool]:
    name = _parse_name(label)
    return len("".join(name.parts)), bool(name.title), not label.isupper()


def _normalize_case(label: str) -> str:
    """Convert "Mrs. EVANS" to "Mrs. Evans", leaving possible initials unchanged."""

    def to_title_case(match: re.Match[str]) -> str:
        is_word = match[2].isupper() and (len(match[2]) > 3 or re.search("[AEIOUY]", match[2]))
        return (match[1] or "") + match[2].capitalize() if is_word else match[0]

    return _CAPITALS.sub(to_title_case, label.rstrip(": "))


def extract_speakers(turns: Sequence[Turn]) -> list[Speaker]:
    """Return a speaker per label, in order, named by its most complete unambiguous form."""
    labels = list(dict.fromkeys(turn.speaker for turn in turns))
    if len(labels) > MAX_SPEAKER_COUNT:
        raise TooLarge(
            f"It has more than {MAX_SPEAKER_COUNT} speakers. Divide it into smaller files."
        )
    # Nobody answers their own question.
    dialogue_pairs = {
        frozenset((a.speaker, b.speaker)) for a, b in pairwise(turns) if a.text.endswith("?")
    }
    person: dict[str, str] = {}
    for label in sorted(labels, key=_score_completeness, reverse=True):
        name = _parse_name(label)
        candidates = {person[other] for other in person if _is_short_form(name, _parse_name(other))}
        fullest = candidates.pop() if len(candidates) == 1 else label
        other = _parse_name(fullest)
        is_ambiguous = name.title in _GENDERED_TITLES and not other.title and len(name.parts) == 1
        is_dialogue_pair = (
            frozenset((label, fullest)) in dialogue_pairs and name.parts != other.parts
        )
        person[label] = label if is_ambiguous or is_dialogue_pair else fullest
    labelled = sum(len(turn.text) for turn in turns if turn.speaker)
    is_transcript = labelled >= MIN_LABELLED_RATIO * sum(len(turn.text) for turn in turns)
    return [
        Speaker(
            label,
            _normalize_case(person[label]),
            "left_out" if is_transcript and label == UNLABELLED else "narrator",
        )
        for label in labels
    ]


def find_by_name(speakers: Sequence[Speaker], name: str) -> list[Speaker]:
    """Return the speakers that `name` matches. Raise if they are different people."""
    parsed = _parse_name(name.upper())
    known = [(s, _parse_name(each)) for s in speakers for each in (s.label, s.name) if each]
    people = (
        {s.name for s in speakers if s.label and s.label == name}
        or {s.name for s, each in known if each[:3] == parsed[:3]}
        or {
            s.name
            for s, each in known
            if _is_short_form(parsed, each) or _is_short_form(each, parsed)
        }
    )
    if len(people) > 1:
        raise InvalidRequest(f"“{name}” could be {' or '.join(sorted(people))}. Say which.")
    return [speaker for speaker in speakers if speaker.label and speaker.name in people]


def assign_contributor(speakers: Sequence[Speaker], name: str) -> list[Speaker]:
    """Assign `name` to unlabelled text, a short form of `name`, or a sole generic label."""
    narrators = [speaker for speaker in speakers if speaker.role == "narrator"]
    named = [s for s in narrators if s.label == UNLABELLED] or find_by_name(narrators, name)
    if not named and len(narrators) == 1 and _GENERIC_LABEL.fullmatch(narrators[0].label):
        named = narrators
    return [replace(s, name=name) if s in named else s for s in speakers]


def apply_corrections(
    speakers: Sequence[Speaker], corrections: Iterable[Mapping[str, str]]
) -> list[Speaker]:
    """Apply `corrections`, each with a `label` and any of `name`, `role` and `relation`.

    A change applies to all of a person's labels, except that renaming a secondary label makes it
    a separate person.
    """
    by_label = {speaker.label: speaker for speaker in speakers}
    for correction in corrections:
        label, current = correction["label"], list(by_label.values())
        person = find_by_name(current, label)
        is_name = person and _parse_name(label)[:3] == _parse_name(person[0].name)[:3]
        targets = [by_label[label]] if label in by_label and not is_name else person
        if not targets:
            raise InvalidRequest(f"Nobody is labelled “{label}”. {describe_speakers(current)}")
        name = correction.get("name", targets[0].name)
        joined = [s for s in current if name and s.name == name and s not in targets]
        template = (joined or targets)[0]
        role = correction.get("role", template.role)
        relation = correction.get("relation", template.relation)
        for speaker in targets + joined:
            by_label[speaker.label] = Speaker(speaker.label, name, role, relation)  # type: ignore[arg-type]
    return list(by_label.values())


def describe_speakers(speakers: Sequence[Speaker]) -> str:
    names = list(dict.fromkeys(speaker.name for speaker in speakers if speaker.label))
    return f"Its speakers are {', '.join(names[:12])}." if names else "It names no speakers."


def find_probable_typos(
    speakers: Sequence[Speaker], turns: Sequence[Turn]
) -> list[tuple[str, str]]:
    """Return (rare, frequent) pairs of names that share a surname."""
    names = {speaker.label: speaker.name for speaker in speakers}
    turn_counts = Counter(names[turn.speaker] for turn in turns if turn.speaker)
    return [
        (rare, frequent)
        for rare in turn_counts
        for frequent in turn_counts
        if turn_counts[rare] * 10 <= turn_counts[frequent]
        and _parse_name(rare).parts[-1:] == _parse_name(frequent).parts[-1:]
    ]
