"""The list cell, form field and filter that Interact's model admins share."""

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db.models import ForeignKey, Model, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.text import Truncator

from core.admin.forms import get_visible_records
from core.admin.widgets import SafeAutocompleteSelect
from signals_app.models import Fragment, Signal

EXCERPT_LENGTH = 240
PROMPT_PREVIEW_LENGTH = 120


def render_fragment_summary(fragment: Fragment) -> str:
    """Return a list cell. A pending fragment is shown whole, since it can be published there."""
    is_pending = fragment.status == Fragment.Status.PENDING
    text = fragment.content if is_pending else Truncator(fragment.content).chars(EXCERPT_LENGTH)
    speaker = ", ".join(filter(None, [fragment.contributor_name, fragment.contributor_relation]))
    attribution = " · ".join(filter(None, [speaker or "Unsigned", str(fragment.citation or "")]))
    summary = format_html('<span class="words">{}</span><br>{}', text, attribution)
    if not fragment.prompt:
        return summary
    prompt = fragment.prompt[-PROMPT_PREVIEW_LENGTH:]
    prompt = prompt if prompt == fragment.prompt else f"… {prompt.partition(' ')[2] or prompt}"
    return format_html('<span class="quiet">Asked: {}</span><br>{}', prompt, summary)


def build_signal_field(
    request: HttpRequest, field: ForeignKey, label: str, **filters: object
) -> forms.ModelChoiceField[Signal]:
    """Return an autocomplete field for one signal. `field` is any foreign key to `Signal`."""
    widget = SafeAutocompleteSelect(field, admin.site)
    signals = get_visible_records(request, Signal).filter(**filters)
    errors = {"invalid_choice": "Choose a signal of the same account."}
    return forms.ModelChoiceField(signals, label=label, widget=widget, error_messages=errors)


class SignalFilter(admin.SimpleListFilter):
    """Lists only the record named in the URL, as there may be thousands."""

    title = parameter_name = "signal"
    model: type[Model] = Signal

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, str]]:
        if not self.value():
            return []
        try:
            self.selected = get_visible_records(request, self.model).filter(pk=self.value()).first()
        except ValidationError:
            self.selected = None
        return [(str(self.value()), str(self.selected or "Unknown"))]

    def queryset(self, request: HttpRequest, records: QuerySet[Model]) -> QuerySet[Model]:
        if not self.value():
            return records
        return self.filter_records(records, self.selected) if self.selected else records.none()

    def filter_records(self, records: QuerySet[Model], selected: Model) -> QuerySet[Model]:
        return records.filter(**{self.parameter_name: selected})
