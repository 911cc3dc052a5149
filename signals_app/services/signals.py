"""Creating, changing, merging and deleting signals."""

import hashlib
from collections.abc import Callable
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from core.accounts import Caller, get_record
from core.errors import InvalidRequest
from signals_app.fuzzy_matching import find_closest, fold
from signals_app.models import Fragment, MotifLink, Signal
from signals_app.services.invalidation import (
    evict_cached_responses,
    lock_archive,
    mark_syntheses_stale,
)
from signals_app.services.removals import record_signal_removal


def compute_name_key(subject: str, label: str) -> str:
    return hashlib.sha256(f"{fold(subject)}\n{fold(label)}".encode()).hexdigest()


def query_signals(account: User) -> QuerySet[Signal]:
    return Signal.objects.filter(account=account)


def build_fragment_count(status: str) -> Coalesce:
    """An annotation for signals, in which a fragment with several links counts once."""
    links = MotifLink.objects.filter(signal=OuterRef("pk"), fragment__status=status)
    count = links.values("signal").annotate(n=Count("fragment", distinct=True)).values("n")
    return Coalesce(Subquery(count), 0)


def query_signals_with_counts(account: User) -> QuerySet[Signal]:
    return query_signals(account).annotate(
        fragment_count=build_fragment_count(Fragment.Status.PUBLISHED)
    )


def get_signal(account: User, signal_id: object) -> Signal:
    return get_record(query_signals_with_counts(account), signal_id)


def resolve_merged_signal(account: User, signal_id: object) -> Signal:
    """Return the signal, or its merge target if it has one."""
    signal = get_record(query_signals(account).select_related("merged_into"), signal_id)
    return signal.merged_into or signal


def search_signals(
    signals: QuerySet[Signal], query: str, shown: Callable[[str], str] = str
) -> list[Signal]:
    """Return the fuzzy matches of `query`, best first. `shown` transforms each searched text."""
    texts = signals.order_by("created_at", "pk").values_list("pk", "label", "subject", "definition")
    ids = find_closest(query, ((pk, shown(label), shown(f"{a}; {b}")) for pk, label, a, b in texts))
    by_id = signals.in_bulk(ids)
    return [by_id[pk] for pk in ids if pk in by_id]


def create_signal(*, caller: Caller, **fields: Any) -> Signal:
    signal = Signal(account=caller.account, **fields)
    with lock_archive(caller.account):
        _save_with_unique_name(signal)
    return signal


def update_signal(*, caller: Caller, signal_id: object, **fields: Any) -> Signal:
    with lock_archive(caller.account):
        signal = get_record(query_signals(caller.account), signal_id)
        changed = {name for name, value in fields.items() if getattr(signal, name) != value}
        for name in changed:
            setattr(signal, name, fields[name])
        if signal.status != Signal.Status.MERGED:
            signal.merged_into = None
        _save_with_unique_name(signal)
        if changed & {"label", "subject", "definition"}:
            mark_syntheses_stale([signal.pk])
    return signal


def _save_with_unique_name(signal: Signal) -> None:
    signal.name_key = compute_name_key(signal.subject, signal.label)
    others = query_signals(signal.account).exclude(pk=signal.pk)
    if duplicate := others.filter(name_key=signal.name_key).first():
        raise InvalidRequest.from_field(
            "label",
            f"The signal {duplicate.pk} already has this label and subject. Use it, or choose "
            "another label.",
        )
    signal.save()


def delete_signal(*, caller: Caller, signal_id: object) -> None:
    """Delete the signal with its links and syntheses. Its fragments are kept."""
    with lock_archive(caller.account):
        signal = get_record(query_signals(caller.account), signal_id)
        evict_cached_responses(caller.account, [signal.pk])
        # A file may name the signal without its subject.
        name_keys = signal.name_key, compute_name_key("", signal.label)
        record_signal_removal(signal.account_id, name_keys)
        signal.delete()


def merge_signal(*, caller: Caller, signal_id: object, into: object) -> Signal:
    """Move the signal's links to the signal `into`, and return that target."""
    with lock_archive(caller.account):
        source = get_record(query_signals(caller.account), signal_id)
        target = resolve_merged_signal(caller.account, into)
        if target == source:
            raise InvalidRequest.from_field("into", "A signal cannot be merged into itself.")
        if source.merged_into_id not in (None, target.pk):
            raise InvalidRequest(f"This signal was already merged into “{source.merged_into}”.")
        _move_links(source, target)
        # Merge chains have length 1, so they cannot form a cycle.
        query_signals(caller.account).filter(merged_into=source).update(merged_into=target)
        source.status, source.merged_into = Signal.Status.MERGED, target
        source.save()
        # A merge must not open to interpretation the fragments that were closed to it.
        target.allow_position &= source.allow_position
        target.save()
        mark_syntheses_stale([source.pk, target.pk])
        evict_cached_responses(caller.account, [source.pk])
    return target


def _move_links(source: Signal, target: Signal) -> None:
    matching = target.links.filter(fragment=OuterRef("fragment"), link_type=OuterRef("link_type"))
    duplicates = source.links.filter(Exists(matching))
    source_links = {(link.fragment_id, link.link_type): link for link in duplicates}
    target_links = [
        link for link in target.links.all() if (link.fragment_id, link.link_type) in source_links
    ]
    for link in target_links:
        link.merge_duplicate(source_links[link.fragment_id, link.link_type])
    MotifLink.objects.bulk_update(target_links, ["rationale", "legibility_effect"], batch_size=200)
    duplicates.delete()
    source.links.update(signal=target)
    unique = source.exclusions.exclude(fragment_id__in=target.exclusions.values("fragment_id"))
    unique.update(signal=target)
