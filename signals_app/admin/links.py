"""Motif links, from a fragment to a signal, and signed links shared with a person."""

from collections.abc import Callable

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from core.accounts import Caller
from core.admin.base import ScopedAdmin, get_staff_caller, redirect_back
from core.admin.display import render_badge
from core.admin.forms import get_visible_records
from core.admin.routes import record_route
from core.links.admin import LinkAdmin
from core.models import SignedLink
from signals_app.admin.widgets import SignalFilter, render_fragment_summary
from signals_app.models import Fragment, MotifLink, SharedLink
from signals_app.services.fragments import set_link_type
from signals_app.services.motif_links import remove_link


def _build_link_type_action(link_type: MotifLink.Type) -> Callable[..., None]:
    @admin.action(description=f"Mark as “{link_type}”", permissions=["change"])
    def mark_links(self: MotifLinkAdmin, request: HttpRequest, links: QuerySet[MotifLink]) -> None:
        self._set_link_types(request, self.load_selection(links), link_type)

    return mark_links


@admin.register(MotifLink)
class MotifLinkAdmin(ScopedAdmin[MotifLink]):
    # Links are added on a fragment's page, or by a bulk action on fragments.
    disabled_permissions = ["add"]
    account_field = "signal__account"
    list_filter = ["link_type", SignalFilter]
    prefetch_fields = ("signal__account", "fragment__source")
    search_fields = ["fragment__content"]
    actions = ["mark_complicates", "mark_expresses", "mark_amplifies"]
    empty_message = "Link a fragment to a signal on its page, or many at once from their list."

    mark_complicates = _build_link_type_action(MotifLink.Type.COMPLICATES)
    mark_expresses = _build_link_type_action(MotifLink.Type.EXPRESSES)
    mark_amplifies = _build_link_type_action(MotifLink.Type.AMPLIFIES)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[MotifLink], search_term: str
    ) -> tuple[QuerySet[MotifLink], bool]:
        """Search the fragments first, which is faster than a join."""
        if not search_term:
            return queryset, False
        fragments = self.admin_site.get_model_admin(Fragment)
        matches, _ = fragments.get_search_results(
            request, get_visible_records(request, Fragment), search_term
        )
        return queryset.filter(fragment__in=matches), False

    def get_list_display(self, request: HttpRequest) -> tuple[str, ...]:
        link_type = "type_with_button" if self.has_change_permission(request) else "type_badge"
        return ("words", "signal", link_type)

    def words(self, link: MotifLink) -> str:
        summary, status = render_fragment_summary(link.fragment), link.fragment.status
        is_published = status == Fragment.Status.PUBLISHED
        return summary if is_published else format_html("{} {}", summary, render_badge(status))

    @admin.display(description="link", ordering="link_type")
    def type_badge(self, link: MotifLink) -> str:
        complicates = link.link_type == MotifLink.Type.COMPLICATES
        return render_badge(link.link_type, "warning" if complicates else "")

    @admin.display(description="link", ordering="link_type")
    def type_with_button(self, link: MotifLink) -> str:
        if link.link_type == MotifLink.Type.COMPLICATES:
            return self.type_badge(link)
        button = self.render_row_button("complicates", link.pk, "Mark “complicates”")
        return format_html("{}<br>{}", self.type_badge(link), button)

    @record_route("change", "view")
    def open_fragment(self, request: HttpRequest, link: MotifLink) -> HttpResponse:
        """Redirect to the fragment's page, where its links are edited."""
        return redirect("admin:signals_app_fragment_change", link.fragment_id)

    @record_route("complicates", "change", post_only=True)
    def mark_complicating(self, request: HttpRequest, link: MotifLink) -> HttpResponse:
        self._set_link_types(request, [link], MotifLink.Type.COMPLICATES)
        return redirect_back(request, self.get_admin_url("changelist"))

    def _set_link_types(self, request: HttpRequest, links: list[MotifLink], link_type: str) -> None:
        def set_type(link: MotifLink) -> None:
            set_link_type(caller=_build_caller(request, link), link_id=link.pk, link_type=link_type)

        self.apply_to_each(request, f"Marked as “{link_type}”", links, set_type)

    def delete_model(self, request: HttpRequest, obj: MotifLink) -> None:
        remove_link(caller=_build_caller(request, obj), link_id=obj.pk)


def _build_caller(request: HttpRequest, link: MotifLink) -> Caller:
    return get_staff_caller(request, link.signal.account)


@admin.register(SharedLink)
class SharedLinkAdmin(LinkAdmin):
    target = "signal"
    account_field = "signal__account"
    list_filter = ["role", SignalFilter]

    def state(self, link: SignedLink) -> str:
        return "closed by a merge" if link.state == "merged" else super().state(link)
