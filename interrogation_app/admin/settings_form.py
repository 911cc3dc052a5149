"""A session's settings, chosen when it starts and changed later."""

from typing import Any, get_args

from django import forms

from core.http.forms import OptimisticLockForm
from core.models import build_choices
from interrogation_app.choices import Aggressiveness
from interrogation_app.limits import CONFIG_RANGES


def _build_integer_field(name: str, label: str, help_text: str = "") -> forms.IntegerField:
    minimum, maximum = CONFIG_RANGES[name]
    return forms.IntegerField(
        label=label, min_value=minimum, max_value=maximum, help_text=help_text
    )


class SettingsForm(OptimisticLockForm, forms.Form):
    questions_per_round = _build_integer_field("questions_per_round", "Questions in a round")
    max_rounds = _build_integer_field("max_rounds", "Most rounds")
    escape_threshold = _build_integer_field(
        "escape_threshold", "Clarity threshold", "The session is ready once clarity reaches this."
    )
    aggressiveness = forms.ChoiceField(
        choices=build_choices(get_args(Aggressiveness)),
        help_text="Low reports only definite contradictions; high, potential ones too.",
    )
    challenge_mode = forms.BooleanField(
        required=False, help_text="Also question the epic's assumptions, and offer alternatives."
    )
    use_memory = forms.BooleanField(
        required=False, help_text="Check it against remembered decisions and ingested documents."
    )
    share_memory = forms.BooleanField(
        required=False, help_text="Link holders also get the questions that quote the memory."
    )

    @property
    def arguments(self) -> dict[str, Any]:
        """The keyword arguments for `advance_session`."""
        config = dict(self.cleaned_data)
        switches = {
            name: config.pop(name) for name in ("challenge_mode", "use_memory", "share_memory")
        }
        return {**switches, "config": config}
