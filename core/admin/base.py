"""The base of every model admin: account scoping, routes, error messages and history."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.models import ADDITION, CHANGE, DELETION, LogEntry
from django.contrib.admin.options import get_content_type_for_model
from django.contrib.admin.utils import quote, unquote
from django.contrib.admin.views.main import ChangeList
from django.contrib.auth.models import User
from django.core.exceptions import ObjectDoesNotExist, PermissionDenied
from django.db import DatabaseError
from django.db.models import Field, ForeignKey, Model, Prefetch, QuerySet, TextField
from django.db.models.expressions import Combinable
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.text import capfirst

from core.accounts import Caller
from core.admin.accounts import (
    ACCOUNT_PARAMETER,
    LIST_ACCOUNT_FIELD,
    get_selected_account,
    get_visible_accounts,
    list_switcher_accounts,
    select_account,
)
from core.admin.forms import build_account_field, get_visible_records
from core.admin.routes import Route, iter_routes
from core.errors import InvalidRequest, SoundingsError
from core.http.error_responses import translate_exception
from core.http.forms import (
    FORMSET_CONFLICT_MESSAGE,
    MultilineCharField,
    add_optimistic_locking,
    format_form_error,
    hash_formset,
)
from core.http.transaction_retry import retry_on_conflict

type Context = dict[str, object]

READ_ONLY = ("add", "change", "delete")
MAX_SELECTION_SIZE = 500


def get_staff_caller(request: HttpRequest, account: User) -> Caller:
    return Caller.create_local(account, f"staff:{request.user.pk}")


def redirect_back(request: HttpRequest, default_url: str) -> HttpResponse:
    """Redirect a POST to its referrer. A GET goes to `default_url`, or it could loop."""
    referrer = request.headers.get("Referer", "")
    is_same_host = url_has_allowed_host_and_scheme(referrer, request.get_host())
    return redirect(referrer if is_same_host and request.method == "POST" else default_url)


def call_with_error_messages(
    request: HttpRequest, view: Callable[[], HttpResponse]
) -> HttpResponse:
    """Call `view`. If a service raises an error, show it as a message on the previous page."""
    try:
        return view()
    except (SoundingsError, ObjectDoesNotExist, DatabaseError) as exception:
        error = translate_exception(exception)
        if error is None or (error is not exception and error.status >= 500):
            raise
        messages.error(request, format_form_error(error))
        return redirect_back(request, "admin:index")


class RecordChangeList(ChangeList):
    model_admin: ScopedAdmin[Model]

    def get_filters_params(self, params: Context | None = None) -> Context:
        lookups = super().get_filters_params(params)
        lookups.pop(ACCOUNT_PARAMETER, None)
        return lookups

    def get_queryset(
        self, request: HttpRequest, exclude_parameters: list[str | None] | None = None
    ) -> QuerySet[Model]:
        records = super().get_queryset(request, exclude_parameters)
        return self.model_admin.filter_by_selected_account(request, records)

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        self.show_admin_actions = bool(self.result_count)
        if not self.query:
            # If it is None, the search box offers "Show all" even without a query.
            self.full_result_count = self.result_count


class ScopedAdmin[M: Model](admin.ModelAdmin):
    """Shows staff only their accounts' records. `routes.py` describes how to add a page."""

    # The lookup from this model to its account, such as "signal__account". Empty if it has none.
    account_field = "account"
    # Any of "view", "add", "change" and "delete". They are denied even to superusers.
    disabled_permissions: Collection[str] = ()
    # Whether the model appears on the home page and in the sidebar.
    is_listed = True
    # Shown in place of an empty list. It says how to create records.
    empty_message = ""
    # Prefetched for one page of rows. A join would run for every row, before sorting.
    prefetch_fields: Sequence[str | Prefetch] = ()
    deferred_fields: Sequence[str] = ()
    changelist_class = RecordChangeList
    # If set, the only filters allowed in a list's URL. Django accepts any, even `body__contains`.
    allowed_lookups: Collection[str] | None = None

    actions: Sequence[str] | None = None
    formfield_overrides = {TextField: {"form_class": MultilineCharField}}
    list_select_related = ()
    # Counting the whole table a second time is the slowest part of a filtered list.
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50
    view_on_site = False

    # Permissions

    def has_view_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return "view" not in self.disabled_permissions and super().has_view_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return "add" not in self.disabled_permissions and super().has_add_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return "change" not in self.disabled_permissions and super().has_change_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return "delete" not in self.disabled_permissions and super().has_delete_permission(request)

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        return super().get_model_perms(request) if self.is_listed else {}

    def require_permissions(self, request: HttpRequest, permissions: Iterable[str]) -> None:
        for name in permissions:
            if "." in name:
                is_allowed = request.user.has_perm(name)
            else:
                is_allowed = getattr(self, f"has_{name}_permission")(request)
            if not is_allowed:
                raise PermissionDenied

    # Querysets

    def get_ordering(self, request: HttpRequest) -> tuple[str | Combinable, ...]:
        return tuple(
            self.ordering or (["-created_at"] if hasattr(self.model, "created_at") else [])
        )

    def get_queryset(self, request: HttpRequest) -> QuerySet[M]:
        records = super().get_queryset(request).defer(*self.deferred_fields)
        records = records.prefetch_related(*self.prefetch_fields)
        if self.account_field == "account":
            records = records.prefetch_related("account")
        if request.resolver_match and request.resolver_match.url_name == "autocomplete":
            records = self.filter_by_selected_account(request, records)
        if request.user.is_superuser or not self.account_field:
            return records
        return records.filter(**{f"{self.account_field}__in": get_visible_accounts(request)})

    def filter_by_selected_account(self, request: HttpRequest, records: QuerySet[M]) -> QuerySet[M]:
        account = get_selected_account(request)
        if account is None or not self.account_field or self.model is User:
            return records
        return records.filter(**{self.account_field: account.pk})

    def get_object(
        self, request: HttpRequest, object_id: str, from_field: str | None = None
    ) -> M | None:
        """Return the record, and select its account."""
        try:
            record = super().get_object(request, object_id, from_field)
        except OverflowError:  # Raised by SQLite for a huge primary key that is also a relation.
            return None
        if record and self.account_field:
            owner = self.model._base_manager.filter(pk=record.pk).values(self.account_field)
            if account := list_switcher_accounts(request).filter(pk__in=owner).first():
                select_account(request, account)
        return record

    # Routes and pages

    def get_urls(self) -> list[URLPattern]:
        routes = iter_routes(type(self))
        patterns = [self.build_route(route, getattr(self, name)) for name, route in routes]
        return [*patterns, *super().get_urls()]

    def build_route(self, route: Route, view: Callable[..., HttpResponse]) -> URLPattern:
        def dispatch(request: HttpRequest, object_id: str = "") -> HttpResponse:
            self.require_permissions(request, route.permissions)
            if request.method == "POST":
                self.require_permissions(request, route.post_permissions)
            elif route.post_only:
                return HttpResponseNotAllowed(["POST"])
            records = [self.get_object(request, unquote(object_id))] if route.has_record else []
            if None in records:
                raise Http404
            return call_with_error_messages(request, partial(view, request, *records))

        return path(
            f"<path:object_id>/{route.name}/" if route.has_record else f"{route.name}/",
            self.admin_site.admin_view(dispatch),
            name=f"{self.opts.app_label}_{self.opts.model_name}_{route.name}",
        )

    def get_admin_url(self, name: str, pk: object = None) -> str:
        """Return the URL of a route, or of one of Django's pages, such as "changelist"."""
        arguments = [] if pk is None else [quote(str(pk))]
        return reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_{name}", args=arguments)

    def render_page(
        self, request: HttpRequest, template: str, title: str, **context: object
    ) -> HttpResponse:
        """Render a `template` that extends "admin/page.html"."""
        defaults = self.admin_site.each_context(request) | {"opts": self.opts, "title": title}
        return TemplateResponse(request, template, defaults | context)

    def render_form_page(
        self, request: HttpRequest, title: str, form: forms.BaseForm, submit: str, **context: object
    ) -> HttpResponse:
        """Render `form`, with a bulk action's selection in hidden fields if there is one."""
        names = ("action", "select_across", ACTION_CHECKBOX_NAME, LIST_ACCOUNT_FIELD)
        hidden = [(name, value) for name in names for value in request.POST.getlist(name)]
        context |= {"form": form, "submit": submit, "hidden": hidden}
        media = self.media + form.media
        return self.render_page(request, "admin/form.html", title, media=media, **context)

    def finish_change(
        self, request: HttpRequest, record: Model, message: str, url: str = ""
    ) -> HttpResponse:
        """Log and show `message`, and redirect to `url`, by default the page of `record`.

        The log outlives erasure, so `message` must not contain a record's text.
        """
        self.log_change(request, record, message)
        messages.success(request, message)
        return redirect(url or self.get_admin_url("change", record.pk))

    # Lists and bulk actions

    def get_changelist(self, request: HttpRequest, **kwargs: object) -> type[ChangeList]:
        return self.changelist_class

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest) -> bool:
        if self.allowed_lookups is None:
            return super().lookup_allowed(lookup, value, request)
        return lookup in self.allowed_lookups

    def get_list_context(self, request: HttpRequest) -> Context:
        """Return extra variables for `change_list_template`."""
        return {}

    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        self.require_permissions(request, ["view_or_change"])
        title = capfirst(self.opts.verbose_name_plural)
        view = partial(super().changelist_view, request)
        return call_with_error_messages(
            request, lambda: view({"title": title} | self.get_list_context(request))
        )

    def load_selection(self, records: QuerySet[M], limit: int = MAX_SELECTION_SIZE) -> list[M]:
        """Load a bulk action's records. "Select all" can exceed what one request can process."""
        selection = list(records[: limit + 1])
        if len(selection) > limit:
            raise InvalidRequest(f"Select at most {limit} at a time for this. Nothing was changed.")
        return selection

    def apply_to_each(
        self, request: HttpRequest, label: str, records: list[M], action: Callable[[M], object]
    ) -> None:
        """Call `action` on each record, and report the successes and the errors under `label`."""
        errors = []
        for record in records:
            try:
                action(record)
            except SoundingsError as error:
                errors.append(error.message)
            else:
                self.log_change(request, record, f"{label}.")
        if success_count := len(records) - len(errors):
            messages.success(request, f"{label}: {success_count}.")
        for message in dict.fromkeys(errors):
            messages.warning(request, f"{errors.count(message)} refused. {message}")

    def render_row_button(self, route_name: str, pk: object, label: str) -> str:
        """Return a list row's button, which posts to one of the record's routes."""
        button = '<button class="button" formaction="{}">{}</button>'
        return format_html(button, self.get_admin_url(route_name, pk), label)

    # Django's add, change and delete forms

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        view = partial(super().changeform_view, request, *args, **kwargs)
        return call_with_error_messages(request, view)

    def get_form_context(self, request: HttpRequest, record: M | None) -> Context:
        """Return extra variables for `change_form_template`."""
        return {}

    def render_change_form(
        self, request: HttpRequest, context: Context, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        context |= self.get_form_context(request, kwargs.get("obj"))
        return super().render_change_form(request, context, *args, **kwargs)

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: Context | None = None
    ) -> HttpResponse:
        view = partial(super().delete_view, request, object_id, extra_context)
        return call_with_error_messages(request, lambda: retry_on_conflict(view))

    @admin.display(description="account")
    def account_name(self, record: M) -> str:
        """A read-only field. Django's would link to a page that reviewers may not open."""
        return str(getattr(record, self.account_field))

    def get_form(
        self, request: HttpRequest, obj: M | None = None, change: bool = False, **kwargs: object
    ) -> type[forms.ModelForm]:
        return add_optimistic_locking(super().get_form(request, obj, change=change, **kwargs))

    def formfield_for_foreignkey(
        self, db_field: ForeignKey, request: HttpRequest, **kwargs: object
    ) -> forms.ModelChoiceField | None:
        if db_field.related_model is User:
            return build_account_field(request)
        kwargs.setdefault("queryset", get_visible_records(request, db_field.related_model))
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def formfield_for_dbfield(
        self, db_field: Field, request: HttpRequest, **kwargs: object
    ) -> forms.Field | None:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if field and db_field.is_relation:
            # Remove the wrapper that offers to add or edit the related record.
            field.widget = getattr(field.widget, "widget", field.widget)
        return field

    def get_formset_kwargs(self, request: HttpRequest, obj: M, inline: Any, prefix: str) -> Context:
        """Leave the formset unbound if its rows have changed since the page was rendered."""
        arguments = super().get_formset_kwargs(request, obj, inline, prefix)
        if obj._state.adding or not inline.has_change_permission(request, obj):
            return arguments
        unbound = {name: arguments[name] for name in ("instance", "prefix", "queryset")}
        inline.seen = hash_formset(inline.get_formset(request, obj)(**unbound))
        if request.POST.get(f"{prefix}-_seen", inline.seen) == inline.seen:
            return arguments
        name = capfirst(inline.verbose_name_plural)
        messages.error(request, FORMSET_CONFLICT_MESSAGE.format(name))
        return unbound

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django loads and lists every cascaded row, and requires permission to delete each model,
        # although dependent rows are always deleted with their record.
        names = [str(record) for record in self.load_selection(objs)]
        return names, {self.opts.verbose_name_plural: len(names)}, set(), []

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[M]) -> None:
        for record in queryset:
            self.delete_model(request, record)

    # History. Django's stores each record's text, which would outlive its erasure; ours stores IDs.

    def log_addition(self, request: HttpRequest, obj: Model, message: object = "") -> LogEntry:
        return self._create_log_entry(request, obj, ADDITION, "Added.")

    def log_change(self, request: HttpRequest, obj: Model, message: object) -> LogEntry:
        text = message if isinstance(message, str) else "Changed."
        return self._create_log_entry(request, obj, CHANGE, text)

    def log_deletions(self, request: HttpRequest, queryset: Iterable[Model]) -> list[LogEntry]:
        return [self._create_log_entry(request, record, DELETION, "") for record in queryset]

    def _create_log_entry(
        self, request: HttpRequest, record: Model, action: int, message: str
    ) -> LogEntry:
        return LogEntry.objects.create(
            user=cast(User, request.user),
            content_type=get_content_type_for_model(record),
            object_id=str(record.pk),
            object_repr=f"{record._meta.verbose_name} {str(record.pk)[:8]}",
            action_flag=action,
            change_message=message,
        )


def register_internal_models(
    *models: type[Model], account_field: str = "", **options: object
) -> None:
    """Register models that only the product writes, as read-only and unlisted.

    Without an `account_field` to scope them by, their rows cannot be viewed either.
    """
    admin.site.register(
        models,
        ScopedAdmin,
        is_listed=False,
        allowed_lookups=(),
        sortable_by=(),
        account_field=account_field,
        disabled_permissions=READ_ONLY if account_field else (*READ_ONLY, "view"),
        **options,
    )
