"""Editing, publishing, withdrawing and linking fragments."""

from typing import cast

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Exists, ForeignKey, Model, OuterRef, Prefetch, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from core.admin.base import ScopedAdmin, get_staff_caller, redirect_back, register_internal_models
from core.admin.display import build_list_filter, render_badge, render_link
from core.admin.forms import get_form_data
from core.admin.routes import record_route
from core.errors import Conflict, InvalidRequest
from signals_app.admin.import_export import ImportExportAdmin
from signals_app.admin.recordings import warn_of_restricted_audio
from signals_app.admin.widgets import SignalFilter, build_signal_field, render_fragment_summary
from signals_app.archive.suggestions import suggest_signals
from signals_app.forms import YearValidationForm
from signals_app.models import Fragment, FragmentVersion, MotifLink, Signal, Source
from signals_app.services import fragments
from signals_app.services.motif_links import LINK_FIELDS, add_link
from signals_app.services.search import match_fragments


class FragmentForm(YearValidationForm, forms.ModelForm):
    # Compared with what the page showed, so that an old tab cannot undo a withdrawal.
    status = forms.ChoiceField(
        choices=Fragment.Status,
        initial=Fragment.Status.PUBLISHED,
        show_hidden_initial=True,
        help_text="Unpublishing it empties every stored synthesis that drew on it.",
    )


class LinkFormSet(forms.BaseInlineFormSet):
    def clean(self) -> None:
        super().clean()
        for form in self.forms:
            link = form.instance
            if link.signal_id and self.instance.account_id not in (None, link.signal.account_id):
                form.add_error("signal", "Choose a signal of the same account.")

    def get_submitted_links(self) -> list[dict[str, object]]:
        filled = [*self.initial_forms, *(form for form in self.extra_forms if form.has_changed())]
        kept = [form.instance for form in filled if form not in self.deleted_forms]
        return [{name: getattr(link, name) for name in LINK_FIELDS} for link in kept]


class LinkInline(admin.StackedInline):
    model = MotifLink
    formset = LinkFormSet
    formfield_overrides = ScopedAdmin.formfield_overrides

    def get_extra(self, request: HttpRequest, obj: Fragment | None = None, **kwargs: object) -> int:
        return 0 if obj and obj.links.all() else 1

    def formfield_for_foreignkey(
        self, db_field: ForeignKey, request: HttpRequest, **kwargs: object
    ) -> forms.ModelChoiceField:
        return build_signal_field(request, db_field, "Signal")


class LinkedSignalFilter(SignalFilter):
    def filter_records(self, records: QuerySet[Model], selected: Model) -> QuerySet[Model]:
        return records.filter(pk__in=cast(Signal, selected).links.values("fragment"))


class SourceFilter(SignalFilter):
    title = parameter_name = "source"
    model = Source


UnlinkedFilter = build_list_filter(
    "links", "unlinked", {"true": ("Linked to no signal", Q(links=None))}
)


class LinkToForm(forms.Form):
    link_type = forms.ChoiceField(
        choices=MotifLink.Type, initial=MotifLink.Type.EXPRESSES, widget=forms.RadioSelect
    )

    def __init__(self, request: HttpRequest, account: User) -> None:
        super().__init__(get_form_data(request))
        field = build_signal_field(request, MotifLink.signal.field, "Signal", account=account)
        self.fields = {"signal": field} | self.fields


@admin.register(Fragment)
class FragmentAdmin(ImportExportAdmin):
    form = FragmentForm
    inlines = [LinkInline]
    prefetch_fields = [
        "source",
        Prefetch("links", MotifLink.objects.select_related("signal").order_by("created_at")),
    ]
    list_filter = ["status", "kind", UnlinkedFilter, LinkedSignalFilter, SourceFilter]
    search_fields = ["content", "contributor_name", "contributor_relation", "prompt"]
    actions = ["publish", "withdraw", "link_to"]
    empty_message = "Import a file of recollections, add one, or share a link with a contributor."
    change_list_template = "admin/interact/fragment_list.html"
    change_form_template = "admin/interact/fragment_form.html"
    delete_confirmation_template = "admin/interact/fragment_delete.html"

    def get_list_display(self, request: HttpRequest) -> tuple[str, ...]:
        status = "status_or_publish" if self.has_change_permission(request) else "status"
        return ("render_content", status, "render_signals")

    def get_fields(self, request: HttpRequest, obj: Fragment | None = None) -> tuple[str, ...]:
        editable = ["content", "contributor_name", "contributor_relation", "kind", "year"]
        fields = ["account_name" if obj else "account", *editable, "status"]
        if obj and obj.prompt:
            fields.insert(1, "prompt")
        return (*fields, "source_link") if obj and obj.source_id else tuple(fields)

    def get_readonly_fields(self, request: HttpRequest, obj: Fragment | None = None) -> list[str]:
        return ["account_name", "source_link"] if obj else []

    @admin.display(description="source")
    def source_link(self, fragment: Fragment) -> str:
        url = reverse("admin:signals_app_source_change", args=[fragment.source_id])
        return render_link(url, fragment.citation)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Fragment], search_term: str
    ) -> tuple[QuerySet[Fragment], bool]:
        """Fall back to semantic search if no text matches and the list has only one account."""
        matches, has_duplicates = super().get_search_results(request, queryset, search_term)
        if search_term and not matches.exists():
            owners = list(User.objects.filter(Exists(queryset.filter(account=OuterRef("pk"))))[:2])
            if len(owners) == 1:
                result = match_fragments(get_staff_caller(request, owners[0]), search_term)
                matches = queryset.filter(pk__in=result.fragment_ids[: self.list_per_page])
        return matches, has_duplicates

    @admin.display(description="words")
    def render_content(self, fragment: Fragment) -> str:
        return render_fragment_summary(fragment)

    @admin.display(description="signals")
    def render_signals(self, fragment: Fragment) -> str:
        badge = render_badge("complicates", "warning")
        rows = [
            (link.signal, badge if link.link_type == MotifLink.Type.COMPLICATES else "")
            for link in fragment.links.all()
        ]
        return format_html_join("", '<div class="entry">{} {}</div>', rows)

    @admin.display(description="status", ordering="status")
    def status_or_publish(self, fragment: Fragment) -> str:
        if fragment.status != Fragment.Status.PENDING:
            return fragment.get_status_display()
        return format_html(
            "Pending<br>{}", self.render_row_button("publish", fragment.pk, "Publish")
        )

    def save_model(self, request: HttpRequest, obj: Fragment, form: object, change: bool) -> None:
        """Do nothing: `save_related` writes the fragment and its links in one call."""

    def save_related(
        self, request: HttpRequest, form: FragmentForm, formsets: list[LinkFormSet], change: bool
    ) -> None:
        fragment = form.instance
        fields = {name: getattr(fragment, name) for name in form.changed_data if name != "account"}
        for formset in formsets:
            # Writes nothing, but sets the attributes that Django's change message reads.
            formset.save(commit=False)
            if formset.has_changed():
                fields["links"] = formset.get_submitted_links()
        caller = get_staff_caller(request, fragment.account)
        if change:
            saved = fragments.update_fragment(caller=caller, fragment_id=fragment.pk, **fields)
            if "content" in fields:
                warn_of_restricted_audio(request, [saved])
        else:
            # The inline formset clears a new record's ID, which Django needs for its redirect.
            fragment.pk = fragments.create_fragment(caller=caller, **fields).pk

    def delete_model(self, request: HttpRequest, obj: Fragment) -> None:
        fragments.delete_fragment(caller=get_staff_caller(request, obj.account), fragment_id=obj.pk)

    @record_route("publish", "change", post_only=True)
    def publish_one(self, request: HttpRequest, fragment: Fragment) -> HttpResponse:
        self.publish(request, self.get_queryset(request).filter(pk=fragment.pk))
        return redirect_back(request, self.get_admin_url("changelist"))

    @admin.action(description="Publish selected pending fragments", permissions=["change"])
    def publish(self, request: HttpRequest, selected: QuerySet[Fragment]) -> None:
        def publish(fragment: Fragment) -> None:
            caller = get_staff_caller(request, fragment.account)
            if not fragments.publish_fragments(caller=caller, fragment_ids=[fragment.pk]):
                raise Conflict("Only pending fragments are published from the list.")

        self.apply_to_each(request, "Published", self.load_selection(selected), publish)

    @admin.action(description="Withdraw selected fragments (make private)", permissions=["change"])
    def withdraw(self, request: HttpRequest, selected: QuerySet[Fragment]) -> None:
        def withdraw(fragment: Fragment) -> None:
            caller, private = get_staff_caller(request, fragment.account), Fragment.Status.PRIVATE
            fragments.update_fragment(caller=caller, fragment_id=fragment.pk, status=private)

        self.apply_to_each(request, "Withdrawn", self.load_selection(selected), withdraw)

    def has_link_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("signals_app.add_motiflink")

    @record_route("suggest", "link")
    def show_suggestions(self, request: HttpRequest, fragment: Fragment) -> HttpResponse:
        form = LinkToForm(request, fragment.account)
        if form.is_valid():
            self._add_links(request, [fragment], form)
            return redirect(self.get_admin_url("suggest", fragment.pk))
        suggestions, method = suggest_signals(
            get_staff_caller(request, fragment.account), fragment.pk
        )
        context = {"fragment": fragment, "suggestions": suggestions, "method": method, "form": form}
        return self.render_page(
            request, "admin/interact/suggestions.html", "Suggested signals", **context
        )

    @admin.action(description="Link selected fragments to a signal", permissions=["link"])
    def link_to(self, request: HttpRequest, selected: QuerySet[Fragment]) -> HttpResponse | None:
        selection = self.load_selection(selected)
        form = LinkToForm(request, _get_selection_account(selection))
        if not form.is_valid():
            lead = f"Selected: {len(selection)}. Their other links stay as they are."
            return self.render_form_page(
                request, "Link fragments to a signal", form, "Link", lead=lead
            )
        self._add_links(request, selection, form)
        return None

    def _add_links(self, request: HttpRequest, selection: list[Fragment], form: LinkToForm) -> None:
        def link(fragment: Fragment) -> None:
            add_link(
                caller=get_staff_caller(request, fragment.account),
                fragment_id=fragment.pk,
                signal_id=form.cleaned_data["signal"].pk,
                link_type=form.cleaned_data["link_type"],
            )

        self.apply_to_each(request, "Linked", selection, link)


def _get_selection_account(selection: list[Fragment]) -> User:
    if len({fragment.account_id for fragment in selection}) != 1:
        raise InvalidRequest("Select fragments of one account, since a signal belongs to one.")
    return selection[0].account


register_internal_models(FragmentVersion, account_field="fragment__account")
