"""Column parsers. Each raises `ValueError` with a message that follows the column's name."""

import datetime
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from signals_app import models
from signals_app.fuzzy_matching import fold

TRUE_VALUES = ("true", "yes", "y", "1", "1.0", "x", "✓", "✔")
FALSE_VALUES = ("false", "no", "n", "0", "0.0")
UNKNOWN_VALUES = ("?", "-", "n/a", "unknown", "not sure", "don't know")
MIN_PLAUSIBLE_YEAR = 1000
# What a workbook gives for a formula that has no value. No other text can hold a NUL.
UNEVALUATED_FORMULA = "\0formula"
# A form's "Timestamp" is the day it was sent, and Excel makes a date of pages "3-5".
_DATE = re.compile(r"\d{1,4}-\d\d?-\d{2,4}")


def _parse_text(limit: int, cell: str) -> str:
    if "\0" in cell:
        raise ValueError("holds a NUL character. Remove it")
    if len(cell) > limit:
        raise ValueError(f"is {len(cell):,} characters long, past the limit of {limit:,}")
    return cell


def _parse_choice(values: Sequence[str], cell: str) -> str | None:
    word = re.sub(r"[ -]", "", fold(cell))
    if word not in values:
        raise ValueError(f"is {cell[:40]!r}. Choose one of: {', '.join(values)}")
    return word


def _parse_effect(cell: str) -> str | None:
    is_null = fold(cell) in ("null", "none")
    return None if is_null else _parse_choice(models.MotifLink.Effect.values, cell)


def _parse_integer(cell: str, maximum: int = 999_999) -> int:
    # A column of numbers with gaps comes out of pandas as 1984.0.
    match = re.fullmatch(r"(\d{1,6})(\.0+)?", cell)
    if not match or not 1 <= int(match[1]) <= maximum:
        raise ValueError(f"is {cell[:40]!r}. Give a whole number up to {maximum}, or nothing")
    return int(match[1])


def _parse_boolean(cell: str) -> bool:
    """Parse the first clause only, so that "Yes, you may" is true."""
    answer = re.split(r"[,;!]|\.$| [-–—] ", fold(cell))[0]
    if answer not in TRUE_VALUES + FALSE_VALUES:
        raise ValueError(f"is {cell[:40]!r}. Give yes or no")
    return answer in TRUE_VALUES


def is_flag_column(value_counts: Mapping[str, int]) -> bool:
    """Return whether at least half of the cells are yes or no, or all are 0 or 1 with some 0."""
    flag_counts = {}
    for value, count in value_counts.items():
        with suppress(ValueError):
            _parse_boolean(value)
            flag_counts[value] = count
        # "No thanks" is too free in form to parse, but marks the column.
        if re.match(r"(?:yes|no)\s", value, re.IGNORECASE):
            flag_counts[value] = count
    if all(value[0].isdigit() for value in flag_counts):
        return len(flag_counts) == len(value_counts) and not all(map(_parse_boolean, flag_counts))
    return 2 * sum(flag_counts.values()) >= sum(value_counts.values())


def is_plausible_year(year: int) -> bool:
    return MIN_PLAUSIBLE_YEAR <= year <= datetime.date.today().year


def parse_year(cell: str, *, exact: bool) -> dict[str, Any]:
    """Return the year fields. Without `exact`, an implausible year such as 74 is an error."""
    if fold(cell) in UNKNOWN_VALUES:
        return {}
    if exact and re.fullmatch(r"\d+(\.0)?", cell):
        return {"year": _parse_integer(cell, models.MAX_YEAR)}
    if grouped := re.fullmatch(r"(\d)[,.'’\s]?(\d{3})(?:[.,]0+)?", cell):
        cell = grouped[1] + grouped[2]
    years = [int(digits) for digits in re.findall(r"(?<!\d)\d{4}(?!\d)", cell)]
    is_storable = (
        len(cell) <= models.MAX_APPROXIMATE_YEAR_LENGTH
        and "\0" not in cell
        and not cell.startswith("-")
    )
    if not (is_storable and years and all(map(is_plausible_year, years))):
        raise ValueError(
            f"is {cell[:40]!r}. Give a year that has come, in full, such as 1974, c. 1974 or 1970s"
        )
    return {"year": years[0]} | ({} if cell.isdecimal() else {"year_as_written": cell})


def _parse_page(cell: str) -> int:
    """Return the first number of a range such as "pp. 12-13"."""
    if _DATE.match(cell):
        raise ValueError("is a date")
    ungrouped = re.sub(r"(?<=^\d)[,.\s](?=\d{3}$)", "", cell[:40])
    return _parse_integer(re.sub(r"(?i)^(pp?|pages?|ll?|lines?)\.? ?|\s?[-–,].*", "", ungrouped))


def _parse_seconds(cell: str) -> float:
    start = re.sub(r"\s?[-–].*", "", cell[:40]).strip("[]() ").replace(",", ".")
    if _DATE.match(cell) or not re.fullmatch(r"(\d{1,3}:){0,2}\d{1,6}(\.\d+)?", start):
        raise ValueError("is not a time in a recording")
    return sum(float(part) * 60**index for index, part in enumerate(reversed(start.split(":"))))


Parsers = dict[str, Callable[[str], Any]]
_parse_name = partial(_parse_text, models.MAX_NAME_LENGTH)
_parse_note = partial(_parse_text, models.MAX_NOTE_LENGTH)

STANDARD_COLUMNS: Parsers = {
    "content": partial(_parse_text, models.MAX_CONTENT_LENGTH),
    "signal": _parse_name,
    "contributor_name": _parse_name,
    "contributor_relation": _parse_name,
    "link_type": partial(_parse_choice, models.MotifLink.Type.values),
    "legibility_effect": _parse_effect,
    "rationale": _parse_note,
    "kind": partial(_parse_choice, models.Fragment.Kind.values),
    "year": str,
    "status": partial(_parse_choice, models.Fragment.Status.values),
    "subject": _parse_name,
    "signal_definition": _parse_note,
    "allow_position": _parse_boolean,
}
# Other programs use these headings for other things, so what cannot be read is only skipped.
LOCATION_COLUMNS: Parsers = {
    "source": partial(_parse_text, models.MAX_SOURCE_NAME_LENGTH),
    "page": _parse_page,
    "line": _parse_page,
    "start_seconds": _parse_seconds,
    "end_seconds": _parse_seconds,
    "prompt": partial(_parse_text, models.MAX_PROMPT_LENGTH),
}
# An export includes these only if some row has a value.
EXTRA_COLUMNS: Parsers = {
    "signal_status": partial(_parse_choice, models.Signal.Status.values),
    "merged_into": _parse_name,
    "merged_into_subject": _parse_name,
    "copy": _parse_integer,
    **LOCATION_COLUMNS,
}
# Import only: a form's consent columns, and a signal label that contains commas.
FORM_COLUMNS: Parsers = {
    "private": _parse_boolean,
    "may_publish": _parse_boolean,
    "whole_signal": _parse_name,
}
COLUMNS = STANDARD_COLUMNS | EXTRA_COLUMNS | FORM_COLUMNS
