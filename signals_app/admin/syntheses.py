"""The review queue."""

from collections.abc import Callable

from django import forms
from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator

from core.admin.base import ScopedAdmin, get_staff_caller, register_internal_models
from core.admin.display import render_badge
from core.admin.forms import get_form_data
from core.admin.routes import model_route, record_route
from core.http.forms import MultilineCharField, capture_form_errors
from signals_app.admin.widgets import SignalFilter
from signals_app.models import MAX_NOTE_LENGTH, Exclusion, Synthesis
from signals_app.services import rejections, syntheses
from signals_app.services.citations import load_cited_fragments
from signals_app.synthesis.layout import build_layout

# Each regeneration may call a language model, and all run in one request.
MAX_REGENERATION_COUNT = 10
DECISIONS: dict[str, tuple[str, Callable[..., Synthesis]]] = {
    "approve": ("Approved", syntheses.approve_synthesis),
    "reject": ("Rejected", syntheses.reject_synthesis),
    "restore": ("Rejection undone", syntheses.restore_synthesis),
    "regenerate": ("Regenerated", syntheses.regenerate_synthesis),
}
MODE_LABELS = {"ask_score": "What people said", "ask_position": "Interpretation"}
ENGINE_LABELS = {
    "claude": "Written by Claude",
    "custom": "Written by our own model",
    "quotes": "Arranged from quotations",
    "example": "Seeded",
}
FINDING_DESCRIPTIONS = {
    "unsupported": "may not follow from the recollections that it cites.",
    "causal": "gives a cause that no fragment states.",
    "arc": "tells a story of change that no fragment tells.",
    "romanticizing": "praises, where it should report.",
    "averaging": "blends accounts that differ into one.",
    "hedging": "guesses.",
}


class NoteForm(forms.Form):
    note = MultilineCharField(
        max_length=MAX_NOTE_LENGTH,
        widget=forms.Textarea({"rows": 2}),
        error_messages={"required": "Say why it is rejected, for whoever reviews the next one."},
    )


@admin.register(Synthesis)
class SynthesisAdmin(ScopedAdmin[Synthesis]):
    # A synthesis is created from its signal's page. Deleting one would undo its rejection.
    disabled_permissions = ["add", "delete"]
    list_display = ["render_signal", "findings", "render_status", "format_creation_date"]
    list_filter = ["needs_review", "review_state", "stale", SignalFilter]
    prefetch_fields = ("signal", "reviewer")
    search_fields = ["signal__label", "signal__subject"]
    actions = ["approve", "reject", "regenerate"]
    empty_message = "Run a synthesis from a signal's page. Those that readers ask for are here too."
    change_list_template = "admin/interact/synthesis_list.html"

    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        syntheses.invalidate_degraded_syntheses(self.get_queryset(request))
        return super().changelist_view(request)

    @admin.display(description="signal")
    def render_signal(self, synthesis: Synthesis) -> str:
        mode = MODE_LABELS[synthesis.mode]
        return format_html('{}<br><span class="quiet">{}</span>', synthesis.signal, mode)

    @admin.display(description="written", ordering="created_at")
    def format_creation_date(self, synthesis: Synthesis) -> str:
        return f"{synthesis.created_at:%d %b %Y}"

    @admin.display(description="state", ordering="reviewed_at")
    def render_status(self, synthesis: Synthesis) -> str:
        return format_html(
            "{}<div>{}</div>", self.render_badges(synthesis), self.format_review(synthesis)
        )

    @admin.display(description="lint findings")
    def findings(self, synthesis: Synthesis) -> str:
        rows = [
            (render_badge(finding["category"], "warning"), Truncator(finding["text"]).chars(60))
            for finding in synthesis.metadata["lint_findings"][:3]
        ]
        return format_html_join("", '<div class="entry">{} {}</div>', rows) or "None"

    def render_badges(self, synthesis: Synthesis) -> str:
        badges = [
            (synthesis.needs_review, "needs review", "warning"),
            (synthesis.review_state == Synthesis.Review.APPROVED, "approved", "good"),
            (synthesis.review_state == Synthesis.Review.REJECTED, "rejected", "bad"),
            (synthesis.withdrawn, "withdrawn", ""),
            (synthesis.stale and not synthesis.withdrawn, "out of date", ""),
            (synthesis.is_example, "example", ""),
        ]
        return format_html_join(
            " ", "{}", ([render_badge(*badge)] for applies, *badge in badges if applies)
        )

    def format_review(self, synthesis: Synthesis) -> str:
        if not synthesis.reviewed_at:
            return ""
        reviewer = synthesis.reviewer or "a former member of staff"
        return f"{reviewer}, {synthesis.reviewed_at:%d %b %Y, %H:%M} UTC"

    @model_route("queue", "view")
    def open_queue(self, request: HttpRequest) -> HttpResponse:
        return self._redirect_to_next(request, self._get_review_queue(request).first())

    @record_route("change", "view", post_permissions=["change"])
    def handle_review(self, request: HttpRequest, synthesis: Synthesis) -> HttpResponse:
        decision = request.POST.get("decision", "")
        form = NoteForm(request.POST if decision in DECISIONS else None)
        form.fields["note"].required = decision == "reject"
        for key, is_excluded in (("exclude", True), ("include", False)):
            if key in request.POST:
                rejections.set_excluded(
                    caller=get_staff_caller(request, synthesis.account),
                    signal_id=synthesis.signal_id,
                    fragment_ids=request.POST.getlist(key),
                    is_excluded=is_excluded,
                )
                message = f"Recollection {key}d."
                self.log_change(request, synthesis, message)
                self.message_user(request, message, messages.SUCCESS)
                return redirect(self.get_admin_url("change", synthesis.pk))
        if form.is_valid():
            with capture_form_errors(form):
                return self._submit_review(request, synthesis, decision, **form.cleaned_data)
            # A regeneration that fails has still rejected the flagged words.
            synthesis.refresh_from_db()
        return self._render_review_page(request, synthesis, form)

    def _render_review_page(
        self, request: HttpRequest, synthesis: Synthesis, form: NoteForm
    ) -> HttpResponse:
        cited, findings = load_cited_fragments(synthesis), synthesis.metadata["lint_findings"]
        sections = build_layout(
            synthesis.sections,
            cited,
            lambda fragment, _: f"#fragment-{fragment.id}",
            synthesis.metadata["support"],
            findings,
        )
        return self.render_page(
            request,
            "admin/interact/review.html",
            f"Review: {synthesis.signal}",
            synthesis=synthesis,
            sections=sections,
            cited=cited,
            omitted=len(syntheses.list_omitted_fragment_ids(synthesis)),
            excluded=rejections.list_excluded_fragments(synthesis.signal),
            engine=synthesis.engine,
            findings=[
                finding | {"fault": FINDING_DESCRIPTIONS[finding["category"]]}
                for finding in findings
            ],
            mode=MODE_LABELS[synthesis.mode],
            writer=ENGINE_LABELS[synthesis.engine],
            state=self.render_badges(synthesis),
            decided=self.format_review(synthesis),
            form=form if self.has_change_permission(request) else None,
            waiting=self._get_review_queue(request).count(),
            following=self._find_next_in_queue(request, synthesis),
        )

    def _submit_review(
        self, request: HttpRequest, synthesis: Synthesis, decision: str, note: str
    ) -> HttpResponse:
        label = DECISIONS[decision][0]
        outcome = self._record_decision(request, synthesis, decision, note)
        self.log_change(request, synthesis, f"{label}.")
        url = self.get_admin_url("change", outcome.pk)
        if not synthesis.needs_review:
            self.message_user(request, f"{label}.", messages.SUCCESS)
            return redirect(url)
        message = format_html('{} <a href="{}">{}</a>.', label, url, synthesis.signal)
        self.message_user(request, message, messages.SUCCESS)
        return self._redirect_to_next(request, self._find_next_in_queue(request, synthesis))

    def _record_decision(
        self, request: HttpRequest, synthesis: Synthesis, decision: str, note: str
    ) -> Synthesis:
        service = DECISIONS[decision][1]
        caller = get_staff_caller(request, synthesis.account)
        return service(caller=caller, synthesis_id=synthesis.pk, reviewer=request.user, note=note)

    def _get_review_queue(self, request: HttpRequest) -> QuerySet[Synthesis]:
        return self.get_queryset(request).filter(needs_review=True).order_by("created_at", "pk")

    def _find_next_in_queue(self, request: HttpRequest, synthesis: Synthesis) -> Synthesis | None:
        """Return the next synthesis in the queue, wrapping around after the last."""
        others = self._get_review_queue(request).exclude(pk=synthesis.pk)
        created_at = synthesis.created_at
        later = Q(created_at__gt=created_at) | Q(created_at=created_at, pk__gt=synthesis.pk)
        return others.filter(later).first() or others.first()

    def _redirect_to_next(self, request: HttpRequest, synthesis: Synthesis | None) -> HttpResponse:
        if synthesis:
            return redirect(self.get_admin_url("change", synthesis.pk))
        self.message_user(request, "Nothing is waiting for review.")
        return redirect(self.get_admin_url("changelist"))

    def _record_decisions(
        self, request: HttpRequest, selection: list[Synthesis], decision: str, note: str = ""
    ) -> None:
        label = DECISIONS[decision][0]
        self.apply_to_each(
            request,
            label,
            selection,
            lambda record: self._record_decision(request, record, decision, note),
        )

    @admin.action(description="Approve selected syntheses", permissions=["change"])
    def approve(self, request: HttpRequest, selected: QuerySet[Synthesis]) -> None:
        self._record_decisions(request, self.load_selection(selected), "approve")

    @admin.action(description="Reject selected syntheses", permissions=["change"])
    def reject(self, request: HttpRequest, selected: QuerySet[Synthesis]) -> HttpResponse | None:
        selection, form = self.load_selection(selected), NoteForm(get_form_data(request))
        if form.is_valid():
            self._record_decisions(request, selection, "reject", form.cleaned_data["note"])
            return None
        lead = f"Selected: {len(selection)}. Their signals will only list recollections."
        return self.render_form_page(request, "Reject syntheses", form, "Reject", lead=lead)

    @admin.action(description="Regenerate selected syntheses", permissions=["change"])
    def regenerate(self, request: HttpRequest, selected: QuerySet[Synthesis]) -> None:
        self._record_decisions(
            request, self.load_selection(selected, MAX_REGENERATION_COUNT), "regenerate"
        )


register_internal_models(Exclusion)
