"""Bounds the size of a tool result, which must fit in the agent's context window."""

from collections.abc import Callable, Container
from typing import cast

from core.schemas import JsonObject


def truncate_result(
    result: JsonObject,
    *,
    max_items: int,
    describe_truncation: Callable[[str, int], JsonObject],
    max_characters: int | None = None,
    exempt_lists: Container[str] = (),
) -> JsonObject:
    """Truncate strings to `max_characters`, and lists not in `exempt_lists` to `max_items`.

    `describe_truncation(name, length)` returns the fields to add beside a truncated list.
    """

    def truncate(value: object) -> object:
        if isinstance(value, str) and max_characters and len(value) > max_characters:
            return f"{value[:max_characters]}…"
        if isinstance(value, list):
            return [truncate(item) for item in value]
        if not isinstance(value, dict):
            return value
        truncated: JsonObject = {}
        for name, child in value.items():
            if isinstance(child, list) and len(child) > max_items and name not in exempt_lists:
                truncated[name] = truncate(child[:max_items])
                truncated |= describe_truncation(name, len(child))
            else:
                truncated[name] = truncate(child)
        return truncated

    return cast(JsonObject, truncate(result))
