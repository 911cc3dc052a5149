"""Detecting a table's header, mapping its headings to columns, and reading its rows."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from statistics import median_high

from rapidfuzz import process
from rapidfuzz.distance import OSA

from core.errors import InvalidRequest
from signals_app.formats.cells import COLUMNS, LOCATION_COLUMNS, STANDARD_COLUMNS, is_flag_column
from signals_app.formats.rows import ParseState
from signals_app.fuzzy_matching import fold

# How far down the header may be, below titles and notes.
HEADER_SEARCH_ROWS = 50
MAX_HEADINGS_IN_MESSAGE = 20
SYNONYMS = {
    "motif": "signal",
    "signals": "signal",
    "contributor": "contributor_name",
    "relation": "contributor_relation",
    "relationship": "contributor_relation",
    "definition": "signal_definition",
    "confidential": "private",
    "pages": "page",
    "time": "start_seconds",
    "timecode": "start_seconds",
    "timestamp": "start_seconds",
}
TAGUETTE_HIGHLIGHTS = {
    "id": "",
    "document": "contributor_name",
    "tag": "whole_signal",
    "content": "content",
}
TAGUETTE_CODEBOOK = {"tag": "whole_signal", "description": "signal_definition"}
# A heading that may say who is allowed to read a row. A miss here is still listed as unused.
PRIVACY_HEADING = re.compile(
    r"\b(priva[tc]|confidential|consent|permission|publish(?!er)|public\b|anonym"
    r"|restrict|sensitiv|embargo|secret\b|withh[eo]ld|withdraw|(?:ok|okay|we|to|not) share)"
)


class UnmappedHeadingError(InvalidRequest):
    """The importer must say what a heading stands for."""

    code = "COLUMN_UNMAPPED"


@lru_cache(maxsize=4096)
def _normalize_heading(name: str) -> str:
    return re.sub(r"[\W_]", "", fold(name[:500]))


COLUMNS_BY_HEADING = {_normalize_heading(column): column for column in COLUMNS} | SYNONYMS


def resolve_column(name: str) -> str | None:
    """Return the column for a heading or synonym, "" to ignore it, or None if it is unknown."""
    return (COLUMNS_BY_HEADING | {"ignore": "", "": ""}).get(_normalize_heading(name))


def _select_heading_map(header: Sequence[str], state: ParseState) -> dict[str, str]:
    """Return the column of each normalized heading, for the layout that `header` matches."""
    present = {_normalize_heading(name) for name in header}
    column_mapping = {
        _normalize_heading(name): column for name, column in state.column_mapping.items()
    }
    column_mapping = {name: column for name, column in column_mapping.items() if name in present}
    if present >= {"document", "tag", "content"}:
        # A column added by hand says more than the document's name does.
        explicit_columns = {
            COLUMNS_BY_HEADING[name] for name in present & COLUMNS_BY_HEADING.keys()
        }
        explicit_columns |= {"whole_signal"} if "signal" in explicit_columns else set()
        names = {
            k: "" if v in explicit_columns else v for k, v in TAGUETTE_HIGHLIGHTS.items()
        } | COLUMNS_BY_HEADING
    elif "content" in present or "content" in column_mapping.values():
        names = COLUMNS_BY_HEADING
    else:
        names = TAGUETTE_CODEBOOK if present >= TAGUETTE_CODEBOOK.keys() else {}
    # A synonym gives way to the column's own name, and both to what the importer chose.
    assigned_columns = {
        *column_mapping.values(),
        *(column for column in COLUMNS if _normalize_heading(column) in present),
    }
    fallback_synonyms = {"signals", "confidential", "pages", "time", "timecode", "timestamp"}
    return {
        name: column
        for name, column in names.items()
        if column
        not in (assigned_columns if name in fallback_synonyms else column_mapping.values())
        or column == "content"
    } | (column_mapping if names else {})


def find_header(first_rows: Sequence[Sequence[str]], state: ParseState) -> tuple[int, int]:
    """Return the known-column count and the index of the most probable header row."""
    known_counts = [
        len(_select_heading_map(row, state).keys() & set(map(_normalize_heading, row)))
        for row in first_rows
    ]
    best = max(known_counts, default=0)
    return best, known_counts.index(best) if best else 0


def register_headings(first_rows: Sequence[Sequence[str]], state: ParseState) -> list[str]:
    """Add the probable header among the `top` rows to `reading.headings`, and return it.

    Without a known heading, that is the first row of about the median width. A title is narrower,
    and a later row can be wider, because of a cell under no heading.
    """
    rows = [[cell.strip() for cell in row if cell.strip()] for row in first_rows]
    known_count, index = find_header(first_rows, state)
    if not any(rows):
        return []
    if not known_count:
        width = median_high(len(row) for row in rows if row)
        index = next(
            index
            for index, (row, next_row) in enumerate(zip(rows, [*rows[1:], []], strict=True))
            if len(row) >= width or (next_row and len(row) >= max(width - 1, 2))
        )
    state.headings |= {
        name: COLUMNS_BY_HEADING.get(_normalize_heading(name), "") for name in rows[index]
    }
    return rows[index]


def report_rows_above_header(rows: Iterable[tuple[str, Sequence[str]]], state: ParseState) -> None:
    for location, cells in rows:
        if text := " ".join(" ".join(cells).split()):
            state.skipped.append(f"{location}, which is above the header: {text[:60]!r}")


def build_missing_header_error(header: Sequence[str]) -> InvalidRequest:
    if not header:
        return InvalidRequest("The file is empty.")
    return UnmappedHeadingError(
        "No header with a `content` column was found. Say which column holds the recollections. "
        f"The headings seem to be {format_headings(header)}."
    )


def format_headings(headings: Sequence[str]) -> str:
    return ", ".join(repr(name[:80]) for name in headings[:MAX_HEADINGS_IN_MESSAGE])


def map_columns(header: Sequence[str], state: ParseState) -> list[str]:
    """Return the column of each heading, or "" for an unused one."""
    names = _select_heading_map(header, state)
    columns = [names.get(_normalize_heading(name), "") for name in header]
    for index, column in enumerate(columns):
        # Such as a form's "Timestamp" beside its "Time".
        if column in LOCATION_COLUMNS and columns.index(column) < index:
            columns[index] = ""
            names = {k: v for k, v in names.items() if k != _normalize_heading(header[index])}
    state.headings |= {h.strip(): c for h, c in zip(header, columns, strict=True) if h.strip()}
    for column in COLUMNS:
        are_questions = column == "content" and "content" in state.column_mapping.values()
        if columns.count(column) > 1 and not are_questions:
            raise UnmappedHeadingError(f"Two columns both give `{column}`. Ignore or rename one.")
    absent = {k: v for k, v in names.items() if v in STANDARD_COLUMNS and v not in columns}
    unknown = [name.strip() for name in list_unmapped_headings(header, state)]
    for name in unknown:
        # To ignore either would publish what was meant to be private.
        closest = process.extractOne(
            _normalize_heading(name), list(absent), scorer=OSA.distance, score_cutoff=1
        )
        if closest and len(closest[0]) > 4:
            raise UnmappedHeadingError(
                f"The column {name!r} looks like `{absent[closest[0]]}`. "
                "Map it to that, or to ignore."
            )
        if PRIVACY_HEADING.search(fold(name).replace("_", " ")):
            raise _build_privacy_error(name)
    if unknown:
        state.skipped.append(f"columns that are not used: {format_headings(unknown)}")
    return columns


def _build_privacy_error(heading: str) -> UnmappedHeadingError:
    return UnmappedHeadingError(
        f"The column {heading[:80]!r} may say what must not be published. Map it to `private` "
        "(yes keeps a row private), `may_publish` (only yes publishes it), or ignore."
    )


def list_unmapped_headings(header: Sequence[str], state: ParseState) -> list[str]:
    """Return the headings that are neither known nor explicitly ignored."""
    names = _select_heading_map(header, state)
    return [name for name in header if name.strip() and _normalize_heading(name) not in names]


def validate_mapping(state: ParseState) -> None:
    for heading, value_counts in state.unmapped_values.items():
        if is_flag_column(value_counts):
            if heading:
                raise _build_privacy_error(heading)
            raise InvalidRequest(
                "A column with no heading holds yes or no, and may say what must not be "
                "published. Give it a heading. Nothing was imported."
            )
    found = set(map(_normalize_heading, state.headings))
    if missing := [name for name in state.column_mapping if _normalize_heading(name) not in found]:
        hint = f" Its headings are {format_headings(list(state.headings))}." if found else ""
        raise InvalidRequest(f"The file has no column headed {missing[0]!r}.{hint}")


def read_table(
    header: Sequence[str], rows: Iterable[tuple[str, Sequence[str]]], state: ParseState
) -> None:
    """Add `rows`, which are (location, cells) pairs, to `state`."""
    columns = map_columns(header, state)
    is_our_export = list(header[: len(STANDARD_COLUMNS)]) == list(STANDARD_COLUMNS)
    defaults = {} if "content" in columns else {"signal_status": "active"}
    # Each of a form's questions gives a fragment, with the question as its prompt.
    questions = [index for index, column in enumerate(columns) if column == "content"]
    prompts = {
        index: header[index] for index in questions if len(questions) > 1 or "?" in header[index]
    }
    unmapped = set() if defaults else set(list_unmapped_headings(header, state))
    for location, cells in _filter_data_rows(header, rows, unmapped, state):
        texts = {column: cell for column, cell in zip(columns, cells, strict=False) if column}
        if defaults and not texts.get("whole_signal", "").strip():
            state.record_error(location, "tag is empty")
        elif not is_our_export and _is_total_row(texts):
            state.skipped.append(f"{location}, which is a total")
        elif not prompts:
            state.add(location, texts | defaults, exact=is_our_export)
        elif answered := [index for index in prompts if cells[index].strip()]:
            for index in answered:
                state.add(
                    location,
                    {"prompt": prompts[index]} | texts | {"content": cells[index]},
                    exact=False,
                )
        else:
            state.skipped.append(f"{location}, which answers no question")


def _filter_data_rows(
    header: Sequence[str],
    rows: Iterable[tuple[str, Sequence[str]]],
    unmapped_headings: set[str],
    state: ParseState,
) -> Iterator[tuple[str, list[str]]]:
    """Yield the data rows, padded to the header's width, and record the cells that go unused."""
    unmapped_indexes = [index for index, name in enumerate(header) if name in unmapped_headings]
    unheaded_indexes = [index for index, name in enumerate(header) if not name.strip()]
    unheaded_locations = []
    for location, row in rows:
        # Files joined end to end repeat their header, and a table pasted from a chat ends in ```.
        if "".join(row).strip() in ("", "```") or list(row) == list(header):
            continue
        if _is_another_header(row, header):
            state.record_error(
                location, "a table with other columns starts. Move it to its own file"
            )
            continue
        cells = [*row, *[""] * (len(header) - len(row))]
        for index in unmapped_indexes + unheaded_indexes:
            state.count_unmapped_value(header[index], cells[index])
        if any(cells[index].strip() for index in unheaded_indexes):
            unheaded_locations.append(location)
            if not any(n.strip() and c.strip() for n, c in zip(header, cells, strict=False)):
                state.skipped.append(f"{location}, whose only text is under no heading")
                continue
        yield location, cells
    if unheaded_locations:
        state.skipped.append(
            f"cells under no heading (rows: {len(unheaded_locations):,}), "
            f"starting with {', '.join(unheaded_locations[:MAX_HEADINGS_IN_MESSAGE])}"
        )


def _is_another_header(cells: Sequence[str], header: Sequence[str]) -> bool:
    """Return whether `cells` holds "content", and only headings besides."""
    values = [cell.strip() for cell in cells if cell.strip()]
    if len(values) < 2 or "content" not in map(str.lower, values):
        return False
    headings = COLUMNS_BY_HEADING.keys() | set(map(_normalize_heading, header))
    return all(_normalize_heading(value) in headings for value in values)


def _is_total_row(texts: Mapping[str, str]) -> bool:
    is_named_so = texts.get("content", "")[:20].strip(": ").lower() in ("total", "grand total")
    return is_named_so and not (texts.get("signal") or texts.get("contributor_name"))
