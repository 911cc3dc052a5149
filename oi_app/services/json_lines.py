"""Files of one JSON object a line."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from core.errors import InvalidRequest
from core.files import write_atomically
from core.http import strict_json
from core.limits import MAX_UPLOAD_BYTES, MIB
from oi_app.json_encoding import encode_compact

Line = tuple[int, dict[str, Any]]


def read_json_lines(file: IO[bytes], skipped: list[str] | None = None) -> Iterator[Line]:
    """Each object with its line's number.

    A damaged line is an InvalidRequest that names it or, given `skipped`, is named there.
    """
    for number, line in enumerate(iter(lambda: file.readline(MAX_UPLOAD_BYTES + 1), b""), 1):
        if len(line) > MAX_UPLOAD_BYTES:
            raise InvalidRequest(
                f"Line {number} is past the limit of {MAX_UPLOAD_BYTES // MIB} MiB."
            )
        try:
            if (value := _parse_line(number, line)) is not None:
                yield number, value
        except InvalidRequest as error:
            if skipped is None:
                raise
            skipped.append(error.message)


def _parse_line(number: int, line: bytes) -> dict[str, Any] | None:
    try:
        if not (text := line.decode("utf-8-sig").strip()):
            return None
        value = strict_json.loads(text)
    except UnicodeDecodeError:
        raise InvalidRequest(f"Line {number} is not UTF-8. Save the file as UTF-8.") from None
    except InvalidRequest as error:
        # The parser saw this line alone, and calls it line 1.
        problem = error.message.replace("line 1 ", "")
        raise InvalidRequest(f"Line {number}: {problem}") from None
    if not isinstance(value, dict):
        raise InvalidRequest(f"Line {number}: Each line must be one JSON object.")
    return value


def write_json_lines(path: Path, objects: Iterable[object], *, final_newline: bool = True) -> int:
    """Write the file whole or not at all, and count its lines."""
    count = 0
    with write_atomically(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        for count, each in enumerate(objects, 1):
            file.write("\n" * (count > 1) + encode_compact(each))
        if count and final_newline:
            file.write("\n")
    return count
