from django.http import HttpRequest, HttpResponseBase
from rest_framework.request import Request

from core.http.pagination import paginate_by_cursor
from core.schemas import Page, PageQuery
from oi_app.api.governed import GovernedRouter, GovernedView
from oi_app.governance import actions
from oi_app.models import Edge
from oi_app.schemas import requests
from oi_app.schemas.responses import EdgeResponse, NodeResponse
from oi_app.services import edges, interpretation, memory
from oi_app.services.pipeline import Call, Reply, enforce_governance


@enforce_governance(actions.READ)
def list_nodes(
    call: Call, request: requests.NodeListQuery, http_request: Request
) -> Reply[Page[NodeResponse]]:
    """List the nodes, oldest first."""
    rows = interpretation.filter_nodes(call.graph, request)
    return Reply(paginate_by_cursor(http_request, request, rows, NodeResponse.from_node, ["pk"]))


@enforce_governance(actions.READ)
def list_edges(call: Call, request: PageQuery, http_request: Request) -> Reply[Page[EdgeResponse]]:
    """List the edges, oldest first."""
    rows = edges.annotate_endpoints(Edge.objects.filter(graph_id=call.graph.pk))
    return Reply(
        paginate_by_cursor(http_request, request, rows, EdgeResponse.model_validate, ["pk"])
    )


router = GovernedRouter()
router.add_operation("POST", "oi/interpret", memory.run_interpretation)
router.add_operation("GET", "memory/search", memory.search)
router.add_operation("GET", "memory/nodes", list_nodes)
router.add_operation("POST", "memory/nodes", memory.create_node, statuses=[200, 201])
router.add_operation("GET", "memory/edges", list_edges)
router.add_operation("POST", "memory/edges", memory.create_edge, statuses=[200, 201])
router.add_operation("GET", "memory/edges/<text:id>", memory.get_edge)
router.add_operation("DELETE", "memory/edges/<text:id>", memory.delete_edge)
router.add_operation("POST", "memory/bulk", memory.write_bulk, statuses=[201])

_node_router = GovernedRouter()
_node_router.add_operation("GET", "memory/nodes/<text:id>", memory.get_node)
_node_router.add_operation("POST", "memory/nodes/<text:id>", memory.update_node)
_node_router.add_operation("PATCH", "memory/nodes/<text:id>", memory.update_node)
_node_router.add_operation("DELETE", "memory/nodes/<text:id>", memory.erase_node)


class NodeSubresourceView(GovernedView):
    def dispatch(self, request: HttpRequest, *args: object, **kwargs: object) -> HttpResponseBase:
        # An id may itself end in "/edges". Only the raw URI shows whether its slash is escaped.
        suffix = request.path.rpartition("/")[2]
        raw_path = request.META.get("RAW_URI", "").partition("?")[0]
        if request.method not in ("GET", "HEAD") or raw_path.lower().endswith(f"%2f{suffix}"):
            return node_pattern.callback(request, id=f"{kwargs['id']}/{suffix}")
        return super().dispatch(request, *args, **kwargs)


[node_pattern] = _node_router.build_urlpatterns()

subresource_router = GovernedRouter(NodeSubresourceView)
subresource_router.add_operation("GET", "memory/nodes/<text:id>/edges", memory.list_node_edges)
subresource_router.add_operation("GET", "memory/nodes/<text:id>/history", memory.get_node_history)
