"""CSV, with any of the usual separators."""

import contextlib
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from core.errors import InvalidRequest
from signals_app.formats.rows import Cells, ParseState
from signals_app.formats.tables import (
    HEADER_SEARCH_ROWS,
    build_missing_header_error,
    find_header,
    read_table,
    register_headings,
    report_rows_above_header,
)

SEPARATORS = ",;\t|"
# A spreadsheet would run a cell that starts so, and an apostrophe before it prevents that. Text
# that already has apostrophes there gets one more, so that taking one off is always right.
FORMULA_PREFIX = re.compile(r"'*[=+\-@]")


def read(text: str, state: ParseState) -> None:
    first_rows = {separator: _read_first_rows(text, separator) for separator in SEPARATORS}
    headers = {
        separator: find_header(rows_sample, state) for separator, rows_sample in first_rows.items()
    }
    separator = max(headers, key=lambda separator: headers[separator][0])
    known_count, position = headers[separator]
    if not known_count:
        # The right separator gives the most rows of one width.
        widths = {
            s: Counter(len(row) for row in rows_sample if row[1:])
            for s, rows_sample in first_rows.items()
        }
        separator = max(widths, key=lambda s: max(widths[s].values(), default=0))
        raise build_missing_header_error(register_headings(first_rows[separator], state))
    records = _iter_records(text, separator)
    report_rows_above_header(islice(records, position), state)
    _, header = next(records)
    read_table(header, _check_row_widths(len(header), records, state), state)


def _read_first_rows(text: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    lines = io.StringIO(text[:1_000_000], newline="")
    # The wrong separator can make one endless field.
    # If it is the right one, `_iter_records` says so.
    with contextlib.suppress(csv.Error):
        rows.extend(
            islice(
                csv.reader(lines, delimiter=separator, skipinitialspace=True), HEADER_SEARCH_ROWS
            )
        )
    return rows


def _iter_records(text: str, separator: str) -> Iterator[tuple[str, list[str]]]:
    lines = io.StringIO(text, newline="")
    # Strict, or a quotation mark that is never closed would swallow the rows after it.
    records = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(records, 1):
            yield f"row {number}", [_remove_formula_escape(cell) for cell in cells]
    except csv.Error as error:
        raise InvalidRequest(
            f"In row {number + 1}, a cell is too long or its quotation marks do not pair up "
            f"({error}). Put the whole cell in quotation marks, and double those inside it. "
            "Nothing was imported."
        ) from None


def _check_row_widths(
    width: int, records: Iterator[tuple[str, list[str]]], state: ParseState
) -> Iterator[tuple[str, list[str]]]:
    for location, cells in records:
        if any(map(str.strip, cells[width:])):
            state.record_error(
                location,
                "there are more cells than the header has. Put text that holds the separator in "
                "quotation marks",
            )
        else:
            yield location, cells


def _remove_formula_escape(cell: str) -> str:
    return cell.removeprefix("'") if FORMULA_PREFIX.match(cell) else cell


def _escape_formula(value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return f"'{text}" if FORMULA_PREFIX.match(text) else text


def write(path: Path, columns: Sequence[str], rows: Sequence[Cells]) -> None:
    # Without the byte-order mark, Excel takes the file for the local code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(
            [_escape_formula(row.get(column, "")) for column in columns] for row in rows
        )
