"""Pages for asking the archive, and for grouping passages under signals."""

from contextlib import suppress

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from core.admin.base import Context, ScopedAdmin, get_staff_caller, register_internal_models
from core.admin.forms import AccountForm, build_account_field
from core.admin.routes import model_route, record_route
from core.errors import Conflict
from core.http.forms import capture_form_errors
from signals_app.archive import theme_drafting
from signals_app.archive.asking import ask_archive
from signals_app.archive.proposals import accept_proposal, propose_signals
from signals_app.archive.suggestions import suggest_passages
from signals_app.models import MAX_NAME_LENGTH, MAX_QUERY_LENGTH, MotifLink, Signal, ThemeProposal
from signals_app.services.motif_links import add_link

READ_PERMISSIONS = ("signals_app.view_signal", "signals_app.view_fragment")
LINK_PERMISSION = "signals_app.add_motiflink"


class QuestionForm(AccountForm):
    query_field = "question"

    question = forms.CharField(
        max_length=MAX_QUERY_LENGTH, widget=forms.TextInput({"class": "vLargeTextField"})
    )


class AcceptForm(AccountForm):
    label = forms.CharField(max_length=MAX_NAME_LENGTH)
    subject = forms.CharField(max_length=MAX_NAME_LENGTH, required=False)


class LinkForm(forms.Form):
    fragment_id = forms.UUIDField()
    link_type = forms.ChoiceField(choices=MotifLink.Type)


class QuestionPagesAdmin(ScopedAdmin[Signal]):
    """The routes that `SignalAdmin` inherits."""

    @model_route("question", *READ_PERMISSIONS)
    def ask_question(self, request: HttpRequest) -> HttpResponse:
        form, result = QuestionForm(request), None
        if form.is_valid():
            caller = get_staff_caller(request, form.cleaned_data["account"])
            with capture_form_errors(form):
                result = ask_archive(caller=caller, question=form.cleaned_data["question"])
        return self.render_page(
            request, "admin/interact/question.html", "Ask the archive", form=form, result=result
        )

    @model_route("proposals", *READ_PERMISSIONS, post_permissions=["add", LINK_PERMISSION])
    def show_proposals(self, request: HttpRequest) -> HttpResponse:
        if "_draft" in request.POST and (draft_form := AccountForm(request)).is_valid():
            caller = get_staff_caller(request, draft_form.cleaned_data["account"])
            return redirect(theme_drafting.start_drafting(caller))
        accept_form = AcceptForm(request)
        if accept_form.is_valid():
            caller = get_staff_caller(request, accept_form.cleaned_data.pop("account"))
            fragment_ids = request.POST.getlist("fragment_ids")
            with capture_form_errors(accept_form):
                signal = accept_proposal(
                    caller=caller, fragment_ids=fragment_ids, **accept_form.cleaned_data
                )
                self.log_addition(request, signal)
                self.message_user(request, f"Added {signal}.", messages.SUCCESS)
                return redirect(f"{self.get_admin_url('proposals')}?account={caller.account.pk}")
        account_field = build_account_field(request)
        account_id = account_field.prepare_value(account_field.initial)
        form = forms.Form({"account": account_id} if account_id else None)
        form.fields["account"] = account_field
        context: Context = {"form": form, "errors": accept_form.errors}
        if form.is_valid():
            caller = get_staff_caller(request, form.cleaned_data["account"])
            context["proposals"], context["method"] = propose_signals(caller, limit=20)
            context["job"] = theme_drafting.find_drafting_job(caller.account)
            with suppress(Conflict):
                context["estimate"] = theme_drafting.estimate_drafting(caller)
        return self.render_page(
            request, "admin/interact/proposals.html", "Proposed signals", **context
        )

    @record_route("passages", *READ_PERMISSIONS, post_permissions=[LINK_PERMISSION])
    def suggest_passages(self, request: HttpRequest, signal: Signal) -> HttpResponse:
        caller, form = get_staff_caller(request, signal.account), LinkForm(request.POST or None)
        if form.is_valid():
            add_link(caller=caller, signal_id=signal.pk, **form.cleaned_data)
            return self.finish_change(request, signal, "Linked.", request.path)
        matches, method = suggest_passages(caller, signal.pk)
        context = {"signal": signal, "passages": matches, "method": method, "form": form}
        return self.render_page(
            request, "admin/interact/passages.html", f"Passages for {signal}", **context
        )


register_internal_models(ThemeProposal)
