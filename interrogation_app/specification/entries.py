"""The entries of a specification, and the local engine, which copies statements verbatim."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from textwrap import shorten

from interrogation_app.choices import Priority
from interrogation_app.epics.epic import Line
from interrogation_app.interview import NO, YES, Exchange, OptionCriterion
from interrogation_app.specification.document import Source
from interrogation_app.statements import Statement

MAX_TITLE_LENGTH = 80
SECTION_BY_ROLE = {
    "requirement": "requirements",
    "acceptance": "requirements",
    "goal": "problem",
    "problem": "problem",
    "stakeholder": "user_persona",
    "success": "success_metrics",
    "constraint": "constraints",
    "timeline": "constraints",
    "out-of-scope": "out_of_scope",
    "future": "out_of_scope",
    "risk": "risks",
    "assumption": "assumptions",
}
SECTION_BY_AREA = {
    "goal": "problem",
    "users": "user_persona",
    "success": "success_metrics",
    "constraints": "constraints",
    "timeline": "constraints",
    "exclusions": "out_of_scope",
    "risks": "risks",
}
_CRITERION = re.compile(r"(?:given,? (.+?),? )?when,? (.+?),? then,? (.+?)\.?", re.I | re.S)
_OPTIONAL = re.compile(r"\b(?:nice[- ]to[- ]have|ideally|low priority|stretch goal)\b", re.I)


@dataclass(frozen=True)
class Entry:
    """One item of a specification, before it is numbered."""

    # The field of `Specification` that it belongs in.
    section: str
    text: str
    statements: tuple[Statement, ...]
    title: str = ""
    priority: Priority | None = None
    criteria: tuple[Entry, ...] = ()
    # The three clauses, in an element of `criteria`.
    steps: OptionCriterion | None = None
    # For a requirement and the story that it serves, the same value.
    story_key: str = ""
    is_edge_case: bool = False
    needs_review: bool = False
    # An entity's fields and states.
    children: tuple[Entry, ...] = ()


def parse_criterion(text: str) -> OptionCriterion | None:
    """Return the clauses of `text` if it has the form "[Given ...,] when ..., then ..."."""
    match = _CRITERION.fullmatch(text) if len(text) < 2000 else None
    return OptionCriterion(*match.groups("")) if match else None


def format_title(text: str) -> str:
    return shorten(text, MAX_TITLE_LENGTH, placeholder="…").rstrip(".")


def build_source(statement: Statement) -> Source:
    source = Source(type="epic", quote=statement.text, statement_id=statement.id)
    if statement.line:
        return source.model_copy(update={"line": statement.line.number})
    author = {"answer_id": statement.source_id, "answered_by": statement.stated_by}
    return source.model_copy(update={"type": "answer", **author})


def get_priority(entry: Entry) -> tuple[Priority, str]:
    """Return the priority of `entry`, and the reason for it."""
    if entry.priority:
        return entry.priority, f"The draft ranks it as {entry.priority}."
    if _OPTIONAL.search(entry.text):
        return "nice-to-have", "It is stated as optional."
    if exchange := entry.statements[0].exchange:
        return (
            exchange.question.priority,
            f"It settles a point ranked as {exchange.question.priority}.",
        )
    return "critical", "The epic states it."


def update_quotes(statements: Sequence[Statement]) -> list[Statement]:
    """Replace each quoted sentence that is no longer current by its correction, or drop it."""
    current = [statement for statement in statements if statement.status == "current"]
    corrections = {s.frame.replaces: s.text for s in current if s.frame}
    corrections |= {s.corrects.id: f"{s.corrects.text} {s.text}" for s in current if s.corrects}
    current_texts = {statement.text for statement in current}
    new_quotes = {
        s.text: corrections.get(s.id) or corrections.get(s.source_id, "")
        for s in statements
        if s.text not in current_texts
    }

    def update_quote(statement: Statement) -> Statement:
        if (
            not statement.exchange
            or (old := statement.exchange.question.frame.quote) not in new_quotes
        ):
            return statement
        question, new = statement.exchange.question, new_quotes[old]
        text = f"Regarding “{new}”: {question.bare}" if new else question.bare
        question = replace(question, frame=replace(question.frame, quote=new))
        return replace(
            statement, question=text, exchange=replace(statement.exchange, question=question)
        )

    return list(map(update_quote, statements))


def iter_verbatim_entries(statements: Iterable[Statement]) -> Iterator[Entry]:
    """Yield entries for each epic line, chosen option, correction, and answer's other text."""
    for members in _group_statements(statements):
        first, *rest = members
        text = " ".join(statement.text for statement in members)
        if first.kind == "option" and rest:
            text = f"{first.text} ({rest[0].text})"
        entry = Entry("requirements", text, tuple(members), format_title(text))
        if first.corrects:
            yield from _iter_correction_entries(entry, first.corrects)
        elif first.line:
            yield from _iter_epic_entries(entry, first.line)
        elif first.exchange:
            yield from _iter_answer_entries(entry, first.exchange)


def _group_statements(statements: Iterable[Statement]) -> list[list[Statement]]:
    """Group a source's sentences. An option takes only a continuation: "but not on Sundays"."""
    groups: list[list[Statement]] = []
    for statement in statements:
        group = groups[-1] if groups else [statement]
        first = group[0]
        is_continuation = len(group) == 1 and statement.text[:1].islower()
        if (
            groups
            and first.source_id == statement.source_id
            and not (statement.kind == "option" or statement.corrects or first.corrects)
            and (first.kind != "option" or is_continuation)
        ):
            group.append(statement)
        else:
            groups.append([statement])
    return groups


def _iter_correction_entries(entry: Entry, corrected: Statement) -> Iterator[Entry]:
    """Place a correction in the sections of the rule that it corrects, and quote that rule."""
    sections = {original.section for original in iter_verbatim_entries([corrected])} - {"stories"}
    for section in sorted(sections) or [entry.section]:
        yield replace(
            entry, section=section, text=f"Correction of “{corrected.text}”: {entry.text}"
        )


def _add_prefix(prefix: str, text: str) -> str:
    if prefix.endswith("?"):
        return f"{prefix} {text}"
    return f"{prefix.rstrip(':. ')}: {text}" if prefix else text


def _add_criterion(entry: Entry, steps: OptionCriterion | None) -> Entry:
    return replace(entry, criteria=(replace(entry, steps=steps),)) if steps else entry


def _iter_epic_entries(entry: Entry, line: Line) -> Iterator[Entry]:
    if line.story:
        entry = replace(entry, story_key=line.id)
        yield replace(entry, section="stories")
    roles = line.roles - {"goal"} if line.story else line.roles
    sections = sorted({section for role, section in SECTION_BY_ROLE.items() if role in roles})
    entry = _add_criterion(entry, parse_criterion(entry.text))
    for section in sections:
        prefix = line.lead_in if section == "problem" else line.lead_in or line.question
        text = _add_prefix("Future work" * ("future" in roles), _add_prefix(prefix, entry.text))
        yield replace(entry, section=section, text=text)


def _iter_answer_entries(entry: Entry, exchange: Exchange) -> Iterator[Entry]:
    question, frame, first = exchange.question, exchange.question.frame, entry.statements[0]
    section = SECTION_BY_AREA.get(frame.area, "requirements")
    if frame.is_assumption:
        section = "assumptions"
    if frame.filed_as:
        yield _add_criterion(replace(entry, section=section), parse_criterion(entry.text))
        return
    is_authored = not frame.root.startswith(("llm", "added"))
    text, is_negative = entry.text, NO.match(entry.text)
    if NO.fullmatch(text) and frame.if_no:
        prefix, text, section = "", frame.if_no, "out_of_scope" if frame.proposes else section
    elif YES.fullmatch(text) and frame.if_yes:
        prefix, text = "", frame.if_yes
    elif first.kind == "option" and is_authored:
        prefix = ""
    elif not is_authored or is_negative or YES.match(text) or not re.search(r"[^\W\d]", text):
        # "No" means nothing without its question, nor "5" without its unit.
        prefix = first.question
    else:
        prefix = "" if section in ("problem", "user_persona") else frame.topic
    text = _add_prefix(prefix, text)
    if frame.quote and frame.quote.rstrip(".") not in text:
        text = f"Regarding “{frame.quote}”: {text}"
    entry = replace(entry, section=section, text=text, title=format_title(frame.topic))
    entry = replace(entry, is_edge_case=question.type == "risk")
    # An exception to an option can make the option's criterion false.
    is_unqualified = all(each.text.startswith("and ") for each in entry.statements[1:])
    yield _add_criterion(entry, question.get_criterion(first.text) if is_unqualified else None)
    if question.type in ("constraint", "success") and section == "requirements":
        yield replace(entry, section=SECTION_BY_ROLE[question.type])
