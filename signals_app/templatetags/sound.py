"""Audio players. Each tag renders nothing if the fragment has no playable audio."""

from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html

from signals_app.models import Fragment
from signals_app.services import audio_clips

register = template.Library()

PLAYER_HTML = '<audio controls preload="none" aria-label="Hear this passage" src="{}"></audio>'


@register.simple_tag(takes_context=True)
def reader_sound(context: Any, fragment_id: object) -> str:
    link = getattr(context.get("view"), "link", None)
    held = Fragment.objects.filter(pk=str(fragment_id), source__recording__isnull=False)
    if link and (fragment := held.first()) and audio_clips.locate_clip(fragment, for_staff=False):
        return format_html(PLAYER_HTML, reverse("read-sound", args=[link.token, fragment_id]))
    return ""


@register.simple_tag
def staff_sound(fragment: Fragment | None) -> str:
    if not (fragment and (clip := audio_clips.locate_clip(fragment, for_staff=True))):
        return ""
    query, notice = {"fragment": str(fragment.pk)}, audio_clips.describe_audio_restriction(fragment)
    url = reverse("admin:signals_app_recording_sound", args=[clip[0].pk], query=query)
    return format_html(f'<p>{PLAYER_HTML}</p><p class="quiet">{{}}</p>', url, notice)
