"""Pages that show a memory's content, each authorized by governance first."""

from collections.abc import Callable, Iterable
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import capfirst

from core.admin.accounts import get_selected_account
from core.admin.base import Context, RecordChangeList
from core.admin.forms import get_form_data
from core.errors import SoundingsError
from core.http.forms import capture_form_errors
from oi_app.admin.base import OIAdmin, run_operation
from oi_app.governance import actions
from oi_app.models import Document, Edge, Node
from oi_app.services.pipeline import Operation, Reply

type GraphRecord = Document | Edge | Node

_INTERNAL_FORM_FIELDS = ("csrfmiddlewaretoken", "_submit")
_read = Operation(actions.READ, lambda call: Reply({}))


def get_denial_message(request: HttpRequest, account: User) -> str:
    """Return why the account's memory may not be read, or "". A denial writes a receipt."""
    try:
        run_operation(_read, request, account)
    except SoundingsError as error:
        return error.message
    return ""


def get_readable_name(request: HttpRequest, record: GraphRecord, name: str) -> str:
    """Return `name` for a confirmation page, or "this <model>" if it may not be read.

    A POST skips the check, which would write a denial's receipt beside a permitted erasure.
    """
    is_withheld = request.method == "POST" or get_denial_message(request, record.graph.account)
    return f"this {record._meta.verbose_name}" if is_withheld else f"“{name}”"


def require_read_access[A: GovernedAdmin, M: GraphRecord](
    view: Callable[[A, HttpRequest, M], HttpResponse],
) -> Callable[[A, HttpRequest, M], HttpResponse]:
    """Decorate a record's route, to show the denial instead if its memory may not be read."""

    def serve_if_authorized(self: A, request: HttpRequest, record: M) -> HttpResponse:
        account = record.graph.account
        if not (denial := get_denial_message(request, account)):
            return view(self, request, record)
        # The submitted values are returned, so that they can be saved later. Stored ones are not.
        submitted = [item for item in request.POST.items() if item[0] not in _INTERNAL_FORM_FIELDS]
        title = f"This {self.opts.verbose_name} cannot be shown"
        context = {"refusal": denial, "account": account, "pk": record.pk, "typed": submitted}
        return self.render_page(request, "admin/oi/withheld.html", title, **context)

    return serve_if_authorized


class GovernedList(RecordChangeList):
    """Lists one account at a time, since consent, ranking and receipts are per account."""

    model_admin: GovernedAdmin

    def __init__(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        self.account = get_selected_account(request)
        self.refusal = get_denial_message(request, self.account) if self.account else ""
        super().__init__(request, *args, **kwargs)
        # Enables the search box. On the model admin, it would enable ungoverned autocomplete.
        is_searchable = self.model_admin.search_hint and not self.refusal
        self.search_fields = ["public_id"] if is_searchable else []

    def get_queryset(
        self, request: HttpRequest, exclude_parameters: list[str | None] | None = None
    ) -> QuerySet[Model]:
        records = super().get_queryset(request, exclude_parameters)
        if self.refusal or not self.account:
            return records.none()
        try:
            return self.model_admin.search_records(request, self.account, records, self.query)
        except SoundingsError as error:
            self.refusal = error.message
            return records.none()


class GovernedAdmin[M: Model](OIAdmin[M]):
    changelist_class = GovernedList
    account_field = "graph__account"
    ordering = ["-pk"]
    change_list_template = "admin/oi/memory_list.html"

    def search_records(
        self, request: HttpRequest, account: User, records: QuerySet[M], query: str
    ) -> QuerySet[M]:
        """Return the `records` that match `query`."""
        return records

    def get_list_context(self, request: HttpRequest) -> Context:
        name, account = capfirst(self.opts.verbose_name_plural), get_selected_account(request)
        return {"title": f"{name} of {account}"} if account else {}

    def confirm_deletion(
        self, request: HttpRequest, record: GraphRecord, operation: Operation, title: str, lead: str
    ) -> HttpResponse:
        """Ask for confirmation, and then run `operation` on `record`."""
        form = forms.Form(get_form_data(request))
        if form.is_bound:
            with capture_form_errors(form):
                account = record.graph.account
                reply = run_operation(operation, request, account, {"id": record.public_id})
                return self.redirect_after_delete(request, account, [record], reply)
        return self.render_form_page(request, title, form, "Erase", lead=lead)

    def redirect_after_delete(
        self, request: HttpRequest, account: User, records: Iterable[Model], reply: Reply
    ) -> HttpResponse:
        self.log_deletions(request, records)
        self.report_success(request, f"The {self.opts.verbose_name} was erased.", reply)
        return redirect(f"{self.get_admin_url('changelist')}?account={account.pk}")

    def report_success(self, request: HttpRequest, summary: str, reply: Reply) -> None:
        """Show `summary` and link to the receipt. Messages go in a cookie, so name no record."""
        receipt = reverse("admin:oi_app_receipt_change", args=[reply.receipt_id])
        message = format_html('{} <a href="{}">See the receipt</a>.', summary, receipt)
        self.message_user(request, message, "success")
        for warning in reply.body.get("warnings", ()):
            self.message_user(request, warning, "warning")

    def redirect_after_add(self, request: HttpRequest, record: M, reply: Reply) -> HttpResponse:
        if reply.body["created"]:
            self.log_addition(request, record)
        outcome = "added" if reply.body["created"] else "already there"
        self.report_success(request, f"The {self.opts.verbose_name} was {outcome}.", reply)
        return redirect(self.get_admin_url("change", record.pk))
