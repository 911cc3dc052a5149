"""Accounts, keys and the use of language models."""

import tempfile
from contextlib import ExitStack
from functools import partial
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.admin import GroupAdmin, UserAdmin
from django.contrib.auth.models import Group, User
from django.db.models import ManyToManyField, Q, QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse
from django.utils.html import format_html
from rest_framework_api_key import admin as stock_key_admin

from core import accounts
from core.admin.base import (
    READ_ONLY,
    Context,
    ScopedAdmin,
    call_with_error_messages,
    get_staff_caller,
    register_internal_models,
)
from core.admin.display import build_list_filter, render_badge
from core.admin.forms import AccountForm
from core.admin.revocable import RevocableAdmin
from core.admin.routes import model_route, record_route
from core.http.forms import add_optimistic_locking
from core.llm import failures
from core.memory import get_memory
from core.models import (
    SCOPES,
    AccountPolicy,
    CachedReply,
    ClaudeCall,
    Deployment,
    Key,
    RateCounter,
    Submission,
)
from core.operations import account_data

admin.site.unregister([User, Group, stock_key_admin.APIKey])


@admin.register(Group)
class StaffGroupAdmin(GroupAdmin):
    def get_form(self, *args: Any, **kwargs: Any) -> Any:
        return add_optimistic_locking(super().get_form(*args, **kwargs))


class PolicyForm(forms.ModelForm):
    allow_custom = forms.BooleanField(label="May send text to our own model", required=False)

    class Meta:
        model = AccountPolicy
        fields = ["allow_claude", "allow_custom", "staff"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field, url = self.fields["allow_custom"], settings.LLM_URL
        field.initial, field.disabled = bool(url) and self.instance.allowed_server == url, not url
        field.help_text = (
            format_html("Allows {} even where Claude is not allowed.", url)
            if url
            else "There is none: SOUNDINGS_LLM_URL is not set."
        )

    def save(self, commit: bool = True) -> AccountPolicy:
        if settings.LLM_URL:
            is_allowed = self.cleaned_data["allow_custom"]
            self.instance.allowed_server = settings.LLM_URL if is_allowed else ""
        return super().save(commit)


class PolicyInline(admin.StackedInline):
    model = AccountPolicy
    form = PolicyForm
    fk_name = "account"
    min_num = 1
    can_delete = False
    classes = ["policy"]
    verbose_name = "Language models and staff"

    def formfield_for_manytomany(
        self, db_field: ManyToManyField, request: HttpRequest, **kwargs: object
    ) -> forms.ModelMultipleChoiceField | None:
        staff = User.objects.filter(is_superuser=False).order_by("username")
        kwargs |= {"queryset": staff, "widget": forms.CheckboxSelectMultiple}
        return super().formfield_for_manytomany(db_field, request, **kwargs)


@admin.register(User)
class AccountAdmin(ScopedAdmin[User], UserAdmin):
    account_field = "pk"
    list_display = ["username", "role", "is_active"]
    list_filter = ["is_active", "is_staff"]
    fieldsets = [
        (None, {"fields": ["username", "password", "is_active"]}),
        (
            "As a member of staff",
            {"fields": ["is_staff", "groups", "is_superuser", "visible_accounts"]},
        ),
        (
            "More",
            {
                "fields": ["first_name", "last_name", "email", "user_permissions", "last_login"],
                "classes": ["collapse"],
            },
        ),
    ]
    filter_horizontal = ["user_permissions"]
    change_form_template = "admin/account_form.html"
    delete_confirmation_template = "admin/account_erase.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        users = super().get_queryset(request)
        # Setting another staff user's password would allow impersonating that user.
        return users if request.user.is_superuser else users.filter(is_staff=False)

    @admin.display(ordering="is_staff")
    def role(self, user: User) -> str:
        return "Superuser" if user.is_superuser else "Staff" if user.is_staff else "Account"

    @admin.display(description="sees")
    def visible_accounts(self, user: User) -> str:
        if user.is_superuser:
            return "Every account."
        assigned = User.objects.filter(policy__staff=user).order_by("username")
        names = ", ".join(assigned.values_list("username", flat=True))
        return names or "No account. Staff are assigned on each account's page."

    def formfield_for_manytomany(
        self, db_field: ManyToManyField, request: HttpRequest, **kwargs: object
    ) -> forms.ModelMultipleChoiceField | None:
        if db_field.name == "groups":
            kwargs |= {"widget": forms.CheckboxSelectMultiple, "help_text": ""}
        return super().formfield_for_manytomany(db_field, request, **kwargs)

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        read_only = ["visible_accounts", "last_login"]
        if not request.user.is_superuser:
            return [*read_only, "is_staff", "is_superuser", "groups", "user_permissions"]
        # A superuser who locked their own login would need shell access to restore it.
        return (
            [*read_only, "is_active", "is_staff", "is_superuser"]
            if obj == request.user
            else read_only
        )

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return obj != request.user and super().has_delete_permission(request, obj)

    def get_inlines(
        self, request: HttpRequest, obj: User | None = None
    ) -> tuple[type[PolicyInline], ...]:
        return (PolicyInline,) if obj and request.user.is_superuser else ()

    @record_route("export", "change")
    def export_account(self, request: HttpRequest, account: User) -> FileResponse:
        with ExitStack() as cleanup:
            file = cleanup.enter_context(tempfile.TemporaryFile())
            account_data.export_account(account, file, f"staff:{request.user.pk}")
            cleanup.pop_all()
        file.seek(0)
        return FileResponse(file, as_attachment=True, filename=f"{account.username}.zip")

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: Context | None = None
    ) -> HttpResponse:
        view = partial(super().delete_view, request, object_id, extra_context)
        account = self.get_object(request, object_id)
        if not (request.POST and account and self.has_delete_permission(request, account)):
            return view()

        def erase_account() -> HttpResponse:
            # Authorized before Django's transaction, which would roll back a denial's receipt.
            get_memory().authorize(get_staff_caller(request, account), "erase")
            with account_data.suspend_account(account):
                return view()

        return call_with_error_messages(request, erase_account)

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        account_data.erase_account(obj)


class KeyForm(AccountForm):
    name = forms.CharField(max_length=50, help_text="What the key is for.")
    scopes = forms.MultipleChoiceField(
        choices=[(scope, scope) for scope in SCOPES],
        initial=list(SCOPES),
        widget=forms.CheckboxSelectMultiple,
        help_text="Leave out consent for an agent, so that it cannot resume itself once stopped.",
    )
    days = forms.IntegerField(
        label="Days until it expires",
        required=False,
        min_value=1,
        max_value=accounts.MAX_KEY_DAYS,
        help_text="Leave it empty for a key that never expires.",
    )


@admin.register(Key)
class KeyAdmin(RevocableAdmin[Key]):
    list_display = ["name", "usable", "account", "prefix", "scope_names", "expiry_date"]
    list_filter = ["revoked"]
    search_fields = ["name", "prefix"]
    readonly_fields = [
        "name",
        "prefix",
        "account",
        "scope_names",
        "created",
        "expiry_date",
        "usable",
    ]
    exclude = ["scopes", "revoked"]
    # Receipts identify a key by its prefix, so a revoked key is kept.
    disabled_permissions = ["delete"]

    @admin.display(description="scopes")
    def scope_names(self, key: Key) -> str:
        return ", ".join(key.scopes)

    def usable(self, key: Key) -> str:
        if key.revoked or key.has_expired:
            return render_badge("No: revoked" if key.revoked else "No: expired", "bad")
        label, tone = ("Yes", "good") if key.account.is_active else ("No: suspended", "warning")
        return render_badge(label, tone)

    @model_route("add", "add")
    def issue_key(self, request: HttpRequest) -> HttpResponse:
        form = KeyForm(request)
        if not form.is_valid():
            return self.render_form_page(request, "Issue a key", form, "Issue key")
        key, account = accounts.issue_key(**form.cleaned_data), form.cleaned_data["account"]
        self.log_addition(request, Key.objects.get_from_key(key))
        # Shown only in this response: a message would put the key in a cookie.
        return self.render_page(
            request, "admin/core/key/issued.html", f"A key for {account}", key=key
        )

    def revoke_all(self, records: QuerySet[Key]) -> int:
        return accounts.revoke_keys(records)


FailedCallFilter = build_list_filter(
    "outcome",
    "failed",
    {
        "any": ("Failed", ~Q(outcome="answered")),
        "lasting": (
            "Failed until something is changed",
            Q(outcome__in=failures.PERSISTENT_REASONS),
        ),
    },
)


@admin.register(ClaudeCall)
class ClaudeCallAdmin(ScopedAdmin[ClaudeCall]):
    disabled_permissions = READ_ONLY
    list_display = ["created_at", "account", "purpose", "model", "outcome", "what_to_do"]
    readonly_fields = ["what_to_do"]
    list_display += ["input_tokens", "output_tokens"]
    list_filter = [FailedCallFilter, "created_at"]
    empty_message = "No language model has been called. Without one, the local engines do the work."

    def what_to_do(self, call: ClaudeCall) -> str:
        return failures.get_advice(call.engine, call.outcome)


register_internal_models(AccountPolicy, CachedReply, account_field="account")
register_internal_models(Deployment, RateCounter, Submission)
