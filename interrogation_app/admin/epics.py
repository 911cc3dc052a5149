"""Writing an epic, attaching its codebase, and starting a session on it."""

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from core.admin.base import ScopedAdmin, get_staff_caller
from core.admin.forms import AccountForm, UploadField, get_form_data
from core.admin.routes import model_route, record_route
from core.http.forms import MultilineCharField, OptimisticLockForm, capture_form_errors
from core.limits import MAX_UPLOAD_BYTES, MIB
from core.operations import config_file
from interrogation_app import codebase
from interrogation_app.admin.base import LARGE_EPIC_FIELDS, to_session
from interrogation_app.admin.settings_form import SettingsForm
from interrogation_app.epics import stack
from interrogation_app.interview import Config
from interrogation_app.limits import EPIC_LENGTH, TITLE_LENGTH
from interrogation_app.models import Epic
from interrogation_app.services import epics
from interrogation_app.services.documents import read_epic_text
from interrogation_app.services.sessions import advance_session

SESSIONS_SHOWN = 10


class EpicForm(OptimisticLockForm, forms.Form):
    title = forms.CharField(
        required=False, max_length=TITLE_LENGTH, help_text="If empty, it is taken from the text."
    )
    content = MultilineCharField(
        label="Text",
        help_text="Plain text or Markdown. One sentence is enough to begin with.",
        max_length=EPIC_LENGTH,
        strip=False,
        widget=forms.Textarea({"rows": 20}),
    )


class NewEpicForm(AccountForm, EpicForm):
    file = UploadField(
        label="Or a file", required=False, help_text="Word, PDF, HTML, Markdown or plain text."
    )

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request)
        self.fields["content"].required = False

    def clean(self) -> None:
        super().clean()
        if not self.errors and bool(self.cleaned_data["content"]) == bool(
            self.cleaned_data["file"]
        ):
            self.add_error("content", "Write the epic here or choose a file, but not both.")


class CodebaseForm(forms.Form):
    file = UploadField(
        label="A zip of the source",
        help_text=f"Up to {MAX_UPLOAD_BYTES // MIB} MiB. Nothing in it is run, and it is not kept.",
    )


@admin.register(Epic)
class EpicAdmin(ScopedAdmin[Epic]):
    list_display = ["title", "account", "updated_at"]
    deferred_fields = LARGE_EPIC_FIELDS
    search_fields = ["title", "content"]
    empty_message = "An epic says what you want built. Add one, then start a session on it."
    delete_confirmation_template = "admin/interrogation/epic_delete.html"

    @model_route("add", "add")
    def add(self, request: HttpRequest) -> HttpResponse:
        form = NewEpicForm(request)
        if form.is_valid():
            caller = get_staff_caller(request, form.cleaned_data.pop("account"))
            with capture_form_errors(form):
                if file := form.cleaned_data.pop("file"):
                    form.cleaned_data["content"], notes = read_epic_text(file.name, file)
                    for note in notes:
                        messages.warning(request, note)
                epic = epics.create_epic(caller=caller, **form.cleaned_data)
                self.log_addition(request, epic)
                messages.success(request, "The epic was added.")
                return redirect(self.get_admin_url("change", epic.pk))
        return self.render_form_page(request, "Add an epic", form, "Save")

    @record_route("change", "view", post_permissions=["change"])
    def show(self, request: HttpRequest, record: Epic) -> HttpResponse:
        stored = {"title": record.title if record.title_is_given else "", "content": record.content}
        form = EpicForm(get_form_data(request), initial=stored)
        if form.is_valid():
            caller = get_staff_caller(request, record.account)
            with capture_form_errors(form):
                epics.update_epic(caller=caller, epic_id=record.pk, **form.cleaned_data)
                return self.finish_change(request, record, "The epic was saved.")
        return self.render_page(
            request,
            "admin/interrogation/epic.html",
            record.title,
            epic=record,
            form=form,
            sessions=record.sessions.order_by("-created_at")[:SESSIONS_SHOWN],
            codebase=record.codebase_context and stack.summarize_codebase(record.codebase_context),
            extracted={
                "Goals": record.extracted_goals,
                "Constraints": record.extracted_constraints,
                "Acceptance criteria": record.extracted_acceptance_criteria,
                "Stakeholders": record.extracted_stakeholders,
            },
        )

    @record_route("codebase", "change")
    def attach_codebase(self, request: HttpRequest, epic: Epic) -> HttpResponse:
        form = CodebaseForm(get_form_data(request), request.FILES or None)
        if form.is_valid():
            caller, file = get_staff_caller(request, epic.account), form.cleaned_data["file"]
            with capture_form_errors(form):
                context = codebase.from_zip(file)
                epics.attach_codebase(caller=caller, epic_id=epic.pk, context=context)
                return self.finish_change(request, epic, "The codebase was attached.")
        title = f"Attach a codebase to {epic}"
        return self.render_form_page(request, title, form, "Attach")

    @record_route("start", "interrogation_app.add_session")
    def start(self, request: HttpRequest, epic: Epic) -> HttpResponse:
        in_file, built_in = config_file.load_config(), Config()
        initial = {
            n: getattr(in_file, n, getattr(built_in, n, False)) for n in SettingsForm.base_fields
        }
        form = SettingsForm(get_form_data(request), initial=initial)
        if form.is_valid():
            with capture_form_errors(form):
                result = advance_session(
                    caller=get_staff_caller(request, epic.account),
                    epic_id=epic.pk,
                    **form.arguments,
                )
                self.log_addition(request, result.session)
                return to_session(result.session.pk)
        title = f"Start a session on {epic}"
        return self.render_form_page(request, title, form, "Start")

    def delete_model(self, request: HttpRequest, obj: Epic) -> None:
        epics.delete_epic(caller=get_staff_caller(request, obj.account), epic_id=obj.pk)
