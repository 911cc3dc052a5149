"""The row that every format is read into."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from core.errors import InvalidRequest, TooLarge
from core.limits import MAX_UNPACKED_BYTES
from signals_app.formats.cells import COLUMNS, LOCATION_COLUMNS, UNEVALUATED_FORMULA, parse_year
from signals_app.fuzzy_matching import fold

# By column. A cell that is empty is left out.
Cells = dict[str, Any]

MAX_ERROR_COUNT = 50
MAX_ERRORS_IN_MESSAGE = 5


@dataclass(frozen=True, slots=True)
class Row:
    # For messages, as in "row 7".
    location: str
    cells: Cells


@dataclass
class ParseState:
    """A file's parsing options, rows, skipped items and errors."""

    # The column that the importer gave each heading, or "" to ignore it.
    column_mapping: Mapping[str, str] = field(default_factory=dict)
    # The archive's own labels, folded. One of these is never taken for a list.
    known_signals: Collection[str] = ()
    # The remaining number of characters that rows may contain.
    character_budget: int = MAX_UNPACKED_BYTES

    file_name: str = ""
    encoding: str = ""
    # The column that each heading was read as.
    headings: dict[str, str] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)
    # Each completes the sentence "Skipped ...".
    skipped: list[str] = field(default_factory=list)
    unreadable_counts: Counter[str] = field(default_factory=Counter)
    # The count of each cell value in the unmapped columns, by heading. "" stands for no heading.
    unmapped_values: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    notes: list[str] = field(default_factory=list)
    errors: dict[str, list[str]] = field(default_factory=dict)

    def add(self, location: str, texts: Mapping[str, str], *, exact: bool = True) -> None:
        """Parse one row. Without `exact`, years must be plausible and `signal` may be a list."""
        self.consume_budget(sum(map(len, texts.values())))
        filled = {column: text.strip() for column, text in texts.items() if text.strip()}
        # Only this column tells a signal with no fragments from a row that lost its content.
        is_signal = "signal_status" in filled and filled.keys() & {"signal", "whole_signal"}
        if "content" not in filled and not is_signal:
            self.record_error(location, "content is empty")
        signal_labels = [] if exact else self._split_signal_labels(filled)
        if signal_labels:
            del filled["signal"]
        cells = self._parse_cells(location, filled, exact)
        # An empty `may_publish` cell is not consent.
        is_allowed = cells.pop("may_publish", "may_publish" not in texts)
        if cells.pop("private", False) or not is_allowed:
            cells["status"] = "private"
        if "whole_signal" in cells:
            cells["signal"] = cells.pop("whole_signal")
        if cells.keys() & {"page", "line", "start_seconds"}:
            cells.setdefault("source", self.file_name)
        for label in signal_labels:
            self.consume_budget(len(texts.get("content", "")))
            self.rows.append(
                Row(location, cells | self._parse_cells(location, {"signal": label}, exact))
            )
        if not signal_labels:
            self.rows.append(Row(location, cells))

    def count_unmapped_value(self, heading: str, text: str) -> None:
        if text := text.strip():
            self.unmapped_values[heading.strip()][text[:40]] += 1

    def consume_budget(self, characters: int) -> None:
        self.character_budget -= characters
        if self.character_budget < 0:
            raise TooLarge(
                "Its rows come to far more text than a file of its size holds, because the same "
                "text is used many times over. Split it. Nothing was imported."
            )

    def _parse_cells(self, location: str, filled: Mapping[str, str], exact: bool) -> Cells:
        cells: Cells = {}
        for column, text in filled.items():
            try:
                if text == UNEVALUATED_FORMULA:
                    raise ValueError(
                        "is a formula with an error or no saved value. Open the workbook, check "
                        "that cell and save it again"
                    )
                if column == "year":
                    cells |= parse_year(text, exact=exact)
                else:
                    cells[column] = COLUMNS[column](text)
            except ValueError as error:
                if column in LOCATION_COLUMNS:
                    self.unreadable_counts[column] += 1
                else:
                    self.record_error(location, f"{column} {error}")
        return {column: value for column, value in cells.items() if value is not None}

    def _split_signal_labels(self, filled: Mapping[str, str]) -> list[str]:
        cell = filled.get("signal", "")
        labels = [part.strip() for part in re.split(r"[;\n]|,(?!\d{3})", cell) if part.strip()]
        is_described = filled.keys() & {"signal_definition", "signal_status"}
        is_a_phrase = len(labels) == 2 and re.search(r", (and|but|or|not) ", cell)
        if len(labels) < 2 or is_described or is_a_phrase or fold(cell) in self.known_signals:
            return []
        self.notes.append(
            f"Read {cell[:60]!r} as {len(labels)} signals. If it is one, map its column to "
            "whole_signal."
        )
        return labels

    def record_error(self, location: str, message: str) -> None:
        self.errors.setdefault(location, []).append(f"{message}.")
        if len(self.errors) >= MAX_ERROR_COUNT:
            self.check()

    def check(self) -> None:
        """Raise `InvalidRequest` if any row has an error."""
        if not self.errors:
            return
        first = list(self.errors.items())[:MAX_ERRORS_IN_MESSAGE]
        summary = " ".join(f"In {location}, {' '.join(errors)}" for location, errors in first)
        more = " Later rows have faults too." if len(self.errors) > len(first) else ""
        raise InvalidRequest(f"{summary}{more} Nothing was imported.", fields=self.errors)
