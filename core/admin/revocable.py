from django import forms
from django.contrib import admin, messages
from django.contrib.admin.models import LogEntry
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import capfirst

from core.admin.base import Context, ScopedAdmin


class RevocableAdmin[M: Model](ScopedAdmin[M]):
    """For keys and links, which are issued and revoked, and never edited."""

    actions = ["revoke"]

    def revoke_all(self, records: QuerySet[M]) -> int:
        raise NotImplementedError

    @admin.action(description="Revoke selected %(verbose_name_plural)s", permissions=["change"])
    def revoke(self, request: HttpRequest, records: QuerySet[M]) -> None:
        self.message_user(request, f"Revoked: {self.revoke_all(records)}.", messages.SUCCESS)

    def save_model(self, request: HttpRequest, obj: M, form: forms.ModelForm, change: bool) -> None:
        if "_revoke" in request.POST:
            self.revoke(request, self.model.objects.filter(pk=obj.pk))

    def log_change(self, request: HttpRequest, obj: Model, message: object) -> LogEntry:
        return super().log_change(request, obj, "Revoked." if "_revoke" in request.POST else None)

    def response_change(self, request: HttpRequest, obj: Model) -> HttpResponse:
        return redirect(self.get_admin_url("change", obj.pk))

    def get_form_context(self, request: HttpRequest, record: M | None) -> Context:
        name = self.opts.verbose_name
        return {"title": capfirst(name) if record else f"Issue a {name}"}
