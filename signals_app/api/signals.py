from rest_framework.request import Request

from core.accounts import Caller
from core.http.api import Router
from core.http.pagination import paginate_by_cursor, paginate_by_offset
from core.schemas import Page
from signals_app.api.base import ArchiveView
from signals_app.schemas import requests
from signals_app.schemas.responses import EmergingSignal, SignalResponse
from signals_app.services import signals
from signals_app.services.emerging import list_emerging_signals
from signals_app.services.masking import load_caller_mask

router = Router(ArchiveView)


@router.get("api/signals")
def list_signals(
    caller: Caller, request: Request, query: requests.SignalQuery
) -> Page[SignalResponse]:
    """List signals, newest first, or with `q` best match first."""
    queryset = signals.query_signals_with_counts(caller.account)
    if query.status:
        queryset = queryset.filter(status=query.status)
    if query.q:
        matches = signals.search_signals(queryset, query.q, load_caller_mask(caller))
        return paginate_by_offset(request, query, matches, SignalResponse.model_validate)
    return paginate_by_cursor(request, query, queryset, SignalResponse.model_validate)


@router.post("api/signals", status=201)
def create_signal(caller: Caller, body: requests.SignalCreate) -> SignalResponse:
    """Create a signal."""
    return read_signal(caller, str(signals.create_signal(caller=caller, **body.model_dump()).pk))


@router.get("api/signals/emerging")
def list_emerging(caller: Caller, query: requests.EmergingQuery) -> Page[EmergingSignal]:
    """Active signals by their number of recent `expresses` links, then by recency."""
    rows = list_emerging_signals(
        caller.account, mask=load_caller_mask(caller), **query.model_dump()
    )
    return Page(results=[EmergingSignal.model_validate(row) for row in rows], next=None)


@router.get("api/signals/<str:id>")
def read_signal(caller: Caller, id: str) -> SignalResponse:
    """Read a signal."""
    return SignalResponse.model_validate(signals.get_signal(caller.account, id))


@router.patch("api/signals/<str:id>")
def update_signal(caller: Caller, id: str, body: requests.SignalUpdate) -> SignalResponse:
    """Change the fields given."""
    signals.update_signal(caller=caller, signal_id=id, **body.model_dump())
    return read_signal(caller, id)


@router.put("api/signals/<str:id>")
def replace_signal(caller: Caller, id: str, body: requests.SignalCreate) -> SignalResponse:
    """As PATCH, but `label` is required."""
    return update_signal(caller, id, body)


@router.delete("api/signals/<str:id>")
def delete_signal(caller: Caller, id: str) -> None:
    """Delete a signal with its links and syntheses. Its fragments stay."""
    signals.delete_signal(caller=caller, signal_id=id)


@router.post("api/signals/<str:id>/merge")
def merge_signal(caller: Caller, id: str, body: requests.MergeRequest) -> SignalResponse:
    """Move this signal's links to another, which is returned."""
    target = signals.merge_signal(caller=caller, signal_id=id, into=body.into)
    return read_signal(caller, str(target.pk))
