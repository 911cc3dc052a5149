"""Epics, and the codebases that they are to be built in."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID, uuid4

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from core import llm
from core.accounts import Caller, get_record
from interrogation_app.assessment import in_session
from interrogation_app.limits import EPIC_LENGTH, TITLE_LENGTH, check_text
from interrogation_app.models import Epic, Session
from interrogation_app.questions.rounds import Overrides
from interrogation_app.services import validation
from interrogation_app.services.interviews import (
    increment_revisions,
    load_interview,
    parse_epic_record,
)
from interrogation_app.services.turns import Findings, check_session_memory, commit_turn
from interrogation_app.validation import Verdict


def list_epics(account: User) -> QuerySet[Epic]:
    return Epic.objects.filter(account=account)


def create_epic(*, caller: Caller, content: str, title: str = "", id: UUID | None = None) -> Epic:
    epic = Epic(id=id or uuid4(), account=caller.account)
    _fill(epic, content, title)
    epic.save(force_insert=True)
    return epic


def update_epic(
    *, caller: Caller, epic_id: object, content: str | None = None, title: str | None = None
) -> Epic:
    """Its live sessions are judged again, against the new text."""
    # Reading a long text is slow and is remembered, so it is first done without the lock.
    _edit(get_record(list_epics(caller.account), epic_id), content, title)
    with transaction.atomic():
        epic = get_record(list_epics(caller.account).select_for_update(no_key=True), epic_id)
        before = epic.content, epic.title
        _edit(epic, content, title)
        epic.save()
        if before != (epic.content, epic.title):
            increment_revisions(epic.sessions.all())
    for session in epic.sessions.exclude(status__in=["abandoned", "pending"]):
        _revalidate_session(session)
        check_session_memory(caller, session)
    return epic


def delete_epic(*, caller: Caller, epic_id: object) -> None:
    with transaction.atomic():
        # A session that is starting holds this lock, so it is either seen here or refused.
        epic = get_record(list_epics(caller.account).select_for_update(), epic_id)
        # Wait for any turn that is adding rows, which the cascade would otherwise miss.
        list(epic.sessions.select_for_update().order_by("pk").values_list("pk"))
        llm.clear_account(caller.account, f"epic:{epic.pk}")
        epic.delete()


def attach_codebase(*, caller: Caller, epic_id: object, context: Mapping[str, Any]) -> Epic:
    """`context` comes from `interrogation_app.codebase`. Live sessions ask about it at once."""
    with transaction.atomic():
        epic = get_record(list_epics(caller.account).select_for_update(no_key=True), epic_id)
        epic.codebase_context = context
        epic.save()
        increment_revisions(epic.sessions.all())
    for session in epic.sessions.exclude(status__in=["abandoned", "pending"]):
        commit_turn(session, Overrides(), Findings())
    return epic


def _edit(epic: Epic, content: str | None, title: str | None) -> None:
    given = epic.title if epic.title_is_given else ""
    _fill(epic, epic.content if content is None else content, given if title is None else title)


def _fill(epic: Epic, content: str, title: str) -> None:
    check_text("content", content, EPIC_LENGTH, required=True)
    check_text("title", title, TITLE_LENGTH)
    epic.content, epic.title, epic.title_is_given = content, title.strip(), bool(title.strip())
    reading = parse_epic_record(epic)
    epic.title = reading.name[:TITLE_LENGTH]
    epic.extracted_goals = reading.goals
    epic.extracted_constraints = reading.list_texts("constraint", "timeline")
    epic.extracted_acceptance_criteria = reading.list_texts("acceptance", "success")
    epic.extracted_stakeholders = list(reading.stakeholders)


def _revalidate_session(session: Session) -> None:
    interview = load_interview(session)
    sources = [in_session.convert_group(g) for g in in_session.group_statements(interview).values()]
    lines = {source.id: source for source in sources if source.in_document}
    verdict = validation.validate_statements_locally(
        new=[source for source in sources if source.id not in lines],
        earlier=list(lines.values()),
        aggressiveness=interview.config.aggressiveness,
    )
    with_epic = [pair for pair in verdict.contradictions if pair.answer_id1 in lines]
    commit_turn(session, Overrides(), Findings(Verdict([], with_epic)))
