"""The page that a contributor's link opens."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from core.http.forms import MultilineCharField
from core.speech.dictation import DictationPage
from signals_app.forms import YearValidationForm
from signals_app.models import MAX_CONTENT_LENGTH, MAX_NAME_LENGTH, SharedLink
from signals_app.pages.base import SignalPage
from signals_app.services.contributions import submit_contribution
from signals_app.services.masking import load_mask
from signals_app.synthesis.constellation import Constellation
from signals_app.synthesis.quotes_engine import build_empty_sections


class RecollectionForm(YearValidationForm, forms.Form):
    content = MultilineCharField(
        label="What do you remember?",
        max_length=MAX_CONTENT_LENGTH,
        error_messages={
            "required": "Please write a few words here.",
            "max_length": "This is %(show_value)d characters long, and one recollection can hold "
            "%(limit_value)d. You could send it in two parts.",
        },
    )
    differs = forms.BooleanField(label="This differs from what others saw", required=False)
    contributor_name = forms.CharField(
        label="Your name", max_length=MAX_NAME_LENGTH, required=False
    )
    contributor_relation = forms.CharField(
        label="How you knew them",
        help_text="Such as sister, neighbour or colleague.",
        max_length=MAX_NAME_LENGTH,
        required=False,
    )
    year = forms.IntegerField(
        label="The year it happened", help_text="Roughly is fine.", required=False
    )


class ContributorPage(SignalPage):
    role = SharedLink.Role.CONTRIBUTOR
    preserved_field_prefixes = ("content",)
    is_idempotent = True

    def get(self, request: HttpRequest) -> HttpResponse:
        if "sent" in request.GET:
            return self.show("thanks.html")
        is_masked = load_mask(self.caller.account).label(self.link.label) != self.link.label
        signed = {"contributor_name": "" if is_masked else self.link.label}
        return self._render_form(RecollectionForm(initial=signed, label_suffix=""))

    def post(self, request: HttpRequest) -> HttpResponse:
        form = RecollectionForm(request.POST, label_suffix="")
        if not form.is_valid():
            return self._render_form(form, status=400)
        submit_contribution(caller=self.caller, link=self.link, **form.cleaned_data)
        return redirect(f"{request.path}?sent")

    def _render_form(self, form: RecollectionForm, status: int = 200) -> HttpResponse:
        signal = self.link.signal
        invitation = build_empty_sections(Constellation(str(signal.pk), signal.label), "ask_score")[
            "invitation"
        ]
        return self.show("contributor.html", status, form=form, invitation=invitation)


class RecollectionDictationPage(DictationPage[SharedLink], ContributorPage):
    pass
