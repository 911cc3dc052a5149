"""What people add to a session unasked: statements and corrections."""

from collections.abc import Collection
from dataclasses import replace

from interrogation_app import text_utils
from interrogation_app.answer_text import join_sentences
from interrogation_app.choices import QuestionType, StatementKind
from interrogation_app.interview import (
    SETTLING_ROLES,
    Area,
    Interview,
    QuestionDraft,
    QuestionFrame,
)
from interrogation_app.statements import Statement

# The question that a statement of each kind is recorded under.
FILINGS: dict[StatementKind, tuple[Area, QuestionType, str]] = {
    "requirement": ("details", "scope", "What else must it do?"),
    "constraint": ("constraints", "constraint", "Which other constraint must it respect?"),
    "out-of-scope": ("exclusions", "scope", "What else is out of scope?"),
    "success": ("success", "success", "What else will show that it has succeeded?"),
    "risk": ("risks", "risk", "What other risk is there?"),
    "assumption": ("details", "clarification", "What else is assumed?"),
    "goal": ("goal", "scope", "What else should it achieve?"),
    "problem": ("goal", "scope", "What else is wrong today?"),
}


def find_statements(interview: Interview, name: str) -> list[Statement]:
    """Return the current statements with the ID or text `name`, or else the lines containing it.

    The ID or full text of a source matches it as one statement, whose ID is the source's.
    """
    statements = [each for each in interview.statements if each.status == "current"]
    sources = [
        replace(group[0], id=id, text=join_sentences(each.text for each in group))
        for id, members in interview.statements_by_source.items()
        if (group := [each for each in members if each.status == "current"])
    ]
    words = text_utils.normalize_text(name)
    texts = {each.id: (each, text_utils.normalize_text(each.text)) for each in sources + statements}
    return (
        [each for each, _ in texts.values() if each.id == name]
        or [each for each in statements if texts[each.id][1] == words]
        or [each for each, text in texts.values() if text == words]
        or [each for each in statements if each.line and words and words in texts[each.id][1]]
    )


def classify_kind(statement: Statement) -> StatementKind:
    roles: Collection[str] = statement.line.roles if statement.line else ()
    if frame := statement.frame:
        assumption = "assumption" if frame.is_assumption else ""
        roles = [frame.filed_as, assumption, *SETTLING_ROLES.get(frame.area, ())[:1]]
    return next((kind for kind in FILINGS if kind in roles), "requirement")


def build_volunteered_question(
    id: object, text: str, kind: StatementKind, corrected: Statement | None
) -> QuestionDraft:
    key = f"volunteered.{kind}#{id}"
    area, type, question = FILINGS[kind]
    frame = QuestionFrame(
        key, text_utils.extract_excerpt(text, 80), area, is_assumption=kind == "assumption"
    )
    return QuestionDraft(
        key=key,
        text=question,
        context=f"It corrects “{text_utils.extract_excerpt(corrected.text)}”."
        if corrected
        else "Volunteered.",
        type=type,
        priority=corrected.exchange.question.priority
        if corrected and corrected.exchange
        else "important",
        audience="both",
        frame=replace(frame, filed_as=kind, replaces=corrected.id if corrected else ""),
        source="volunteered",
    )
