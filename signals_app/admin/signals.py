"""Curating signals: editing, merging, and running a synthesis."""

from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from core.admin.base import get_staff_caller
from core.admin.display import render_link
from core.admin.forms import get_form_data
from core.admin.routes import record_route
from core.http.forms import capture_form_errors
from signals_app.admin.questions import QuestionPagesAdmin
from signals_app.admin.syntheses import MODE_LABELS
from signals_app.admin.widgets import build_signal_field
from signals_app.models import MAX_NAME_LENGTH, MAX_QUERY_LENGTH, Fragment, MotifLink, Signal
from signals_app.services import signals
from signals_app.services.interaction import generate_synthesis

# Fuzzy search reads every candidate, so it is limited to the newest signals.
MAX_FUZZY_SEARCH_SIGNALS = 2_000


class SignalForm(forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        status = self.fields.get("status")
        if isinstance(status, forms.ChoiceField) and self.instance.status != Signal.Status.MERGED:
            # Only a merge, which moves the links too, makes a signal merged.
            status.choices = [
                pair for pair in Signal.Status.choices if pair[0] != Signal.Status.MERGED
            ]

    def clean(self) -> None:
        super().clean()
        values = self.cleaned_data
        key = signals.compute_name_key(values.get("subject", ""), values.get("label", ""))
        account = values.get("account", self.instance.account_id)
        if Signal.objects.filter(account=account, name_key=key).exclude(pk=self.instance.pk):
            self.add_error("label", "Another signal has this label and subject.")


class SynthesisForm(forms.Form):
    mode = forms.ChoiceField(choices=MODE_LABELS, initial="ask_score", widget=forms.RadioSelect)
    query = forms.CharField(
        label="Lens",
        required=False,
        max_length=MAX_QUERY_LENGTH,
        help_text="Optional. It brings some fragments forward, and never hides one that differs.",
    )
    engine = forms.ChoiceField(
        label="Written by",
        choices=[
            ("", "A language model, if one is set up"),
            ("quotes", "The quotes engine, on this server"),
        ],
        required=False,
    )


@admin.register(Signal)
class SignalAdmin(QuestionPagesAdmin):
    form = SignalForm
    list_display = ["label", "subject", "published", "pending", "status", "account"]
    list_filter = ["status", "allow_position"]
    search_fields = ["label", "subject", "definition"]
    empty_message = (
        "A signal is what several recollections are about. Add one, or import fragments."
    )
    change_list_template = "admin/interact/signal_list.html"
    change_form_template = "admin/interact/signal_form.html"
    delete_confirmation_template = "admin/interact/signal_delete.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Signal]:
        counts = {
            f"{status}_count": signals.build_fragment_count(status)
            for status in (Fragment.Status.PUBLISHED, Fragment.Status.PENDING)
        }
        return super().get_queryset(request).annotate(**counts)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Signal], search_term: str
    ) -> tuple[QuerySet[Signal], bool]:
        matches, has_duplicates = super().get_search_results(request, queryset, search_term)
        if search_term and not matches.exists():
            newest = queryset.order_by("-created_at").values("pk")[:MAX_FUZZY_SEARCH_SIGNALS]
            candidates = Signal.objects.filter(pk__in=newest)
            similar = signals.search_signals(candidates, search_term[:MAX_NAME_LENGTH])
            matches = queryset.filter(pk__in=[signal.pk for signal in similar])
        return matches, has_duplicates

    def published(self, signal: Any) -> str:
        url = reverse("admin:signals_app_motiflink_changelist", query={"signal": signal.pk})
        return render_link(url, signal.published_count)

    def pending(self, signal: Any) -> str:
        query = {"signal": signal.pk, "status__exact": Fragment.Status.PENDING}
        url = reverse("admin:signals_app_fragment_changelist", query=query)
        count = signal.pending_count
        return render_link(url, count) if count else ""

    def get_fields(self, request: HttpRequest, obj: Signal | None = None) -> tuple[str, ...]:
        editable = ("label", "subject", "definition", "allow_position", "status")
        fields = ("account_name" if obj else "account", *editable)
        return (*fields, "merged_into") if obj and obj.merged_into_id else fields

    def get_readonly_fields(self, request: HttpRequest, obj: Signal | None = None) -> list[str]:
        return ["account_name", "merged_into"] if obj else []

    def save_model(self, request: HttpRequest, obj: Signal, form: SignalForm, change: bool) -> None:
        caller = get_staff_caller(request, obj.account)
        fields = {name: getattr(obj, name) for name in form.changed_data if name != "account"}
        if change:
            signals.update_signal(caller=caller, signal_id=obj.pk, **fields)
        else:
            signals.create_signal(caller=caller, id=obj.pk, **fields)

    def delete_model(self, request: HttpRequest, obj: Signal) -> None:
        signals.delete_signal(caller=get_staff_caller(request, obj.account), signal_id=obj.pk)

    @record_route("ask", "signals_app.add_synthesis")
    def run_synthesis(self, request: HttpRequest, signal: Signal) -> HttpResponse:
        form = SynthesisForm(get_form_data(request))
        if not signal.allow_position:
            cast(forms.ChoiceField, form.fields["mode"]).choices = list(MODE_LABELS.items())[:1]
        if form.is_valid():
            caller, options = get_staff_caller(request, signal.account), form.cleaned_data
            options["engine"] = options["engine"] or None
            with capture_form_errors(form):
                synthesis = generate_synthesis(caller=caller, signal_id=signal.pk, **options)
                return redirect("admin:signals_app_synthesis_change", synthesis.pk)
        return self.render_form_page(request, f"Run a synthesis of {signal}", form, "Run")

    @record_route("merge", "change")
    def merge_signal(self, request: HttpRequest, signal: Signal) -> HttpResponse:
        form = forms.Form(get_form_data(request))
        form.fields["into"] = build_signal_field(
            request, MotifLink.signal.field, "Merge into", account=signal.account
        )
        if form.is_valid():
            caller, into = get_staff_caller(request, signal.account), form.cleaned_data["into"]
            with capture_form_errors(form):
                target = signals.merge_signal(caller=caller, signal_id=signal.pk, into=into.pk)
                self.log_change(request, signal, "Merged.")
                self.message_user(request, f"Merged {signal} into {target}.", messages.SUCCESS)
                return redirect(self.get_admin_url("change", target.pk))
        lead = (
            "Its fragments move to the signal that you choose, whose readers will see them. Its "
            "own readers will need a new link. A merge cannot be undone."
        )
        return self.render_form_page(request, f"Merge {signal}", form, "Merge", lead=lead)
