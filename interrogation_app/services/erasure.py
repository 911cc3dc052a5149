"""Erasing the text that sessions quote from erased memory nodes."""

from collections.abc import Collection, Sequence
from functools import partial
from itertools import batched

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Model

from core import llm
from interrogation_app.models import Citation, Session
from interrogation_app.questions.rounds import Overrides
from interrogation_app.services.interviews import find_derived_questions, lock_session
from interrogation_app.services.system_models import erase_elements
from interrogation_app.services.turns import Findings, commit_turn
from interrogation_app.specification import decisions

BATCH_SIZE = 500


def erase_quotations(account: User, node_ids: Sequence[str]) -> None:
    """Remove the nodes' words from every session that quoted them."""
    own = Citation.objects.filter(question__session__account=account).select_related("question")
    cited = [
        citation
        for batch in batched(node_ids, BATCH_SIZE)
        for citation in own.filter(node_id__in=batch)
    ]
    sessions = Session.objects.filter(pk__in={each.question.session_id for each in cited})
    for session in map(lock_session, sessions.order_by("pk")):
        _erase_from(session, [each for each in cited if each.question.session_id == session.pk])
        llm.clear_account(account, f"epic:{session.epic_id}")
        # An answer may be erased, so the session may have a question to ask again.
        settle = partial(commit_turn, session, Overrides(), Findings())
        transaction.on_commit(settle, robust=True)


def _erase_from(session: Session, cited: list[Citation]) -> None:
    """Delete the questions and answers that quote `cited`, and redact every other record."""
    quotations = {each.quote for each in cited}
    quoting = {each.question_id for each in cited if each.question.source == "memory"}
    offered = {each.question_id for each in cited} - quoting
    answers = session.answers.filter(question__in=offered)
    quoting_answers = [
        a for a in answers if decisions.remove_quotations(a.text, quotations, ()) != a.text
    ]
    sources = quoting | {answer.question_id for answer in quoting_answers}
    questions = session.questions.filter(pk__in=find_derived_questions(session, sources) - offered)
    answer_ids = [a.pk for a in (*quoting_answers, *session.answers.filter(question__in=questions))]
    erased_ids = {str(id) for id in (*answer_ids, *(question.pk for question in questions))}
    session.contradictions.filter(first_id__in=erased_ids).delete()
    session.answers.filter(pk__in=answer_ids).delete()
    questions.delete()
    erase_elements(session, erased_ids)
    Citation.objects.filter(pk__in=[each.pk for each in cited]).delete()
    for question in session.questions.filter(pk__in=offered):
        question.suggested_answers = [o for o in question.suggested_answers if o not in quotations]
        question.save(update_fields=["suggested_answers"])
    for record in session.specifications.all():
        record.document = decisions.erase_from_document(record.document, quotations, erased_ids)
        record.save(update_fields=["document"])
    for question in session.questions.all():
        _redact_fields(question, ["text", "context", "frame", "suggested_answers"], quotations, ())
    session.revision += bool(answer_ids)
    _redact_fields(session, ["clarity_breakdown", "blockers", "warnings"], quotations, erased_ids)
    session.save(update_fields=["revision"])


def _redact_fields(
    record: Model, fields: list[str], quotations: set[str], ids: Collection[str]
) -> None:
    before = [getattr(record, name) for name in fields]
    after = [decisions.remove_quotations(value, quotations, ids) for value in before]
    if after != before:
        type(record)._default_manager.filter(pk=record.pk).update(
            **dict(zip(fields, after, strict=True))
        )
