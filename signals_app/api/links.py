from functools import partial

from django.db.models import QuerySet
from rest_framework.request import Request

from core.accounts import Caller, get_record
from core.http.api import Router
from core.http.pagination import paginate_by_cursor
from core.links.services import issue_link, revoke_links
from core.schemas import Page, PageQuery
from signals_app.models import SharedLink
from signals_app.schemas.requests import SharedLinkCreate
from signals_app.schemas.responses import SharedLinkResponse
from signals_app.services.signals import query_signals

# Listing also needs `write`: a link's URL lets its holder write.
router = Router(scope="write")


def _query_links(caller: Caller, signal_id: str) -> QuerySet[SharedLink]:
    return SharedLink.objects.filter(signal=get_record(query_signals(caller.account), signal_id))


@router.get("api/signals/<str:id>/links")
def list_links(
    caller: Caller, request: Request, id: str, query: PageQuery
) -> Page[SharedLinkResponse]:
    """List the links that were issued for a signal, newest first."""
    convert = partial(SharedLinkResponse.from_link, request)
    return paginate_by_cursor(request, query, _query_links(caller, id), convert)


@router.post("api/signals/<str:id>/links", status=201)
def create_link(
    caller: Caller, request: Request, id: str, body: SharedLinkCreate
) -> SharedLinkResponse:
    """Issue a link with which someone without an account reads or adds to this signal."""
    signal, days = get_record(query_signals(caller.account), id), body.expires_in_days
    link = issue_link(SharedLink, signal=signal, days=days, role=body.role, label=body.label)
    return SharedLinkResponse.from_link(request, link)


@router.delete("api/signals/<str:id>/links/<str:link_id>")
def delete_link(caller: Caller, id: str, link_id: str) -> None:
    """Revoke a link."""
    links = _query_links(caller, id)
    revoke_links(links.filter(pk=get_record(links, link_id).pk))
