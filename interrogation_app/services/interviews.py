"""Converting between a session's rows and the `Interview` value."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import asdict, fields, replace
from typing import Any, cast
from uuid import UUID

from django.db.models import F, Max, QuerySet
from pydantic import TypeAdapter

from core.accounts import get_record
from core.errors import Conflict
from interrogation_app.answer_text import join_sentences
from interrogation_app.epics import epic as epic_rules
from interrogation_app.epics import stack
from interrogation_app.interview import (
    AnswerState,
    Config,
    ContradictionState,
    Exchange,
    Interview,
    QuestionDraft,
    QuestionFrame,
)
from interrogation_app.models import Answer, Epic, Question, Session

# Ignores the fields that only earlier releases stored.
FRAME_ADAPTER = TypeAdapter(QuestionFrame)


def lock_session(session: Session) -> Session:
    """The session as it is now, locked until the transaction ends. Every write begins with this."""
    locked: QuerySet[Session] = Session.objects.select_for_update(of=["self"])
    return get_record(locked.select_related("epic"), session.pk)


def require_live(session: Session) -> None:
    if session.status == "abandoned":
        raise Conflict("This session was abandoned. Start a new one.", code="SESSION_ABANDONED")


def increment_revisions(sessions: QuerySet[Session]) -> None:
    """What was said has changed, so the specifications made from it are out of date."""
    sessions.update(revision=F("revision") + 1)


def parse_epic_record(epic: Epic) -> epic_rules.ParsedEpic:
    return epic_rules.read(epic.content, epic.title if epic.title_is_given else "")


def get_config(session: Session) -> Config:
    return Config(**{field.name: getattr(session, field.name) for field in fields(Config)})


def load_interview(session: Session) -> Interview:
    unanswered = {
        question.pk: Exchange(str(question.pk), question.round, _convert_question(question))
        for question in Question.objects.filter(session_id=session.pk)
    }
    standing: defaultdict[object, list[Exchange]] = defaultdict(list)
    history = []
    for answer in Answer.objects.filter(session_id=session.pk, question__in=unanswered):
        exchange = replace(unanswered[answer.question_id], answer=_convert_answer(answer))
        if answer.superseded:
            history.append(exchange)
            continue
        if count := len(standing[answer.question_id]):
            # Requirement IDs derive from the key, so each answer to a question needs its own.
            draft = replace(exchange.question, key=f"{exchange.question.key}#{count + 1}")
            exchange = replace(exchange, question=draft)
        standing[answer.question_id].append(exchange)
    fields = ("pk", "first_statement_id", "second_statement_id", "description", "severity")
    contradictions = session.contradictions.values_list(*fields, "resolution")
    context = session.epic.codebase_context
    interview = Interview(
        epic=parse_epic_record(session.epic),
        config=get_config(session),
        round=session.round,
        exchanges=tuple(e for id, blank in unanswered.items() for e in standing[id] or [blank]),
        contradictions=tuple(ContradictionState(*map(str, row)) for row in contradictions),
        history=tuple(history),
        codebase=dict(stack.summarize_codebase(context)) if context else None,
        stack_conflicts=tuple(stack.find_stack_conflicts(session.epic.content, context))
        if context
        else (),
        surveyed=session.found_answers,
    )
    exchanges = tuple(_drop_removed_text(interview, each) for each in interview.exchanges)
    if exchanges == interview.exchanges:
        return interview
    return replace(interview, exchanges=exchanges)


def _drop_removed_text(interview: Interview, exchange: Exchange) -> Exchange:
    """Limit the answer's `text` to its current statements, so that no reader sees the others."""
    if not exchange.answer:
        return exchange
    statements = interview.statements_by_source.get(exchange.answer.id, [])
    texts = [each.text for each in statements if each.status == "current" and each.is_accepted]
    if len(texts) in (0, len(statements)):
        return exchange
    return replace(exchange, answer=replace(exchange.answer, text=join_sentences(texts)))


def find_derived_questions(session: Session, questions: Collection[UUID]) -> set[UUID]:
    """These questions, and the later ones that may repeat their words or their answers'."""
    derived_ids = set(questions)
    answered = {str(id): of for id, of in session.answers.values_list("pk", "question")}
    disputed = {str(each.pk): each.first_id for each in session.contradictions.all()}
    for question in session.questions.all():
        frame = question.frame
        sources = (question.generated_from, disputed.get(frame["clash"]), frame.get("replaces"))
        if any(answered.get(str(source).partition(".")[0]) in derived_ids for source in sources):
            derived_ids.add(question.pk)
    return derived_ids


def add_questions(session: Session, drafts: Iterable[QuestionDraft]) -> list[Question]:
    """To a locked session's current round."""
    last = session.questions.aggregate(last=Max("position", default=-1))["last"]
    numbered = enumerate(drafts, start=last + 1)
    return Question.objects.bulk_create(
        _build_question(draft, session, position) for position, draft in numbered
    )


def _build_question(draft: QuestionDraft, session: Session, position: int) -> Question:
    return Question(
        session=session,
        round=session.round,
        position=position,
        key=draft.key,
        bank_key=draft.key.partition("#")[0],
        text=draft.text,
        context=draft.context,
        type=draft.type,
        priority=draft.priority,
        target_audience=draft.audience,
        suggested_answers=list(draft.options),
        source=draft.source,
        generated_from=draft.generated_from,
        confidence=draft.confidence,
        frame=asdict(draft.frame),
    )


def _convert_question(question: Question) -> QuestionDraft:
    # The columns' choices are the rules' literals, which the type checker cannot know.
    row = cast(Any, question)
    return QuestionDraft(
        key=row.key,
        text=row.text,
        context=row.context,
        type=row.type,
        priority=row.priority,
        audience=row.target_audience,
        frame=FRAME_ADAPTER.validate_python(row.frame),
        options=tuple(row.suggested_answers),
        source=row.source,
    )


def _convert_answer(answer: Answer) -> AnswerState:
    return AnswerState(
        id=str(answer.pk),
        text=answer.text,
        by=answer.answered_by,
        at=answer.created_at,
        position=answer.position,
        skipped=answer.skipped,
        validation=answer.validation,
        options=tuple(answer.options),
        free_text=answer.addition if answer.options else answer.text,
        chatter_ids=tuple(answer.chatter_ids),
    )
