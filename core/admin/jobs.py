from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html, format_html_join
from django.utils.text import capfirst

from core.admin.base import Context, ScopedAdmin, register_internal_models
from core.admin.display import render_badge
from core.hooks import get_staff_message, iter_app_hooks
from core.jobs import worker
from core.jobs.models import Job, Upload

REFRESH_SECONDS = 2
TONES = {"done": "good", "failed": "bad", "running": "warning"}


@admin.register(Job)
class JobAdmin(ScopedAdmin[Job]):
    # Deleting a job cancels it.
    disabled_permissions = ["add", "change"]
    actions = []
    list_display = ["__str__", "account", "status", "progress", "created_at"]
    list_filter = ["state"]
    search_fields = ["name"]
    change_form_template = "admin/job.html"
    empty_message = "Long work, such as reading an uploaded document, is listed here while it runs."

    def get_fields(self, request: HttpRequest, obj: Job | None = None) -> tuple[str, ...]:
        outcome = {"done": "outcome", "failed": "cause"}.get(obj.state if obj else "", "progress")
        return ("account", "status", outcome, "attempts", "created_at", "finished_at")

    def get_form_context(self, request: HttpRequest, job: Job | None) -> Context:
        if job is None:
            return {}
        record_id = str(job.result.get("id") or "") if isinstance(job.result, dict) else ""
        apps = iter_app_hooks() if job.state == Job.State.DONE else ()
        links = [
            link for app in apps for link in app.get_job_links(job.account, job.kind, record_id)
        ]
        return {"title": str(job), "subtitle": None, "links": links}

    @admin.display(ordering="state")
    def status(self, job: Job) -> str:
        return render_badge(job.get_state_display(), TONES.get(job.state, ""))

    def progress(self, job: Job) -> str:
        if job.is_finished or not job.total:
            return "-"
        percent = min(100, 100 * job.done // job.total)
        bar = '<progress aria-label="Progress" max="100" value="{0}"></progress> {0}%'
        return format_html(bar, percent)

    def cause(self, job: Job) -> str:
        error = job.error or {}
        return get_staff_message(error) or error.get("message", "")

    def outcome(self, job: Job) -> str:
        if not isinstance(job.result, dict):
            return str(job.result or "-")
        lines = (
            (capfirst(name.replace("_", " ")), _format_value(value))
            for name, value in job.result.items()
            if name != "id" and value not in (None, "", [], {})
        )
        return format_html_join("", "<div>{}: {}</div>", lines)

    def change_view(
        self,
        request: HttpRequest,
        object_id: str,
        form_url: str = "",
        extra_context: Context | None = None,
    ) -> HttpResponse:
        response = super().change_view(request, object_id, form_url, extra_context)
        job = getattr(response, "context_data", {}).get("original")
        if job and not job.is_finished:
            worker.ensure_worker()
            response["Refresh"] = str(REFRESH_SECONDS)
        return response


def _format_value(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_format_value(inner)}" for name, inner in value.items())
    return "; ".join(map(_format_value, value)) if isinstance(value, list) else str(value)


register_internal_models(Upload)
