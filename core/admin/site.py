from datetime import timedelta
from functools import partial, wraps
from typing import Any

from django.contrib import admin
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth.models import User
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db.models import Count, Q, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone

from core.admin.accounts import (
    filter_selected_accounts,
    get_selected_account,
    list_switcher_accounts,
    select_requested_account,
)
from core.admin.apps import discover_model_admins
from core.hooks import iter_app_hooks
from core.http import idempotency, rate_limits
from core.models import ClaudeCall

FAILED_LOGIN_RATE = "5/15m"
USAGE_DAYS = 30
ACCOUNT_APPS = ("auth", "core")


class LoginForm(AdminAuthenticationForm):
    """Throttles by username: behind a proxy every visitor has the same address."""

    def clean(self) -> dict[str, object]:
        name = self.cleaned_data.get("username", "").casefold()
        usage = rate_limits.get_rate_usage("login", name, FAILED_LOGIN_RATE, increment=False)
        if usage["count"] >= usage["limit"]:
            minutes = usage["time_left"] // 60 + 1
            raise ValidationError(
                f"Too many failed logins. Try again in {minutes} min.", code="throttled"
            )
        try:
            return super().clean()
        except ValidationError:
            rate_limits.get_rate_usage("login", name, FAILED_LOGIN_RATE, increment=True)
            raise


class Site(admin.AdminSite):
    site_header = site_title = "Soundings"
    index_title = "Home"
    site_url = None
    index_template = "admin/home.html"
    login_form = LoginForm

    def get_urls(self) -> list[Any]:
        # Not at start-up: the admin's modules import nearly everything, and commands need none.
        discover_model_admins()
        # Django's "view on site" would give any member of staff any record's address, and a
        # signed link's address is its credential.
        return [url for url in super().get_urls() if getattr(url, "name", "") != "view_on_site"]

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        @wraps(view)
        def dispatch_once(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            select_requested_account(request)
            # Each rendered form has its own CSRF token, so an identical POST is a resubmission.
            if request.method != "POST" or "csrfmiddlewaretoken" not in request.POST:
                return view(request, *args, **kwargs)
            call_view = partial(view, request, *args, **kwargs)
            return idempotency.deduplicate_submission(
                request, f"staff:{request.user.pk}", call_view
            )

        return super().admin_view(dispatch_once, cacheable)

    def each_context(self, request: HttpRequest) -> dict[str, object]:
        context = super().each_context(request)
        if not context["has_permission"]:
            return context
        return context | {
            "selected_account": get_selected_account(request),
            "switcher_accounts": list_switcher_accounts(request),
            "switcher_path": self._get_switcher_path(request),
        }

    def _get_switcher_path(self, request: HttpRequest) -> str:
        """Return the switcher's target: this page (""), or its list if it is one account's."""
        match = request.resolver_match
        if request.method == "GET" and not (match and {"object_id", "id"} & match.kwargs.keys()):
            return ""
        # A model's pages are under /admin/APP/MODEL/.
        index_path = reverse("admin:index")
        segments = request.path.removeprefix(index_path).split("/")[:-1]
        return index_path + "".join(f"{segment}/" for segment in segments[:2])

    def login(
        self, request: HttpRequest, extra_context: dict[str, object] | None = None
    ) -> HttpResponse:
        response = super().login(request, extra_context)
        form = getattr(response, "context_data", {}).get("form")
        if form and form.has_error(NON_FIELD_ERRORS, "throttled"):
            response.status_code = 429
        return response

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """Users and groups share a heading with keys, after the three apps."""
        apps = super().get_app_list(request)
        accounts = [app for app in apps if app["app_label"] in ACCOUNT_APPS]
        product_apps = [app for app in apps if app not in accounts]
        models = [model for app in accounts for model in app["models"]]
        merged = [app | {"models": models} for app in accounts[:1]]
        if app_label in ACCOUNT_APPS:
            return merged
        if app_label:
            return [app for app in product_apps if app["app_label"] == app_label]
        return [*product_apps, *merged]

    def index(
        self, request: HttpRequest, extra_context: dict[str, object] | None = None
    ) -> TemplateResponse:
        accounts = filter_selected_accounts(request)
        metrics = [
            item
            for app in iter_app_hooks()
            for item in app.get_dashboard_metrics(accounts)
            if request.user.has_perm(item.permission)
        ]
        tasks = filter(None, (app.get_dashboard_task(accounts) for app in iter_app_hooks()))
        context = {
            "tasks": sorted(tasks, key=lambda task: task.title),
            "attention": metrics,
            "usage": _aggregate_llm_usage(accounts),
            "days": USAGE_DAYS,
        }
        return super().index(request, context | {"has_accounts": accounts.exists()})


def _aggregate_llm_usage(accounts: QuerySet[User]) -> QuerySet[Any]:
    since = timezone.now() - timedelta(days=USAGE_DAYS)
    return (
        ClaudeCall.objects.filter(account__in=accounts, created_at__gte=since)
        .values("model")
        .annotate(
            calls=Count("pk"),
            failed=Count("pk", filter=~Q(outcome="answered")),
            tokens_in=Sum("input_tokens"),
            tokens_out=Sum("output_tokens"),
        )
        .order_by("model")
    )
