from contextlib import nullcontext

from rest_framework.request import Request
from rest_framework.response import Response

from core.accounts import Caller, get_record
from core.http.api import Router, build_response
from core.http.pagination import paginate_by_cursor
from core.schemas import Page, PageQuery
from signals_app.api.base import ArchiveView
from signals_app.models import Pseudonym
from signals_app.schemas.requests import PseudonymCreate, PseudonymUpdate
from signals_app.schemas.responses import PseudonymPreview, PseudonymResponse
from signals_app.services import pseudonyms
from signals_app.services.invalidation import lock_archive

router = Router(ArchiveView, scope="write")


@router.get("api/pseudonyms")
def list_pseudonyms(caller: Caller, request: Request, query: PageQuery) -> Page[PseudonymResponse]:
    """List the people who are masked. It needs the `write` scope."""
    queryset = pseudonyms.query_pseudonyms(caller)
    return paginate_by_cursor(request, query, queryset, PseudonymResponse.model_validate)


@router.post("api/pseudonyms", responses={200: PseudonymPreview, 201: PseudonymPreview})
def create_pseudonym(caller: Caller, body: PseudonymCreate) -> Response:
    """Mask a person. `other_names` lists nicknames and misspellings, one per line."""
    record = Pseudonym(account=caller.account, **body.model_dump(exclude={"dry_run"}))
    preview = pseudonyms.preview_pseudonym(record)
    if body.dry_run:
        return build_response(preview.model_copy(update={"id": None}), 200)
    pseudonyms.save_pseudonym(record)
    return build_response(preview, 201)


@router.patch("api/pseudonyms/<str:id>")
def update_pseudonym(caller: Caller, id: str, body: PseudonymUpdate) -> PseudonymPreview:
    """Change a pseudonym, or the names that it masks."""
    with nullcontext() if body.dry_run else lock_archive(caller.account):
        record = get_record(pseudonyms.query_pseudonyms(caller), id)
        for name, value in body.model_dump(exclude={"dry_run"}).items():
            setattr(record, name, value)
        if not body.dry_run:
            pseudonyms.save_pseudonym(record)
    return pseudonyms.preview_pseudonym(record)


@router.delete("api/pseudonyms/<str:id>")
def delete_pseudonym(caller: Caller, id: str) -> None:
    """Let readers see the person's name again."""
    pseudonyms.delete_pseudonym(caller=caller, pseudonym_id=id)
