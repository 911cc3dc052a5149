"""When the epic names one technology and the code uses its rival: the question, and its effect."""

import re
from collections.abc import Iterator
from dataclasses import replace

from interrogation_app import text_utils
from interrogation_app.codebase.technologies import load_catalog
from interrogation_app.epics.epic import PLANNED, Line
from interrogation_app.epics.stack import StackConflict
from interrogation_app.interview import (
    Exchange,
    Interview,
    OptionCriterion,
    QuestionDraft,
    QuestionFrame,
)

KEY = "codebase.rival"

_REFUSAL = (
    r"(?:(?:\bnot|n['’]t)(?: \w+){0,2}?"
    r"|\b(?:no|never|instead of|in place of|rather than|forget|drop)) "
)
_MOVING = r"(?:migrat|replac|mov|remov|drop|switch|leav)\w*"
_LEAVING = re.compile(rf"\b(?:{_MOVING}|not)|n['’]t", re.I)
_WHAT_IS_THERE = re.compile(
    r"\bthe (?:existing|current) (?:one|database|framework)|\bwhat (?:we have|the code uses)", re.I
)


def build_stack_question(conflict: StackConflict) -> QuestionDraft:
    key = _build_key(conflict)
    requested, found, location = (
        conflict.requested,
        conflict.found,
        f"{conflict.file}:{conflict.line}",
    )
    outcomes = (
        f"it uses {found} and not {requested}",
        f"it and the existing code use {requested}",
        f"it uses {requested} and the existing code still uses {found}",
    )
    criteria = tuple(
        OptionCriterion("the finished work", "its dependencies are inspected", outcome)
        for outcome in outcomes
    )
    return QuestionDraft(
        key=key,
        text=f"The epic names {requested}, but the code uses {found} ({location}). "
        f"Which {conflict.role} should this work use?",
        context=f"The epic says “{text_utils.strip_terminator(conflict.quote)}”, "
        f"and line {conflict.line} of "
        f"{conflict.file} shows {found}. Changing the {conflict.role} is a project of its own.",
        type="technical",
        priority="critical",
        audience="dev",
        frame=QuestionFrame(
            key, f"Choice of {conflict.role}", quote=conflict.quote, criteria=criteria
        ),
        options=(
            f"This work uses the existing {found}, in place of {requested}.",
            f"This work uses {requested}, and the existing code is migrated to it.",
            f"This work uses {requested}, and the existing code stays as it is.",
        ),
    )


def apply_stack_choices(interview: Interview, lines: list[Line]) -> list[Line]:
    """Return `lines` with the chosen technologies' names, for contradiction detection only."""
    for conflict in _iter_kept_technologies(interview):
        pattern = re.compile(_build_name_pattern(conflict.requested))
        lines = [
            replace(x, text=pattern.sub(conflict.found, x.text), written=x.written or x.text)
            for x in lines
        ]
    return lines


def list_overridden_lines(interview: Interview) -> list[str]:
    """Describe each planned line that names a technology that an answer has rejected."""
    return [
        f"Line {line.number} of the epic says “{text_utils.strip_terminator(line.text)}”, but this "
        f"work uses {conflict.found} in place of {conflict.requested}."
        for conflict in _iter_kept_technologies(interview)
        for line in interview.epic.filter_lines(*PLANNED)
        if re.search(_build_name_pattern(conflict.requested), line.text)
    ]


def _iter_kept_technologies(interview: Interview) -> Iterator[StackConflict]:
    for conflict in interview.stack_conflicts:
        exchanges = [e for e in interview.good if e.question.frame.root == _build_key(conflict)]
        answers = [" ".join(e.chosen_options) or e.answer_text for e in exchanges]
        if answers and _is_codebase_choice(answers[-1], conflict):
            yield conflict


def is_codebase_answer(interview: Interview, exchange: Exchange) -> bool:
    stack_conflicts = (
        conflict
        for conflict in interview.stack_conflicts
        if _build_key(conflict) == exchange.question.frame.root
    )
    return any(_is_codebase_choice(exchange.answer_text, conflict) for conflict in stack_conflicts)


def _build_key(conflict: StackConflict) -> str:
    return f"{KEY}#{conflict.requested}/{conflict.found}"


def _build_name_pattern(technology: str) -> str:
    known = load_catalog()[technology]
    names = sorted((known.name, *known.other_names), key=len, reverse=True)
    # "Express" is a framework, and "express" is not.
    case = "-i" if known.is_plain_word else "i"
    return rf"(?{case}:\b(?:{'|'.join(map(re.escape, names))})\b)"


def _is_codebase_choice(answer: str, conflict: StackConflict) -> bool:
    requested = _build_name_pattern(conflict.requested)
    refused = rf"{_REFUSAL}(?:{_MOVING}(?: to {requested})?|{requested})"
    rest = re.sub(refused, "", answer, flags=re.I)
    names_the_code = re.search(_build_name_pattern(conflict.found), rest) or _WHAT_IS_THERE.search(
        rest
    )
    return bool(names_the_code) and not re.search(requested, rest) and not _LEAVING.search(rest)
