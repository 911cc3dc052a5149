"""The flow for importing a file in the admin: upload it, adjust its preview, then confirm."""

from collections.abc import Sequence
from dataclasses import dataclass

from django import forms
from django.contrib import messages
from django.db.models import Model
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect

from core.accounts import get_record
from core.admin.accounts import get_visible_accounts
from core.admin.base import ScopedAdmin
from core.admin.forms import AccountForm, UploadField
from core.admin.routes import Route, model_route
from core.errors import NotFound, SoundingsError
from core.jobs import uploads
from core.jobs.models import Upload

PREVIEW_EXPIRED_MESSAGE = (
    "That preview was already used, or has expired. Importing the file again adds nothing twice."
)
ENCODING_LABELS = {
    "": "Detect",
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Windows (Western)",
    "cp1250": "Windows (Central European)",
    "cp1251": "Windows (Cyrillic)",
    "mac-roman": "Older Macs",
}


class UploadForm(AccountForm):
    file = UploadField(max_length=255)


class TextUploadForm(UploadForm):
    encoding = forms.ChoiceField(
        choices=ENCODING_LABELS, required=False, help_text="Of a text file."
    )


@dataclass(frozen=True)
class Preview:
    """What to show before an import. `template` is, or extends, "admin/import_preview.html"."""

    form: forms.BaseForm
    context: dict[str, object]
    template: str = "admin/import_preview.html"
    # Posted back with the form. See `is_confirmed`.
    state: str = ""
    can_import: bool = True


@dataclass(frozen=True)
class ImportResult:
    """A finished import, or a queued one with its `job_url`."""

    message: str
    job_url: str = ""


class ImportAdmin[M: Model](ScopedAdmin[M]):
    import_title: str
    import_help_text: str
    import_permissions: Sequence[str]
    upload_form_class: type[UploadForm] = TextUploadForm

    def process_upload(
        self, request: HttpRequest, upload: Upload, data: QueryDict | None
    ) -> Preview | ImportResult:
        """Import `upload` if the preview's form `data` confirms it, else return a new preview.

        `data` is None for the first preview, when a `SoundingsError` rejects the file.
        """
        raise NotImplementedError

    def has_import_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perms(self.import_permissions)

    @model_route("import", "import")
    def upload_file(self, request: HttpRequest) -> HttpResponse:
        form = self.upload_form_class(request)
        form.fields["file"].help_text = self.import_help_text
        if form.is_valid():
            values = form.cleaned_data
            file = values.pop("file")
            upload = Upload(
                purpose=Upload.Purpose.PREVIEW, name=file.name, content=file.read(), **values
            )
            try:
                # Stored first, so that an erasure during a slow preview deletes it.
                uploads.store_upload(upload)
                return self._process(request, upload, None)
            except SoundingsError as error:
                upload.delete()
                form.add_error("file", forms.ValidationError(list_row_errors(error)))
        lead = "You will see a preview before anything is added."
        return self.render_form_page(request, self.import_title, form, "Preview", lead=lead)

    @Route("confirm", ["import"], has_record=False, post_only=True)
    def confirm_upload(self, request: HttpRequest) -> HttpResponse:
        previews = uploads.query_uploads(get_visible_accounts(request), Upload.Purpose.PREVIEW)
        try:
            upload = get_record(previews, request.POST.get("upload"))
        except NotFound:
            messages.warning(request, PREVIEW_EXPIRED_MESSAGE)
            return redirect(self.get_admin_url("changelist"))
        if "_discard" in request.POST:
            return self._finish_import(request, upload, ImportResult("Nothing was imported."))
        return self._process(request, upload, request.POST)

    def _process(
        self, request: HttpRequest, upload: Upload, data: QueryDict | None
    ) -> HttpResponse:
        outcome = self.process_upload(request, upload, data)
        if isinstance(outcome, ImportResult):
            return self._finish_import(request, upload, outcome)
        context = {"upload": upload, "preview": outcome, "form": outcome.form} | outcome.context
        return self.render_page(request, outcome.template, f"Preview of {upload.name}", **context)

    def _finish_import(
        self, request: HttpRequest, upload: Upload, result: ImportResult
    ) -> HttpResponse:
        upload.delete()
        messages.success(request, result.message)
        if result.job_url and request.user.has_perm("jobs.view_job"):
            return redirect(result.job_url)
        return redirect(self.get_admin_url("changelist"))


def is_confirmed(data: QueryDict | None, state: str = "") -> bool:
    """Return whether Import was pressed on a preview whose `Preview.state` equals `state`."""
    return data is not None and "_preview" not in data and data.get("preview_state", "") == state


def list_row_errors(error: SoundingsError) -> list[str]:
    """Return one message per invalid row. `error.message` names only the first few."""
    rows = (error.fields or {}).items()
    return [f"In {location}, {' '.join(errors)}" for location, errors in rows] or [error.message]
