"""Questions to the whole archive, and fragments that no signal covers yet."""

from core.accounts import Caller
from core.http.api import Router
from core.jobs.schemas import JobResponse
from signals_app.api.base import ArchiveView
from signals_app.archive import asking, proposals, suggestions, theme_drafting
from signals_app.schemas.requests import AskRequest, ProposalAcceptance, TopResultsQuery
from signals_app.schemas.responses import (
    AskResponse,
    PassageSuggestion,
    ProposalEstimate,
    ProposalPage,
    RankedPage,
    SignalResponse,
)
from signals_app.services import signals

router = Router(ArchiveView)


@router.post("api/ask", scope="read")
def ask_question(caller: Caller, body: AskRequest) -> AskResponse:
    """Put a question to all published fragments."""
    return AskResponse.model_validate(asking.ask_archive(caller=caller, **body.model_dump()))


@router.get("api/signals/proposals")
def list_proposals(caller: Caller, query: TopResultsQuery) -> ProposalPage:
    """Themes that several contributors raise, and that no signal covers."""
    results, method = proposals.propose_signals(caller, limit=query.limit)
    return ProposalPage.model_validate({"results": results, "next": None, "grouped_by": method})


@router.post("api/signals/proposals", status=201)
def accept_proposal(caller: Caller, body: ProposalAcceptance) -> SignalResponse:
    """Accept a proposal, edited or not: create its signal and links."""
    signal = proposals.accept_proposal(caller=caller, **body.model_dump())
    return SignalResponse.model_validate(signals.get_signal(caller.account, signal.pk))


@router.get("api/signals/proposals/draft")
def estimate_proposal_job(caller: Caller) -> ProposalEstimate:
    """Estimate the tokens that a language model would use to propose themes."""
    return theme_drafting.estimate_drafting(caller)


@router.post("api/signals/proposals/draft", status=202)
def start_proposal_job(caller: Caller) -> JobResponse:
    """Start the job in which a language model proposes themes."""
    return JobResponse.model_validate(theme_drafting.start_drafting(caller))


@router.get("api/signals/<str:id>/suggestions")
def list_passage_suggestions(
    caller: Caller, id: str, query: TopResultsQuery
) -> RankedPage[PassageSuggestion]:
    """Published fragments that are relevant to this signal, and are not linked to it."""
    results, method = suggestions.suggest_passages(caller, id, limit=query.limit)
    page = {"results": results, "next": None, "ranked_by": method}
    return RankedPage[PassageSuggestion].model_validate(page)
