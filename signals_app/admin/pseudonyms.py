"""Editing pseudonyms."""

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest

from core.admin.base import ScopedAdmin, get_staff_caller
from core.http.forms import capture_form_errors
from signals_app.models import Pseudonym
from signals_app.schemas.responses import PseudonymPreview
from signals_app.services import pseudonyms

FIELDS = ("name", "pseudonym", "other_names", "exceptions")


class PseudonymForm(forms.ModelForm):
    preview: PseudonymPreview

    def is_valid(self) -> bool:
        """A preview request redisplays the form and saves nothing."""
        return super().is_valid() and "_preview" not in self.data

    def clean(self) -> None:
        super().clean()
        if not self.errors:
            account = self.cleaned_data.get("account") or self.instance.account
            fields = {name: self.cleaned_data[name] for name in FIELDS}
            with capture_form_errors(self):
                self.preview = pseudonyms.preview_pseudonym(
                    Pseudonym(pk=self.instance.pk, account=account, **fields)
                )


@admin.register(Pseudonym)
class PseudonymAdmin(ScopedAdmin[Pseudonym]):
    form = PseudonymForm
    list_display = ["name", "pseudonym", "account"]
    search_fields = FIELDS
    change_form_template = "admin/interact/pseudonym_form.html"
    empty_message = "Give a person a pseudonym, and readers and language models see only that."

    def get_fields(self, request: HttpRequest, obj: Pseudonym | None = None) -> tuple[str, ...]:
        return ("account_name" if obj else "account", *FIELDS)

    def get_readonly_fields(self, request: HttpRequest, obj: Pseudonym | None = None) -> list[str]:
        return ["account_name"] if obj else []

    def save_model(
        self, request: HttpRequest, obj: Pseudonym, form: PseudonymForm, change: bool
    ) -> None:
        pseudonyms.save_pseudonym(obj)
        level = messages.INFO if form.preview.match_count else messages.WARNING
        self.message_user(request, form.preview.message, level)

    def delete_model(self, request: HttpRequest, obj: Pseudonym) -> None:
        caller = get_staff_caller(request, obj.account)
        pseudonyms.delete_pseudonym(caller=caller, pseudonym_id=obj.pk)
