"""Importing a source, displaying its passages, and correcting its speakers."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import reverse

from core import documents, speech
from core.accounts import Caller
from core.admin.base import get_staff_caller, register_internal_models
from core.admin.display import paginate_passages, render_link
from core.admin.forms import get_form_data
from core.admin.imports import ImportAdmin, ImportResult, Preview, is_confirmed
from core.admin.routes import record_route
from core.http.forms import OptimisticLockForm, capture_form_errors
from core.jobs.models import Upload
from signals_app.admin.recordings import RecordingImportForm, process_recording
from signals_app.citations import Citation
from signals_app.formats.transcripts.speakers import ROLES
from signals_app.formats.transcripts.turns import get_location
from signals_app.models import (
    MAX_NAME_LENGTH,
    MAX_SOURCE_NAME_LENGTH,
    Fragment,
    Removal,
    SearchEntry,
    Source,
    Transcript,
)
from signals_app.schemas.responses import SourcePassage, SpeakerResponse
from signals_app.services import scans, sources

PREVIEW_FRAGMENT_COUNT = 25
REPLACEMENT_NOTE = (
    "This file would replace “{}”, so the form now has that source's speakers and status. "
    "Check them, and import again."
)
EDITABLE_SPEAKER_FIELDS = ("name", "relation", "role")


class SpeakersForm(OptimisticLockForm, forms.Form):
    """A source's name, and a row for each label that its file uses."""

    title = forms.CharField(
        label="Name", max_length=MAX_SOURCE_NAME_LENGTH, help_text="Shown beside its quotations."
    )

    def __init__(
        self, data: QueryDict | None, speakers: Sequence[SpeakerResponse], **initial: object
    ) -> None:
        rows = {
            f"{key}_{index}": getattr(speaker, key)
            for index, speaker in enumerate(speakers)
            for key in EDITABLE_SPEAKER_FIELDS
        }
        super().__init__(data, initial=initial | rows)
        self.speakers = speakers
        roles = [(role, role.replace("_", " ").capitalize()) for role in ROLES]
        for index, speaker in enumerate(speakers):
            for name in EDITABLE_SPEAKER_FIELDS:
                is_role = name == "role"
                text = forms.CharField(max_length=MAX_NAME_LENGTH, required=False)
                field = self.fields[f"{name}_{index}"] = (
                    forms.ChoiceField(choices=roles) if is_role else text
                )
                field.widget.attrs["aria-label"] = f"{name} of {speaker.label or 'no label'}"

    def iter_rows(self) -> Iterator[tuple[SpeakerResponse, list[forms.BoundField]]]:
        for index, speaker in enumerate(self.speakers):
            yield speaker, [self[f"{name}_{index}"] for name in EDITABLE_SPEAKER_FIELDS]

    def get_corrections(self) -> list[dict[str, str]]:
        corrections = []
        for index, speaker in enumerate(self.speakers):
            values = {key: self.cleaned_data[f"{key}_{index}"] for key in EDITABLE_SPEAKER_FIELDS}
            if changed := {k: v for k, v in values.items() if v != getattr(speaker, k)}:
                corrections.append({"label": speaker.label} | changed)
        return corrections


class SourcePreviewForm(SpeakersForm):
    status = forms.ChoiceField(
        choices=Fragment.Status, help_text="Of its new fragments. Readers see what is published."
    )
    replace = forms.BooleanField(
        label="Replace the source of this name even if it is wholly different", required=False
    )
    keep_both = forms.BooleanField(
        label="Keep both: add it as a separate source, under a new name", required=False
    )


@admin.register(Source)
class SourceAdmin(ImportAdmin[Source]):
    list_display = ["name", "render_fragment_count", "updated_at", "account"]
    search_fields = ["name"]
    disabled_permissions = ["add"]
    empty_message = "Import the transcript of an interview, a letter or a document."
    change_list_template = "admin/interact/source_list.html"
    delete_confirmation_template = "admin/interact/source_delete.html"
    import_title = "Import a source"
    import_help_text = (
        "A transcript, letter or document: text, Word, PDF, a scan, e-mail, captions, OHMS XML, "
        "or a CSV of speakers and words. "
        "A corrected file replaces the one of the same name. Or a recording, "
        "to transcribe or to attach to a transcript: wav, mp3, m4a, ogg, webm or mp4."
    )
    import_permissions = [
        f"signals_app.{verb}_{model}"
        for verb in ("add", "change")
        for model in ("source", "fragment")
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Source]:
        return sources.annotate_fragment_counts(super().get_queryset(request))

    @admin.display(description="fragments")
    def render_fragment_count(self, source: Any) -> str:
        url = reverse("admin:signals_app_fragment_changelist", query={"source": source.pk})
        return render_link(url, source.fragment_count)

    def delete_model(self, request: HttpRequest, obj: Source) -> None:
        sources.delete_source(caller=get_staff_caller(request, obj.account), source_id=obj.pk)

    @record_route("change", "view", post_permissions=["change"])
    def show_source(self, request: HttpRequest, source: Source) -> HttpResponse:
        caller = get_staff_caller(request, source.account)
        detail = sources.load_source_detail(caller, source.pk)
        form = SpeakersForm(get_form_data(request), detail.speakers, title=source.name)
        if form.is_valid():
            with capture_form_errors(form):
                name, corrections = form.cleaned_data["title"], form.get_corrections()
                sources.update_source(
                    caller=caller, source_id=source.pk, name=name, speakers=corrections
                )
                return self.finish_change(request, source, "Saved.")
        page = paginate_passages(request, [turn.fragment_id for turn in detail.passages])
        passages = [_format_passage(detail.passages[index]) for index in page]
        context = {"source": source, "form": form, "page": page, "passages": passages}
        context["may_change"] = self.has_change_permission(request)
        return self.render_page(request, "admin/interact/source.html", source.name, **context)

    def process_upload(
        self, request: HttpRequest, upload: Upload, data: QueryDict | None
    ) -> Preview | ImportResult:
        if speech.is_recording(upload.name):
            return process_recording(request, upload, data)
        caller = get_staff_caller(request, upload.account)
        try:
            document = documents.read_document(
                upload.name, bytes(upload.content), encoding=upload.encoding or None
            )
        except documents.OcrRequired:
            return _process_scan(caller, upload, data)
        run_import = partial(
            sources.import_source, caller=caller, name=upload.name, document=document
        )
        title = data.get("title", "").strip()[:MAX_SOURCE_NAME_LENGTH] if data else ""
        keep_both = bool(data and data.get("keep_both"))
        defaults = sources.SourceOptions(title=title, replace=True, keep_both=keep_both)
        report = run_import(options=defaults, dry_run=True)
        state = _hash_replaced_source(report)
        initial = {"title": report.name, "status": report.status}
        if data and report.replaced and data.get("preview_state") != state:
            # The posted speakers and status were not based on this source, and would reset it.
            if data.get("status") == Fragment.Status.PRIVATE:
                initial["status"] = Fragment.Status.PRIVATE
                report = run_import(
                    options=replace(defaults, status=initial["status"]), dry_run=True
                )
            report.notes.insert(0, REPLACEMENT_NOTE.format(report.name))
            data = None
        form = SourcePreviewForm(data, report.speakers, **initial)
        if form.is_valid():
            names = ("title", "status", "replace", "keep_both")
            options = sources.SourceOptions(
                speakers=form.get_corrections(), **{name: form.cleaned_data[name] for name in names}
            )
            with capture_form_errors(form):
                report = run_import(options=options, dry_run=not is_confirmed(data, state))
        if not report.dry_run:
            return ImportResult(
                f"Imported {report.name}. New fragments: {len(report.added):,}, "
                f"{report.status}. Changed: {report.fragments_changed:,}. "
                f"Removed: {report.fragments_removed:,}."
            )
        fragments = report.added[:PREVIEW_FRAGMENT_COUNT]
        context = {"report": report, "fragments": fragments, "encoding": document.encoding}
        return Preview(form, context, "admin/interact/source_preview.html", state)


def _format_passage(turn: SourcePassage) -> dict[str, object]:
    """Add the variables that "admin/passages.html" expects."""
    key = turn.fragment_id
    location = Citation("", "", **get_location(turn)).place
    url = key and reverse("admin:signals_app_fragment_change", args=[key])
    return dict(turn) | {"key": key, "location": location, "url": url}


def _process_scan(caller: Caller, upload: Upload, data: QueryDict | None) -> Preview | ImportResult:
    form = RecordingImportForm(data, initial={"title": upload.name})
    del form.fields["attach_to"]
    if is_confirmed(data) and form.is_valid():
        options = sources.SourceOptions(**form.cleaned_data)
        job = scans.enqueue_scan(caller, upload.name, bytes(upload.content), options)
        return ImportResult(
            "It will be under Sources when this job is done.", job.get_absolute_url()
        )
    return Preview(form, {"summary": "This is a scan. A job reads it by OCR, as pending passages."})


def _hash_replaced_source(report: sources.SourceReport) -> str:
    """Return a digest of the settings that the import inherits, or "" for a new source."""
    settings = repr((report.id, report.speakers, report.status))
    return hashlib.sha256(settings.encode()).hexdigest() if report.replaced else ""


register_internal_models(Removal, SearchEntry, Transcript)
