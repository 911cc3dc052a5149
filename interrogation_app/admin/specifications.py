"""Reading and downloading specifications."""

import io

from django.contrib import admin, messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect

from core.admin.base import ScopedAdmin, get_staff_caller
from core.admin.routes import record_route
from interrogation_app import exports
from interrogation_app.exports.formatting import group_criteria
from interrogation_app.models import Specification
from interrogation_app.services.memory import store_decisions
from interrogation_app.services.specifications import export_specification, load_document

FORMAT_NAMES = {"json": "JSON", "yaml": "YAML", "speckit": "Spec Kit", "openspec": "OpenSpec"}


@admin.register(Specification)
class SpecificationAdmin(ScopedAdmin[Specification]):
    disabled_permissions = ["add", "delete"]
    list_display = ["title", "version", "clarity", "account", "created_at"]
    search_fields = ["session__epic__title"]
    empty_message = "Make a specification on the page of a session that is ready."

    def title(self, record: Specification) -> str:
        return str(record.document["title"])

    def clarity(self, record: Specification) -> str:
        return f"{record.document['interrogationMetrics']['finalClarity']}%"

    @record_route("remember", "interrogation_app.add_specification")
    def remember(self, request: HttpRequest, record: Specification) -> HttpResponse:
        if request.method == "POST":
            caller = get_staff_caller(request, record.account)
            result = store_decisions(caller=caller, specification_id=record.pk)
            self.log_change(request, record, "Remembered.")
            messages.success(request, f"Its {len(result.node_ids)} decisions are in the memory.")
        return redirect(self.get_admin_url("change", record.pk))

    @record_route("change", "view")
    def show(self, request: HttpRequest, record: Specification) -> HttpResponse:
        spec = load_document(record)
        criteria = group_criteria(spec)
        return self.render_page(
            request,
            "admin/interrogation/specification.html",
            spec.title,
            spec=spec,
            remembered_at=record.remembered_at,
            newer=record.session.specifications.filter(version__gt=record.version)
            .order_by("version")
            .last(),
            formats={name: FORMAT_NAMES.get(name, name.title()) for name in exports.FORMATS},
            requirements=[(each, criteria[each.id]) for each in spec.requirements],
            sections={
                "Edge cases": spec.edge_cases,
                "Success metrics": spec.success_metrics,
                "Constraints": spec.constraints,
                "Out of scope": spec.out_of_scope,
                "Risks": spec.risks,
                "Assumptions": spec.assumptions,
            },
        )

    @record_route("download", "view")
    def download(self, request: HttpRequest, record: Specification) -> FileResponse:
        file = export_specification(record, request.GET.get("format", "markdown"))
        return FileResponse(
            io.BytesIO(file.content),
            as_attachment=True,
            filename=file.file_name,
            content_type=file.content_type,
        )
