"""Adding, changing and erasing nodes. Governance is the caller's: see `memory`."""

import json
import uuid
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from core.errors import Conflict
from core.hooks import iter_app_hooks
from core.schemas import validate_request
from oi_app.bulk_sql import insert, iter_batches, to_database_time
from oi_app.graph import lineage
from oi_app.graph.entities import (
    OBSERVATION_DATES_KEY,
    hash_observation,
    list_observations,
    merge_observations,
)
from oi_app.json_encoding import encode_canonical, encode_compact
from oi_app.models import Edge, Graph, Node, StoredReply, Tombstone
from oi_app.records import Data, LocationFormatter, NodeRecord, format_no_location, format_timestamp
from oi_app.schemas.responses import NodeResponse, NodeVersion
from oi_app.services import composition, conversations, supersession
from oi_app.services.graph import (
    GraphTransaction,
    build_node_not_found_error,
    load_nodes_by_id,
    load_nodes_by_pk,
    locate,
)

COLUMNS = (
    "graph_id, public_id, type, data, metadata, valid_from, valid_to, stated_valid_to, "
    "placeholder, revision, created_at, updated_at"
)


def query_nodes(graph: Graph) -> QuerySet[Node]:
    return Node.objects.filter(graph_id=graph.pk, placeholder=False).select_related("supersedes")


def find_node(graph: Graph, id: str) -> Node:
    try:
        return query_nodes(graph).get(public_id=id)
    except Node.DoesNotExist:
        raise build_node_not_found_error() from None


def serialize_node(node: Node) -> dict[str, Any]:
    return NodeResponse.from_node(node).model_dump()


def add_nodes(
    change: GraphTransaction,
    records: Sequence[NodeRecord],
    where: LocationFormatter = format_no_location,
) -> list[NodeRecord]:
    """Store the records, giving an id to each that has none, and return those that were new."""
    new = store_nodes(change, records, where)
    supersession.link_successors(change, supersession.collect_successions(records, where))
    return new


def store_nodes(
    change: GraphTransaction, records: Sequence[NodeRecord], where: LocationFormatter
) -> list[NodeRecord]:
    """`add_nodes`, but for linking successors, whose predecessors may be yet to come."""
    stored = load_nodes_by_id(change.graph, (record.id for record in records if record.id))
    new: dict[str, NodeRecord] = {}
    for position, record in enumerate(records):
        id = record.id = record.id or str(uuid.uuid4())
        if id in new:
            same = encode_canonical(_dump_content(new[id])) == encode_canonical(
                _dump_content(record)
            )
        elif id in stored and not stored[id].placeholder:
            same = _has_same_content(stored[id], record)
        else:
            new[id], same = record, True
        if not same:
            raise Conflict(
                f"{where(position)}The node {id!r} exists with other content. Update it, or use "
                "another id."
            )
    if new:
        _insert(change, [record for id, record in new.items() if id not in stored])
        for id in new.keys() & stored.keys():
            stored[id].created_at = new[id].created_at or change.now
            _replace_node(change, stored[id], new[id])
    return list(new.values())


def _dump_content(record: NodeRecord) -> dict[str, Any]:
    return record.model_dump(mode="json", include=set(NodeResponse.model_fields))


def _has_same_content(node: Node, record: NodeRecord) -> bool:
    stored, stated = serialize_node(node), _dump_content(record)
    # Supersession fills in times that the client left out.
    if record.valid_to == node.stated_valid_to:
        stated["valid_to"] = stored["valid_to"]
    if record.supersedes and not record.valid_from:
        stated["valid_from"] = stored["valid_from"]
    return encode_canonical(stored) == encode_canonical(stated)


def _insert(
    change: GraphTransaction, records: Sequence[NodeRecord], *, placeholder: bool = False
) -> None:
    graph, revision, now = change.graph.pk, change.allocate_revision(), to_database_time(change.now)
    rows = [
        (
            graph,
            record.id,
            record.type,
            encode_compact(record.data),
            encode_compact(record.metadata) if record.metadata else "{}",
            to_database_time(supersession.get_start_time(record, change.now)),
            end := to_database_time(record.valid_to),
            end,
            placeholder,
            revision,
            to_database_time(record.created_at) or now,
            to_database_time(record.updated_at) or now,
        )
        for record in records
    ]
    insert(Node, COLUMNS, rows)


def _replace_node(change: GraphTransaction, node: Node, record: NodeRecord) -> None:
    node.type, node.placeholder = record.type, False
    node.data, node.metadata = encode_compact(record.data), encode_compact(record.metadata)
    node.valid_from = supersession.get_start_time(record, change.now)
    node.valid_to = node.stated_valid_to = record.valid_to
    node.revision, node.updated_at = change.allocate_revision(), record.updated_at or change.now
    node.save()


def update_node(change: GraphTransaction, id: str, fields: dict[str, Any]) -> Node:
    node = find_node(change.graph, id)
    record = validate_request(
        NodeRecord, serialize_node(node) | {"valid_to": node.stated_valid_to} | fields
    )
    if record.valid_to == node.valid_to:
        # A node that was read and sent back shows its successor's start, which nobody stated.
        record.valid_to = node.stated_valid_to
    old_predecessor_id, old_start, old_values = (
        node.supersedes_id,
        node.valid_from,
        _collect_node_values(node),
    )
    node.supersedes = supersession.resolve_predecessor(change, node, record.supersedes)
    _replace_node(change, node, record)
    _purge_derived_text(change, [old_values], kept=_collect_node_values(node))
    has_moved = (old_predecessor_id, old_start) != (node.supersedes_id, node.valid_from)
    supersession.update_validity(
        change, {node.pk, old_predecessor_id}, {node.pk: ""} if has_moved else None
    )
    return find_node(change.graph, id)


def _collect_node_values(node: Node) -> list[object]:
    return [node.public_id, node.type, json.loads(node.data), json.loads(node.metadata)]


def _purge_derived_text(
    change: GraphTransaction, removed: Iterable[object], kept: object = None
) -> None:
    """Delete removed text from conversation terms and cached model responses."""
    conversations.erase_conversation_terms(change.graph, removed, kept)
    composition.evict_cached_responses(change.account)


def list_node_history(graph: Graph, id: str) -> list[NodeVersion]:
    """The node, what it superseded and what superseded it, oldest first."""
    [family] = supersession.load_lineages([find_node(graph, id).pk])
    nodes_by_pk, successors = load_nodes_by_pk(each.key for each in family), defaultdict(list)
    ordered = [
        nodes_by_pk[each.key] for each in lineage.sort_versions(family) if each.key in nodes_by_pk
    ]
    for node in ordered:
        successors[node.supersedes_id].append(node.public_id)
    return [
        NodeVersion.from_node(node, superseded_by=successors[node.pk], current=is_current(node))
        for node in ordered
    ]


def is_current(node: Node) -> bool:
    return (
        (node.valid_from or lineage.MIN_DATETIME)
        <= timezone.now()
        < (node.valid_to or lineage.MAX_DATETIME)
    )


def replace_node_data(
    change: GraphTransaction, node: Node, data: Data, new_observations: Collection[str] = ()
) -> None:
    if encode_compact(data) != node.data:
        _purge_derived_text(change, [json.loads(node.data)], kept=data)
        node.data, node.revision, node.updated_at = (
            encode_compact(data),
            change.allocate_revision(),
            change.now,
        )
        metadata = json.loads(node.metadata)
        dates = metadata.get(OBSERVATION_DATES_KEY, {})
        if isinstance(dates, dict) and (dates or new_observations):
            dates |= {hash_observation(o): format_timestamp(change.now) for o in new_observations}
            # A removed observation's hash could confirm a guess at its text.
            kept = set(map(hash_observation, list_observations(node.public_id, data)))
            metadata[OBSERVATION_DATES_KEY] = {k: v for k, v in dates.items() if k in kept}
            node.metadata = encode_compact(metadata)
        node.save(update_fields=["data", "metadata", "revision", "updated_at"])


def add_node_observations(
    change: GraphTransaction, node: Node, observations: Iterable[str]
) -> list[str]:
    """Add the observations that the node lacks, and return them."""
    data, added = merge_observations(node.public_id, json.loads(node.data), observations)
    if added:
        replace_node_data(change, node, data, added)
    return added


def add_placeholders(change: GraphTransaction, ids: Iterable[str]) -> None:
    """Create a placeholder for each of `ids` that does not exist."""
    unique_ids = dict.fromkeys(ids)
    known = locate(change.graph, unique_ids)
    if missing := [NodeRecord(id=id, type="") for id in unique_ids if id not in known]:
        _insert(change, missing, placeholder=True)


def prune_placeholders(pks: Iterable[int]) -> None:
    """Delete the given nodes that are placeholders with no edges."""
    for batch in iter_batches(pks):
        Node.objects.filter(pk__in=batch, placeholder=True, edges_in=None, edges_out=None).delete()


def iter_edge_values(edges: QuerySet[Edge]) -> Iterator[list[object]]:
    for id, type, metadata in edges.values_list("public_id", "type", "metadata"):
        yield [id, type, json.loads(metadata)]


def erase_nodes(change: GraphTransaction, ids: Iterable[str]) -> int:
    """Erase the nodes that exist, with their edges and every copy of their text."""
    existing = load_nodes_by_id(change.graph, ids).values()
    for batch in iter_batches(existing):
        revision = change.allocate_revision()
        for app in iter_app_hooks():
            app.on_nodes_erased(change.account, [node.public_id for node in batch])
        doomed = Node.objects.filter(pk__in=[node.pk for node in batch])
        touching = Edge.objects.filter(Q(source__in=doomed) | Q(target__in=doomed))
        erased_values = chain(map(_collect_node_values, batch), iter_edge_values(touching))
        _purge_derived_text(change, erased_values)
        stand_ins = Node.objects.filter(placeholder=True).values_list("pk", flat=True)
        neighbours = {
            *stand_ins.filter(edges_in__source__in=doomed),
            *stand_ins.filter(edges_out__target__in=doomed),
        }
        # The key stays taken, so that a late retry of the write cannot bring the node back.
        StoredReply.objects.filter(nodes__in=doomed).update(body="", request_hash="")
        relatives = {node.supersedes_id for node in batch if node.supersedes_id}
        relatives.update(Node.objects.filter(supersedes__in=doomed).values_list("pk", flat=True))
        Tombstone.objects.bulk_create(
            Tombstone(graph=change.graph, node_pk=node.pk, revision=revision) for node in batch
        )
        doomed.delete()
        supersession.persist_validity_ends(relatives)
        prune_placeholders(neighbours)
    return len(existing)
