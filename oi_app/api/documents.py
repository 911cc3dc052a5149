import hashlib

from django.http import QueryDict
from rest_framework.request import Request

from core.errors import InvalidRequest
from core.http.api import JSON, MULTIPART
from core.http.pagination import paginate_by_cursor
from core.schemas import Page, PageQuery
from oi_app.api.governed import GovernedRouter, GovernedView
from oi_app.governance import actions
from oi_app.schemas import requests
from oi_app.schemas.responses import DocumentQueued, DocumentResponse
from oi_app.services import documents
from oi_app.services.pipeline import Call, Reply, enforce_governance


class DocumentsView(GovernedView):
    def read_payload(self) -> object:
        """Represent an upload by its name and digest, which the receipt covers."""
        form = super().read_payload()
        if not isinstance(form, QueryDict):
            return form
        files = self.request.FILES.getlist("file")
        if len(files) != 1:
            raise InvalidRequest.from_field("file", "Send one file, in the field named file.")
        digest = hashlib.sha256(files[0].read()).hexdigest()
        files[0].seek(0)
        flags = {name: str(form.get(name) or "false").lower() for name in ("replace", "append")}
        for name, value in flags.items():
            if value not in ("true", "false"):
                raise InvalidRequest.from_field(name, "It must be true or false.")
        return {name: True for name, value in flags.items() if value == "true"} | {
            "name": str(form.get("name") or files[0].name),
            "sha256": digest,
            "idempotency_key": form.get("idempotency_key"),
        }


@enforce_governance(actions.READ)
def list_documents(
    call: Call, request: PageQuery, http_request: Request
) -> Reply[Page[DocumentResponse]]:
    """List the documents, oldest first."""
    rows = documents.query_documents(call.graph)
    return Reply(
        paginate_by_cursor(http_request, request, rows, DocumentResponse.model_validate, ["pk"])
    )


@enforce_governance(documents.SUBMIT)
def submit_document(call: Call, http_request: Request) -> Reply[DocumentQueued]:
    """Queue a document. Sending its name again replaces the passages that have changed.

    With `append`, its turns are added to the stored conversation instead.
    """
    file = http_request.FILES.get("file")
    content, filename = (file.read(), str(file.name)) if file else (None, "")
    return documents.build_submit_operation(content, filename).handler(call)


router = GovernedRouter(DocumentsView)
router.add_operation("GET", "memory/documents", list_documents)
router.add_operation(
    "POST",
    "memory/documents",
    submit_document,
    statuses=[202],
    body_models={JSON: requests.DocumentWrite, MULTIPART: requests.DocumentUpload},
)
router.add_operation("GET", "memory/documents/<text:id>", documents.get_document)
router.add_operation("DELETE", "memory/documents/<text:id>", documents.erase_document)
