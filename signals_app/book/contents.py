"""The contents of a book, built once for every output format."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from django.template.defaultfilters import pluralize
from django.utils.text import capfirst, get_text_list

from signals_app.synthesis.analysis import Analysis
from signals_app.synthesis.constellation import Fragment
from signals_app.synthesis.sections import Sections, iter_text_fields

PREFACE = (
    "The quotations are people's own words, as they gave them. Where their accounts differ they "
    "stand side by side, and nothing here decides between them."
)
MODEL_SYNTHESIS_CAPTION = "Drafted by a language model from the accounts, and approved by a person."
MARKED_DIFFERENCE_CAPTION = (
    "What is on the right is marked in the archive as differing from the others."
)
DETECTED_DIFFERENCE_CAPTION = "These seem to differ."
SAME_SPEAKER_DIFFERENCE_CAPTION = "One person's accounts, which seem to differ."
# The timeline refers to a longer account instead of clipping it.
MAX_TIMELINE_ENTRY_LENGTH = 800
# Word's XML cannot hold these.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _Printable:
    """A dataclass whose string fields are safe in every output format."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, str):
                setattr(self, name, _UNPRINTABLE.sub(" ", re.sub(r"\r\n?", "\n", value)))


@dataclass
class Quotation(_Printable):
    question: str
    text: str
    credit: str


@dataclass
class Difference:
    caption: str
    left: Quotation
    right: Quotation


@dataclass
class Paragraph(_Printable):
    text: str
    is_heading: bool = False


@dataclass
class Chapter(_Printable):
    title: str
    # A theme's definition, or an interview's credit.
    subtitle: str = ""
    # An approved synthesis, the notes on an interview's narrators, or the foreword.
    introduction: list[Paragraph] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    accounts: list[Quotation] = field(default_factory=list)


@dataclass
class TimelineEvent(_Printable):
    when: str
    account: Quotation


@dataclass
class IndexEntry(_Printable):
    name: str
    detail: str


@dataclass
class Book(_Printable):
    title: str
    # The foreword, the themes, then the interviews.
    chapters: list[Chapter]
    timeline: list[TimelineEvent]
    contributors: list[IndexEntry]
    preface: str = PREFACE


@dataclass(frozen=True)
class Theme:
    analysis: Analysis
    approved_sections: Sections
    is_model_written: bool


@dataclass(frozen=True)
class Interview:
    """One source's whole turns or, with no `source_id`, one contributor's other fragments."""

    turns: Sequence[Fragment]
    source_id: str = ""
    # A name that staff gave the source, as opposed to a file name.
    name: str = ""
    interviewers: Sequence[str] = ()
    is_machine_read: bool = False


@dataclass(frozen=True)
class FrontMatter:
    title: str
    foreword: str
    # By case-folded contributor name.
    narrator_notes: Mapping[str, str]


def build_book(
    front_matter: FrontMatter, themes: Sequence[Theme], interviews: Sequence[Interview]
) -> Book:
    titles = _build_titles(interviews)
    source_titles = {each.source_id: title for each, title in zip(interviews, titles, strict=True)}
    subjects = {theme.analysis.constellation.subject for theme in themes}
    subject = subjects.pop() if len(subjects) == 1 else ""
    foreword = [Paragraph(text) for text in re.split(r"\n\s*\n", front_matter.foreword) if text]
    chapters = [Chapter("Foreword", introduction=foreword)] if foreword else []
    chapters += (_build_theme(theme, source_titles, names_subject=not subject) for theme in themes)
    timeline = []
    for interview, title in zip(interviews, titles, strict=True):
        chapters.append(_build_interview(interview, title, front_matter.narrator_notes))
        timeline += [(f.year, _build_event(f, title)) for f in interview.turns if f.year]
    return Book(
        front_matter.title or (f"Recollections of {subject}" if subject else "Recollections"),
        chapters,
        [event for _, event in sorted(timeline, key=lambda pair: pair[0])],
        _list_contributors(turn for interview in interviews for turn in interview.turns),
    )


def _build_titles(interviews: Sequence[Interview]) -> list[str]:
    titles, counts = [], Counter[str]()
    for interview in interviews:
        names = get_text_list(list(dict.fromkeys(map(_format_name, interview.turns))), "and")
        has_questions = interview.source_id and any(turn.prompt for turn in interview.turns)
        title = interview.name or (f"Interview with {names}" if has_questions else str(names))
        counts[title] += 1
        titles.append(title if counts[title] == 1 else f"{title} ({counts[title]})")
    return titles


def _build_theme(theme: Theme, source_titles: Mapping[str, str], *, names_subject: bool) -> Chapter:
    def quote(fragment: Fragment) -> Quotation:
        title = source_titles.get(fragment.source.id, "") if fragment.source else ""
        return Quotation(fragment.question, fragment.content, _format_credit(fragment, title))

    signal, differences = theme.analysis.constellation, []
    for first, second in theme.analysis.opposed_pairs:
        caption = DETECTED_DIFFERENCE_CAPTION
        if second.complicates:
            caption = MARKED_DIFFERENCE_CAPTION
        elif first.voice == second.voice:
            caption = SAME_SPEAKER_DIFFERENCE_CAPTION
        differences.append(Difference(caption, quote(first), quote(second)))
    introduction = [
        Paragraph(text, is_heading=path.endswith(".name"))
        for path, text in iter_text_fields(theme.approved_sections)
    ]
    introduction += [Paragraph(MODEL_SYNTHESIS_CAPTION)] * theme.is_model_written
    opposed = {fragment for pair in theme.analysis.opposed_pairs for fragment in pair}
    accounts = [
        quote(fragment)
        for fragment in sorted(signal.fragments, key=lambda f: (not f.year, f.year or 0))
        if fragment not in opposed and not any(fragment.content in p.text for p in introduction)
    ]
    suffix = f" ({signal.subject})" if names_subject and signal.subject else ""
    title = f"{capfirst(signal.label)}{suffix}"
    return Chapter(title, signal.definition, introduction, differences, accounts)


def _build_interview(interview: Interview, title: str, notes: Mapping[str, str]) -> Chapter:
    interviewers = get_text_list(list(interview.interviewers), "and")
    credits = [f"Interviewed by {interviewers}."] if interviewers else []
    credits += ["Transcribed by machine."] * interview.is_machine_read
    names = dict.fromkeys(turn.contributor_name.casefold() for turn in interview.turns)
    return Chapter(
        title,
        " ".join(credits),
        [Paragraph(notes[name]) for name in names if name in notes],
        accounts=[Quotation(f.prompt, f.content, _format_credit(f)) for f in interview.turns],
    )


def _build_event(fragment: Fragment, chapter_title: str) -> TimelineEvent:
    credit = _format_credit(replace(fragment, year=None, year_as_written=""), chapter_title)
    if len(fragment.content) > MAX_TIMELINE_ENTRY_LENGTH:
        return TimelineEvent(fragment.when, Quotation("", "", f"See {credit}"))
    return TimelineEvent(fragment.when, Quotation(fragment.question, fragment.content, credit))


def _format_name(fragment: Fragment) -> str:
    return fragment.contributor_name or str(capfirst(fragment.contributor_relation)) or "Unsigned"


def _format_credit(fragment: Fragment, source_title: str = "") -> str:
    """Cite by interview and time or page. A reader of the book cannot look up a line number."""
    name = _format_name(fragment)
    relation = fragment.contributor_relation if fragment.contributor_name else ""
    position = replace(fragment.source, line=None).place if fragment.source else ""
    parts = [(name, relation), (fragment.when,), (source_title * (source_title != name), position)]
    return " · ".join(filter(None, (", ".join(filter(None, part)) for part in parts)))


def _list_contributors(fragments: Iterable[Fragment]) -> list[IndexEntry]:
    by_contributor = defaultdict(list)
    for fragment in fragments:
        # `voice` separates two people who are both masked as "Mr. [name]".
        source_key = fragment.voice[1] if "[" in fragment.contributor_name else ""
        by_contributor[_format_name(fragment).casefold(), source_key].append(fragment)
    entries = []
    for _, group in sorted(by_contributor.items()):
        relations = sorted({f.contributor_relation for f in group if f.contributor_name} - {""})
        count = f"{len(group):,} recollection{pluralize(len(group))}"
        entries.append(IndexEntry(_format_name(group[0]), ", ".join([*relations, count])))
    return entries
