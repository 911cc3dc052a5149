"""Leaving decisions in the account's memory, and checking sessions against it."""

from dataclasses import replace

from django.db import transaction
from django.utils import timezone

from core.accounts import Caller, get_record
from core.errors import Conflict, SoundingsError
from core.hooks import get_staff_message
from core.memory import Decision, RetrievedNode, StoreResult, get_memory
from interrogation_app import text_utils
from interrogation_app.assessment import in_session
from interrogation_app.interview import Exchange, Interview, QuestionDraft
from interrogation_app.models import Question, Session, Specification
from interrogation_app.services.interviews import add_questions, load_interview, lock_session
from interrogation_app.services.validation import validate_statements_locally
from interrogation_app.specification import decisions as remembering
from interrogation_app.specification import document
from interrogation_app.validation import Statement
from interrogation_app.validation.claims import extract_answer_claims

# Of a long epic, the rest is looked up on the turns that follow.
CHECKED_IN_A_TURN = 60
CLAIMS_LOOKED_UP = 3


def store_decisions(*, caller: Caller, specification_id: object) -> StoreResult:
    """Its decisions supersede those of the session's earlier versions."""
    record = get_record(Specification.objects.filter(account=caller.account), specification_id)
    later = record.session.specifications.filter(version__gt=record.version)
    if newer := later.exclude(remembered_at=None).order_by("version").last():
        message = f"Version {newer.version} is remembered already, and supersedes this one."
        raise Conflict(message, code="SUPERSEDED")
    spec = document.Specification.model_validate(record.document)
    decisions = [
        Decision(key, each.text, _build_source_metadata(spec, each))
        for key, each in remembering.iter_decisions(spec)
    ]
    result = get_memory().store_decisions(
        caller, _format_origin(record.session), spec.title, decisions
    )
    Specification.objects.filter(pk=record.pk).update(remembered_at=timezone.now())
    return result


def query_memory(caller: Caller, session: Session) -> tuple[bool, list[str]]:
    """Look up what is new in the session. Gives whether that raised a question, and any notices."""
    session = get_record(Session.objects.select_related("epic"), session.pk)
    if not session.use_memory or session.status == "abandoned":
        return False, []
    interview, known = load_interview(session), set(session.recalled_for)
    unchecked = [
        each
        for each in _list_statements(interview)
        if known.isdisjoint((each.id, _get_source_id(each)))
    ]
    statements = unchecked[:CHECKED_IN_A_TURN]
    unanswered = [
        e for e in interview.open if e.id not in known and _allows_suggestions(e.question)
    ]
    try:
        conflicts = _find_conflicts(caller, session, statements)
        suggestions = _find_suggestions(caller, session, unanswered)
    except SoundingsError as error:
        cause = get_staff_message(error.details) or error.message
        return False, [f"The memory was not consulted, and will be next time: {cause}"]
    with transaction.atomic():
        cited = {recalled.node_id for _, recalled in (*conflicts, *suggestions)}
        locked_ids = get_memory().lock_nodes(caller, cited) if cited else cited
        session = lock_session(session)
        is_raised = [
            _add_conflict_question(session, draft, each)
            for draft, each in conflicts
            if each.node_id in locked_ids
        ]
        for exchange, recalled in suggestions:
            if recalled.node_id in locked_ids:
                _add_suggestion(session, exchange.id, recalled)
        checked = {each.id for each in statements} | {each.id for each in unanswered}
        session.recalled_for = sorted(checked.union(session.recalled_for))
        session.ready_for_spec &= not any(is_raised)
        session.save(update_fields=["recalled_for", "ready_for_spec"])
    left = len(unchecked) - len(statements)
    notice = f"{left} statements are still to be checked against the memory, in the next steps."
    return any(is_raised), [notice] if left else []


def _format_origin(session: Session) -> str:
    return f"interrogation:session:{session.pk}"


def _build_source_metadata(
    spec: document.Specification, decision: document.Traced
) -> dict[str, object]:
    location = decision.source.model_dump(
        by_alias=False, exclude_none=True, exclude={"quote", "type"}
    )
    return {"specification_id": spec.id, "version": spec.version, **location}


def _list_statements(interview: Interview) -> list[Statement]:
    """Return one per sentence, newest first, except the answers to the memory's own questions."""
    groups = list(in_session.group_statements(interview).values())
    groups = [g for g in reversed(groups) if g[0].exchange] + [g for g in groups if g[0].line]
    return [
        replace(in_session.convert_group([statement]), id=statement.id)
        for group in groups
        for statement in group
        if not (statement.frame and statement.frame.contests)
    ]


def _get_source_id(statement: Statement) -> str:
    return statement.id.partition(".")[0]


def _allows_suggestions(draft: QuestionDraft) -> bool:
    return not (draft.frame.clash or draft.frame.contests)


def _find_conflicts(
    caller: Caller, session: Session, statements: list[Statement]
) -> list[tuple[QuestionDraft, RetrievedNode]]:
    texts = [
        claim.full_text
        for each in statements
        for claim in extract_answer_claims(each)[:CLAIMS_LOOKED_UP]
    ]
    matches = (
        get_memory().retrieve_nodes(caller, texts, skip_origin=_format_origin(session))
        if texts
        else []
    )
    # A paragraph may hold several decisions, and each is quoted and settled by itself.
    nearest = {
        sentence: replace(each, quote=sentence)
        for group in matches
        for each in group
        if remembering.is_decided(each.heading)
        for sentence in (
            [each.quote] if each.origin else text_utils.split_sentence_texts(each.quote)
        )
    }.values()
    if not nearest:
        return []
    recalled, by_id = (
        {f"recalled-{n}": each for n, each in enumerate(nearest)},
        {s.id: s for s in statements},
    )
    verdict = validate_statements_locally(
        new=[replace(each, in_document=False) for each in statements],
        earlier=[Statement(id, each.quote) for id, each in recalled.items()],
        aggressiveness="medium",
        may_differ=lambda earlier, _: earlier.id not in recalled,
    )
    # One question a statement: a decision is often on record more than once.
    conflicts = {pair.answer_id2: recalled[pair.answer_id1] for pair in verdict.contradictions}
    return [
        (
            remembering.build_conflict_question(each.node_id, each.quote, each.source, by_id[id]),
            each,
        )
        for id, each in conflicts.items()
    ]


def _find_suggestions(
    caller: Caller, session: Session, unanswered: list[Exchange]
) -> list[tuple[Exchange, RetrievedNode]]:
    questions = [exchange.question.bare for exchange in unanswered]
    matches = (
        get_memory().answer_questions(caller, questions, skip_origin=_format_origin(session))
        if questions
        else []
    )
    both = zip(unanswered, matches, strict=True)
    return [(e, each) for e, each in both if each and remembering.is_decided(each.heading)]


def _add_conflict_question(session: Session, draft: QuestionDraft, recalled: RetrievedNode) -> bool:
    is_new = remembering.is_new_conflict(load_interview(session), draft)
    if is_new:
        _create_citation(add_questions(session, [draft])[0], recalled)
    return is_new


def _add_suggestion(session: Session, question_id: str, recalled: RetrievedNode) -> None:
    """It comes last, so that the other options keep their letters."""
    question = session.questions.filter(pk=question_id, citations=None).first()
    if question and recalled.quote not in question.suggested_answers:
        question.suggested_answers.append(recalled.quote)
        question.save(update_fields=["suggested_answers"])
        _create_citation(question, recalled)


def _create_citation(question: Question, recalled: RetrievedNode) -> None:
    question.citations.create(
        node_id=recalled.node_id, quote=recalled.quote, source=recalled.source
    )
