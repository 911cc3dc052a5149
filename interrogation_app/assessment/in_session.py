"""The validator's input for a session, and the session's policy on its validations."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from interrogation_app import statements
from interrogation_app.answer_text import join_sentences
from interrogation_app.assessment import chatter
from interrogation_app.epics import roles
from interrogation_app.epics.epic import PLANNED
from interrogation_app.interview import NO, YES, Exchange, Interview
from interrogation_app.questions import stack_choices
from interrogation_app.validation import Issue, Statement, Validation, Verdict, is_vague

NO_RULING = "It does not say which statement holds. Choose an option, or correct a statement."
ONLY_CHATTER = "It comments on the conversation, and states nothing about the product."


def split_statements(interview: Interview) -> tuple[list[Statement], list[Statement]]:
    """Return the unjudged answers, and the epic lines and other answers to compare them with."""
    unjudged = sorted(interview.unjudged, key=_get_position)
    new = [convert_answer(exchange) for exchange in unjudged]
    new_ids = {statement.id for statement in new}
    groups = group_statements(interview).items()
    return new, [convert_group(group) for id, group in groups if id not in new_ids]


def group_statements(interview: Interview) -> dict[str, list[statements.Statement]]:
    """Return the current statements that can be in a conflict, by source ID, oldest first."""
    # A plan does not contradict a description of today, or of a later release.
    lines = interview.epic.filter_lines(
        *PLANNED, "out-of-scope", "timeline", "assumption", "stakeholder"
    )
    amended = {line.id: line for line in stack_choices.apply_stack_choices(interview, lines)}
    # A repeated answer counts once: a second question would give it a different subject.
    answers: dict[object, str] = {}
    for exchange in sorted(interview.exchanges, key=_get_position):
        if exchange.answer and not exchange.answer.is_empty and not exchange.question.frame.clash:
            is_sentence = len(exchange.answer_text.split()) > 4
            answers.setdefault(
                exchange.answer_text if is_sentence else exchange.answer.id, exchange.answer.id
            )
    groups = defaultdict(list)
    for statement in interview.statements:
        if statement.status == "current" and statement.is_accepted:
            line = amended.get(statement.source_id)
            groups[statement.source_id].append(replace(statement, line=line) if line else statement)
    return {id: groups[id] for id in (*amended, *answers.values()) if id in groups}


def convert_group(group: Sequence[statements.Statement]) -> Statement:
    """Convert statements of one source to the validator's input."""
    first, text = group[0], join_sentences(statement.text for statement in group)
    if first.exchange:
        return replace(convert_answer(first.exchange), answer=text)
    assert first.line
    line = first.line
    text = line.in_full if first.id == line.id else replace(line, text=text).in_full
    if "out-of-scope" in line.roles and "out-of-scope" not in roles.classify_sentence(text):
        text = f"Out of scope: {text}"
    return Statement(line.id, text, speaker=first.stated_by, in_document=True)


def convert_answer(exchange: Exchange) -> Statement:
    assert exchange.answer
    draft, answer = exchange.question, exchange.answer
    # A "no" denies the question, not the sentence that the question quotes.
    is_yes_or_no = YES.match(answer.text) or NO.match(answer.text)
    question = draft.bare if is_yes_or_no else draft.frame.question or draft.text
    if draft.source == "volunteered" and draft.frame.filed_as != "out-of-scope":
        question = ""
    elif draft.frame.clash or draft.frame.contests:
        # The rest of the question quotes statements that this answer does not assert.
        question = "Which holds?"
    return Statement(answer.id, answer.text, question, draft.type, answer.by)


def review_validations(
    interview: Interview, verdict: Verdict
) -> list[tuple[Validation, list[str]]]:
    """Return each validation as it is stored, with the IDs of the answer's chatter statements."""
    participants = {exchange.answer.by for exchange in interview.exchanges if exchange.answer}
    exchanges = {e.answer.id: e for e in interview.unjudged if e.answer}
    reviewed = []
    for validation in verdict.validations:
        if not (exchange := exchanges.get(answer_id := validation.answer_id)):
            continue
        own = interview.statements_by_source.get(answer_id, [])
        chatter_ids = [
            s.id
            for s in own
            if s.kind != "option" and chatter.is_chatter(s.text, participants, len(own) == 1)
        ]
        if exchange.chosen_options or stack_choices.is_codebase_answer(interview, exchange):
            additions = [s.text for s in own if s.kind != "option" and s.id not in chatter_ids]
            is_vague_addition = validation.is_vague and any(map(is_vague, additions))
            if not (exchange.chosen_options and is_vague_addition):
                validation = Validation(answer_id, False, True, True, 0.0)
        elif exchange.question.frame.clash or len(chatter_ids) == len(own):
            problem = NO_RULING if exchange.question.frame.clash else ONLY_CHATTER
            issues = (Issue("incomplete", problem, "high"),)
            validation = Validation(answer_id, False, False, True, 0.0, issues, problem)
        reviewed.append((validation, chatter_ids))
    return reviewed


def _get_position(exchange: Exchange) -> int:
    return exchange.answer.position if exchange.answer else 0
