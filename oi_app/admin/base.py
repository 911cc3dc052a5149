"""OI's list restrictions, and the call to its governance pipeline.

Django's forms save rows in a transaction that would roll back a denial's receipt, so every page
that shows or changes a record is a route.
"""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from core.accounts import get_record
from core.admin.accounts import get_visible_accounts
from core.admin.base import READ_ONLY, ScopedAdmin, get_staff_caller
from core.errors import InvalidRequest, SoundingsError
from oi_app.admin.labels import MESSAGE_REPLACEMENTS, REMEDIES
from oi_app.services.pipeline import Operation, Reply


def run_operation(
    operation: Operation, request: HttpRequest, account: User, body: object = None
) -> Reply:
    """Run a governed `operation`, and reword its error message for staff."""
    try:
        return operation(get_staff_caller(request, account), body)
    except SoundingsError as error:
        error.message = REMEDIES.get(error.details.get("reason", ""), error.message)
        for api_text, admin_text in MESSAGE_REPLACEMENTS.items():
            error.message = error.message.replace(api_text, admin_text)
        raise


class OIAdmin[M: Model](ScopedAdmin[M]):
    # Filtering or sorting by an arbitrary column would reveal content without governance.
    allowed_lookups: Sequence[str] = ()
    sortable_by = ()
    # Shown under the search box. With Django's `search_help_text`, axe finds the box unlabelled.
    search_hint = ""


class PerAccountAdmin[M: Model](OIAdmin[M]):
    """For a model with at most one row per account. The list shows the accounts."""

    disabled_permissions: Sequence[str] = READ_ONLY

    def paginate_accounts(self, request: HttpRequest, accounts: QuerySet[User]) -> Page[User]:
        self.require_permissions(request, ["view"])
        matches = accounts.filter(username__icontains=request.GET.get("q", "").replace("\0", ""))
        pages = Paginator(matches.order_by("is_staff", "username"), self.list_per_page)
        return pages.get_page(request.GET.get("p"))

    def get_posted_account(self, request: HttpRequest) -> User:
        pk = request.POST.get("account", "")
        if not is_primary_key(pk):
            raise InvalidRequest("Use one of the buttons beside an account.")
        return get_record(get_visible_accounts(request), pk)

    def changeform_view(
        self, request: HttpRequest, *args: object, **kwargs: object
    ) -> HttpResponse:
        return redirect(self.get_admin_url("changelist"))


def is_primary_key(text: str) -> bool:
    return text.isdecimal() and len(text) < 19
