"""The governed operations on a memory. Call one as `create_node(caller, {...})`."""

from django.db import transaction

from oi_app.governance import actions
from oi_app.schemas import requests, responses
from oi_app.schemas.responses import EdgeResponse, NodeResponse
from oi_app.services import composition, edges, indexing, interpretation, nodes
from oi_app.services.graph import build_node_not_found_error
from oi_app.services.pipeline import Call, Reply, enforce_governance

# Shorthands for `filter`, and a key that the view copies from a header.
_ACCEPTED_FIELDS = {"since", "until", "idempotency_key"}


@enforce_governance(actions.INTERPRET)
def run_interpretation(
    call: Call, request: requests.InterpretRequest
) -> Reply[responses.InterpretResponse]:
    """Say what the memory graph holds on a text, and cite the nodes that say it."""
    if request.compose:
        call.require_action(actions.COMPOSE)
        call.action = actions.COMPOSE
    # A pause denies writes, and a conversation's turn is one.
    result = interpretation.build_interpretation(
        call.graph, request, record=call.consent == "active"
    )
    body = result.body | {
        "genome": {"id": call.genome.id, "version": call.genome.version},
        "ignored": sorted(call.request.keys() - request.get_wire_names() - _ACCEPTED_FIELDS),
    }
    if not request.compose:
        return Reply(responses.InterpretResponse.model_validate(body))
    composed, model = composition.compose(
        call.caller,
        call.graph,
        result.question.text,
        result.collect_passages(),
        result.list_answer_node_ids(),
    )
    return Reply(responses.InterpretResponse.model_validate(body | composed), model=model)


@enforce_governance(actions.SEARCH)
def search(call: Call, request: requests.SearchRequest) -> Reply[responses.NodeSearchResponse]:
    """Find the nodes that best match some words."""
    results = [NodeResponse.from_node(node) for node in interpretation.search(call.graph, request)]
    response = responses.NodeSearchResponse(
        query=request.q, limit=request.limit, count=len(results), results=results
    )
    return Reply(response)


@enforce_governance(actions.CREATE_NODE)
def create_node(call: Call, request: requests.NodeWrite) -> Reply[responses.NodeCreated]:
    """Create a node. The same node again is 200; its id with other content is 409."""
    created = bool(nodes.add_nodes(call.change, [request]))
    node = NodeResponse.from_node(nodes.find_node(call.graph, str(request.id)))
    response = responses.NodeCreated(node=node, created=created)
    return Reply(response, 201 if created else 200, _list_referenced_ids(node))


@enforce_governance(actions.READ)
def get_node(call: Call) -> Reply[NodeResponse]:
    """Read a node."""
    return Reply(NodeResponse.from_node(nodes.find_node(call.graph, call.request["id"])))


@enforce_governance(actions.UPDATE_NODE)
def update_node(call: Call, request: requests.NodeChanges) -> Reply[responses.NodeUpdated]:
    """Replace the given fields of a node."""
    # Pass the raw fields: the client's extra fields are merged into the stored metadata.
    node = NodeResponse.from_node(nodes.update_node(call.change, call.request["id"], call.request))
    return Reply(responses.NodeUpdated(node=node), names=_list_referenced_ids(node))


def _list_referenced_ids(node: NodeResponse) -> list[str]:
    return list(filter(None, [node.id, node.supersedes]))


@enforce_governance(actions.ERASE_NODE)
def erase_node(call: Call) -> Reply[responses.Deleted]:
    """Erase a node with its edges, and every copy of its text."""
    if not nodes.erase_nodes(call.change, [call.request["id"]]):
        raise build_node_not_found_error()
    return Reply(responses.Deleted())


@enforce_governance(actions.READ)
def list_node_edges(call: Call) -> Reply[responses.NodeEdges]:
    """List a node's edges, in both directions."""
    node = nodes.find_node(call.graph, call.request["id"])
    incident_edges = [
        EdgeResponse.model_validate(edge) for edge in edges.query_incident_edges([node.pk])
    ]
    return Reply(
        responses.NodeEdges(node_id=node.public_id, count=len(incident_edges), edges=incident_edges)
    )


@enforce_governance(actions.READ)
def get_node_history(call: Call) -> Reply[responses.NodeHistory | NodeResponse]:
    """List a node with what it superseded and what superseded it, oldest first."""
    # This address may be that of a node whose own id ends in "/history".
    whole = f"{call.request['id']}/history"
    if node := nodes.query_nodes(call.graph).filter(public_id=whole).first():
        return Reply(NodeResponse.from_node(node))
    history = nodes.list_node_history(call.graph, call.request["id"])
    return Reply(
        responses.NodeHistory(node_id=call.request["id"], count=len(history), history=history)
    )


@enforce_governance(actions.CREATE_EDGE)
def create_edge(call: Call, request: requests.EdgeWrite) -> Reply[responses.EdgeCreated]:
    """Join two nodes. The same edge again is 200; a missing end is 404."""
    created = bool(edges.add_edges(call.change, [request]))
    edge = EdgeResponse.model_validate(edges.find_edge(call.graph, str(request.id)))
    names = [request.source, request.target]
    return Reply(responses.EdgeCreated(edge=edge, created=created), 201 if created else 200, names)


@enforce_governance(actions.READ)
def get_edge(call: Call) -> Reply[EdgeResponse]:
    """Read an edge."""
    return Reply(EdgeResponse.model_validate(edges.find_edge(call.graph, call.request["id"])))


@enforce_governance(actions.DELETE_EDGE)
def delete_edge(call: Call) -> Reply[responses.Deleted]:
    """Remove an edge."""
    edges.remove_edges(call.change, [edges.find_edge(call.graph, call.request["id"]).pk])
    return Reply(responses.Deleted())


@enforce_governance(actions.BULK)
def write_bulk(call: Call, request: requests.BulkWrite) -> Reply[responses.BulkWritten]:
    """Create up to 10,000 nodes and edges, all or nothing."""
    unnamed = [record for record in request.nodes if record.id is None]
    new_nodes = nodes.add_nodes(call.change, request.nodes, "nodes.{}: ".format)
    new_edges = edges.add_edges(call.change, request.edges, "edges.{}: ".format)
    transaction.on_commit(lambda: indexing.update_index(call.account.pk), robust=True)
    response = responses.BulkWritten(
        nodes_created=len(new_nodes),
        edges_created=len(new_edges),
        unchanged=len(request.nodes) + len(request.edges) - len(new_nodes) - len(new_edges),
        generated_ids=[str(record.id) for record in unnamed],
    )
    return Reply(response, 201)
