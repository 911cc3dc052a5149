from rest_framework.request import Request

from core.accounts import Caller, get_record
from core.http.api import Router
from core.http.pagination import paginate_by_cursor
from core.schemas import Page, PageQuery
from interrogation_app import codebase
from interrogation_app.schemas.requests import CodebaseRequest, EpicCreate, EpicUpdate, EpicUpload
from interrogation_app.schemas.responses import EpicCreated, EpicDetail, EpicResponse
from interrogation_app.services import epics
from interrogation_app.services.documents import read_epic_text

router = Router()


@router.get("api/epics")
def list_epics(caller: Caller, request: Request, query: PageQuery) -> Page[EpicResponse]:
    queryset = epics.list_epics(caller.account).defer("codebase_context")
    return paginate_by_cursor(request, query, queryset, EpicResponse.model_validate)


@router.post("api/epics", status=201)
def create_epic(caller: Caller, body: EpicCreate | EpicUpload) -> EpicCreated:
    """Add an epic, as text or as an uploaded `file`, which is stored as Markdown."""
    if isinstance(body, EpicCreate):
        return EpicCreated.model_validate(epics.create_epic(caller=caller, **body.model_dump()))
    content, notices = read_epic_text(str(body.file.name), body.file)
    epic = epics.create_epic(caller=caller, content=content, title=body.title)
    return EpicCreated.model_validate(vars(epic) | {"notices": notices})


@router.get("api/epics/<str:id>")
def read_epic(caller: Caller, id: str) -> EpicDetail:
    return EpicDetail.model_validate(get_record(epics.list_epics(caller.account), id))


@router.patch("api/epics/<str:id>")
def update_epic(caller: Caller, id: str, body: EpicUpdate) -> EpicDetail:
    epic = epics.update_epic(caller=caller, epic_id=id, **body.model_dump())
    return EpicDetail.model_validate(epic)


@router.put("api/epics/<str:id>")
def replace_epic(caller: Caller, id: str, body: EpicCreate) -> EpicDetail:
    epic = epics.update_epic(caller=caller, epic_id=id, **body.model_dump())
    return EpicDetail.model_validate(epic)


@router.delete("api/epics/<str:id>")
def delete_epic(caller: Caller, id: str) -> None:
    epics.delete_epic(caller=caller, epic_id=id)


@router.post("api/epics/<str:id>/codebase")
def attach_codebase(caller: Caller, id: str, body: CodebaseRequest) -> EpicDetail:
    """Analyse a codebase, and store the result with the epic."""
    get_record(epics.list_epics(caller.account), id)
    if body.file:
        context = codebase.from_zip(body.file)
    else:
        context = codebase.analyze_directory(codebase.resolve_allowed_directory(body.path))
    epic = epics.attach_codebase(caller=caller, epic_id=id, context=context)
    return EpicDetail.model_validate(epic)
