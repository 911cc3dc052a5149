"""Formatting nodes for display."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice

from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.text import capfirst

from core.admin.display import render_badge
from oi_app.models import Node

TITLE_KEYS = ("name", "title", "term", "label", "heading")
UUID_PATTERN = re.compile(r"[0-9a-f-]{32,36}")


def format_key(key: str) -> str:
    return capfirst(key.replace("_", " ").strip()) or "Unnamed"


def render_json(value: object) -> str:
    """Render a JSON value as HTML: an object as a `<dl>`, an array as a `<ul>`."""
    if value is None or value in ("", [], {}):
        return format_html('<span class="quiet">{}</span>', "Empty")
    if isinstance(value, dict):
        pairs = ((format_key(key), render_json(child)) for key, child in value.items())
        return format_html("<dl>{}</dl>", format_html_join("", "<dt>{}</dt><dd>{}</dd>", pairs))
    if isinstance(value, list):
        items = ([render_json(child)] for child in value)
        return format_html("<ul>{}</ul>", format_html_join("", "<li>{}</li>", items))
    if isinstance(value, bool):
        value = "Yes" if value else "No"
    return format_html('<span class="lines" dir="auto">{}</span>', value)


def _iter_strings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _iter_strings(child)
    elif isinstance(value, str) and value.strip():
        yield value


def summarize_node(node: Node) -> tuple[str, str]:
    """Return the node's title, and an excerpt of its other strings."""
    data = json.loads(node.data)
    fields = data if isinstance(data, dict) else {}
    names = (name for key in TITLE_KEYS for name in _iter_strings(fields.get(key)))
    is_id_generated = node.document_id or UUID_PATTERN.fullmatch(node.public_id)
    texts = (truncate_text(text, 60) for text in _iter_strings(data) if is_id_generated)
    title = next(chain(names, texts), node.public_id)
    others = (text[:300] for text in _iter_strings(data) if text != title)
    return title, " · ".join(islice(others, 10))


def format_choice_label(node: Node) -> str:
    title, excerpt = summarize_node(node)
    return truncate_text(": ".join(filter(None, [truncate_text(title, 30), excerpt])), 90)


def truncate_text(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def render_validity_tag(node: Node) -> str:
    now = timezone.now()
    if node.valid_to and node.valid_to <= now:
        return render_badge("No longer valid", "warning")
    if node.valid_from and node.valid_from > now:
        return render_badge("Not yet valid", "warning")
    return render_badge("Valid now", "good")


def build_node_url(node: Node) -> str:
    """Return the node's admin URL, or "" for a placeholder."""
    return "" if node.placeholder else reverse("admin:oi_app_node_change", args=[node.pk])


def build_passage_url(node: Node) -> str:
    """Return the URL of the node's document at this passage, or "" if it has no document."""
    if not node.document_id:
        return ""
    route, query = "admin:oi_app_document_change", {"passage": node.pk}
    return reverse(route, args=[node.document_id], query=query, fragment="cited")


def render_node_link(node: Node) -> str:
    name = truncate_text(summarize_node(node)[0], 80)
    if node.placeholder:
        return format_html("{} {}", name, render_badge("Not in memory"))
    return format_html('<a href="{}">{}</a>', build_node_url(node), name)
