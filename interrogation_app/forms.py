"""The forms with which staff and stakeholders answer questions, and add their own."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import get_args

from django import forms

from core.errors import Forbidden
from core.http.forms import MultilineCharField
from core.models import build_choices
from interrogation_app.answer_text import join_sentences
from interrogation_app.choices import StatementKind
from interrogation_app.limits import ANSWER_LENGTH, QUESTION_LENGTH
from interrogation_app.services.answers import AnswerInput, build_answer
from interrogation_app.services.transcripts import AnswerView, Entry

SKIP = "skip"


class AnswerForm(forms.Form):
    """Its fields are named `FIELD-ID`, where ID is the question's."""

    choice = forms.ChoiceField()
    answer = MultilineCharField(required=False, widget=forms.Textarea({"rows": 2, "dir": "auto"}))
    reason = MultilineCharField(
        required=False,
        max_length=ANSWER_LENGTH,
        widget=forms.Textarea({"rows": 1, "dir": "auto"}),
    )
    seen = forms.CharField(required=False)

    def __init__(self, entry: Entry, data: Mapping[str, str] | None = None) -> None:
        self.entry, self.question = entry, entry.question
        # The answer that this form would supersede, and the one that it starts from.
        self.standing = next((view for view in entry.standing if not view.answer.skipped), None)
        self.draft = self.standing or entry.previous
        self.error_code = ""
        super().__init__(data, initial=self._get_initial(self.draft))
        options = enumerate(self.question.suggested_answers)
        choices = [*options, (SKIP, "Skip it: nobody can say yet"), ("", "In my own words, below")]
        self.fields["choice"] = forms.ChoiceField(
            required=False, widget=forms.RadioSelect, choices=choices
        )
        # The values that the page showed, which may be those of an answer superseded since.
        views = filter(None, (*entry.answers, entry.previous))
        seen = next((view for view in views if str(view.answer.pk) == self["seen"].data), None)
        self.shown = self._get_initial(seen)
        self.shown_before_ruling = self._get_initial(seen, removed=())

    def add_prefix(self, field_name: str) -> str:
        return f"{field_name}-{self.question.pk}"

    def _get_initial(
        self, view: AnswerView | None, removed: Collection[str] = ("overruled", "superseded")
    ) -> dict[str, str]:
        """Return the field values for editing `view`, without statements of a `removed` status."""
        if view is None or self.question.frame["clash"]:
            return {"choice": "", "answer": "", "reason": ""}
        answer, options = view.answer, self.question.suggested_answers
        texts = [each.text for each in view.statements if each.status not in removed]
        is_whole = len(texts) == len(view.statements) and len(answer.options) < 2
        has_option = bool(texts and answer.options and texts[0] in options)
        text = answer.addition if answer.options else answer.text
        return {
            "choice": str(options.index(texts[0])) if has_option else "",
            "answer": text if is_whole else join_sentences(texts[has_option:]),
            "reason": answer.notes,
        }

    def _has_edited(self, name: str) -> bool:
        return (self[name].data or "").split() not in ([], self.shown[name].split())

    @property
    def is_filled_in(self) -> bool:
        posted = {name: (self[name].data or "").split() for name in self.shown}
        is_unchanged = any(
            posted == {name: value.split() for name, value in shown.items()}
            for shown in (self.shown, self.shown_before_ruling)
        )
        return bool(posted["choice"] or posted["answer"]) and not is_unchanged

    def clean(self) -> None:
        super().clean()
        choice = self.cleaned_data.get("choice")
        # Skipping, or choosing an option where there was none, discards the unedited text.
        is_replaced = choice == SKIP or (choice and not self.shown["choice"])
        if is_replaced and not self._has_edited("answer"):
            self.cleaned_data["answer"] = ""
        if (length := len(self.cleaned_data.get("answer", ""))) and choice == SKIP:
            self.add_error("answer", "Write an answer or skip the question, not both.")
        elif length > ANSWER_LENGTH:
            problem = f"This is {length:,} characters long. An answer can hold {ANSWER_LENGTH:,}."
            self.add_error("answer", problem)

    def get_input(self) -> AnswerInput:
        choice, text, reason, seen = (self.cleaned_data[name] for name in self.fields)
        option = self.question.suggested_answers[int(choice)] if choice.isdecimal() else ""
        return AnswerInput(self.question.pk, text, reason, choice == SKIP, seen, option)

    def is_duplicate(self) -> bool:
        text = build_answer(self.question, self.get_input()).text
        return any(view.answer.text == text for view in self.entry.standing)


def bind_answer_forms(entries: Sequence[Entry], data: Mapping[str, str]) -> list[AnswerForm]:
    """Return a form for each question answered in `data`, all of which must be in `entries`."""
    names = [name.partition("-") for name in data if data[name].strip()]
    ids = {id for field, _, id in names if field in ("choice", "answer")}
    bound = [AnswerForm(entry, data) for entry in entries if str(entry.question.pk) in ids]
    if len(bound) < len(ids):
        raise Forbidden("One of these questions cannot be answered here, so nothing was saved.")
    return [form for form in bound if form.is_filled_in]


def bind_unsaved_forms(
    entries: Sequence[Entry], data: Mapping[str, str], error_codes: Mapping[object, str] | None
) -> list[AnswerForm]:
    """Return the forms that `error_codes` lists, or all if it is None as nothing was saved."""
    bound = bind_answer_forms(entries, data)
    for form in bound:
        form.error_code = (error_codes or {}).get(form.question.pk, "")
    return [form for form in bound if form.error_code or error_codes is None]


def list_answer_forms(
    entries: Iterable[Entry], unsaved: Collection[AnswerForm], revised_id: str = ""
) -> list[AnswerForm]:
    """Return `unsaved`, then a form for each answer to revise, then one for each open question."""
    unsaved_questions = {form.question for form in unsaved}
    listed = [
        entry
        for entry in entries
        if entry.question not in unsaved_questions
        if entry.question.is_open
        or str(entry.question.pk) == revised_id
        or any(view.needs_revision for view in entry.standing)
    ]
    return [*unsaved, *map(AnswerForm, sorted(listed, key=lambda entry: entry.question.is_open))]


class StatementForm(forms.Form):
    text = MultilineCharField(
        label="Statement",
        required=False,
        max_length=ANSWER_LENGTH,
        widget=forms.Textarea({"rows": 3, "dir": "auto"}),
    )
    kind = forms.ChoiceField(
        label="File it as", choices=build_choices(get_args(StatementKind)), required=False
    )


class QuestionForm(forms.Form):
    question = MultilineCharField(
        max_length=QUESTION_LENGTH, widget=forms.Textarea({"rows": 2, "dir": "auto"})
    )
    target_audience = forms.ChoiceField(
        label="Who should answer",
        choices=[("both", "Anyone"), ("pm", "Product"), ("dev", "Development")],
    )
