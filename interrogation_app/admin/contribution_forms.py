"""The fuller forms with which staff add a statement or a question."""

from typing import get_args

from django import forms

from core.http.forms import MultilineCharField
from core.models import build_choices
from interrogation_app.choices import Priority, StatementKind
from interrogation_app.forms import QuestionForm, StatementForm
from interrogation_app.limits import NAME_LENGTH


class StaffStatementForm(StatementForm):
    kind = forms.ChoiceField(
        label="File it as",
        required=False,
        choices=[
            ("", "A requirement, or as what it corrects"),
            *build_choices(get_args(StatementKind)),
        ],
    )
    replaces = forms.CharField(
        label="It corrects",
        required=False,
        help_text="A requirement’s id, such as REQ-003, or the words of a statement.",
    )
    stated_by = forms.CharField(max_length=NAME_LENGTH)


class StaffQuestionForm(QuestionForm):
    context = forms.CharField(label="Why it is asked", required=False)
    suggested_answers = MultilineCharField(
        required=False, help_text="One on each line.", widget=forms.Textarea({"rows": 3})
    )
    priority = forms.ChoiceField(choices=build_choices(get_args(Priority)), initial="important")
    asked_by = forms.CharField(max_length=NAME_LENGTH)

    def clean_suggested_answers(self) -> list[str]:
        return [
            line for line in self.cleaned_data["suggested_answers"].splitlines() if line.strip()
        ]
