from functools import partial

from rest_framework.request import Request

from core.accounts import Caller
from core.http.api import Router
from core.http.pagination import paginate_by_cursor
from core.schemas import Page
from signals_app.api.base import ArchiveView
from signals_app.lint import lint
from signals_app.models import Synthesis
from signals_app.schemas.requests import InteractRequest, LintRequest, SynthesisQuery
from signals_app.schemas.responses import (
    LintResponse,
    MultiSignalResponse,
    SynthesisContent,
    SynthesisResponse,
)
from signals_app.services.interaction import generate_synthesis
from signals_app.services.multi_signal import generate_multi_signal_synthesis
from signals_app.services.signals import get_signal
from signals_app.services.syntheses import (
    get_synthesis,
    invalidate_degraded_syntheses,
    query_syntheses,
    serialize_synthesis,
)

router = Router(ArchiveView, scope="read")
# Lint returns only the caller's own text. Masking it would reveal which names are masked.
unmasked_router = Router(scope="read")


@router.post("api/interact")
def create_synthesis(
    caller: Caller, body: InteractRequest
) -> SynthesisContent | MultiSignalResponse:
    """Synthesise what a signal's published fragments say, or those of several signals."""
    fields = body.model_dump()
    if "signal_ids" in fields:
        return MultiSignalResponse.model_validate(
            generate_multi_signal_synthesis(caller=caller, **fields)
        )
    return SynthesisContent.model_validate(
        serialize_synthesis(generate_synthesis(caller=caller, **fields))
    )


@unmasked_router.post("api/interact/lint")
def lint_request(body: LintRequest) -> LintResponse:
    """Find invented causes, arcs, romanticizing, averaging and hedging in a text."""
    findings = lint(**body.model_dump())
    return LintResponse.model_validate({"needs_review": bool(findings), "findings": findings})


@router.get("api/syntheses")
def list_syntheses(
    caller: Caller, request: Request, query: SynthesisQuery
) -> Page[SynthesisResponse]:
    """List stored syntheses, newest first."""
    queryset = query_syntheses(caller.account)
    invalidate_degraded_syntheses(queryset)
    if query.needs_review is not None:
        queryset = queryset.filter(needs_review=query.needs_review)
    if query.signal_id:
        queryset = queryset.filter(signal=get_signal(caller.account, query.signal_id))
    return paginate_by_cursor(request, query, queryset, partial(_convert_synthesis, caller))


@router.get("api/syntheses/<str:id>")
def read_synthesis(caller: Caller, id: str) -> SynthesisResponse:
    """Read a stored synthesis. A rejected or withdrawn one has a notice instead of its text."""
    invalidate_degraded_syntheses(query_syntheses(caller.account))
    return _convert_synthesis(caller, get_synthesis(caller.account, id))


def _convert_synthesis(caller: Caller, synthesis: Synthesis) -> SynthesisResponse:
    """Without `write`, omit what may contain unpublished text: stale sections, query and note."""
    is_reader = "write" not in caller.scopes
    fields = vars(synthesis) | serialize_synthesis(synthesis, hide_stale=is_reader)
    fields["reviewer"] = synthesis.reviewer and str(synthesis.reviewer)
    if is_reader:
        fields |= {"query": "", "review_note": ""}
    return SynthesisResponse.model_validate(fields)
