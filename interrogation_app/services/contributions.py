"""Adding statements, corrections and questions to a session."""

import uuid
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

from django.db import transaction

from core.accounts import Caller
from core.errors import InvalidRequest
from interrogation_app import limits, text_utils
from interrogation_app.choices import Audience, Priority, QuestionType, StatementKind
from interrogation_app.interview import Area, QuestionDraft, QuestionFrame
from interrogation_app.limits import ANSWER_LENGTH, QUESTION_LENGTH, check_text
from interrogation_app.models import Answer, Session, StakeholderLink
from interrogation_app.questions import contributions
from interrogation_app.services.answers import append_answer
from interrogation_app.services.interviews import add_questions, load_interview
from interrogation_app.services.results import Result, finish_step
from interrogation_app.services.sessions import lock_live_session
from interrogation_app.services.turns import ModelChoice
from interrogation_app.statements import Statement

AREA_OF_TYPE: dict[QuestionType, Area] = {"success": "success", "timeline": "timeline"}


def add_statement(
    *,
    caller: Caller,
    session_id: object,
    text: str = "",
    kind: StatementKind | None = None,
    replaces: str = "",
    stated_by: str = "",
    link: StakeholderLink | None = None,
    model: ModelChoice = None,
) -> Result:
    """Store `text` as the answer to a question of its own, and validate it like any answer.

    `replaces` is the ID or text of the requirement, statement or answer that it corrects.
    A correction may omit either `kind` or `text`.
    """
    author = limits.resolve_author(caller, "statedBy", stated_by)
    check_text("text", text, ANSWER_LENGTH, required=not (replaces and kind))
    check_text("replaces", replaces, ANSWER_LENGTH)
    limits.check_choice("kind", kind or "requirement", get_args(StatementKind))
    text, replaces = text.strip(), replaces.strip()
    with transaction.atomic():
        session = _lock_for_addition(caller, session_id)
        if not (answer := _find_duplicate(session, text, kind, replaces)):
            corrected = _find_correction_target(session, replaces) if replaces else None
            if corrected:
                text, kind = text or corrected.text, kind or contributions.classify_kind(corrected)
            draft = contributions.build_volunteered_question(
                uuid.uuid4(), text, kind or "requirement", corrected
            )
            [question] = add_questions(session, [draft])
            answer = Answer(
                session=session, question=question, text=text, answered_by=author, link=link
            )
            append_answer(session, answer)
    return replace(finish_step(caller, session, model, answered={answer.question_id}), id=answer.pk)


def add_question(
    *,
    caller: Caller,
    session_id: object,
    question: str,
    context: str = "",
    type: QuestionType = "clarification",
    priority: Priority = "important",
    target_audience: Audience = "both",
    suggested_answers: Sequence[str] = (),
    asked_by: str = "",
    model: ModelChoice = None,
) -> Result:
    """Add `question` to the current round, which then waits for it, unless it was asked before."""
    author = limits.resolve_author(caller, "askedBy", asked_by)
    check_text("question", question, QUESTION_LENGTH, required=True)
    check_text("context", context, QUESTION_LENGTH)
    if len(suggested_answers) > limits.MAX_OPTION_COUNT:
        message = f"Give at most {limits.MAX_OPTION_COUNT}."
        raise InvalidRequest.from_field("suggestedAnswers", message)
    for index, option in enumerate(suggested_answers):
        check_text(f"suggestedAnswers.{index}", option, QUESTION_LENGTH, required=True)
    key, text = f"added#{uuid.uuid4()}", question.strip()
    topic = text_utils.extract_excerpt(text).rstrip("?")
    frame = QuestionFrame(key, topic, AREA_OF_TYPE.get(type, "details"))
    context, options = context.strip() or f"{author} asks this.", map(str.strip, suggested_answers)
    draft = QuestionDraft(
        key, text, context, type, priority, target_audience, frame, tuple(options), "added"
    )
    with transaction.atomic():
        session = _lock_for_addition(caller, session_id)
        questions = session.questions.exclude(source="volunteered")
        duplicates = [each for each in questions if _normalize(each.text) == _normalize(text)]
        [added, *_] = duplicates or add_questions(session, [draft])
        if not duplicates:
            session.questions.filter(pk=added.pk).update(asked_by=author)
            session.ready_for_spec, session.status = False, "waiting"
            session.save()
    result = finish_step(caller, session, model)
    notices = ["That question has been asked already, so it was not added again."] * bool(
        duplicates
    )
    return replace(result, id=added.pk, notices=(*notices, *result.notices))


def find_requirement(session: Session, id: str) -> dict[str, Any] | None:
    return next((each for each in _list_requirements(session) if each["id"] == id.upper()), None)


def _list_requirements(session: Session) -> list[dict[str, Any]]:
    latest = session.specifications.order_by("version").last()
    return latest.document["requirements"] if latest else []


def _list_source_names(requirement: dict[str, Any]) -> list[str]:
    """The specifications of earlier releases have no statement IDs."""
    sources = requirement.get("sources") or [requirement["source"]]
    names = (each.get("statementId") or each.get("answerId") or each["quote"] for each in sources)
    return list(dict.fromkeys(names))


def _normalize(text: str) -> str:
    return text_utils.normalize_text(text) or text


def _lock_for_addition(caller: Caller, session_id: object) -> Session:
    session = lock_live_session(caller, session_id)
    if not session.round:
        raise InvalidRequest("The session's first round has not begun. Resume the session first.")
    if session.questions.filter(source__in=["added", "volunteered"]).count() >= limits.ADDITIONS:
        raise InvalidRequest(f"A session takes {limits.ADDITIONS} additions at most.")
    return session


def _find_duplicate(
    session: Session, text: str, kind: StatementKind | None, replaces: str
) -> Answer | None:
    """Return the current answer that an earlier attempt of the same request stored."""
    candidates = session.answers.filter(question__source="volunteered", superseded=False, text=text)
    for answer in candidates.select_related("question"):
        frame = answer.question.frame
        is_same = (kind or frame["filed_as"]) == frame["filed_as"] and (
            frame["replaces"] or not replaces
        )
        if is_same and str(answer.pk) in load_interview(session).current_ids:
            return answer
    return None


def _find_correction_target(session: Session, name: str) -> Statement:
    interview = load_interview(session)
    matches = contributions.find_statements(interview, name)
    if requirement := find_requirement(session, name):
        names = _list_source_names(requirement)
        others = (_list_source_names(r) for r in _list_requirements(session) if r != requirement)
        # Several statements are corrected together only if they are a whole answer or epic line.
        source_id = names[0].partition(".")[0] if names[1:] else names[0]
        members = interview.statements_by_source.get(source_id, [])
        is_whole = not names[1:] or names == [s.id for s in members if s.status == "current"]
        if not is_whole or any(set(names) & set(other) for other in others):
            problem = f"{name} does not match one statement. Correct one of: {', '.join(names)}"
            raise InvalidRequest.from_field("replaces", problem)
        matches = contributions.find_statements(interview, source_id)
        matches = [replace(each, text=requirement["text"]) for each in matches]
    if len(matches) != 1:
        problem = f"{len(matches)} statements match" if matches else "No current statement matches"
        remedy = "Give the id of a requirement, a statement or an answer, or its full text."
        raise InvalidRequest.from_field("replaces", f"{problem}. {remedy}")
    return matches[0]
