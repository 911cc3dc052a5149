from functools import partial

from rest_framework.request import Request

from core.accounts import Caller, get_record
from core.http.api import Router
from core.http.pagination import paginate_by_cursor
from core.links.services import issue_link, revoke_links
from core.schemas import Page, PageQuery
from interrogation_app.models import StakeholderLink
from interrogation_app.schemas.requests import StakeholderLinkCreate
from interrogation_app.schemas.responses import StakeholderLinkResponse
from interrogation_app.services.sessions import get_session

# Listing also needs `write`: a link's URL lets its holder write.
router = Router(scope="write")


@router.get("api/sessions/<str:id>/links")
def list_links(
    caller: Caller, request: Request, id: str, query: PageQuery
) -> Page[StakeholderLinkResponse]:
    """List the links that were issued for a session, newest first."""
    links = get_session(caller.account, id).links.all()
    return paginate_by_cursor(
        request, query, links, partial(StakeholderLinkResponse.from_link, request)
    )


@router.post("api/sessions/<str:id>/links", status=201)
def create_link(
    caller: Caller, request: Request, id: str, body: StakeholderLinkCreate
) -> StakeholderLinkResponse:
    """Issue a link with which someone without an account answers their role's questions."""
    session, days = get_session(caller.account, id), body.expires_in_days
    link = issue_link(StakeholderLink, session=session, days=days, role=body.role, label=body.label)
    return StakeholderLinkResponse.from_link(request, link)


@router.delete("api/sessions/<str:id>/links/<str:link_id>")
def delete_link(caller: Caller, id: str, link_id: str) -> None:
    """Revoke a link."""
    links = get_session(caller.account, id).links.all()
    revoke_links(links.filter(pk=get_record(links, link_id).pk))
