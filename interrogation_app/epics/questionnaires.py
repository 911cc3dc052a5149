"""An epic that is written as questions and their answers."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from interrogation_app.epics import roles
from interrogation_app.epics.document import Statement

# So many questions, each with a statement after it, are no longer taken for open ones.
_QUESTIONNAIRE = 3


def attach_questions(found: list[Statement]) -> Iterator[Statement]:
    """Each answer with its question, which may be a heading, a line above it or its own opening."""
    split = [part for statement in found for part in _split_question(statement)]
    question_ids = {
        id(first)
        for first, second in pairwise(split)
        if first.text.endswith("?") and not second.text.endswith("?")
        if first.headings == second.headings and not second.question
        if second.text.startswith("A: ") or second.line == first.line or not _is_left_open(first)
    }
    if len(question_ids) < _QUESTIONNAIRE and not any(
        each.text.startswith("A: ") for each in split
    ):
        split, question_ids = found, set()
    question: Statement | None = None
    for statement in split:
        if id(statement) in question_ids:
            question = statement
            continue
        if question and (statement.headings != question.headings or statement.text.endswith("?")):
            question = None
        heading = statement.headings[-1] if statement.headings else ""
        question_text = (
            question.text.removeprefix("Q: ") if question else heading * heading.endswith("?")
        )
        text = statement.text.removeprefix("A: ") if question_text else statement.text
        lead_in = "" if statement.lead_in.endswith("?") and question_text else statement.lead_in
        yield replace(
            statement, text=text, question=statement.question or question_text, lead_in=lead_in
        )


def _split_question(statement: Statement) -> list[Statement]:
    question, mark, answer = statement.text.partition("? ")
    if not mark or statement.kind != "item" or statement.is_open_point or _is_left_open(statement):
        return [statement]
    return [replace(statement, text=f"{question}?"), replace(statement, text=answer)]


def _is_left_open(statement: Statement) -> bool:
    return any(roles.classify_heading(name) == "open-point" for name in statement.headings[-1:])
