"""Storing the validator's verdict on a session's answers."""

from dataclasses import asdict, dataclass

from interrogation_app import validation
from interrogation_app.assessment import conflicts, in_session
from interrogation_app.models import Contradiction, Session
from interrogation_app.services.interviews import load_interview


@dataclass(frozen=True)
class Assessment:
    """A verdict resolved to statements. Building it runs local models, so no lock may be held."""

    validations: list[tuple[validation.Validation, list[str]]]
    conflicts: list[conflicts.Conflict]


def assess_verdict(session: Session, verdict: validation.Verdict) -> Assessment | None:
    if not verdict.validations and not verdict.contradictions:
        return None
    interview = load_interview(session)
    return Assessment(
        in_session.review_validations(interview, verdict),
        conflicts.locate_conflicts(interview, verdict),
    )


def store_assessment(session: Session, assessment: Assessment) -> None:
    """Store what still applies to the locked `session`. An answer keeps its first validation."""
    for result, chatter_ids in assessment.validations:
        unjudged = session.answers.filter(pk=result.answer_id, validation__isnull=True)
        unjudged.update(validation=asdict(result), chatter_ids=chatter_ids)
    session.answers.filter(pk__in=load_interview(session).outdated).update(superseded=True)
    new = conflicts.filter_conflicts(load_interview(session), assessment.conflicts)
    rows = [_build_contradiction(session, conflict) for conflict in new]
    # Of two findings about one pair of statements, the first is kept.
    Contradiction.objects.bulk_create(rows, ignore_conflicts=True)


def _build_contradiction(session: Session, conflict: conflicts.Conflict) -> Contradiction:
    first, second = (in_session.convert_group([statement]) for statement in conflict[:2])
    described = validation.Contradiction.from_statements(
        first, second, conflict.severity, conflict.reason
    )
    return Contradiction(
        session=session,
        first_id=first.id,
        first_statement_id=conflict.first.id,
        first_text=first.answer,
        first_speaker=first.speaker,
        second_id=second.id,
        second_statement_id=conflict.second.id,
        second_text=second.answer,
        description=described.description,
        severity=conflict.severity,
    )
