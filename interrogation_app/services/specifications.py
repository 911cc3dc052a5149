"""Creating, loading and exporting the versions of a session's specification."""

from dataclasses import asdict, replace

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from core.accounts import Caller, get_record
from core.errors import Conflict, InvalidRequest
from core.llm import Failure, LanguageModel, get_language_model
from core.llm.drafting import request_verified_draft
from core.schemas import JsonObject
from interrogation_app import exports
from interrogation_app.exports import Export
from interrogation_app.interview import Interview
from interrogation_app.models import Session, Specification
from interrogation_app.questions import clarity
from interrogation_app.services.banks import load_banks
from interrogation_app.services.interviews import load_interview, lock_session
from interrogation_app.services.sessions import get_session
from interrogation_app.specification import assembly, document
from interrogation_app.specification.ambiguities import list_known_ambiguities
from interrogation_app.specification.draft import Draft
from interrogation_app.specification.entries import Entry, iter_verbatim_entries, update_quotes
from interrogation_app.specification.prompt import build_prompt
from interrogation_app.specification.verification import DraftVerifier, extract_items
from interrogation_app.statements import Statement, list_statements, select_accepted

MAX_DRAFT_TEXT_COUNT = 2000


def list_specifications(account: User) -> QuerySet[Specification]:
    return Specification.objects.filter(account=account).select_related("session")


def get_specification(account: User, specification_id: object) -> Specification:
    return get_record(list_specifications(account), specification_id)


def serialize_specification(record: Specification) -> JsonObject:
    return {**record.document, "outOfDate": record.is_out_of_date}


def load_document(record: Specification) -> document.Specification:
    return document.Specification.model_validate(serialize_specification(record))


def render_specification(
    record: Specification, format: str, since: int | None = None
) -> dict[str, str]:
    """Return the text of each file of the export, by path.

    An OpenSpec change is relative to version `since` (0 for none), by default the latest earlier
    version that was exported to OpenSpec.
    """
    if format != "openspec":
        return exports.render_files(load_document(record), format)
    if since is not None and since >= record.version:
        raise InvalidRequest.from_field("since", f"Expected less than {record.version}.")
    earlier = record.session.specifications.filter(version__lt=record.version).order_by("version")
    history = [
        load_document(version)
        for version in earlier
        if version.version == since
        or (version.is_exported_to_openspec and (since is None or version.version < since))
    ]
    Specification.objects.filter(pk=record.pk).update(is_exported_to_openspec=True)
    return exports.openspec.render_files(load_document(record), history)


def export_specification(record: Specification, format: str, since: int | None = None) -> Export:
    files = render_specification(record, format, since)
    return exports.package_files(load_document(record), format, files)


def create_specification(
    *,
    caller: Caller,
    session_id: object,
    draft: Draft | None = None,
    model: LanguageModel | None = None,
) -> Specification:
    """Store the next version, from `draft`, or else from `model` or the configured model, if any.

    It is built without the session's lock, and built again if the session changed meanwhile.
    """
    if not (draft or model) and (model := get_language_model(caller)):
        model.remaining_seconds = settings.LLM_DRAFT_TIMEOUT
    while True:
        snapshot = get_session(caller.account, session_id)
        interview = load_interview(snapshot)
        if not snapshot.ready_for_spec or interview.unjudged:
            blockers = _list_blockers(snapshot, interview)
            message = f"The session is not ready for a specification. {blockers[0]}"
            raise Conflict(message, code="NOT_READY", blockers=blockers)
        record = _build_record(snapshot, interview, draft, model)
        with transaction.atomic():
            session = lock_session(snapshot)
            if (session.revision, session.updated_at) == (snapshot.revision, snapshot.updated_at):
                session.requirement_numbers = snapshot.requirement_numbers
                session.save()
                record.save()
                return record


def _build_record(
    session: Session, interview: Interview, draft: Draft | None, model: LanguageModel | None
) -> Specification:
    """Return the unsaved next version, and update `session.requirement_numbers` in memory."""
    previous = session.specifications.order_by("version").last()
    statements = update_quotes(list_statements(interview))
    entries, provenance = _build_entries(session, statements, draft, model)
    fields = assembly.assemble_sections(
        entries,
        session.requirement_numbers,
        load_document(previous).requirements if previous else [],
    )
    record = Specification(
        account_id=session.account_id,
        session=session,
        version=previous.version + 1 if previous else 1,
        revision=session.revision,
    )
    measured_clarity = clarity.measure(interview)
    fields |= provenance | {
        "id": str(record.pk),
        "epic_id": str(session.epic_id),
        "session_id": str(session.pk),
        "version": record.version,
        "created_at": record.created_at,
        "title": fields["title"] or session.epic.title,
        "known_ambiguities": list_known_ambiguities(interview, load_banks(), measured_clarity),
        "clarifications": assembly.list_clarifications(statements),
        "codebase_context": interview.codebase,
        "interrogation_metrics": document.InterrogationMetrics(
            rounds=interview.round,
            questions_asked=len(interview.asked),
            questions_answered=sum(bool(exchange.answer_text) for exchange in interview.asked),
            final_clarity=measured_clarity.score,
            challenge_mode_used=any(e.question.source == "challenge" for e in interview.exchanges),
        ),
    }
    record.document = document.Specification.model_validate(fields).model_dump(mode="json")
    return record


def _build_entries(
    session: Session, statements: list[Statement], draft: Draft | None, model: LanguageModel | None
) -> tuple[list[Entry], JsonObject]:
    """Return the entries, and the fields that report which engine wrote them."""
    title = session.epic.title
    local_entries = list(iter_verbatim_entries(select_accepted(statements)))
    if draft:
        if len(items := list(extract_items(draft))) > MAX_DRAFT_TEXT_COUNT:
            message = f"Expected at most {MAX_DRAFT_TEXT_COUNT} texts in all, got {len(items)}."
            raise InvalidRequest.from_field("draft", message)
        verifier = DraftVerifier({statement.id: statement for statement in statements}, title)
        verification, engine = verifier.verify_items(items), "client"
    elif model:
        # A model copies short IDs more reliably than UUIDs.
        verifier = DraftVerifier({f"S{n}": s for n, s in enumerate(statements, 1)}, title)
        unchanged = Session.objects.filter(pk=session.pk, revision=session.revision)
        prompt = build_prompt(verifier, title, f"epic:{session.epic_id}")
        result = request_verified_draft(
            model,
            replace(prompt, is_current=unchanged.exists),
            extract_items,
            lambda _, items: verifier.verify_items(items),
        )
        if isinstance(result, Failure):
            return local_entries, {"fallback_reason": result.reason}
        (draft, verification), engine = result, model.engine
    else:
        return local_entries, {}
    entries, issues = verifier.build_entries(draft, verification)
    return entries, {"engine": engine, "draft_issues": [asdict(issue) for issue in issues]}


def _list_blockers(session: Session, interview: Interview) -> list[str]:
    if session.status == "abandoned":
        return ["It was abandoned."]
    blockers = list(session.blockers)
    score, threshold = session.clarity_score, session.escape_threshold
    if score < threshold:
        blockers.append(f"Clarity is {score}%, under the threshold of {threshold}%.")
    if interview.open:
        blockers.append(f"Questions are still open ({len(interview.open)}).")
    if interview.unjudged or not blockers:
        blockers.append("Its last step has not finished. Resume the session to finish it.")
    return blockers
