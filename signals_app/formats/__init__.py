"""Import and export file formats. This package does not use the database."""

from collections.abc import Callable, Sequence
from pathlib import Path, PurePath
from typing import IO

from core.documents import decode
from core.errors import InvalidRequest
from signals_app.formats import delimited, json_lines, refi_qda, workbook
from signals_app.formats.rows import Cells, ParseState
from signals_app.formats.tables import validate_mapping

Writer = Callable[[Path, Sequence[str], Sequence[Cells]], None]

WRITERS: dict[str, Writer] = {
    ".csv": delimited.write,
    ".xlsx": workbook.write,
    ".jsonl": json_lines.write,
    ".ndjson": json_lines.write,
}


def read(file: IO[bytes], name: str, encoding: str | None, state: ParseState) -> ParseState:
    """Parse `file` into `state`, which retains the headings even if parsing fails."""
    state.file_name = name
    match PurePath(name).suffix.lower():
        case ".csv" | ".tsv" | ".txt":
            delimited.read(_decode_text(file, encoding, state), state)
        case ".jsonl" | ".ndjson" | ".json":
            json_lines.read(_decode_text(file, encoding, state), state)
        case ".xlsx":
            workbook.read(file, state)
        case ".qdpx":
            refi_qda.read_project(file, state)
        case ".qdc":
            refi_qda.read_codebook(file, state)
        case _:
            raise InvalidRequest(
                "The file's name must end in .csv, .tsv, .xlsx, .jsonl, .qdpx or .qdc, to say what "
                "it is. A transcript or a letter is imported as a source."
            )
    validate_mapping(state)
    for column, count in state.unreadable_counts.items():
        state.skipped.append(f"values of `{column}` that could not be read ({count:,})")
    return state


def select_writer(path: Path) -> Writer:
    if writer := WRITERS.get(path.suffix.lower()):
        return writer
    raise InvalidRequest("The file's name must end in .csv, .xlsx or .jsonl, to say what to write.")


def _decode_text(file: IO[bytes], encoding: str | None, state: ParseState) -> str:
    text, state.encoding = decode(file.read(), encoding)
    return text
