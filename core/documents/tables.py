"""Convert tables of any format to one passage per row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, takewhile, zip_longest
from typing import NamedTuple

from core.documents import limits
from core.documents.decoding import unescape
from core.documents.limits import UnreadableDocument
from core.documents.passages import Passage
from core.documents.speaker_labels import is_dialogue
from core.documents.timestamps import parse_timestamp
from core.documents.turns import EDITORIAL, fill_end_times

_SPEAKER_COLUMNS = ("speaker", "speaker name", "speakers")
_TEXT_COLUMNS = ("words", "text", "transcript", "content", "utterance", "speech", "dialogue")
_START_COLUMNS = ("timestamp", "start", "start time", "time", "timecode", "start seconds")
_END_COLUMNS = ("end", "end time", "end seconds")
# A column's name is repeated in every row, so a long one would multiply the file's size.
_MAX_COLUMN_NAME_LENGTH = 80
_SAMPLE_ROW_COUNT = 40
_MAX_HEADER_ROWS = 4
# A cell that starts with a number other than a year.
_NUMBER = re.compile(r"\W{0,2}(?!(?:19|20)\d\d\b)\d")


class Row(NamedTuple):
    cells: Sequence[str]
    line: int | None = None
    page: int | None = None
    spanned: Collection[int] | None = None
    """Indexes of the cells merged into the cell on their left. None if the format has no spans."""
    is_header: bool = False


def parse_table(rows: Sequence[Row], *, has_header: bool = False) -> Iterator[Passage]:
    """Yield passages for `rows`. `has_header` means that the file marks row 0 as a header."""
    rows = [row for row in rows if any(row.cells)]
    column_count = max((len(row.cells) for row in rows), default=0)
    limits.enforce_limit(limits.MAX_COLUMNS, column_count, "columns")
    for index, row in enumerate(rows[:10]):
        names = [cell.lower().replace("_", " ").strip(" :") for cell in row.cells]
        if {*names} & {*_SPEAKER_COLUMNS} and {*names} & {*_TEXT_COLUMNS}:
            yield from fill_end_times(list(_parse_turns(names, rows[index + 1 :])))
            return
    if names := _infer_dialogue_columns(rows):
        # A title row is short, and its speaker cell does not recur.
        speaker_index, text_index = names.index("speaker"), names.index("words")
        counts = Counter(cell for row in rows for cell in row.cells[speaker_index:][:1])
        titles = list(takewhile(lambda r: _is_heading(r, speaker_index, text_index, counts), rows))
        yield from (Passage(" ".join(filter(None, row.cells)), line=row.line) for row in titles)
        yield from fill_end_times(list(_parse_turns(names, rows[len(titles) :])))
        return
    has_header = has_header or any(row.is_header for row in rows[:1])
    if title_count := _count_title_rows(rows):
        yield from (Passage(r.cells[0], line=r.line, page=r.page) for r in rows[:title_count])
        rows = rows[title_count:]
    header_count = _count_header_rows(rows, has_header)
    columns = _merge_header_rows(rows[:header_count])
    for cells, line, page, *_ in rows[header_count:]:
        values = [cell for cell in cells if cell]
        if not columns and 1 < len(values) < 4 and values[-2].endswith(":"):
            # A layout table that aligns labels, such as speaker names.
            yield Passage(" ".join(values), line=line, page=page)
        elif all(cells != header.cells for header in rows[:header_count]):
            pairs = zip_longest(columns, cells, fillvalue="")
            text = " | ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)
            yield Passage(text, "row", (), line, page, cells=(*cells,), columns=(*columns,))


def is_adjacent(above: Row, row: Row) -> bool:
    return row.line == (above.line or 0) + 1


def split_tables(rows: list[Row]) -> list[list[Row]]:
    """Split a sheet at each blank row that is between numbers and a row of names over numbers."""
    starts = [0]
    for index in range(1, len(rows) - 1):
        above, row = rows[index - 1 : index + 1]
        if not is_adjacent(above, row) and _has_numbers(above) and not _has_numbers(row):
            # A title may precede the names.
            header, *below = [
                r for r in rows[index : index + 3] if sum(map(bool, r.cells)) > 1
            ] or [above]
            starts += [index] * (not _has_numbers(header) and any(map(_has_numbers, below)))
    return [rows[start:end] for start, end in pairwise([*starts, len(rows)])]


def _infer_dialogue_columns(rows: Sequence[Row]) -> list[str]:
    """Infer speaker, text and time columns from cell content. Return [] for other tables."""
    sample = [row.cells for row in rows[:_SAMPLE_ROW_COUNT]]
    columns = list(zip_longest(*sample, fillvalue=""))
    time_flags = list(map(_is_timestamp_column, columns))
    untimed = [column for column, is_timed in zip(columns, time_flags, strict=True) if not is_timed]
    if len(untimed) != 2 or len(columns) > 4:
        return []
    pairs = zip(*untimed, strict=True)
    turns = (f"{name.strip(' :')}: {text}" if name else text for name, text in pairs)
    text_names, times = iter(("speaker", "words")), iter(("start", "end"))
    names = [next(times if is_timed else text_names) for is_timed in time_flags]
    return names if is_dialogue("\n\n".join(turns)) else []


def _is_heading(row: Row, speaker_index: int, text_index: int, counts: Counter[str]) -> bool:
    name, text = ("".join(row.cells[column : column + 1]) for column in (speaker_index, text_index))
    return (counts[name] < 2 or not name) and len(text.split()) < 4 and not text.endswith(".")


def _is_timestamp_column(column: Sequence[str]) -> bool:
    timestamp_count = sum(":" in cell and parse_timestamp(cell) is not None for cell in column)
    return timestamp_count > sum(map(bool, column)) / 2


def _count_title_rows(rows: Sequence[Row]) -> int:
    """Count the single-cell rows above a row of column names."""
    count = len(list(takewhile(lambda row: not any(row.cells[1:]), rows[:_MAX_HEADER_ROWS])))
    if len(rows) < count + 2 or not any(rows[count].cells[1:]) or _has_numbers(rows[count]):
        return 0
    return count if len(rows[count].cells) > 2 or _has_numbers(rows[count + 1]) else 0


def _has_numbers(row: Row) -> bool:
    return any(map(_NUMBER.match, row.cells))


def _count_header_rows(rows: Sequence[Row], has_header: bool) -> int:
    if len(rows) < 2 or any(len(cell) > _MAX_COLUMN_NAME_LENGTH for cell in rows[0].cells):
        return 0
    count, max_count = 1, min(_MAX_HEADER_ROWS, len(rows) - 1)
    while count < max_count and _is_subheader(*rows[count - 1 : count + 2]):
        count += 1
    # A two-column table is as often keys and values.
    names = rows[0].cells
    has_names = len(names) > 2 and all(x[:1].isalpha() and x[-1] not in ".:?" for x in names)
    return count if has_header or count > 1 or has_names else 0


def _is_subheader(above: Row, row: Row, below: Row) -> bool:
    """Whether `row` holds the column names under the group names in `above`."""
    if sum(map(bool, row.cells)) < 2 or max(map(len, row.cells)) > _MAX_COLUMN_NAME_LENGTH:
        return False
    if above.is_header and row.is_header:
        return True
    names = _fill_spans(above, row.cells)
    is_grouped = any(a and a == b for a, b in pairwise(filter(None, names)))
    has_no_row_label = row.cells[0] in ("", names[0])
    repeats_names = len(set(row.cells)) < len(row.cells) and all(row.cells)
    is_above_data = (not names[0] or repeats_names) and _has_numbers(below)
    return is_grouped and not _has_numbers(row) and (has_no_row_label or is_above_data)


def _fill_spans(row: Row, names_below: Sequence[str]) -> list[str]:
    """Repeat each group name over its columns. With no spans, an empty cell continues a group."""
    names: list[str] = []
    group = ""
    for index, (cell, below) in enumerate(zip_longest(row.cells, names_below, fillvalue="")):
        is_spanned = bool(below) if row.spanned is None else index in row.spanned
        group = cell or group if is_spanned or row.spanned is None else cell
        names.append(group if is_spanned else cell)
    return names


def _merge_header_rows(rows: Sequence[Row]) -> list[str]:
    columns: list[str] = []
    for row in reversed(rows):
        pairs = zip_longest(_fill_spans(row, columns), columns, fillvalue="")
        columns = [name if name == below else f"{name} {below}".strip() for name, below in pairs]
    return columns


def _parse_turns(names: Sequence[str], rows: Sequence[Row]) -> Iterator[Passage]:
    selected = [
        next((name for name in choices if name in names), None)
        for choices in (_SPEAKER_COLUMNS, _TEXT_COLUMNS, _START_COLUMNS, _END_COLUMNS)
    ]
    speaker = None
    for cells, line, page, *_ in rows:
        record: dict[str | None, str] = dict(zip(names, cells, strict=False))
        label, text, start, end = (record.get(name, "") for name in selected)
        speaker = label.strip(" :") or speaker
        text = " ".join(unescape(text).split())
        if EDITORIAL.fullmatch(text):
            yield Passage(text, line=line, page=page)
        elif text:
            times = parse_timestamp(start), parse_timestamp(end)
            yield Passage(text, "turn", (), line, page, speaker, *times)


def parse_csv(text: str) -> Iterator[Passage]:
    """Parse `text` as CSV delimited by commas, semicolons or tabs."""
    has_sep_line = text[:4].lower() == "sep=" and text[5:6] == "\n"
    sample = text[:5000].split("\n")[:10]
    # Prose contains commas, so count only lines of short cells, such as the header.
    delimiter = (
        text[4]
        if has_sep_line
        else max(",;\t", key=lambda candidate: _count_short_cells(sample, candidate))
    )
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row([" ".join(cell.split()) for cell in cells], line))
            line = reader.line_num + 1
    except (csv.Error, ValueError) as error:
        raise UnreadableDocument(f"Line {line} is not CSV ({error}). Check its quotes.") from None
    return parse_table(rows[has_sep_line:], has_header=True)


def _count_short_cells(lines: Sequence[str], delimiter: str) -> int:
    rows = (line.split(delimiter) for line in lines)
    count = max((len(cells) for cells in rows if max(map(len, cells)) < 30), default=0)
    return count or sum(delimiter in line for line in lines) // len(lines)
