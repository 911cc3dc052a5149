"""What a requirements document states, without its mark-up and its template's boilerplate."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest
from typing import Literal

from core.documents import Document, Passage
from core.nlp import sentences as splitting
from interrogation_app.epics.layout import IDENTIFIER, LABEL_LEVEL, read_passages, split_passages

__all__ = ["OPEN_POINT", "Kind", "Statement", "find_title", "read_statements"]

Kind = Literal["sentence", "item", "row"]

OPEN_POINT = "[NEEDS CLARIFICATION"

_UNREAD_SECTION = re.compile(
    r"\W*(?:execution (?:flow \(main\)|status)|quick guidelines|review (?:&|and) acceptance "
    r"checklist|(?:table of )?contents|glossary|references|(?:removed|renamed) requirements"
    r"|(?:revision|document) history|codebase context|(?:scenario: )?not yet testable)\W*",
    re.I,
)
_TEMPLATE_NOTE = re.compile(r" ?\((?:mandatory|optional|include if [^()]*)\)$", re.I)
_TEMPLATE_LINE = re.compile(
    r"(?:why this priority|independent test|feature branch|requirements served|out of date) ?:.*"
    r"|example of marking unclear.*"
    r"|user story: as a stakeholder, I want (?:REQ-\d+|these requirements) to be met, .*"
    r"|the epic and its answers give no fuller reason .*"
    r"|\[(?!NEEDS CLARIFICATION)[^\[\]]*\]|\W*(?:none|n/a|none (?:was )?(?:stated|recorded))\W*",
    re.I,
)
_CREDIT = re.compile(r"(?:\(REQ-\d+\) )?\(Source: (?:epic|answer)[^()]*\)$")
# A phrase after such a key, as in "Issue: users cannot log in", is content and not metadata.
_METADATA = re.compile(
    r"(?:authors?|author\(s\)|author name|reviewers?|reviewed by|approved by) ?:"
    r"|(?:status|created|date|start date|(?:last )?updated?|version|branch) ?[:;]"
    r"(?! (?-i:[a-z]+) \w+ \w)"
    r"|(?:issues?|ticket): (?:\S*[\d/]|\S+$)|github (?:issue|pr)\b|\d{4}-\d\d-\d\d$",
    re.I,
)
# What tracks a requirement and is no part of it, wherever it stands.
_ATTRIBUTE = re.compile(
    r"(?:(?:(?:req(?:uirement)?|story|ticket|epic) )?(?:id|priority|owner|assignee)|severity|effort"
    r"|estimate|story points|complexity|type|category|tags?|labels?|component|sprint"
    r"|source|related|depends on|traces? to|verification(?: method)?) ?: ?(?:\S+ ?){1,4}+"
    r"|status ?: ?(?:\w+ ?){1,2}+",
    re.I,
)
_DEMAND = re.compile(r"\b(?:must|shall|should|can|cannot|will|needs?|wants?|is|are|may)\b", re.I)
_SECTION_NAME = re.compile(
    r"(?:\w+[ -])?(?:goals?|objectives?|constraints|requirements|criteria|scope|stakeholders"
    r"|background|summary|overview|risks|assumptions|timeline|stories|metrics)|out of scope|users",
    re.I,
)
_LABEL = re.compile(rf"\[?({IDENTIFIER})\]?(?: \([\w ,-]{{1,30}}\))?(?:[:.;]| [-–—]|(?= [A-Z])) ")
_OUTLINE_NUMBER = re.compile(r"(\d+(?:\.\d+)+)\.? (?=[A-Z][a-z])")
_PREFIX = re.compile(r"^(?:\[[ xX]\] |user story: )", re.I)
_CLARIFICATION = re.compile(r"Q: (.+?) (?:→|->) A: (.+)")
_STEP = re.compile(r"(given|when|then|and|but)\b", re.I)
_TITLE_PREFIX = re.compile(r"^(?:feature specification|specification|change|epic|proposal): ", re.I)
_NO_TITLE = re.compile(
    r"title|spec name|spec delta|proposal|requirements document|\[.*\]|why|purpose|problem", re.I
)


@dataclass(frozen=True)
class Statement:
    text: str
    line: int
    headings: tuple[str, ...]
    kind: Kind
    # The document's own id for it, such as "FR-001".
    label: str = ""
    # What was asked, where the document records a question and `text` is the answer.
    question: str = ""
    # The parent item, or the sentence that introduces the item's list.
    lead_in: str = ""
    page: int | None = None

    @property
    def is_open_point(self) -> bool:
        return OPEN_POINT in self.text


def read_statements(source: str | Document) -> list[Statement]:
    """Where a format has no lines, as Word has not, its paragraphs are counted in their place."""
    if isinstance(source, str):
        laid_out = read_passages(source)
    elif source.source is not None:
        laid_out = read_passages(source.source)
    else:
        counted = enumerate(source.passages, 1)
        laid_out = list(
            split_passages(p if p.line else replace(p, line=n, locations=()) for n, p in counted)
        )
    reader = _Reader()
    found = [s for each, after in pairwise([*laid_out, None]) for s in reader.read(each, after)]
    return _merge_scenarios(found)


def find_title(text: str) -> str:
    """The document's opening heading, unless that only names a section or a template."""
    first = next(iter(read_passages(text)), None)
    if first is None or first.kind != "heading" or first.level == LABEL_LEVEL:
        return ""
    name = _TITLE_PREFIX.sub("", first.text)
    return "" if _NO_TITLE.fullmatch(name) or _SECTION_NAME.fullmatch(name) else name


class _Reader:
    """Takes passages in order, and remembers where in the document it is."""

    def __init__(self) -> None:
        self.headings: dict[int, str] = {}
        # By list depth, with 0 for the sentence before the list. None hides what is nested.
        self.lead_ins: dict[int, str | None] = {}
        self.in_preamble = True
        self.label_heads_list = False

    def read(self, passage: Passage | None, after: Passage | None) -> Iterator[Statement]:
        if passage is None or passage.kind == "code":
            return
        text = _extract_text(passage)
        if passage.kind == "heading":
            if passage.level < LABEL_LEVEL:
                self.in_preamble = passage.level == 1 or not self.headings
            self._push_heading(passage.level, text)
        elif _is_label(passage, text) and (after or text.endswith(":")):
            self._push_heading(LABEL_LEVEL, text)
        elif text and not any(map(_UNREAD_SECTION.fullmatch, self.headings.values())):
            # What introduces a block of code has no list to complete it, and stands by itself.
            if after and after.kind == "code" and text.endswith(":") and _DEMAND.search(text):
                text = f"{text[:-1]}."
            yield from self._read_content(passage, text)

    def _push_heading(self, level: int, heading: str) -> None:
        self.headings = {at: name for at, name in self.headings.items() if at < level}
        self.headings[level] = _TEMPLATE_NOTE.sub("", heading.rstrip(": "))[:200]
        self.lead_ins, self.label_heads_list = {}, False

    def _read_content(self, passage: Passage, text: str) -> Iterator[Statement]:
        if passage.kind == "paragraph" and self.label_heads_list:
            self.headings.pop(LABEL_LEVEL, None)
        self.label_heads_list = passage.kind == "item"
        self.lead_ins = {at: lead for at, lead in self.lead_ins.items() if at < passage.level}
        if None in self.lead_ins.values() or self._is_boilerplate(text):
            if passage.level and not _ATTRIBUTE.fullmatch(text):
                self.lead_ins[passage.level] = None
            return
        headings = tuple(self.headings.values())
        if passage.kind not in ("item", "row") and not _match_identifier(text):
            for start, end, sentence in splitting.split_sentences(text):
                self.lead_ins = {0: sentence} if sentence.endswith(":") else {}
                at = passage.slice(start, end)
                yield _parse_labels(
                    Statement(sentence, at.line or 1, headings, "sentence", page=at.page)
                )
            return
        lead_in = self.lead_ins.get(passage.level - 1) or ""
        kind: Kind = "row" if passage.kind == "row" else "item"
        found = Statement(
            text, passage.line or 1, headings, kind, lead_in=lead_in, page=passage.page
        )
        yield _parse_labels(found)
        if passage.level:
            self.lead_ins[passage.level] = text

    def _is_boilerplate(self, text: str) -> bool:
        if _TEMPLATE_LINE.fullmatch(text):
            return OPEN_POINT not in text
        if _ATTRIBUTE.fullmatch(text):
            return True
        if not self.in_preamble:
            return False
        if text.startswith("Input:"):
            return any(name.startswith("Feature Specification") for name in self.headings.values())
        return bool(_METADATA.match(text)) and not re.search(r"\b(?:must|shall|should)\b", text)


def _extract_text(passage: Passage) -> str:
    cells = passage.cells or [passage.text]
    if len(cells) <= 2:
        return _CREDIT.sub("", ": ".join(filter(None, cells))).strip()
    # In a wide table, a cell means little without its column's name.
    return "; ".join(
        cell if not column or re.fullmatch(IDENTIFIER, cell) else f"{column}: {cell}"
        for column, cell in zip_longest(passage.columns, cells)
        if cell
    )


def _is_label(passage: Passage, text: str) -> bool:
    """A line such as "Goals:", "**Goals**" or "GOALS", which plain text has for a heading."""
    if passage.kind == "row" or not 0 < len(text.split()) <= 4 or _DEMAND.search(text):
        return False
    if passage.kind == "item":
        return text.endswith(":") and bool(_SECTION_NAME.fullmatch(text[:-1]))
    return text.endswith(":") or bool(_SECTION_NAME.fullmatch(text))


def _match_identifier(text: str) -> re.Match[str] | None:
    return _LABEL.match(text) or _OUTLINE_NUMBER.match(text)


def _parse_labels(statement: Statement) -> Statement:
    text = _PREFIX.sub("", statement.text)
    if label := _match_identifier(text):
        return replace(statement, text=text[label.end() :], label=label[1])
    if asked := _CLARIFICATION.fullmatch(text):
        return replace(statement, text=asked[2], question=asked[1])
    return replace(statement, text=text)


def _merge_scenarios(found: list[Statement]) -> list[Statement]:
    """Given, when and then are one statement, however many lines or bullets they take."""
    groups: list[list[Statement]] = []
    for statement in found:
        if groups and _is_next_step(groups[-1], statement):
            groups[-1].append(statement)
        else:
            groups.append([statement])
    return [
        replace(
            steps[0], text="".join(f"{s.text.rstrip(',.')}, " for s in steps[:-1]) + steps[-1].text
        )
        for steps in groups
    ]


def _is_next_step(steps: list[Statement], statement: Statement) -> bool:
    first, step = _STEP.match(steps[0].text), _STEP.match(statement.text)
    if not first or not step or statement.headings != steps[0].headings:
        return False
    if statement.kind == "sentence" and steps[-1].text.endswith("."):
        return False
    opening, keyword = first[1].lower(), step[1].lower()
    if keyword == "when":
        return opening == "given" and not any(
            re.search(r"\b(?:when|then)\b", earlier.text, re.I) for earlier in reversed(steps)
        )
    return opening in {"given", "when"} and keyword != "given"
