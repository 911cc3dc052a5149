"""The page on which a stakeholder answers the questions that are meant for their role."""

from collections.abc import Mapping, Sequence

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from core.http.forms import capture_form_errors
from core.links.pages import LinkPage
from core.speech.dictation import DictationPage
from interrogation_app.forms import (
    AnswerForm,
    QuestionForm,
    StatementForm,
    bind_answer_forms,
    bind_unsaved_forms,
    list_answer_forms,
)
from interrogation_app.limits import NAME_LENGTH
from interrogation_app.models import StakeholderLink
from interrogation_app.services import stakeholders
from interrogation_app.services.contributions import add_question, add_statement
from interrogation_app.services.transcripts import Entry, Transcript


class NameForm(forms.Form):
    name = forms.CharField(
        label="Your name",
        label_suffix="",
        help_text="It is shown beside your answers.",
        max_length=NAME_LENGTH,
        widget=forms.TextInput({"autocomplete": "name"}),
        error_messages={"required": "Please give your name."},
    )


class StakeholderPage(LinkPage[StakeholderLink]):
    preserved_field_prefixes = ("answer", "reason", "add-text", "add-question")

    def get_links(self) -> QuerySet[StakeholderLink]:
        return StakeholderLink.objects.select_related("session__account", "session__epic")

    def get(self, request: HttpRequest) -> HttpResponse:
        self._load_transcript()
        # The URL names an answer rather than its author, because a proxy would log the name.
        answers = list(self.link.session.answers.filter(link=self.link))
        sent = [answer for answer in answers if str(answer.pk) == request.GET.get("sent")]
        names = {answer.answered_by for answer in sent or answers}
        # If several people share the link, the visitor's name is unknown.
        name = self._label or (names.pop() if len(names) == 1 else "")
        name_form, additions = NameForm(initial={"name": name}), _build_addition_forms({})
        return self._render(name_form, name, additions, is_saved="sent" in request.GET)

    def post(self, request: HttpRequest) -> HttpResponse:
        self._load_transcript()
        data = request.POST.dict()
        name_form = NameForm({"name": self._label} if self._label else data)
        name = name_form.cleaned_data["name"] if name_form.is_valid() else ""
        filled = bind_answer_forms(self._list_entries(name), data)
        additions = _build_addition_forms(data)
        sent = [*filled, *(form for form in additions if form.is_bound)]
        if not sent:
            name_form.add_error(None, "Nothing was sent. Choose or write at least one answer.")
        is_valid = all(form.is_valid() for form in (name_form, *sent))
        error_codes: dict[object, str] | None = None
        if is_valid and self._is_over:
            # The submission that ended the session may arrive twice.
            error_codes = {form.question.pk: "OVER" for form in filled if not form.is_duplicate()}
        elif is_valid:
            with capture_form_errors(name_form):
                self._save_additions(additions, name)
                answers = [form.get_input() for form in filled]
                error_codes = stakeholders.submit_page_answers(
                    self.caller, self.link.session_id, answers, name, self.link
                )
        self._load_transcript()
        unsaved = bind_unsaved_forms(self._list_entries(name), data, error_codes)
        if is_valid and not unsaved and not any(form.is_bound for form in additions):
            last = self.link.session.answers.filter(link=self.link, answered_by=name).last()
            return redirect(f"{request.path}?sent={last.pk if last else ''}")
        is_saved = len(unsaved) < len(filled)
        return self._render(name_form, name, additions, is_saved, unsaved, 409 if is_valid else 400)

    def _save_additions(self, additions: list[forms.Form], name: str) -> None:
        """Save each bound form of `additions`, and replace it with an empty one."""
        statement, question = additions
        caller, id = self.caller, self.link.session_id
        if statement.is_bound:
            fields = statement.cleaned_data
            add_statement(caller=caller, session_id=id, stated_by=name, link=self.link, **fields)
            additions[0] = _build_addition_forms({})[0]
        if question.is_bound:
            add_question(caller=caller, session_id=id, asked_by=name, **question.cleaned_data)
            additions[1] = _build_addition_forms({})[1]

    def _load_transcript(self) -> None:
        self.link.session.refresh_from_db()
        self.transcript = Transcript(self.link.session)

    def _list_entries(self, name: str | None) -> list[Entry]:
        return stakeholders.list_link_entries(self.transcript, self.link, name)

    @property
    def _label(self) -> str:
        return self.link.label.strip()[:NAME_LENGTH]

    @property
    def _is_over(self) -> bool:
        return self.link.session.status in ("complete", "abandoned")

    def _render(
        self,
        name_form: NameForm,
        name: str,
        additions: list[forms.Form],
        is_saved: bool,
        unsaved: Sequence[AnswerForm] = (),
        status: int = 200,
    ) -> HttpResponse:
        entries = self._list_entries(name)
        context = {
            "view": self,
            "session": self.link.session,
            "name_form": name_form,
            "is_saved": is_saved,
            "unsaved": unsaved,
            "forms": list_answer_forms(entries, unsaved),
            "additions": additions,
            "is_adding": "add" in self.request.GET or any(form.is_bound for form in additions),
            "disputes": stakeholders.list_disputes(self.transcript, entries),
            "answered": [entry for entry in self._list_entries(None) if entry.standing],
        }
        template = "interrogation/over.html" if self._is_over else "interrogation/questions.html"
        return render(self.request, template, context, status=status)


def _build_addition_forms(data: Mapping[str, str]) -> list[forms.Form]:
    """Return the statement form and the question form, each bound if `data` has its text."""
    return [
        form(
            data if data.get(name, "").strip() else None, prefix="add", use_required_attribute=False
        )
        for form, name in ((StatementForm, "add-text"), (QuestionForm, "add-question"))
    ]


class SpokenAnswer(DictationPage[StakeholderLink], StakeholderPage):
    pass
