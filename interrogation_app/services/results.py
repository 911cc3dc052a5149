"""The result of a session step."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet

from core.accounts import Caller, get_record
from interrogation_app.models import Answer, Contradiction, Question, Session
from interrogation_app.questions import rounds, survey
from interrogation_app.questions.rounds import Overrides
from interrogation_app.services.banks import load_banks
from interrogation_app.services.interviews import load_interview
from interrogation_app.services.turns import ModelChoice, run_turn


@dataclass(frozen=True)
class RoundSummary:
    round: int
    questions_asked: int
    questions_answered: int
    clarity_delta: int


@dataclass(frozen=True)
class Result:
    session: Session
    next_questions: list[Question]
    ready_for_spec: bool
    recommendations: list[str]
    validation_results: list[dict[str, Any]]
    contradictions: list[Contradiction]
    round_summary: RoundSummary
    warnings: list[dict[str, Any]]
    engine: str
    fallback_reason: str | None
    evidence: tuple[str, ...]
    notices: tuple[str, ...]
    # The statement or question that this step added.
    id: UUID | None = None
    # The answers that this step's answers took the place of.
    displaced: Sequence[Answer] = ()


def list_sessions(account: User) -> QuerySet[Session]:
    """With their transcripts, in a fixed number of queries."""
    sessions = Session.objects.filter(account=account)
    return sessions.prefetch_related("questions__citations", "answers", "contradictions")


def finish_step(
    caller: Caller,
    session: Session,
    model: ModelChoice,
    overrides: Overrides = Overrides(),  # noqa: B008 (it is immutable)
    answered: Collection[UUID] | None = None,
) -> Result:
    """Run a turn. With `answered`, report on those questions and on the round of `session`."""
    findings = run_turn(caller=caller, session=session, overrides=overrides, model=model)
    round_number = session.round if answered else None
    session = get_record(list_sessions(session.account).select_related("epic"), session.pk)
    interview = load_interview(session)
    all_rounds = list(session.rounds.all())
    latest = all_rounds[-1] if all_rounds else None
    round = next((each for each in all_rounds if each.number == round_number), latest)
    exchanges = [e for e in interview.asked if round and e.round == round.number]
    if findings.engine is None and latest:
        findings = replace(
            findings, engine=latest.engine, fallback_reason=latest.fallback_reason or None
        )
    return Result(
        session=session,
        next_questions=[question for question in session.questions.all() if question.is_open],
        ready_for_spec=session.ready_for_spec,
        recommendations=rounds.list_recommendations(
            interview, load_banks(), overrides, is_ready=session.ready_for_spec
        ),
        validation_results=[
            answer.validation
            for answer in session.answers.all()
            if answer.validation
            and not answer.superseded
            and (answered is None or answer.question_id in answered)
        ],
        contradictions=session.listed_contradictions,
        round_summary=RoundSummary(
            round=round.number if round else 0,
            questions_asked=len(exchanges),
            questions_answered=sum(bool(exchange.answer_text) for exchange in exchanges),
            clarity_delta=round.clarity_after - round.clarity_before if round else 0,
        ),
        warnings=session.warnings,
        engine=findings.engine or "local",
        fallback_reason=findings.fallback_reason,
        evidence=findings.verdict.evidence,
        notices=(
            *findings.verdict.notices,
            *(survey.list_model_notices() if answered is None else ()),
        ),
    )
