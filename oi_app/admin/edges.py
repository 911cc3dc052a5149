"""Edges, which are added and removed but never changed."""

import json

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse

from core.admin.accounts import select_account
from core.admin.forms import get_visible_records
from core.admin.routes import model_route, record_route
from core.http.forms import capture_form_errors
from oi_app.admin.base import is_primary_key, run_operation
from oi_app.admin.forms import EdgeForm
from oi_app.admin.governed import GovernedAdmin, get_denial_message, require_read_access
from oi_app.admin.node_display import (
    format_choice_label,
    render_json,
    render_node_link,
    truncate_text,
)
from oi_app.admin.nodes import MAX_MATCH_COUNT, search_nodes
from oi_app.models import Edge, Graph, Node
from oi_app.services import memory
from oi_app.services.edges import find_edge


class NodeFilter(admin.SimpleListFilter):
    """Reached from a node's page. It does not name the node, which may not be readable."""

    title = parameter_name = "node"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, str]]:
        return [(str(self.value()), "The chosen node")] if self.value() else []

    def queryset(self, request: HttpRequest, edges: QuerySet[Edge]) -> QuerySet[Edge]:
        pk = self.value() or ""
        return edges.filter(Q(source=pk) | Q(target=pk)) if is_primary_key(pk) else edges.none()


@admin.register(Edge)
class EdgeAdmin(GovernedAdmin[Edge]):
    list_display = ["start", "kind", "end", "created_at"]
    list_display_links = ["kind"]
    list_filter = [NodeFilter]
    allowed_lookups = ["node"]
    prefetch_fields = ["source", "target"]
    disabled_permissions = ["change"]

    @admin.display(description="from")
    def start(self, edge: Edge) -> str:
        return render_node_link(edge.source)

    @admin.display(description="type")
    def kind(self, edge: Edge) -> str:
        return truncate_text(edge.type, 60) or "(none)"

    @admin.display(description="to")
    def end(self, edge: Edge) -> str:
        return render_node_link(edge.target)

    @record_route("change", "view")
    @require_read_access
    def show_edge(self, request: HttpRequest, edge: Edge) -> HttpResponse:
        metadata = json.loads(edge.metadata)
        return self.render_page(
            request,
            "admin/oi/edge.html",
            f"Edge: {self.kind(edge)}",
            edge=edge,
            account=edge.graph.account,
            start=self.start(edge),
            end=self.end(edge),
            metadata=metadata and render_json(metadata),
        )

    @model_route("add", "add")
    def add_edge(self, request: HttpRequest) -> HttpResponse:
        form = EdgeForm(request, **self._get_initial_source(request))
        if form.is_valid():
            with capture_form_errors(form):
                account = form.cleaned_data["account"]
                reply = run_operation(memory.create_edge, request, account, form.to_request())
                edge = find_edge(Graph(account=account), reply.body["edge"]["id"])
                return self.redirect_after_add(request, edge, reply)
        account = getattr(form, "cleaned_data", form.initial).get("account")
        denial = get_denial_message(request, account) if account else ""
        form.set_node_choices(
            self._query_node_choices(request, account) if account and not denial else []
        )
        context = {"form": form, "account": account, "refusal": denial, "most": MAX_MATCH_COUNT}
        return self.render_page(request, "admin/oi/edge_form.html", "Add an edge", **context)

    def _query_node_choices(self, request: HttpRequest, account: User) -> QuerySet[Node]:
        """Return the nodes that match the `find` parameter, or the newest if it is empty."""
        nodes = get_visible_records(request, Node).filter(graph=account.pk).order_by("-pk")
        return search_nodes(request, account, nodes, request.GET.get("find", ""))[:MAX_MATCH_COUNT]

    def _get_initial_source(self, request: HttpRequest) -> dict[str, str]:
        pk = request.GET.get("node", "")
        if request.method == "POST" or not is_primary_key(pk):
            return {}
        node = get_visible_records(request, Node).filter(pk=pk).first()
        if node is None or get_denial_message(request, node.graph.account):
            return {}
        select_account(request, node.graph.account)
        return {"source": node.public_id}

    @record_route("delete", "delete")
    @require_read_access
    def delete_edge(self, request: HttpRequest, edge: Edge) -> HttpResponse:
        source, target = format_choice_label(edge.source), format_choice_label(edge.target)
        lead = f"“{source}” → {edge.type} → “{target}”. Both nodes stay."
        return self.confirm_deletion(request, edge, memory.delete_edge, "Erase this edge?", lead)
