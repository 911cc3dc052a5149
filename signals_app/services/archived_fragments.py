"""Serializing a fragment into its transcript while its speaker is not a narrator."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.core import serializers
from django.db.models import Model

from signals_app.models import Fragment, FragmentVersion, MotifLink, Signal
from signals_app.services.invalidation import iter_id_batches, mark_syntheses_stale

BATCH_SIZE = 500


def serialize_fragments(fragments: Sequence[Fragment]) -> dict[str, str]:
    """Return, by fragment ID, the JSON of the fragment, its past versions and its links."""
    related: dict[object, list[Model]] = defaultdict(list)
    for ids in iter_id_batches(fragments):
        for model in (FragmentVersion, MotifLink):
            for record in model.objects.filter(fragment__in=ids):
                related[record.fragment_id].append(record)
    # Django's JSON serializer truncates microseconds, which order the fragments.
    return {
        str(each.pk): json.dumps(
            serializers.serialize("python", [each, *related[each.pk]]),
            default=str,
            ensure_ascii=False,
        )
        for each in fragments
    }


def deserialize_fragment(serialized: str) -> list[Any]:
    """Return unsaved records: the fragment first, then its past versions and links."""
    records = serializers.deserialize("json", serialized, ignorenonexistent=True)
    return [record.object for record in records]


def restore_records(account_id: int, records: Sequence[Model]) -> None:
    """Insert deserialized records. Links follow merged signals, and omit deleted ones."""
    if not records:
        return
    signals = Signal.objects.filter(account=account_id).values_list("pk", "merged_into")
    targets = {pk: merged_into or pk for pk, merged_into in signals}
    links: dict[tuple[object, ...], MotifLink] = {}
    for link in records:
        if isinstance(link, MotifLink) and link.signal_id in targets:
            link.signal_id = targets[link.signal_id]
            links.setdefault(
                (link.fragment_id, link.signal_id, link.link_type), link
            ).merge_duplicate(link)
    versions = [record for record in records if isinstance(record, FragmentVersion)]
    for version in versions:
        version.pk = None
    Fragment.objects.bulk_create([r for r in records if isinstance(r, Fragment)], BATCH_SIZE)
    FragmentVersion.objects.bulk_create(versions, BATCH_SIZE)
    MotifLink.objects.bulk_create(links.values(), BATCH_SIZE)
    mark_syntheses_stale({link.signal_id for link in links.values()})
