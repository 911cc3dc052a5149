"""Adding, finding and removing edges. Governance is the caller's: see `memory`."""

import json
import uuid
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.db.models import F, Q, QuerySet

from core.errors import Conflict, NotFound
from oi_app.bulk_sql import insert, iter_batches, probe, to_database_time
from oi_app.json_encoding import encode_canonical, encode_compact
from oi_app.models import Edge, Graph
from oi_app.records import EdgeRecord, LocationFormatter, format_no_location
from oi_app.services import conversations, nodes
from oi_app.services.graph import GraphTransaction, build_node_not_found_error, locate

COLUMNS = "graph_id, public_id, source_id, target_id, type, metadata, created_at"

Triple = tuple[int, int, str]


def annotate_endpoints(edges: QuerySet[Edge]) -> QuerySet[Any]:
    """Return `edges` in creation order, annotated with their endpoints' IDs."""
    ends = {"source_name": F("source__public_id"), "target_name": F("target__public_id")}
    return edges.annotate(**ends).order_by("pk")


def query_incident_edges(pks: Collection[int]) -> QuerySet[Any]:
    return annotate_endpoints(Edge.objects.filter(Q(source__in=pks) | Q(target__in=pks)))


def find_edge(graph: Graph, id: str) -> Any:
    try:
        return annotate_endpoints(Edge.objects.all()).get(graph_id=graph.pk, public_id=id)
    except Edge.DoesNotExist:
        raise NotFound("This account has no edge with that id.") from None


def add_edges(
    change: GraphTransaction,
    records: Sequence[EdgeRecord],
    where: LocationFormatter = format_no_location,
    *,
    dangling: bool = False,
) -> list[EdgeRecord]:
    """Store the records, giving each its edge's id, and return those that were new.

    With `dangling`, a missing end gets a placeholder and is no error.
    """
    if dangling:
        nodes.add_placeholders(change, _list_endpoint_ids(records))
    triples = _resolve_triples(change.graph, records, where, dangling=dangling)
    known = {
        (source, target, type): (id, metadata)
        for source, target, type, id, metadata in _fetch_by_triples(triples, "public_id, metadata")
    }
    taken = _find_existing_ids(change.graph, (record.id for record in records if record.id))
    now, new, rows = to_database_time(change.now), [], []
    for position, (record, triple) in enumerate(zip(records, triples, strict=True)):
        if triple in known:
            record.id, metadata = known[triple]
            if record.metadata and encode_canonical(record.metadata) != encode_canonical(
                json.loads(metadata)
            ):
                problem = "That edge exists with other metadata. Remove it first."
                raise Conflict(where(position) + problem)
            continue
        if record.id in taken:
            raise Conflict(f"{where(position)}Another edge has that id. Leave the id out.")
        id = record.id = record.id or str(uuid.uuid4())
        metadata = encode_compact(record.metadata) if record.metadata else "{}"
        known[triple] = id, metadata
        taken.add(id)
        new.append(record)
        rows.append(
            (change.graph.pk, id, *triple, metadata, to_database_time(record.created_at) or now)
        )
    if rows:
        change.allocate_revision()
        insert(Edge, COLUMNS, rows)
    return new


def _list_endpoint_ids(records: Iterable[EdgeRecord]) -> list[str]:
    return [id for record in records for id in (record.source, record.target)]


def _resolve_triples(
    graph: Graph, records: Sequence[EdgeRecord], where: LocationFormatter, *, dangling: bool
) -> list[Triple]:
    located = locate(graph, _list_endpoint_ids(records))
    pks = {id: pk for id, (pk, placeholder) in located.items() if dangling or not placeholder}
    for position, record in enumerate(records):
        for field, id in (("from", record.source), ("to", record.target)):
            if id not in pks:
                raise build_node_not_found_error(field, where(position))
    return [(pks[record.source], pks[record.target], record.type) for record in records]


def _fetch_by_triples(triples: Iterable[Triple], columns: str) -> Iterable[Any]:
    key = ["source_id", "target_id", "type"]
    return probe(Edge, key, set(triples), f"{', '.join(key)}, {columns}")


def _find_existing_ids(graph: Graph, ids: Iterable[str]) -> set[str]:
    keys = [(graph.pk, id) for id in ids]
    return {id for (id,) in probe(Edge, ["graph_id", "public_id"], keys, "public_id")}


def find_matching_edges(graph: Graph, records: Sequence[EdgeRecord]) -> list[int]:
    """Return the primary keys of the edges that exist."""
    pks = {id: pk for id, (pk, _) in locate(graph, _list_endpoint_ids(records)).items()}
    triples = [
        (pks[record.source], pks[record.target], record.type)
        for record in records
        if record.source in pks and record.target in pks
    ]
    return [pk for *_, pk in _fetch_by_triples(triples, "id")]


def remove_edges(change: GraphTransaction, pks: Iterable[int]) -> None:
    for batch in iter_batches(pks):
        change.allocate_revision()
        doomed = Edge.objects.filter(pk__in=batch)
        ends = {pk for pair in doomed.values_list("source", "target") for pk in pair}
        conversations.erase_conversation_terms(change.graph, nodes.iter_edge_values(doomed))
        doomed.delete()
        nodes.prune_placeholders(ends)
