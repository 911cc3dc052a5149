"""Parses only JSON that both databases can store and that can be serialized again."""

import json
import math
from typing import Any

from core.errors import MalformedBody
from core.limits import MAX_JSON_DEPTH

MAX_DEPTH_MESSAGE = f"The JSON is nested more than {MAX_JSON_DEPTH} levels deep."


def _parse_finite_float(literal: str) -> float:
    number = float(literal)
    if not math.isfinite(number):
        raise MalformedBody("The JSON contains NaN, Infinity or a number too large for a float.")
    return number


def validate_json(value: object) -> None:
    """Reject nesting beyond MAX_JSON_DEPTH, and lone surrogates, which UTF-8 cannot encode."""
    level = [value]
    for depth in range(MAX_JSON_DEPTH + 1):
        next_level: list[object] = []
        for item in level:
            if isinstance(item, str):
                _check_text(item)
            elif isinstance(item, dict | list):
                if depth == MAX_JSON_DEPTH:
                    raise MalformedBody(MAX_DEPTH_MESSAGE)
                next_level.extend(item)
                if isinstance(item, dict):
                    next_level.extend(item.values())
        level = next_level


def _check_text(text: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise MalformedBody(
            "The JSON contains a lone surrogate, which is invalid in UTF-8."
        ) from None


def loads(source: str | bytes) -> Any:
    try:
        value = json.loads(
            source, parse_float=_parse_finite_float, parse_constant=_parse_finite_float
        )
    except RecursionError:
        raise MalformedBody(MAX_DEPTH_MESSAGE) from None
    except ValueError as error:
        raise MalformedBody(f"This is not valid JSON: {error}.") from None
    validate_json(value)
    return value
