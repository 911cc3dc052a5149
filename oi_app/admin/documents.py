"""Documents: uploading, listing and erasing them."""

import hashlib
import json
from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.template.defaultfilters import filesizeformat
from django.urls import reverse

from core.admin.display import paginate_passages
from core.admin.imports import ImportAdmin, ImportResult, Preview, UploadForm, is_confirmed
from core.admin.routes import model_route, record_route
from core.errors import Forbidden
from core.http.forms import capture_form_errors
from core.jobs.models import Upload
from oi_app.admin.base import run_operation
from oi_app.admin.forms import DocumentForm
from oi_app.admin.governed import (
    GovernedAdmin,
    get_denial_message,
    get_readable_name,
    require_read_access,
)
from oi_app.admin.node_display import build_node_url, summarize_node, truncate_text
from oi_app.graph.passages import NEXT_EDGE_TYPE, derive_document_id
from oi_app.graph.sources import extract_source, format_source
from oi_app.models import Document, Edge, Node
from oi_app.services import documents


def _list_in_reading_order(document: Document) -> list[int]:
    """Return passage keys by following `next` edges. A corrected passage has a newer key."""
    edges = Edge.objects.filter(
        source__document=document, target__document=document, type=NEXT_EDGE_TYPE
    )
    successors = dict(edges.order_by("-pk").values_list("source", "target"))
    targets, ordered = set(successors.values()), dict[int, None]()
    pks = document.passages.values_list("pk", flat=True)
    for pk in sorted(pks, key=lambda pk: (pk in targets, pk)):
        while pk not in ordered:
            ordered[pk] = None
            pk = successors.get(pk, pk)
    return list(ordered)


def _format_passage(node: Node) -> dict[str, object]:
    """Return the variables that "admin/passages.html" expects."""
    data = json.loads(node.data)
    source = extract_source(node.public_id, json.loads(node.metadata), data) or {}
    location = format_source({"source": source | {"document": ""}, "node_id": ""})
    text = (isinstance(data, dict) and data.get("text")) or summarize_node(node)[1]
    return {"key": node.pk, "text": text, "location": location, "url": build_node_url(node)}


@admin.register(Document)
class DocumentAdmin(GovernedAdmin[Document], ImportAdmin[Document]):
    list_display = ["name", "size", "updated_at"]
    empty_message = "Add a document here, or a whole directory with `soundings ingest`."
    disabled_permissions = ["change"]
    import_title = "Add a document"
    import_help_text = "A text, Office or PDF file, scan, e-mail or chat log, of up to 50 MiB."
    import_permissions = ["oi_app.add_document"]
    upload_form_class = UploadForm

    @admin.display(description="passages")
    def size(self, document: Any) -> int:
        return document.passage_count

    def get_queryset(self, request: HttpRequest) -> QuerySet[Document]:
        return super().get_queryset(request).annotate(passage_count=Count("passages"))

    @record_route("change", "view")
    @require_read_access
    def show_document(self, request: HttpRequest, document: Document) -> HttpResponse:
        pks = _list_in_reading_order(document)
        page = paginate_passages(request, pks)
        page_pks = [pks[index] for index in page]
        nodes = document.passages.in_bulk(page_pks)
        return self.render_page(
            request,
            "admin/oi/document.html",
            truncate_text(document.name, 120),
            document=document,
            account=document.graph.account,
            page=page,
            passages=[_format_passage(nodes[pk]) for pk in page_pks if pk in nodes],
        )

    @model_route("add", "add")
    def add_document(self, request: HttpRequest) -> HttpResponse:
        return self.upload_file(request)

    def process_upload(
        self, request: HttpRequest, upload: Upload, data: QueryDict | None
    ) -> Preview | ImportResult:
        """Preview only the name and size, since a job parses the file."""
        if denial := get_denial_message(request, upload.account):
            raise Forbidden(denial)
        form = DocumentForm(data, initial={"name": upload.name})
        name = (form.is_valid() and form.cleaned_data["name"]) or upload.name
        document_id, content = derive_document_id(name), bytes(upload.content)
        exists = Document.objects.filter(graph=upload.account_id, public_id=document_id).exists()
        state = document_id if exists else ""
        if form.is_valid() and is_confirmed(data, state):
            with capture_form_errors(form):
                digest = hashlib.sha256(content).hexdigest()
                body = form.cleaned_data | {"name": name, "sha256": digest}
                operation = documents.build_submit_operation(content, upload.name)
                reply = run_operation(operation, request, upload.account, body)
                job_url = reverse("admin:jobs_job_change", args=[reply.body["id"]])
                return ImportResult("It will be under Documents when this job is done.", job_url)
        outcome = "replace the document" if exists else "be added as"
        summary = f"This file of {filesizeformat(len(content))} would {outcome} “{name}”."
        return Preview(form, {"summary": summary}, state=state)

    @record_route("delete", "delete")
    def erase_document(self, request: HttpRequest, document: Document) -> HttpResponse:
        """Erasure is allowed even if reading is denied, and then the name is withheld."""
        title = f"Erase {get_readable_name(request, document, document.name)}?"
        lead = "Its passages and every stored copy of their text go with it. This cannot be undone."
        return self.confirm_deletion(request, document, documents.erase_document, title, lead)
