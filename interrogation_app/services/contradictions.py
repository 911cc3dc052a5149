"""Rulings on contradictions."""

from dataclasses import replace
from typing import get_args

from django.db import transaction
from django.utils import timezone

from core.accounts import Caller, get_record
from core.errors import Conflict
from interrogation_app.choices import Resolution
from interrogation_app.limits import ANSWER_LENGTH, check_choice, check_text
from interrogation_app.models import Contradiction, Session
from interrogation_app.services.interviews import increment_revisions, load_interview
from interrogation_app.services.results import Result, finish_step
from interrogation_app.services.sessions import lock_live_session
from interrogation_app.services.turns import ModelChoice


def resolve_contradiction(
    *,
    caller: Caller,
    session_id: object,
    contradiction_id: object,
    resolution: str,
    note: str = "",
    resolved_by: str = "",
    expected_resolution: str | None = None,
    model: ModelChoice = None,
) -> Result:
    """Overrule the statement that is not kept. A ruling can be changed.

    If `expected_resolution` is not None, the stored resolution must equal it or `resolution`.
    """
    check_choice("resolution", resolution, get_args(Resolution))
    check_text("note", note, ANSWER_LENGTH)
    with transaction.atomic():
        session = lock_live_session(caller, session_id)
        contradiction = get_record(session.contradictions.all(), contradiction_id)
        if expected_resolution is not None and contradiction.resolution not in (
            expected_resolution,
            resolution,
        ):
            message = f"{contradiction.resolved_by} ruled on this after you opened the page."
            raise Conflict(f"{message} That ruling stands.", code="ALREADY_DECIDED")
        author = resolved_by or caller.account.username
        record_resolution(session, contradiction, resolution, note=note, author=author)
    return finish_step(caller, session, model)


def record_resolution(
    session: Session, contradiction: Contradiction, resolution: str, *, note: str, author: str
) -> None:
    """Store a ruling in the locked `session`. The statement that it keeps must be current."""
    if contradiction.resolution != resolution:
        interview = load_interview(session)
        others = tuple(c for c in interview.contradictions if c.id != str(contradiction.pk))
        kept_id = {
            "keep_first": contradiction.first_statement_id,
            "keep_second": contradiction.second_statement_id,
        }.get(resolution)
        if kept_id and kept_id not in replace(interview, contradictions=others).current_ids:
            message = f"Statement {kept_id} was overruled or superseded, so it cannot be kept."
            raise Conflict(message, code="ALREADY_DECIDED")
        increment_revisions(Session.objects.filter(pk=session.pk))
    contradiction.resolution, contradiction.note = resolution, note
    contradiction.resolved_by, contradiction.resolved_at = author, timezone.now()
    contradiction.is_moot = False
    contradiction.save()
