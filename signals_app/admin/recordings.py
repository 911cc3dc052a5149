"""Importing a recording, and reviewing its passages against the audio."""

import io
from collections.abc import Iterator, Sequence
from typing import cast
from urllib.parse import urlencode

from django import forms
from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect

from core.accounts import get_record
from core.admin.base import READ_ONLY, ScopedAdmin, get_staff_caller, register_internal_models
from core.admin.forms import get_form_data
from core.admin.imports import ImportResult, Preview, is_confirmed
from core.admin.routes import record_route
from core.http.forms import MultilineCharField, OptimisticLockForm, capture_form_errors
from core.jobs.models import Upload
from core.speech import audio
from core.speech.responses import build_audio_response
from signals_app.citations import format_timestamp
from signals_app.models import (
    MAX_CONTENT_LENGTH,
    MAX_NAME_LENGTH,
    MAX_SOURCE_NAME_LENGTH,
    Fragment,
    Recording,
    RecordingPiece,
    Source,
)
from signals_app.services import audio_clips, recordings, transcript_review
from signals_app.services.sources import SourceOptions
from signals_app.services.transcript_review import INTERVIEWER_VERDICT, PassageReview

PASSAGE_PAGE_SIZE = 20
REVIEW_STATUS_CHOICES = [
    ("pending", "Not checked yet"),
    ("published", "Checked: publish it"),
    (INTERVIEWER_VERDICT, "The interviewer's words"),
    ("private", "Withdraw it"),
]


class RecordingImportForm(forms.Form):
    attach_to = forms.ModelChoiceField(
        Source.objects.none(),
        required=False,
        label="Its transcript",
        empty_label="None: transcribe it",
        help_text="If you have imported one, its passages are matched to the sound.",
    )
    title = forms.CharField(
        label="Name", max_length=MAX_SOURCE_NAME_LENGTH, help_text="If it is new."
    )
    contributor = forms.CharField(label="Who speaks", max_length=MAX_NAME_LENGTH, required=False)


def process_recording(
    request: HttpRequest, upload: Upload, data: QueryDict | None
) -> Preview | ImportResult:
    """Preview only the duration, since a transcript would take as long as the import."""
    file = io.BytesIO(upload.content)
    seconds = audio.read_header_duration(file)
    initial = {"title": upload.name, "attach_to": request.GET.get("source")}
    form = RecordingImportForm(data, initial=initial)
    sources = Source.objects.filter(account=upload.account)
    cast(forms.ModelChoiceField, form.fields["attach_to"]).queryset = sources
    if is_confirmed(data) and form.is_valid():
        source = form.cleaned_data.pop("attach_to")
        caller = get_staff_caller(request, upload.account)
        options, source_id = SourceOptions(**form.cleaned_data), str(source.pk) if source else ""
        with capture_form_errors(form):
            pending = recordings.RecordingImport(caller, upload.name, file, options, source_id)
            job = pending.enqueue()
            return ImportResult(
                "It will be under Sources when this job is done.", job.get_absolute_url()
            )
    duration = f" of {format_timestamp(seconds)}" if seconds else ""
    summary = (
        f"This is a recording{duration}. Transcribing it can take about as long as it lasts. "
        "Its passages are then pending until someone has checked them."
    )
    return Preview(form, {"summary": summary})


class PassageReviewForm(OptimisticLockForm, forms.Form):
    def __init__(self, data: QueryDict | None, fragments: Sequence[Fragment]) -> None:
        attributes = {
            "content": "content",
            "contributor_name": "contributor_name",
            "verdict": "status",
        }
        initial = {
            f"{name}_{fragment.pk}": getattr(fragment, attributes[name])
            for fragment in fragments
            for name in attributes
        }
        super().__init__(data, initial=initial)
        self.fragments, self.names = fragments, tuple(attributes)
        for fragment in fragments:
            fields = (
                MultilineCharField(label="Words", max_length=MAX_CONTENT_LENGTH),
                forms.CharField(label="Speaker", max_length=MAX_NAME_LENGTH, required=False),
                forms.ChoiceField(
                    label="This passage", choices=REVIEW_STATUS_CHOICES, widget=forms.RadioSelect
                ),
            )
            fields[0].widget.attrs["rows"] = min(2 + len(fragment.content) // 70, 12)
            self.fields |= {
                f"{name}_{fragment.pk}": field
                for name, field in zip(attributes, fields, strict=True)
            }

    def iter_rows(self) -> Iterator[tuple[Fragment, list[forms.BoundField]]]:
        for fragment in self.fragments:
            yield fragment, [self[f"{name}_{fragment.pk}"] for name in self.names]

    def get_reviews(self) -> list[PassageReview]:
        return [
            PassageReview(str(fragment.pk), *(self.cleaned_data[field.name] for field in fields))
            for fragment, fields in self.iter_rows()
            if any(field.name in self.changed_data for field in fields)
        ]


class PassageSplitForm(forms.Form):
    first_words = forms.CharField(label="First words of the second part", max_length=200)
    seconds = forms.FloatField(
        label="Their start in this player, in seconds",
        required=False,
        help_text="Optional between two sentences that a machine has timed.",
    )


def warn_of_restricted_audio(request: HttpRequest, fragments: Sequence[Fragment]) -> None:
    for fragment in fragments:
        if notice := audio_clips.describe_audio_restriction(fragment):
            messages.warning(request, f"“{fragment}”: {notice}")


@admin.register(Recording)
class RecordingAdmin(ScopedAdmin[Recording]):
    """Reached from a source or a fragment, and open to those who may work on fragments."""

    is_listed = False
    disabled_permissions = [*READ_ONLY, "view"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Recording]:
        return super().get_queryset(request).filter(source__isnull=False)

    @record_route("sound", "signals_app.view_fragment")
    def serve_audio(self, request: HttpRequest, recording: Recording) -> HttpResponse:
        fragments = Fragment.objects.filter(source=recording.source_id)
        fragment = get_record(fragments, request.GET.get("fragment"))
        return build_audio_response(request, audio_clips.extract_clip(fragment, for_staff=True))

    @record_route("check", "signals_app.change_fragment")
    def check_passages(self, request: HttpRequest, recording: Recording) -> HttpResponse:
        fragments = transcript_review.list_reviewable_passages(cast(Source, recording.source))
        # Withdrawn fragments are counted, so that page boundaries do not move.
        page = Paginator(fragments, PASSAGE_PAGE_SIZE).get_page(request.GET.get("p"))
        form = PassageReviewForm(
            get_form_data(request),
            [fragment for fragment in page if not audio_clips.is_silenced(fragment)],
        )
        if form.is_valid():
            with capture_form_errors(form):
                caller = get_staff_caller(request, recording.account)
                reviewed = transcript_review.apply_passage_reviews(
                    caller=caller, source_id=recording.source_id, reviews=form.get_reviews()
                )
                warn_of_restricted_audio(request, reviewed)
                next_url = f"{request.path}?p={page.number + page.has_next()}"
                return self.finish_change(request, recording, "Saved.", next_url)
        context = {
            "form": form,
            "passages": page,
            "pending": sum(each.status == Fragment.Status.PENDING for each in fragments),
            "recording": recording,
            "opts": Source._meta,
        }
        title = f"Check {recording.source}"
        return self.render_page(request, "admin/interact/recording_check.html", title, **context)

    @record_route("split", "signals_app.change_fragment", "signals_app.add_fragment")
    def split_passage(self, request: HttpRequest, recording: Recording) -> HttpResponse:
        fragments = Fragment.objects.filter(source=recording.source_id)
        fragment = get_record(fragments, request.GET.get("fragment"))
        form = PassageSplitForm(get_form_data(request))
        if form.is_valid():
            with capture_form_errors(form):
                caller = get_staff_caller(request, recording.account)
                transcript_review.split_passage(
                    caller=caller, fragment_id=fragment.pk, **form.cleaned_data
                )
                query = urlencode({"p": request.GET.get("p", 1)})
                url = f"{self.get_admin_url('check', recording.pk)}?{query}"
                return self.finish_change(request, recording, "Split. Check both parts.", url)
        context = {"form": form, "fragment": fragment, "opts": Source._meta}
        template = "admin/interact/recording_split.html"
        return self.render_page(request, template, "Split a passage", **context)

    @record_route("erase", "signals_app.delete_source")
    def erase_recording(self, request: HttpRequest, recording: Recording) -> HttpResponse:
        form = forms.Form(get_form_data(request))
        if form.is_valid():
            caller = get_staff_caller(request, recording.account)
            recordings.delete_recording(caller=caller, source_id=recording.source_id)
            self.log_deletions(request, [recording])
            self.message_user(request, "The recording is erased.")
            return redirect("admin:signals_app_source_change", recording.source_id)
        lead = "The audio is deleted permanently. The transcript is kept."
        title = f"Erase the recording of {recording.source}"
        return self.render_form_page(request, title, form, "Erase it", lead=lead, opts=Source._meta)


register_internal_models(RecordingPiece)
