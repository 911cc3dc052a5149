"""The accounts that a staff user may access, and the one selected for all admin pages.

The selection is stored in the session. It changes when a URL or a submitted form names an account,
and when a record's page is opened. `None` means all accounts.
"""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import Http404, HttpRequest

from core.accounts import exclude_unused_logins

ACCOUNT_PARAMETER = "account"
# Posted with a bulk action, so that "select all" means the account that the list displayed even if
# another browser tab has changed the selection since.
LIST_ACCOUNT_FIELD = "_list_account"
ALL_ACCOUNTS = "all"
SESSION_KEY = "selected_account"
MAX_ID_LENGTH = 18


def get_visible_accounts(request: HttpRequest) -> QuerySet[User]:
    if request.user.is_superuser:
        return User.objects.all()
    return User.objects.filter(policy__staff=request.user.pk)


def list_switcher_accounts(request: HttpRequest) -> QuerySet[User]:
    return exclude_unused_logins(get_visible_accounts(request)).order_by("username")


def get_selected_account(request: HttpRequest) -> User | None:
    """Return the session's account, else the only account, else None. It never guesses."""
    cache: dict[str, Any] = vars(request)
    if SESSION_KEY not in cache:
        stored = _find_account(request, str(request.session.get(SESSION_KEY, "")))
        cache[SESSION_KEY] = stored or _find_only_account(request)
    return cache[SESSION_KEY]


def filter_selected_accounts(request: HttpRequest) -> QuerySet[User]:
    """Return the selected account as a queryset, or every visible account if there is none."""
    account = get_selected_account(request)
    return User.objects.filter(pk=account.pk) if account else get_visible_accounts(request)


def select_account(request: HttpRequest, account: User | None) -> None:
    if account != get_selected_account(request):
        request.session[SESSION_KEY] = account.pk if account else ""
        vars(request)[SESSION_KEY] = account or _find_only_account(request)


def select_requested_account(request: HttpRequest) -> None:
    """Select the account that `request` names. A form reports its own invalid `account` field."""
    account_id = request.POST.get(LIST_ACCOUNT_FIELD) or request.GET.get(ACCOUNT_PARAMETER)
    if account := _find_account(request, request.POST.get(ACCOUNT_PARAMETER, "")):
        select_account(request, account)
    elif account_id:
        account = _find_account(request, account_id)
        if account is None and account_id != ALL_ACCOUNTS:
            raise Http404
        select_account(request, account)


def _find_account(request: HttpRequest, account_id: str) -> User | None:
    if not account_id.isdecimal() or len(account_id) > MAX_ID_LENGTH:
        return None
    return get_visible_accounts(request).filter(pk=account_id).first()


def _find_only_account(request: HttpRequest) -> User | None:
    accounts = list(list_switcher_accounts(request)[:2] or get_visible_accounts(request)[:2])
    return accounts[0] if len(accounts) == 1 else None
