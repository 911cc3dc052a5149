"""Helpers that Interrogation's model admins share."""

from django.http import HttpResponseRedirect
from django.urls import reverse

LARGE_EPIC_FIELDS = ("content", "codebase_context")


def to_session(session_id: object, anchor: str = "") -> HttpResponseRedirect:
    url = reverse("admin:interrogation_app_session_change", args=[session_id])
    return HttpResponseRedirect(f"{url}#{anchor}" if anchor else url)
