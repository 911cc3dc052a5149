"""Converts a JSON value's leaves to and from text fields, preserving its structure."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from core.errors import MalformedBody
from core.http import strict_json
from oi_app.json_encoding import encode_compact

Path = tuple[str | int, ...]

_BOOLEAN_VALUES = {"true": True, "yes": True, "false": False, "no": False}


def is_lines(value: object) -> bool:
    """Return whether `value` is a list that round-trips as one item per line."""
    return isinstance(value, list) and all(
        isinstance(item, str) and [item] == item.strip().splitlines() for item in value
    )


def _iter_children(value: dict[str, object] | list[object]) -> Iterable[tuple[str | int, object]]:
    return value.items() if isinstance(value, dict) else enumerate(value)


def iter_leaves(value: object, path: Path = ()) -> Iterator[tuple[Path, object]]:
    if isinstance(value, dict | list) and not is_lines(value):
        for step, child in _iter_children(value):
            yield from iter_leaves(child, (*path, step))
    else:
        yield path, value


def format_leaf(leaf: object) -> str:
    if isinstance(leaf, list):
        return "\n".join(leaf)
    return "" if leaf is None else leaf if isinstance(leaf, str) else encode_compact(leaf)


def _parse_leaf(text: str, previous: object) -> object:
    if isinstance(previous, list):
        return [line.strip() for line in text.splitlines() if line.strip()]
    # The node's page shows these as Yes and No.
    if isinstance(previous, bool) and text.lower() in _BOOLEAN_VALUES:
        return _BOOLEAN_VALUES[text.lower()]
    if previous is None or isinstance(previous, int | float):
        with suppress(MalformedBody):
            if isinstance(parsed := strict_json.loads(text), int | float):
                return parsed
    return text


def apply_edits(value: object, texts: Mapping[Path, str], path: Path = ()) -> Any:
    """Return `value` with the leaves in `texts` replaced. An empty text removes its leaf."""
    if path in texts:
        return _parse_leaf(texts[path], value)
    if not isinstance(value, dict | list):
        return value
    children = {
        step: apply_edits(child, texts, (*path, step))
        for step, child in _iter_children(value)
        if texts.get((*path, step)) != ""
    }
    return children if isinstance(value, dict) else list(children.values())
