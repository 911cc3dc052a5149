"""Excel workbooks. A formula gives the value that was saved with it, and is never evaluated."""

import datetime
import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any
from xml.etree.ElementTree import ParseError
from zipfile import ZipFile

from defusedxml import ElementTree

from core.errors import InvalidRequest
from core.files import open_validated_zip
from signals_app.formats.cells import UNEVALUATED_FORMULA
from signals_app.formats.rows import Cells, ParseState
from signals_app.formats.tables import (
    HEADER_SEARCH_ROWS,
    build_missing_header_error,
    find_header,
    format_headings,
    read_table,
    register_headings,
    report_rows_above_header,
)

# Excel's own limits.
MAX_ROW_COUNT = 1_048_576
MAX_CELL_LENGTH = 32_767
MAX_COLUMN_COUNT = 1000
# Costs in units of `ParseState.character_budget`.
ROW_COST = 200
MERGED_CELL_COST = 20
# XML cannot hold most control characters, so Excel writes them as `_x000D_`. openpyxl does not.
NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2}|FFF[EF])_")

# The filled cells of a sheet, by row and column, each counted from 1.
Grid = dict[int, dict[int, str]]


def read(file: IO[bytes], state: ParseState) -> None:
    sheets = _read_sheets(file, state)
    first_rows = {title: _list_top_rows(grid) for title, grid in sheets.items()}
    headings = {title: register_headings(top, state) for title, top in first_rows.items()}
    headers = {title: find_header(top, state) for title, top in first_rows.items()}
    tables = [title for title, (known_count, _) in headers.items() if known_count]
    if not tables:
        if state.skipped and not any(sheets.values()):
            raise InvalidRequest("Only its hidden sheets hold anything. Unhide those to import.")
        raise build_missing_header_error(list(state.headings))
    for title, grid in sheets.items():
        if grid and title not in tables:
            state.skipped.append(
                f"the sheet {title!r} (rows: {len(grid):,}), which has no `content` column. To "
                f"import it, map one of its headings: {format_headings(headings[title])}"
            )
    for title in tables:
        grid, suffix = sheets[title], f" of the sheet {title!r}" if len(tables) > 1 else ""
        columns = sorted({column for row in grid.values() for column in row})
        rows = ((f"row {n}{suffix}", [row.get(c, "") for c in columns]) for n, row in grid.items())
        title_count = sum(map(bool, first_rows[title][: headers[title][1]]))
        report_rows_above_header(islice(rows, title_count), state)
        _, header = next(rows)
        read_table(header, rows, state)


def _list_top_rows(grid: Grid) -> list[list[str]]:
    """Return the first `HEADER_SEARCH_ROWS` filled rows, keeping one empty row per gap."""
    rows = []
    for number, row in islice(grid.items(), HEADER_SEARCH_ROWS):
        rows.append(list(row.values()))
        if number + 1 not in grid:
            rows.append([])
    return rows


def _read_sheets(file: IO[bytes], state: ParseState) -> dict[str, Grid]:
    import openpyxl

    sheets = {}
    with open_validated_zip(file) as archive, warnings.catch_warnings():
        # openpyxl warns of styles and extensions that it would lose on saving.
        warnings.filterwarnings("ignore", module="openpyxl")
        try:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            parts = _map_sheet_paths(archive)
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    sheets[sheet.title] = _read_grid(sheet, state)
                    with archive.open(parts[sheet.title]) as part:
                        _apply_sheet_xml(sheets[sheet.title], part, state)
                else:
                    state.skipped.append(f"the hidden sheet {sheet.title!r}")
        except LookupError, ValueError, TypeError, OSError, ParseError:
            raise InvalidRequest(
                "This is not a workbook that can be read. Save it again as .xlsx."
            ) from None
    return sheets


def _map_sheet_paths(archive: ZipFile) -> dict[str, str]:
    """Return each sheet's path in `archive`, by title."""

    def iter_relationships(part: PurePosixPath, rels: str) -> Iterator[tuple[Any, str]]:
        for link in ElementTree.fromstring(archive.read(str(part / "_rels" / rels))):
            yield link, str(part / link.attrib["Target"]).lstrip("/")

    links = iter_relationships(PurePosixPath(), ".rels")
    kinds = {link.get("Type", "").rpartition("/")[2]: to for link, to in links}
    book = PurePosixPath(kinds["officeDocument"])
    targets = {
        link.get("Id"): to for link, to in iter_relationships(book.parent, f"{book.name}.rels")
    }
    return {
        sheet.attrib["name"]: targets[value]
        for sheet in ElementTree.fromstring(archive.read(str(book))).iterfind(".//{*}sheet")
        for name, value in sheet.items()
        if name.endswith("}id")
    }


def _read_grid(sheet: Any, state: ParseState) -> Grid:
    # Some programs state a sheet's size wrongly, and rows past it would be lost.
    sheet.reset_dimensions()
    grid, previous_cells, number = {}, None, 0
    for number, cells in enumerate(
        islice(sheet.iter_rows(max_col=MAX_COLUMN_COUNT), MAX_ROW_COUNT), 1
    ):
        # The rows of a gap are all one object.
        if cells is not previous_cells:
            texts = {cell.column: _as_text(cell) for cell in cells if cell.value is not None}
            state.consume_budget(ROW_COST)
            if any(texts.values()):
                grid[number] = texts
        previous_cells = cells
    state.consume_budget(number)
    return grid


def _apply_sheet_xml(grid: Grid, part: IO[bytes], state: ParseState) -> None:
    """Apply merged cells and unevaluated formulas, which openpyxl's read-only mode omits."""
    from openpyxl.utils import range_boundaries

    numbers, hidden = list(grid), 0
    for _, element in ElementTree.iterparse(part):
        tag = element.tag.rpartition("}")[2]
        if tag == "c" and element.get("r") and _has_no_value(element):
            column, number, _, _ = (bound or 1 for bound in range_boundaries(element.attrib["r"]))
            if number in grid:
                grid[number][column] = UNEVALUATED_FORMULA
            else:
                state.skipped.append(f"row {number}, whose formula has no saved value")
        elif tag == "row":
            hidden += element.get("hidden") in ("1", "true") and int(element.get("r", 0)) in grid
            element.clear()
        elif tag == "mergeCell":
            # A vertically merged cell applies to each of its rows.
            left, top, _, bottom = (bound or 1 for bound in range_boundaries(element.attrib["ref"]))
            if value := grid.get(top, {}).get(left):
                below = numbers[bisect_right(numbers, top) : bisect_right(numbers, bottom)]
                state.consume_budget(len(below) * MERGED_CELL_COST)
                for number in below:
                    grid[number][left] = value
    if hidden:
        state.notes.append(f"Rows that are hidden or filtered out were read too ({hidden:,}).")


def _has_no_value(cell: Any) -> bool:
    if cell.get("t") in ("e", "str"):
        return bool(cell.get("t") == "e")
    return cell.find("{*}f") is not None and not cell.findtext("{*}v")


def _as_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.time) and "s" not in cell.number_format.lower():
        # Whoever typed 12:30 beside a recording meant minutes, which is what it shows.
        return f"{value.hour}:{value.minute:02}"
    if isinstance(value, datetime.date) and cell.number_format.lower() == "yyyy":
        return str(value.year)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, bool):
        return str(value).upper()
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    return ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def write(path: Path, columns: Sequence[str], rows: Sequence[Cells]) -> None:
    import openpyxl

    if len(rows) >= MAX_ROW_COUNT:
        raise InvalidRequest("The archive has more rows than a sheet holds. Export it as .csv.")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Fragments")
    sheet.freeze_panes = "A2"
    sheet.column_dimensions["A"].width = 80
    sheet.append(columns)
    for row in rows:
        sheet.append(list(_iter_output_cells(sheet, [row.get(column) for column in columns])))
    book.save(path)


def _iter_output_cells(sheet: Any, values: list[Any]) -> Iterator[Any]:
    from openpyxl.cell import WriteOnlyCell

    for value in values:
        if not isinstance(value, str):
            yield value
            continue
        text = NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
        if len(text) > MAX_CELL_LENGTH:
            raise InvalidRequest("A fragment is too long for a workbook's cell. Export it as .csv.")
        cell = WriteOnlyCell(sheet, text)
        # openpyxl would make a formula of text that starts with "=".
        cell.data_type = "s"
        yield cell
