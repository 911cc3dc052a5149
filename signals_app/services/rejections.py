"""Fragments that staff excluded from a signal, and generated text that they rejected."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from core.accounts import Caller
from signals_app.models import Exclusion, Fragment, Signal, Synthesis
from signals_app.services.citations import load_constellation
from signals_app.services.fragments import get_fragment
from signals_app.services.invalidation import (
    evict_cached_responses,
    lock_archive,
    mark_syntheses_stale,
)
from signals_app.services.signals import resolve_merged_signal


@dataclass(frozen=True)
class Rejections:
    # The `wording_digest` of each rejected synthesis. With any, the quotes engine only lists.
    digests: frozenset[str] = frozenset()
    # A model could paraphrase the rejected text, so none is called until staff regenerate.
    blocks_model: bool = False


NO_REJECTIONS = Rejections()


def query_rejected_syntheses(signal: Signal) -> QuerySet[Synthesis]:
    return Synthesis.objects.filter(
        Q(signal=signal) | Q(signal__merged_into=signal),
        review_state=Synthesis.Review.REJECTED,
        is_example=False,
    )


def load_rejections(signal: Signal) -> Rejections:
    rows = list(query_rejected_syntheses(signal).values_list("wording_digest", "is_superseded"))
    return Rejections(
        frozenset(digest for digest, _ in rows), not all(superseded for _, superseded in rows)
    )


def list_excluded_fragments(signal: Signal) -> list[Fragment]:
    ids = (signal.merged_into or signal).exclusions.values("fragment_id")
    return list(Fragment.objects.filter(pk__in=ids).order_by("created_at", "pk"))


def set_excluded(
    *, caller: Caller, signal_id: object, fragment_ids: Collection[object], is_excluded: bool
) -> None:
    """Exclude each fragment from the signal with the rest of its passage, or undo that."""
    with lock_archive(caller.account):
        signal = resolve_merged_signal(caller.account, signal_id)
        ids = {str(get_fragment(caller, id).pk) for id in fragment_ids}
        if is_excluded:
            passages = load_constellation(signal)[0].fragments
            ids.update(*(p.chunk_ids for p in passages if not ids.isdisjoint(p.chunk_ids)))
            rows = [Exclusion(signal=signal, fragment_id=id) for id in ids]
            Exclusion.objects.bulk_create(rows, ignore_conflicts=True)
        else:
            signal.exclusions.filter(fragment_id__in=ids).delete()
        mark_syntheses_stale([signal.pk])
        evict_cached_responses(caller.account, [signal.pk])
