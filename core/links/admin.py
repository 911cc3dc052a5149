from django import forms
from django.db.models import ForeignKey, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from core.admin.base import Context
from core.admin.revocable import RevocableAdmin
from core.admin.widgets import SafeAutocompleteSelect
from core.links import services
from core.models import SignedLink


class LinkForm(forms.ModelForm):
    days = forms.IntegerField(
        label="Days until it expires",
        min_value=1,
        max_value=services.MAX_DAYS,
        initial=services.DEFAULT_DAYS,
    )


class LinkAdmin(RevocableAdmin[SignedLink]):
    """Issue, copy and revoke links. A subclass names `target`, the foreign key to its record."""

    target: str
    change_form_template = "admin/link_form.html"
    list_filter = ["role"]
    search_fields = ["label"]

    def get_list_display(self, request: HttpRequest) -> tuple[str, ...]:
        return (self.target, "state", "role", "label", "expires_at")

    def get_list_select_related(self, request: HttpRequest) -> list[str]:
        return [f"{self.target}__account"]

    def state(self, link: SignedLink) -> str:
        is_suspended = link.state == "active" and not link.owner.is_active
        return "account suspended" if is_suspended else link.state

    def formfield_for_foreignkey(
        self, db_field: ForeignKey, request: HttpRequest, **kwargs: object
    ) -> forms.ModelChoiceField | None:
        widget = SafeAutocompleteSelect(db_field, self.admin_site)
        return super().formfield_for_foreignkey(db_field, request, widget=widget, **kwargs)

    def get_fields(self, request: HttpRequest, obj: SignedLink | None = None) -> tuple[str, ...]:
        return (self.target, "role", "label", *(["expires_at", "state"] if obj else ["days"]))

    def get_readonly_fields(
        self, request: HttpRequest, obj: SignedLink | None = None
    ) -> tuple[str, ...]:
        return self.get_fields(request, obj) if obj else ()

    def get_form(
        self,
        request: HttpRequest,
        obj: SignedLink | None = None,
        change: bool = False,
        **kwargs: object,
    ) -> type[forms.ModelForm]:
        return super().get_form(
            request, obj, change, **kwargs | ({} if obj else {"form": LinkForm})
        )

    def save_model(
        self, request: HttpRequest, obj: SignedLink, form: forms.ModelForm, change: bool
    ) -> None:
        if change:
            super().save_model(request, obj, form, change)
        else:
            obj.pk = services.issue_link(self.model, **form.cleaned_data).pk

    def response_add(
        self, request: HttpRequest, obj: SignedLink, post_url_continue: object = None
    ) -> HttpResponse:
        return redirect(self.get_admin_url("change", obj.pk))

    def get_form_context(self, request: HttpRequest, record: SignedLink | None) -> Context:
        context = super().get_form_context(request, record)
        # The URL is a credential, so it is shown only to staff who may issue links.
        if record and record.state == "active" and self.has_add_permission(request):
            context["address"] = services.build_link_url(record, request)
        return context

    def revoke_all(self, records: QuerySet[SignedLink]) -> int:
        return services.revoke_links(records)
