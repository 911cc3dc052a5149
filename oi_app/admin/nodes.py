"""Nodes: searching, reading, adding, editing and erasing them, and trying an interpretation."""

import json
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Case, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from core.admin.display import render_link
from core.admin.routes import model_route, record_route
from core.errors import Conflict, ModelUnavailable
from core.http.forms import capture_form_errors
from oi_app.admin.base import run_operation
from oi_app.admin.forms import (
    MAX_EDITABLE_VALUES,
    EditNodeForm,
    EraseForm,
    InterpretForm,
    NewNodeForm,
)
from oi_app.admin.governed import GovernedAdmin, get_readable_name, require_read_access
from oi_app.admin.graph_svg import build_diagram
from oi_app.admin.node_display import (
    build_node_url,
    build_passage_url,
    format_choice_label,
    render_json,
    render_node_link,
    render_validity_tag,
    summarize_node,
    truncate_text,
)
from oi_app.graph.sources import format_answer, format_source
from oi_app.models import Graph, Node
from oi_app.schemas import requests
from oi_app.services import memory
from oi_app.services.graph import load_nodes_by_id, locate
from oi_app.services.nodes import find_node
from oi_app.services.pipeline import Call, Operation, Reply

MAX_MATCH_COUNT = 100
MAX_SUCCESSOR_COUNT = 10
ERASURE_WARNING = "Its edges and every stored copy of its text go with it. This cannot be undone."


def _build_conditional_update(revision: int) -> Operation:
    """Return an update that raises `Conflict` unless the node is still at `revision`."""

    def update(call: Call, request: requests.NodeChanges) -> Reply:
        if find_node(call.graph, call.request["id"]).revision != revision:
            raise Conflict(
                "This node changed while you were editing it, so nothing was saved. Copy your "
                "changes, and open it again."
            )
        return memory.update_node.handler(call, request)

    return Operation(memory.update_node.action, update)


def search_nodes(
    request: HttpRequest, account: User, records: QuerySet[Node], query: str
) -> QuerySet[Node]:
    if not query.strip():
        return records
    ranked = run_operation(memory.search, request, account, {"q": query, "limit": MAX_MATCH_COUNT})
    ids = [query, query.strip(), *(node["id"] for node in ranked.body["results"])]
    located = locate(Graph(account=account), ids)
    pks = [located[id][0] for id in dict.fromkeys(ids) if id in located]
    ranks = (When(pk=pk, then=rank) for rank, pk in enumerate(pks))
    return records.filter(pk__in=pks).order_by(Case(*ranks, default=len(pks)))


@admin.register(Node)
class NodeAdmin(GovernedAdmin[Node]):
    list_display = ["summary", "kind", "validity"]
    search_hint = (
        f"Search by id, or by words for the best {MAX_MATCH_COUNT} nodes that are valid now."
    )

    @admin.display(description="says")
    def summary(self, node: Node) -> str:
        title, excerpt = summarize_node(node)
        return format_html("<b>{}</b> {}", truncate_text(title, 120), truncate_text(excerpt, 160))

    @admin.display(description="type")
    def kind(self, node: Node) -> str:
        return truncate_text(node.type, 40)

    def validity(self, node: Node) -> str:
        return render_validity_tag(node)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Node]:
        return super().get_queryset(request).filter(placeholder=False)

    def search_records(
        self, request: HttpRequest, account: User, records: QuerySet[Node], query: str
    ) -> QuerySet[Node]:
        return search_nodes(request, account, records, query)

    @record_route("change", "view")
    @require_read_access
    def show_node(self, request: HttpRequest, node: Node) -> HttpResponse:
        metadata = json.loads(node.metadata)
        successors = node.successors.order_by("valid_from").defer("data", "metadata")
        return self.render_page(
            request,
            "admin/oi/node.html",
            truncate_text(summarize_node(node)[0], 120),
            node=node,
            passage_url=build_passage_url(node),
            account=node.graph.account,
            data=render_json(json.loads(node.data)),
            metadata=metadata and render_json(metadata),
            validity=render_validity_tag(node),
            supersedes=node.supersedes and render_node_link(node.supersedes),
            successors=[render_node_link(item) for item in successors[:MAX_SUCCESSOR_COUNT]],
            picture=build_diagram(node),
        )

    @model_route("add", "add")
    def add_node(self, request: HttpRequest) -> HttpResponse:
        form = NewNodeForm(request)
        if form.is_valid():
            with capture_form_errors(form):
                account = form.cleaned_data["account"]
                reply = run_operation(memory.create_node, request, account, form.to_request())
                node = find_node(Graph(account=account), reply.body["node"]["id"])
                return self.redirect_after_add(request, node, reply)
        return self.render_form_page(request, "Add a node", form, "Add")

    @record_route("edit", "change")
    @require_read_access
    def edit_node(self, request: HttpRequest, node: Node) -> HttpResponse:
        form = EditNodeForm(request, node)
        if form.is_valid():
            with capture_form_errors(form):
                update = _build_conditional_update(form.cleaned_data["revision"])
                reply = run_operation(update, request, node.graph.account, form.to_request())
                self.log_change(request, node, "Changed.")
                self.report_success(request, "The node was changed.", reply)
                return redirect(self.get_admin_url("change", node.pk))
        lead = "To remove a field, empty it."
        if form.is_partial:
            lead += f" Only the first {MAX_EDITABLE_VALUES} values are shown; the rest are kept."
        title = f"Edit {truncate_text(summarize_node(node)[0], 80)}"
        return self.render_form_page(request, title, form, "Save", lead=lead)

    @record_route("delete", "delete")
    def erase_node(self, request: HttpRequest, node: Node) -> HttpResponse:
        """Erasure is allowed even if reading is denied, and then the name is withheld."""
        title = f"Erase {get_readable_name(request, node, format_choice_label(node))}?"
        return self.confirm_deletion(request, node, memory.erase_node, title, ERASURE_WARNING)

    @model_route("erase", "delete")
    def erase_by_id(self, request: HttpRequest) -> HttpResponse:
        form = EraseForm(request)
        if form.is_valid():
            with capture_form_errors(form):
                account, node_id = form.cleaned_data["account"], form.cleaned_data["id"]
                nodes = load_nodes_by_id(Graph(account=account), [node_id]).values()
                reply = run_operation(memory.erase_node, request, account, {"id": node_id})
                return self.redirect_after_delete(request, account, nodes, reply)
        return self.render_form_page(request, "Erase a node", form, "Erase", lead=ERASURE_WARNING)

    @model_route("interpret", "view")
    def show_interpretation(self, request: HttpRequest) -> HttpResponse:
        form, answer = InterpretForm(request), {}
        if form.is_valid():
            with capture_form_errors(form):
                answer = _build_answer_context(
                    request, form.cleaned_data["account"], form.to_request()
                )
        title = "Ask your documents"
        return self.render_page(request, "admin/oi/interpret.html", title, form=form, **answer)


def _build_answer_context(
    request: HttpRequest, account: User, question: dict[str, Any]
) -> dict[str, Any]:
    if name := question.get("conversation_id"):
        # Namespaced, so that it cannot affect an API client's conversation with the same ID.
        question["conversation_id"] = f"staff:{request.user.pk}:{name}"
    try:
        reply = run_operation(memory.run_interpretation, request, account, question)
        body = reply.body
    except ModelUnavailable as error:
        if not question["answer"]:
            raise
        reply = run_operation(
            memory.run_interpretation, request, account, question | {"answer": False}
        )
        body = reply.body | {"abstained": f"Only words were matched. {error.message}"}
    answers = list(filter(None, [body.get("answer"), *body.get("conflicting", ())]))
    node_ids = (item["node_id"] for item in answers + body["citations"])
    nodes = load_nodes_by_id(Graph(account=account), node_ids)

    def add_link(cited: dict[str, Any]) -> dict[str, Any]:
        if (node := nodes.get(cited["node_id"])) is None:
            return cited | {"link": format_source(cited)}
        label = format_source(cited | {"node_id": truncate_text(summarize_node(node)[0], 80)})
        return cited | {"link": render_link(build_passage_url(node) or build_node_url(node), label)}

    return {
        "reply": body,
        "answers": [add_link(item) | {"words": format_answer(item)} for item in answers],
        "citations": list(map(add_link, body["citations"])),
        "receipt_id": reply.receipt_id,
    }
