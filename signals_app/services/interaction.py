"""Handling a synthesis request: load the signal's passages, compose, and store the result."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from core.accounts import Caller
from core.errors import Conflict, Forbidden, NotFound
from signals_app.models import Signal, Synthesis
from signals_app.services.citations import load_constellation
from signals_app.services.composition import Composition, compose
from signals_app.services.invalidation import evict_cached_responses, lock_archive
from signals_app.services.masking import mask_query
from signals_app.services.rejections import Rejections, load_rejections
from signals_app.services.signals import resolve_merged_signal
from signals_app.synthesis import constellation as pure
from signals_app.synthesis.sections import hash_wording

MAX_ATTEMPTS = 3
# A longer list of omitted fragments is most of a row's size, and is worked out when it is read.
MAX_STORED_OMITTED_IDS = 50


def generate_synthesis(
    *,
    caller: Caller,
    signal_id: object,
    mode: pure.Mode,
    query: str = "",
    engine: str | None = None,
) -> Synthesis:
    """Compose and store a synthesis. An identical response is stored only once."""
    for _ in range(MAX_ATTEMPTS):
        signal = get_accessible_signal(caller, signal_id, mode)
        constellation, versions = load_constellation(signal)
        masked_query = mask_query(caller, query, _iter_texts(constellation))
        rejections = load_rejections(signal)
        composition = compose(
            caller=caller,
            constellation=constellation,
            mode=mode,
            query=masked_query,
            engine=engine,
            rejections=rejections,
        )
        synthesis = build_synthesis(
            signal, mode, masked_query, composition, constellation, versions
        )
        with lock_archive(caller.account):
            if _is_draft_current(caller, synthesis, constellation, rejections):
                return _store_synthesis(synthesis)
            # A model's call may have begun only after the withdrawal emptied the cache.
            evict_cached_responses(caller.account, [signal.pk])
    raise Conflict(
        "Fragments kept being withdrawn while the synthesis was written. Ask again.", retry_after=1
    )


def _iter_texts(constellation: pure.Constellation) -> Iterator[str]:
    yield from (constellation.label, constellation.subject, constellation.definition)
    for fragment in constellation.fragments:
        yield from _get_texts(fragment)


def _get_texts(fragment: pure.Fragment) -> tuple[str, ...]:
    source_name = fragment.source.name if fragment.source else ""
    contributor = fragment.contributor_name, fragment.contributor_relation
    return fragment.content, fragment.prompt, source_name, *contributor


def get_accessible_signal(caller: Caller, signal_id: object, mode: str) -> Signal:
    signal = resolve_merged_signal(caller.account, signal_id)
    if mode == Synthesis.Mode.ASK_POSITION and not signal.allow_position:
        raise Forbidden(
            "This signal is closed to interpretation. Use ask_score, or set allow_position.",
            code="POSITION_NOT_ALLOWED",
        )
    return signal


def build_synthesis(
    signal: Signal,
    mode: str,
    query: str,
    composition: Composition,
    constellation: pure.Constellation,
    versions: dict[str, int],
) -> Synthesis:
    metadata: dict[str, Any] = dict(composition.metadata)
    # Review changes this, so it lives in its column alone.
    needs_review = metadata.pop("needs_review")
    chunk_ids = {fragment.id: fragment.chunk_ids for fragment in constellation.fragments}
    used = {
        id: versions[id] for each in metadata["sources"] for id in chunk_ids.get(each) or [each]
    }
    response = json.dumps([mode, query, composition.sections, metadata, used], sort_keys=True)
    if len(metadata["omitted_fragment_ids"]) > MAX_STORED_OMITTED_IDS:
        del metadata["omitted_fragment_ids"]
    return Synthesis(
        account_id=signal.account_id,
        signal=signal,
        mode=mode,
        query=query,
        engine=metadata["engine"],
        sections=composition.sections,
        metadata=metadata,
        fragment_versions=used,
        needs_review=needs_review,
        awaits_models=composition.awaits_models,
        reply_digest=hashlib.sha256(response.encode()).hexdigest(),
        wording_digest=hash_wording(composition.sections),
    )


def _is_draft_current(
    caller: Caller, draft: Synthesis, written_from: pure.Constellation, rejections: Rejections
) -> bool:
    """Return whether `draft` may be served, given the changes made during its composition.

    A new fragment only makes it stale. A withdrawal, changed text, a rejection, or the signal's
    deletion or closing, means starting again.
    """
    try:
        signal = get_accessible_signal(caller, draft.signal_id, draft.mode)
    except NotFound, Forbidden:
        return False
    current, published = load_constellation(signal)
    if (current.heading, current.subject) != (written_from.heading, written_from.subject):
        return False
    texts = {fragment.id: _get_texts(fragment) for fragment in written_from.fragments}
    for fragment in current.fragments:
        if fragment.id in draft.fragment_versions and texts.get(fragment.id) != _get_texts(
            fragment
        ):
            return False
    draft.stale = current != written_from
    return (
        signal.pk == draft.signal_id
        and published.keys() >= {*texts, *draft.fragment_versions}
        and load_rejections(signal) == rejections
    )


def _store_synthesis(draft: Synthesis) -> Synthesis:
    identical = Synthesis.objects.filter(signal=draft.signal_id, reply_digest=draft.reply_digest)
    existing = identical.exclude(review_state=Synthesis.Review.REJECTED).first()
    if existing is None:
        draft.save()
        return draft
    if existing.stale and not draft.stale:
        # The change that outdated it was undone, or made no difference to the answer.
        existing.stale, existing.awaits_models = False, draft.awaits_models
        existing.save(update_fields=["stale", "awaits_models"])
    return existing
