from functools import partial

from rest_framework.request import Request

from core.accounts import Caller
from core.http.api import Router
from core.http.pagination import paginate_by_cursor, paginate_by_offset
from core.schemas import Page, PageQuery
from signals_app.api.base import ArchiveView
from signals_app.archive import suggestions
from signals_app.models import Fragment
from signals_app.schemas.requests import (
    FragmentCreate,
    FragmentQuery,
    FragmentUpdate,
    SignalSuggestionQuery,
)
from signals_app.schemas.responses import (
    FragmentPage,
    FragmentResponse,
    FragmentVersion,
    RankedPage,
    SignalSuggestion,
)
from signals_app.services import fragments
from signals_app.services.filtering import filter_fragments, load_fragments_in_order
from signals_app.services.search import match_fragments

router = Router(ArchiveView)


def _convert_fragment(caller: Caller, fragment: Fragment) -> FragmentResponse:
    response = FragmentResponse.model_validate(fragment)
    if "write" in caller.scopes:
        response.prompt = fragment.prompt
    else:
        # A rationale may repeat text that was since edited out or withdrawn.
        for link in response.links:
            link.rationale = ""
    return response


@router.get("api/fragments")
def list_fragments(caller: Caller, request: Request, query: FragmentQuery) -> FragmentPage:
    """List fragments, newest first, or with `q` best match first."""
    filters = query.model_dump(exclude={"q", "limit", "cursor"}, exclude_none=True)
    queryset = filter_fragments(caller, **filters)
    convert = partial(_convert_fragment, caller)
    if query.q:
        matches = match_fragments(caller, query.q, among=queryset if filters else None)
        ids = paginate_by_offset(request, query, matches.fragment_ids, lambda id: id)
        page = FragmentPage(
            results=[
                convert(fragment) for fragment in load_fragments_in_order(caller, ids.results)
            ],
            next=ids.next,
            ranked_by="meaning" if matches.by_meaning else "wording",
            unembedded=matches.unembedded,
        )
    else:
        rows = paginate_by_cursor(request, query, queryset, convert)
        page = FragmentPage(results=rows.results, next=rows.next)
    if query.unknown_fields:
        page.ignored = query.unknown_fields
    return page


@router.post("api/fragments", status=201)
def add_fragment(caller: Caller, body: FragmentCreate) -> FragmentResponse:
    """Add a fragment with its links."""
    fragment = fragments.create_fragment(caller=caller, **body.model_dump())
    return _convert_fragment(caller, fragment)


@router.get("api/fragments/<str:id>")
def read_fragment(caller: Caller, id: str) -> FragmentResponse:
    """Read a fragment."""
    return _convert_fragment(caller, fragments.get_fragment(caller, id))


@router.patch("api/fragments/<str:id>")
def update_fragment(caller: Caller, id: str, body: FragmentUpdate) -> FragmentResponse:
    """Change the fields given. `links` replaces all links; unpublishing withdraws it."""
    fragment = fragments.update_fragment(caller=caller, fragment_id=id, **body.model_dump())
    return _convert_fragment(caller, fragment)


@router.put("api/fragments/<str:id>")
def replace_fragment(caller: Caller, id: str, body: FragmentCreate) -> FragmentResponse:
    """As PATCH, but `content` is required. Omitting `status` never publishes it."""
    return update_fragment(caller, id, body)


@router.delete("api/fragments/<str:id>")
def delete_fragment(caller: Caller, id: str) -> None:
    """Delete a fragment and its versions, and empty the syntheses that used it."""
    fragments.delete_fragment(caller=caller, fragment_id=id)


@router.get("api/fragments/<str:id>/versions")
def list_versions(
    caller: Caller, request: Request, id: str, query: PageQuery
) -> Page[FragmentVersion]:
    """List a fragment's versions, oldest first. Without `write`, only the current one."""
    versions = fragments.list_fragment_versions(caller, id)
    return paginate_by_offset(request, query, versions, FragmentVersion.model_validate)


@router.get("api/fragments/<str:id>/suggestions")
def list_signal_suggestions(
    caller: Caller, id: str, query: SignalSuggestionQuery
) -> RankedPage[SignalSuggestion]:
    """Rank the active signals that this fragment might be linked to."""
    results, method = suggestions.suggest_signals(caller, id, limit=query.limit)
    page = {"results": results, "next": None, "ranked_by": method}
    return RankedPage[SignalSuggestion].model_validate(page)
