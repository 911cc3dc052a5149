from django.http import HttpResponse
from django.utils.http import content_disposition_header

from core.accounts import Caller
from core.http.api import Router
from interrogation_app.schemas.requests import ExportQuery, SpecificationCreate
from interrogation_app.schemas.responses import (
    NotReadyResponse,
    RememberResponse,
    SystemModelResponse,
)
from interrogation_app.services import memory, specifications
from interrogation_app.services.interviews import load_interview
from interrogation_app.services.sessions import get_session
from interrogation_app.services.system_models import build_system_response
from interrogation_app.specification.document import Specification

EXPORT_TYPES = {
    "application/json": Specification,
    "text/markdown": str,
    "application/yaml": object,
    "application/zip": bytes,
}

router = Router()


@router.post("api/sessions/<str:id>/spec", status=201, responses={409: NotReadyResponse})
def create_specification(caller: Caller, id: str, body: SpecificationCreate) -> Specification:
    """Write the next version of the session's specification, from `draft` if it is given."""
    record = specifications.create_specification(caller=caller, session_id=id, draft=body.draft)
    return specifications.load_document(record)


@router.get("api/sessions/<str:id>/system")
def read_system_model(caller: Caller, id: str) -> SystemModelResponse:
    """The actors, things, actions, events and outside systems that a model has extracted."""
    session = get_session(caller.account, id)
    return build_system_response(session, load_interview(session))


@router.get("api/specs/<str:id>")
def read_specification(caller: Caller, id: str) -> Specification:
    return specifications.load_document(specifications.get_specification(caller.account, id))


@router.post("api/specs/<str:id>/remember", status=201)
def remember_specification(caller: Caller, id: str) -> RememberResponse:
    """Store its decisions in the account's memory, replacing those of an earlier version."""
    result = memory.store_decisions(caller=caller, specification_id=id)
    return RememberResponse.model_validate(result)


@router.get("api/specs/<str:id>/export/<str:kind>", responses={200: EXPORT_TYPES})
def export_specification(caller: Caller, id: str, kind: str, query: ExportQuery) -> HttpResponse:
    """Download a specification. `kind` is markdown, json, yaml, speckit, openspec or kiro."""
    record = specifications.get_specification(caller.account, id)
    file = specifications.export_specification(record, kind, query.since)
    disposition = content_disposition_header(as_attachment=True, filename=file.file_name)
    headers = {"Content-Disposition": disposition}
    return HttpResponse(file.content, content_type=file.content_type, headers=headers)
