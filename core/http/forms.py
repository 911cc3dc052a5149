"""Form helpers that the admin and the link pages share."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django import forms
from django.forms.utils import pretty_name
from django.utils.html import format_html
from django.utils.text import Truncator, camel_case_to_spaces

from core.errors import SoundingsError
from core.hooks import get_staff_message

CONFLICT_MESSAGE = (
    "Nothing was saved, because this was changed elsewhere after you opened it: {}. Below are your "
    "own changes and the newer ones together. Check them, and save again."
)
FORMSET_CONFLICT_MESSAGE = (
    "Nothing was saved, because this was changed elsewhere after you opened it: {}. That part is "
    "shown as it now is. Check it, and save again."
)


class MultilineCharField(forms.CharField):
    """Browsers send each line break as CRLF, which must not count as two characters or an edit."""

    widget = forms.Textarea

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.to_python(initial), data)

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        # Given `maxlength`, a browser silently truncates pasted text.
        return {}


class OptimisticLockForm(forms.BaseForm):
    """Rejects a submission if a field's stored value has changed since the form was rendered.

    Pass the record's values as `initial` on POST too, and render `version_input` in the template.
    """

    def version_input(self) -> str:
        hashes = {
            field.name: _hash_value(_get_stored_value(field))
            for field in self._get_editable_fields()
        }
        name = self.add_prefix("_seen")
        return format_html('<input type="hidden" name="{}" value="{}">', name, json.dumps(hashes))

    def full_clean(self) -> None:
        submitted_hashes = self._get_submitted_hashes()
        stale_fields = [
            field
            for field in (self._get_editable_fields() if submitted_hashes else [])
            if submitted_hashes.get(field.name, _hash_value(""))
            != _hash_value(_get_stored_value(field))
        ]
        # Resubmitting must not restore old values in fields that this user did not edit.
        unedited_fields = [
            field
            for field in stale_fields
            if submitted_hashes.get(field.name, _hash_value("")) == _hash_value(field.data)
        ]
        self._reset_to_stored_values(unedited_fields)
        super().full_clean()
        if stale_fields:
            self.add_error(
                None, CONFLICT_MESSAGE.format(", ".join(str(field.label) for field in stale_fields))
            )
        for field in (field for field in stale_fields if field not in unedited_fields):
            stored_text = Truncator(_normalize_value(_get_stored_value(field))).chars(300)
            self.add_error(
                field.name, f"It now holds “{stored_text}”." if stored_text else "It is now empty."
            )

    def _get_editable_fields(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if not field.field.disabled]

    def _get_submitted_hashes(self) -> dict[str, str]:
        with suppress(ValueError, TypeError, RecursionError):
            return dict(json.loads(self.data.get(self.add_prefix("_seen"), "")))
        return {}

    def _reset_to_stored_values(self, fields: list[forms.BoundField]) -> None:
        for field in fields:
            data = self.data.copy()  # type: ignore[attr-defined]
            value = _get_stored_value(field)
            data.setlist(
                field.html_name, value if isinstance(value, list) else [_normalize_value(value)]
            )
            self.data = data


def _get_stored_value(field: forms.BoundField) -> Any:
    return field.field.prepare_value(field.initial)


def _normalize_value(value: Any) -> str:
    """Return the same string for a stored value and for its submitted form value."""
    if isinstance(value, list | tuple):
        return ", ".join(sorted(map(_normalize_value, value)))
    return "" if value is None or value is False else str(value).replace("\r\n", "\n").strip()


def _hash_value(value: Any) -> str:
    return hashlib.sha256(_normalize_value(value).encode()).hexdigest()[:12]


def hash_formset(formset: forms.BaseFormSet) -> str:
    return _hash_value(
        [
            _hash_value(str([_normalize_value(_get_stored_value(field)) for field in row]))
            for row in formset.initial_forms
        ]
    )


def add_optimistic_locking(form: type[forms.BaseForm]) -> Any:
    return (
        form
        if issubclass(form, OptimisticLockForm)
        else type(form.__name__, (OptimisticLockForm, form), {})
    )


def format_form_error(error: SoundingsError, form: forms.BaseForm | None = None) -> str:
    """Return `error.message` with each API field path replaced by the field's label."""
    message = get_staff_message(error.details) or error.message
    for path in error.fields or ():
        leaf = next(
            (segment for segment in reversed(path.split(".")) if not segment.isdecimal()), path
        )
        name = camel_case_to_spaces(leaf).replace(" ", "_").removesuffix("_id")
        label = form[name].label if form and name in form.fields else pretty_name(name)
        message = message.replace(f"{path}: ", f"{label}: ")
    return message


@contextmanager
def capture_form_errors(form: forms.BaseForm) -> Iterator[None]:
    """Add a SoundingsError to `form` as a non-field error, which preserves the input."""
    try:
        yield
    except SoundingsError as error:
        form.add_error(None, format_form_error(error, form))
