"""Parsing and formatting of a node's `metadata.source`."""

import re
from typing import Any

from oi_app.governance.cif import MASK, mask_secrets
from oi_app.graph.passages import is_edited

REQUIRED_KEYS = ("document", "heading", "page", "speaker", "time")
OPTIONAL_KEYS = ("line", "start_seconds", "end_seconds", "machine_read")
_MAX_VALUE_LENGTH = 1000


def extract_source(node_id: str, metadata: dict[str, Any], data: object) -> dict[str, Any] | None:
    """A string source is treated as the document's name."""
    stated = metadata.get("source")
    parts = stated if isinstance(stated, dict) else {"document": stated}
    if isinstance(data, dict) and "speaker" in data:
        parts = {"speaker": data["speaker"]} | parts
    known: dict[str, Any] = {
        name: mask_secrets(value)[:_MAX_VALUE_LENGTH] if isinstance(value, str) else value
        for name in (*REQUIRED_KEYS, *OPTIONAL_KEYS)
        if isinstance(value := parts.get(name), str | int | float)
    }
    if is_edited(node_id, parts.get("document"), data):
        # The file does not have this text, so no position in the file is cited.
        known = {name: known.get(name) for name in ("document", "heading")} | {"edited": True}
    return dict.fromkeys(REQUIRED_KEYS) | known if known else None


def get_line_map(metadata: dict[str, Any]) -> str | None:
    source = metadata.get("source")
    line_map = source.get("line_map") if isinstance(source, dict) else None
    return line_map if isinstance(line_map, str) else None


def locate_quote(quote: str, data: object, line_map: str) -> dict[str, int]:
    """Return the line and page on which `quote` starts, from `passages.format_line_map`."""
    text = data.get("text") if isinstance(data, dict) else None
    # `quote` is cut from the masked text, and the offsets refer to the stored text.
    fragment = next(filter(str.strip, quote.split(MASK)), "").strip()
    quote_offset = text.find(fragment) if isinstance(text, str) else -1
    position = {}
    for offset, line, page in re.findall(r"(\d{1,9}):(\d{0,9}):(\d{0,9})", line_map):
        if int(offset) <= quote_offset:
            position = {key: int(n) for key, n in (("line", line), ("page", page)) if n}
    return position


def format_source(cited: dict[str, Any]) -> str:
    """Such as "guide.md, line 12, Billing > Refunds", for a citation or an answer."""
    source = cited["source"] or {}
    location = [f"{unit} {source[unit]}" for unit in ("page", "line") if source.get(unit)][:1]
    start = source.get("document") or cited["node_id"]
    if source.get("edited"):
        start = f"{start} (edited since it was ingested)"
    parts = [start, *location, source.get("heading"), source.get("speaker"), source.get("time")]
    parts += ["machine-read"] * bool(source.get("machine_read"))
    return ", ".join(str(part) for part in parts if part)


def format_answer(answer: dict[str, Any]) -> str:
    """Include the node's date, which a relative time such as "last Tuesday" needs."""
    text = answer["text"]
    if answer["from_date"]:
        return f"{text} (the date of the record)"
    return f"{text} (as of {answer['date'][:10]})" if answer["date"] else text
