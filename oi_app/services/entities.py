"""The nine operations of the reference MCP memory server, governed, on the memory graph."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from core.errors import NotFound
from oi_app.bulk_sql import build_in_clause
from oi_app.governance import actions, cif
from oi_app.graph import entities as rules
from oi_app.graph import pagination
from oi_app.graph.entities import DatedEntity
from oi_app.graph.pagination import ENTITY_GROUP_SIZE, Cursor
from oi_app.models import Edge, Graph, Node
from oi_app.schemas import requests
from oi_app.schemas.requests import SearchQuery
from oi_app.schemas.responses import (
    AddedObservations,
    DeletionResult,
    EntitiesResult,
    GraphPage,
    ObservationsResult,
    RelationsResult,
)
from oi_app.services import edges, interpretation, nodes
from oi_app.services.graph import load_nodes_by_id, load_nodes_by_pk
from oi_app.services.node_search import NodeSearch
from oi_app.services.pipeline import Call, Reply, enforce_governance

# Beyond those that hold the whole query, which are all returned.
MAX_RANKED_MATCHES = 25


def serialize_entity(node: Node) -> dict[str, Any]:
    return rules.build_entity(node.public_id, node.type, json.loads(node.data))


def _load_visible_data(call: Call, data: str) -> Any:
    """Substring matches on unmasked data would reveal a secret one character at a time."""
    return json.loads(data) if "write" in call.caller.scopes else cif.mask_content(json.loads(data))


def serialize_relation(edge: Any) -> dict[str, Any]:
    return rules.build_relation(edge.source_name, edge.target_name, edge.type)


def _load_existing_nodes(graph: Graph, names: list[str]) -> dict[str, Node]:
    return {id: node for id, node in load_nodes_by_id(graph, names).items() if not node.placeholder}


@enforce_governance(actions.CREATE_NODE)
def create_entities(call: Call, request: requests.EntitiesArguments) -> Reply[EntitiesResult]:
    """Remember new people, things or ideas in the knowledge graph, and return those created.

    A name that exists is skipped, observations and all: give it more with add_observations.
    When a fact changes, create it under a new name with `supersedes`, and the old one is kept as
    history. `valid_from` dates a fact and `source` says where it comes from.
    """
    existing = _load_existing_nodes(call.graph, [entity.name for entity in request.entities])
    new: dict[str, DatedEntity] = {}
    for entity in request.entities:
        if entity.name in new:
            new[entity.name].observations += entity.observations
        elif entity.name not in existing:
            new[entity.name] = entity
    names = list(new)
    records = [entity.to_record() for entity in new.values()]
    nodes.add_nodes(call.change, records, lambda position: f"{names[position]}: ")
    call.change.warnings += [
        f"{entity.name}: It exists, so its {', '.join(entity.extras)} was not stored. To replace a "
        "fact, create an entity with a new name that supersedes it."
        for entity in request.entities
        if entity.name in existing and entity.extras
    ]
    created = [entity.model_dump() for entity in new.values()]
    return Reply(EntitiesResult.model_validate({"entities": created}))


@enforce_governance(actions.CREATE_EDGE)
def create_relations(call: Call, request: requests.RelationsArguments) -> Reply[RelationsResult]:
    """Link entities by name, and return the relations that are new.

    Either end may be an entity that is yet to be created.
    """
    records = [relation.to_record() for relation in request.relations]
    new = edges.add_edges(call.change, records, dangling=True)
    created = [rules.build_relation(record.source, record.target, record.type) for record in new]
    return Reply(RelationsResult.model_validate({"relations": created}))


@enforce_governance(actions.UPDATE_NODE)
def add_observations(
    call: Call, request: requests.AddObservationsArguments
) -> Reply[ObservationsResult]:
    """Add facts to existing entities, and return those that were new.

    If any entity is unknown, nothing is added.
    """
    additions = request.observations
    existing = _load_existing_nodes(call.graph, [each.entityName for each in additions])
    results = []
    for each in additions:
        name = each.entityName
        if name not in existing:
            raise NotFound(f"Entity with name {name} not found. Create it with create_entities.")
        added = nodes.add_node_observations(call.change, existing[name], each.contents)
        results.append(AddedObservations(entityName=name, addedObservations=added))
    return Reply(ObservationsResult(results=results))


@enforce_governance(actions.ERASE_NODE)
def delete_entities(call: Call, request: requests.DeleteEntitiesArguments) -> Reply[DeletionResult]:
    """Erase entities for good, with their observations and relations."""
    nodes.erase_nodes(call.change, request.entityNames)
    return Reply(DeletionResult(message="Entities deleted successfully"))


@enforce_governance(actions.UPDATE_NODE)
def delete_observations(
    call: Call, request: requests.DeleteObservationsArguments
) -> Reply[DeletionResult]:
    """Remove facts from entities, by their exact text. The entities stay."""
    deletions = request.deletions
    existing = _load_existing_nodes(call.graph, [each.entityName for each in deletions])
    for each in deletions:
        if node := existing.get(each.entityName):
            unwanted = set(each.observations)
            data = rules.remove_observations(node.public_id, json.loads(node.data), unwanted)
            nodes.replace_node_data(call.change, node, data)
    return Reply(DeletionResult(message="Observations deleted successfully"))


@enforce_governance(actions.DELETE_EDGE)
def delete_relations(call: Call, request: requests.RelationsArguments) -> Reply[DeletionResult]:
    """Remove relations that match exactly. The entities at their ends stay."""
    records = [relation.to_record() for relation in request.relations]
    edges.remove_edges(call.change, edges.find_matching_edges(call.graph, records))
    return Reply(DeletionResult(message="Relations deleted successfully"))


def _query_current_nodes(graph: Graph) -> QuerySet[Node]:
    """Those that no longer hold are read only by name."""
    now = timezone.now()
    return (
        nodes.query_nodes(graph)
        .filter(Q(valid_from=None) | Q(valid_from__lte=now), Q(valid_to=None) | Q(valid_to__gt=now))
        .order_by("created_at", "pk")
    )


def _serialize_with_validity(node: Node, successors: list[str]) -> dict[str, Any]:
    """With whatever it has beyond that server's fields. Most entities have nothing."""
    body: dict[str, Any] = nodes.serialize_node(node) | {"superseded_by": successors}
    body["metadata"].pop(rules.OBSERVATION_DATES_KEY, None)
    further = ("valid_from", "valid_to", "supersedes", "superseded_by", "metadata")
    marked = {} if nodes.is_current(node) else {"current": False}
    return serialize_entity(node) | {name: body[name] for name in further if body[name]} | marked


def _build_page(
    pks: Sequence[int], related: QuerySet[Any], cursor: Cursor, total: int
) -> Reply[GraphPage]:
    nodes_by_pk = load_nodes_by_pk(pks)
    successors = defaultdict(list)
    later = Node.objects.filter(supersedes__in=pks).order_by("valid_from", "pk")
    for pk, id in later.values_list("supersedes", "public_id"):
        successors[pk].append(id)
    entities = [
        _serialize_with_validity(nodes_by_pk[pk], successors[pk]) for pk in pks if pk in nodes_by_pk
    ]
    page = pagination.build_page(entities, list(map(serialize_relation, related)), cursor, total)
    return Reply(GraphPage.model_validate(page))


def _build_page_with_neighbors(
    request: requests.ReadGraphArguments, pks: list[int]
) -> Reply[GraphPage]:
    cursor = Cursor.parse(request.cursor)
    group = pks[cursor.start : cursor.start + ENTITY_GROUP_SIZE]
    return _build_page(group, edges.query_incident_edges(group), cursor, len(pks))


@enforce_governance(actions.READ)
def read_graph(call: Call, request: requests.ReadGraphArguments) -> Reply[GraphPage]:
    """Read the whole knowledge graph, up to 200 entities at a time.

    If the reply has a `nextCursor`, there is more. To find something, search_nodes is cheaper.
    """
    cursor, current = Cursor.parse(request.cursor), _query_current_nodes(call.graph)
    end, total = cursor.start + ENTITY_GROUP_SIZE, current.count()
    group = list(current.values_list("pk", flat=True)[cursor.start : end])
    # Each relation comes once: with its source or, if that is no entity, at the end.
    condition = Q(source__in=group)
    if end >= total:
        condition |= Q(graph_id=call.graph.pk) & ~Q(source__in=current.order_by())
    return _build_page(
        group, edges.annotate_endpoints(Edge.objects.filter(condition)), cursor, total
    )


@enforce_governance(actions.READ)
def open_entities(call: Call, request: requests.OpenNodesArguments) -> Reply[GraphPage]:
    """Read entities by name, with every relation that starts or ends at one of them.

    One marked `current: false` does not hold now, and `superseded_by` names what replaced it.
    If the reply has a `nextCursor`, there is more.
    """
    existing = _load_existing_nodes(call.graph, request.names).values()
    ordered = sorted(existing, key=lambda node: (node.created_at, node.pk))
    return _build_page_with_neighbors(request, [node.pk for node in ordered])


@enforce_governance(actions.SEARCH)
def search_entities(call: Call, request: requests.SearchNodesArguments) -> Reply[GraphPage]:
    """Search the knowledge graph's names, types and observations, best match first.

    Gives every entity that holds the whole query, then the best 25 that hold any of its words,
    with their relations. If the reply has a `nextCursor`, there is more.
    """
    # First what holds the whole query, then what holds its words, then the types it names.
    query = request.query
    folded = query.casefold()
    ranked = interpretation.search(call.graph, SearchQuery(q=query, limit=MAX_RANKED_MATCHES))
    rank = {node.pk: index for index, node in enumerate(ranked)}
    lookup = NodeSearch(call.graph, {}, timezone.now())
    likely = Node.objects.filter(
        pk__in=build_in_clause(lookup.list_keys(lookup.match_entity_text(folded)))
    )
    rows = likely.order_by("created_at", "pk").values_list("pk", "public_id", "type", "data")
    whole = [
        (id.casefold() != folded, rank.get(pk, len(rank)), index, pk)
        for index, (pk, id, type, data) in enumerate(rows.iterator())
        if rules.contains_substring(
            rules.build_entity(id, type, _load_visible_data(call, data)), folded
        )
    ]
    words = {word.strip(".,?!") for word in folded.split()} - {""}
    types = words | {word.removesuffix("s") for word in words}
    typed = lookup.list_keys(lookup.match_types(types))[:MAX_RANKED_MATCHES]
    matching_pks = dict.fromkeys([*(pk for *_, pk in sorted(whole)), *rank, *typed])
    return _build_page_with_neighbors(request, list(matching_pks))
