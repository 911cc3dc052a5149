"""Forms and fields that admin pages share."""

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Model, QuerySet
from django.http import HttpRequest, QueryDict

from core.admin.accounts import get_selected_account, get_visible_accounts
from core.limits import MAX_UPLOAD_BYTES, MIB


def get_form_data(request: HttpRequest) -> QueryDict | None:
    """Return the POST data, or None for a GET or for the POST that opens a bulk action's form."""
    is_first_step = "action" in request.POST and "_submit" not in request.POST
    return request.POST if request.method == "POST" and not is_first_step else None


def get_visible_records[M: Model](request: HttpRequest, model: type[M]) -> QuerySet[M]:
    """Return the records of `model` that the staff user may access."""
    return admin.site.get_model_admin(model).get_queryset(request)


def build_account_field(request: HttpRequest) -> forms.ModelChoiceField[User]:
    """Return an account field whose initial value is the selected account, if there is one."""
    # Staff logins sort last, as they seldom own records.
    field = forms.ModelChoiceField(get_visible_accounts(request).order_by("is_staff", "username"))
    # Passed to the constructor, it would remove the blank option.
    field.initial = get_selected_account(request)
    return field


class AccountForm(forms.Form):
    """A form whose first field is `account`."""

    # A GET with this parameter submits the form, so that the browser's Back returns to its result.
    query_field: str | None = None

    def __init__(self, request: HttpRequest, **initial: object) -> None:
        initial.setdefault("account", get_selected_account(request))
        is_query = request.method == "GET" and self.query_field in request.GET
        data = request.GET if is_query else get_form_data(request)
        super().__init__(data, request.FILES or None, initial=initial)
        self.fields = {"account": build_account_field(request)} | self.fields


class UploadField(forms.FileField):
    """A file of at most `MAX_UPLOAD_BYTES`."""

    def validate(self, value: UploadedFile | None) -> None:
        super().validate(value)
        if value and (value.size or 0) > MAX_UPLOAD_BYTES:
            raise forms.ValidationError(
                f"The file is past the limit of {MAX_UPLOAD_BYTES // MIB} MiB. Split it."
            )
