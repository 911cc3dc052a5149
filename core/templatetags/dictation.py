from typing import Any

from django import template
from django.forms import BoundField

register = template.Library()


@register.inclusion_tag("pages/dictation.html", takes_context=True)
def dictation(context: Any, field: BoundField) -> dict[str, Any]:
    """Buttons that fill a text field from speech, on a page that has a `DictationPage` below it."""
    from core import speech
    from core.speech.dictation import MAX_DURATION_SECONDS

    address = f"{context['view'].request.path}/transcribe" if speech.is_available() else ""
    return {"field": field, "address": address, "longest": MAX_DURATION_SECONDS}
