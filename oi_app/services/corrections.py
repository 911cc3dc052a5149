"""Replacing a stored document: detect an unrelated file, and keep users' links to passages."""

import json
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from django.db.models import Q, QuerySet

from core.errors import Conflict
from oi_app.bulk_sql import build_in_clause
from oi_app.graph import passages
from oi_app.models import Document, Edge, Node
from oi_app.records import NodeRecord
from oi_app.retrieval.terms import analyze_text, iter_values
from oi_app.services import supersession
from oi_app.services.graph import GraphTransaction, load_nodes_by_id, locate

# A correction shares MIN_OVERLAP of the longer version's bigrams, or retains MIN_RETAINED of the
# stored version's, as a file that has grown does.
MIN_OVERLAP, MIN_RETAINED = 0.35, 0.7
# A changed passage shares this fraction of the shorter version's terms.
MIN_PASSAGE_OVERLAP = 0.6

# The edges that ingestion creates between consecutive passages of a document.
GENERATED_EDGE = Q(type=passages.NEXT_EDGE_TYPE, metadata="{}")


def require_correction(document: Document, records: Sequence[NodeRecord]) -> None:
    """Raise DOCUMENT_DIFFERS unless `records` are a version of the stored `document`."""
    stored = dict(document.passages.values_list("public_id", "data"))
    if 2 * sum(record.id in stored for record in records) >= len(stored):
        return
    old = _collect_bigrams(map(json.loads, stored.values()))
    new = _collect_bigrams(record.data for record in records)
    shared_count, longer_count = len(old & new), max(len(old), len(new))
    if shared_count < MIN_OVERLAP * longer_count and shared_count < MIN_RETAINED * len(old):
        raise Conflict(
            f"{document.name}: The stored document of this name has little text in common with "
            "this file, and was not replaced. Use another name, set `append` to add to it, or set "
            "`replace` to overwrite it.",
            code="DOCUMENT_DIFFERS",
        )


def _get_text(data: object) -> str:
    return " ".join(value for path, value in iter_values(data) if path != ("heading",))


def _collect_bigrams(passage_data: Iterable[object]) -> set[tuple[str, str]]:
    return {
        pair
        for data in passage_data
        for pair in pairwise(["", *analyze_text(_get_text(data)).tokens])
    }


def migrate_links(
    change: GraphTransaction,
    document: Document,
    removed_ids: Collection[str],
    records: Sequence[NodeRecord],
    added_ids: Collection[str],
) -> int:
    """Move users' edges and supersessions from removed passages to their corrected versions.

    Return the number of users' edges that remain on removed passages.
    """
    removed = Node.objects.filter(
        pk__in=build_in_clause([pk for pk, _ in locate(change.graph, removed_ids).values()])
    )
    generated = Q(GENERATED_EDGE, source__document=document, target__document=document)
    user_edges = Edge.objects.filter(Q(source__in=removed) | Q(target__in=removed)).exclude(
        pk__in=Edge.objects.filter(generated)
    )
    linked = removed.filter(
        Q(pk__in=user_edges.values("source"))
        | Q(pk__in=user_edges.values("target"))
        | Q(pk__in=Node.objects.filter(supersedes__in=removed).values("supersedes"))
    )
    if not linked:
        return 0
    terms_by_id = {
        str(record.id): set(analyze_text(_get_text(record.data)).terms)
        for record in records
        if record.id in added_ids
    }
    ids = [None, *(record.id for record in records), None]
    ids_by_neighbors = {(ids[i - 1], ids[i + 1]): ids[i] for i in range(1, len(ids) - 1)}
    for node in linked:
        # A passage that was rewritten entirely is recognised by its unchanged neighbors.
        new_id = _match_by_terms(node, terms_by_id) or ids_by_neighbors.get(_get_neighbors(node))
        if new_id and new_id in added_ids:
            _move_links(change, node, load_nodes_by_id(change.graph, [new_id])[new_id], user_edges)
    return user_edges.count()


def _match_by_terms(node: Node, terms_by_id: dict[str, set[str]]) -> str | None:
    terms = set(analyze_text(_get_text(json.loads(node.data))).terms)
    jaccard_by_id = {
        id: shared_count / len(terms | other)
        for id, other in terms_by_id.items()
        if (shared_count := len(terms & other))
        and shared_count >= MIN_PASSAGE_OVERLAP * min(len(terms), len(other))
    }
    return max(jaccard_by_id, key=jaccard_by_id.__getitem__, default=None)


def _get_neighbors(node: Node) -> tuple[str | None, str | None]:
    incoming = node.edges_in.filter(GENERATED_EDGE, source__document=node.document_id)
    outgoing = node.edges_out.filter(GENERATED_EDGE, target__document=node.document_id)
    return (
        incoming.values_list("source__public_id", flat=True).first(),
        outgoing.values_list("target__public_id", flat=True).first(),
    )


def _move_links(change: GraphTransaction, old: Node, new: Node, user_edges: QuerySet[Edge]) -> None:
    for edge in user_edges.filter(Q(source=old) | Q(target=old)):
        ends = {
            name: new.pk if getattr(edge, name) == old.pk else getattr(edge, name)
            for name in ("source_id", "target_id")
        }
        # Two passages that were merged may have had the same edge.
        if not Edge.objects.filter(**ends, type=edge.type).exists():
            Edge.objects.filter(pk=edge.pk).update(**ends)
    if old.successors.update(supersedes=new):
        supersession.update_validity(change, [new.pk])
