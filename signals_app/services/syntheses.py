"""Reading stored syntheses, and staff's review of them."""

from datetime import datetime
from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import Max, QuerySet
from django.utils import timezone

from core.accounts import Caller, get_record
from core.errors import Conflict, InvalidRequest
from core.nlp.embeddings import embedder
from core.nlp.nli import nli_classifier
from signals_app.models import IS_EXCLUDED, MAX_NOTE_LENGTH, Fragment, MotifLink, Signal, Synthesis
from signals_app.services.citations import load_constellation
from signals_app.services.interaction import generate_synthesis
from signals_app.services.invalidation import (
    build_redacted_sections,
    evict_cached_responses,
    lock_archive,
    mark_syntheses_stale,
    redact_metadata,
)
from signals_app.services.rejections import query_rejected_syntheses
from signals_app.synthesis.constellation import Constellation, Mode

REJECTED_NOTICE = "Staff rejected this synthesis, so it is no longer shown."
STALE_NOTICE = "This synthesis is out of date. Request a new one."


def query_syntheses(account: User) -> QuerySet[Synthesis]:
    return Synthesis.objects.filter(account=account).select_related("reviewer")


def get_synthesis(account: User, synthesis_id: object) -> Synthesis:
    return get_record(query_syntheses(account), synthesis_id)


def load_signal_content(signal: Signal) -> tuple[Constellation, Synthesis | None]:
    """Return the signal's usable passages, and its latest approved `ask_score` synthesis, if any.

    The passages are published, masked, rejoined and not excluded. The synthesis is not stale, and
    was approved after the signal's last rejection, whose text it could otherwise repeat.
    One with no query is preferred.
    """
    approved = signal.syntheses.filter(
        mode=Synthesis.Mode.ASK_SCORE,
        review_state=Synthesis.Review.APPROVED,
        stale=False,
        withdrawn=False,
        is_example=False,
    )
    if rejected_at := query_rejected_syntheses(signal).aggregate(last=Max("reviewed_at"))["last"]:
        approved = approved.filter(reviewed_at__gt=rejected_at)
    return load_constellation(signal)[0], approved.order_by("query", "-reviewed_at").first()


def invalidate_degraded_syntheses(syntheses: QuerySet[Synthesis]) -> None:
    """Mark as stale those composed without the local models, if the models are now available."""
    degraded = syntheses.filter(awaits_models=True, stale=False)
    if degraded.exists() and embedder.get_or_none() and nli_classifier.get_or_none():
        degraded.update(stale=True)


def serialize_synthesis(synthesis: Synthesis, *, hide_stale: bool = False) -> dict[str, Any]:
    """Return `sections` and `metadata`, with a notice in place of rejected text."""
    sections, metadata = synthesis.sections, synthesis.metadata
    is_rejected = synthesis.review_state == Synthesis.Review.REJECTED
    if is_rejected or (hide_stale and synthesis.stale and not synthesis.withdrawn):
        notice = REJECTED_NOTICE if is_rejected else STALE_NOTICE
        sections = build_redacted_sections(synthesis.mode, notice)
        metadata = redact_metadata(metadata)
    elif "omitted_fragment_ids" not in metadata:
        metadata = metadata | {"omitted_fragment_ids": list_omitted_fragment_ids(synthesis)}
    columns = {"needs_review": synthesis.needs_review, "synthesis_id": str(synthesis.pk)}
    return {"sections": sections, "metadata": metadata | columns}


def list_omitted_fragment_ids(synthesis: Synthesis) -> list[str]:
    """Return the stored ids or, if they were too many to store, compute them from the links."""
    if "omitted_fragment_ids" in synthesis.metadata:
        return list(synthesis.metadata["omitted_fragment_ids"])
    links = MotifLink.objects.filter(
        ~IS_EXCLUDED, signal=synthesis.signal_id, fragment__status=Fragment.Status.PUBLISHED
    )
    if synthesis.stale:
        links = links.filter(created_at__lte=synthesis.created_at)
    ids = links.order_by("fragment__created_at", "fragment_id").values_list(
        "fragment_id", flat=True
    )
    return [id for id in dict.fromkeys(map(str, ids)) if id not in synthesis.fragment_versions]


def prune_syntheses(accounts: QuerySet[User], before: datetime) -> int:
    """Delete unreviewed syntheses, except those that are current and flagged."""
    unreviewed = Synthesis.objects.filter(
        account__in=accounts,
        created_at__lt=before,
        review_state=Synthesis.Review.UNREVIEWED,
        is_example=False,
    )
    return unreviewed.exclude(stale=False, needs_review=True).delete()[0]


def approve_synthesis(
    *, caller: Caller, synthesis_id: object, reviewer: User, note: str = ""
) -> Synthesis:
    return _record_review(caller, synthesis_id, Synthesis.Review.APPROVED, reviewer, note)


def reject_synthesis(
    *, caller: Caller, synthesis_id: object, reviewer: User, note: str
) -> Synthesis:
    """Reject its generated text. Its signal then only lists passages, in both modes."""
    if not note.strip():
        raise InvalidRequest.from_field(
            "note", "Say why it is rejected, for whoever reviews the next one."
        )
    return _record_review(caller, synthesis_id, Synthesis.Review.REJECTED, reviewer, note)


def restore_synthesis(
    *, caller: Caller, synthesis_id: object, reviewer: User, note: str = ""
) -> Synthesis:
    """Undo a rejection. It is then unreviewed, and back in the queue if the lint flagged it."""
    with lock_archive(caller.account):
        synthesis = get_synthesis(caller.account, synthesis_id)
        if synthesis.review_state != Synthesis.Review.REJECTED:
            raise Conflict("This synthesis is not rejected, so there is nothing to undo.")
        _query_identical_syntheses(synthesis).update(
            review_state=Synthesis.Review.UNREVIEWED,
            needs_review=bool(synthesis.metadata["lint_findings"]),
            reviewer=None,
            reviewed_at=None,
            review_note="",
        )
        return get_synthesis(caller.account, synthesis.pk)


def regenerate_synthesis(
    *, caller: Caller, synthesis_id: object, reviewer: User, note: str = ""
) -> Synthesis:
    """Repeat the request, and allow the model again. Reject the old text if it was flagged."""
    old = get_synthesis(caller.account, synthesis_id)
    if old.needs_review:
        _record_review(caller, old.pk, Synthesis.Review.REJECTED, reviewer, note or "Regenerated.")
    evict_cached_responses(caller.account, [old.signal_id])
    query_rejected_syntheses(old.signal.merged_into or old.signal).update(is_superseded=True)
    # Text that a reader may have kept on this server stays on it. Any other reason for the quotes
    # engine shows that a model was wanted. What only the operator's model saw stays from Claude.
    reason = old.metadata.get("fallback_reason")
    kept_local = old.engine == "quotes" and reason in (None, "rejected")
    own_model = "custom" if old.engine == "custom" else None
    return generate_synthesis(
        caller=caller,
        signal_id=old.signal_id,
        mode=cast(Mode, old.mode),
        query=old.query,
        engine="quotes" if kept_local else own_model,
    )


def _record_review(
    caller: Caller,
    synthesis_id: object,
    state: Synthesis.Review,
    reviewer: User,
    note: str,
) -> Synthesis:
    if len(note) > MAX_NOTE_LENGTH:
        raise InvalidRequest.from_field("note", f"Keep it to {MAX_NOTE_LENGTH:,} characters.")
    with lock_archive(caller.account):
        synthesis = get_synthesis(caller.account, synthesis_id)
        if synthesis.withdrawn:
            raise Conflict(
                "A withdrawal has emptied this synthesis, so there is nothing to review."
            )
        rejects = state == Synthesis.Review.REJECTED
        if synthesis.review_state == Synthesis.Review.REJECTED and not rejects:
            raise Conflict("This synthesis was rejected. Undo the rejection first.")
        if rejects and synthesis.metadata.get("fallback_reason") == "rejected":
            raise Conflict(
                "This synthesis only lists recollections, and has no generated text to reject. "
                "Exclude a recollection instead."
            )
        _query_identical_syntheses(synthesis).update(
            is_superseded=False,
            review_state=state,
            needs_review=False,
            reviewer=reviewer,
            reviewed_at=timezone.now(),
            review_note=note.strip(),
        )
        if rejects:
            # Other syntheses of the signal, in either mode, may contain the same text.
            if not synthesis.is_example:
                mark_syntheses_stale([synthesis.signal_id])
            evict_cached_responses(caller.account, [synthesis.signal_id])
        return get_synthesis(caller.account, synthesis.pk)


def _query_identical_syntheses(synthesis: Synthesis) -> QuerySet[Synthesis]:
    """A review applies to the text, which another query may also have produced."""
    return Synthesis.objects.filter(
        signal=synthesis.signal_id,
        wording_digest=synthesis.wording_digest,
        withdrawn=synthesis.withdrawn,
    )
