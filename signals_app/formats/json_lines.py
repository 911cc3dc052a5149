"""JSON Lines or a JSON array of objects, with column names as keys."""

import io
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from core.errors import InvalidRequest, MalformedBody
from core.http import strict_json
from signals_app.formats.cells import LOCATION_COLUMNS
from signals_app.formats.rows import Cells, ParseState
from signals_app.formats.tables import list_unmapped_headings, map_columns


def read(text: str, state: ParseState) -> None:
    if not text.strip():
        state.skipped.append("the whole file, which is empty")
    layouts: dict[tuple[str, ...], list[str]] = {}
    unmapped_keys: dict[tuple[str, ...], list[str]] = {}
    for location, record in _iter_records(text, state):
        if not isinstance(record, dict):
            state.record_error(location, 'there must be an object, such as {"content": "..."}')
            continue
        keys = tuple(record)
        try:
            layouts[keys] = layouts.get(keys) or map_columns(keys, state)
        except InvalidRequest as error:
            state.record_error(location, error.message.removesuffix("."))
            continue
        if keys not in unmapped_keys:
            unmapped_keys[keys] = list_unmapped_headings(keys, state)
        for key in unmapped_keys[keys]:
            state.count_unmapped_value(key, "" if record[key] is None else str(record[key]))
        values = {c: v for c, v in zip(layouts[keys], record.values(), strict=True) if c}
        nested = [column for column, value in values.items() if isinstance(value, list | dict)]
        for column in LOCATION_COLUMNS.keys() & nested:
            state.unreadable_counts[column] += 1
            nested.remove(column)
            del values[column]
        if nested:
            state.record_error(
                location, f"{nested[0]} holds several values. Give each a line of its own"
            )
        else:
            state.add(location, {c: "" if v is None else str(v) for c, v in values.items()})


def _iter_records(text: str, state: ParseState) -> Iterator[tuple[str, Any]]:
    if text.lstrip().startswith("["):
        yield from ((f"row {n}", record) for n, record in enumerate(strict_json.loads(text), 1))
        return
    # Not `splitlines`, which also breaks at characters that JSON allows within a string.
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        try:
            if line.strip():
                yield f"row {number}", strict_json.loads(line.strip())
        except MalformedBody as error:
            state.record_error(f"row {number}", f"the line cannot be read. {error.message[:-1]}")


def write(path: Path, columns: Sequence[str], rows: Sequence[Cells]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in rows:
            record = {column: row.get(column) for column in columns}
            file.write(json.dumps(record, ensure_ascii=False) + "\n")
