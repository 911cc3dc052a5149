"""Read the `pg_dump` files in release 0.1.0's PostgreSQL backups.

Only the rows are read, because the SQL may target a later server version.
"""

import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from itertools import batched, takewhile
from pathlib import Path

from django.db import models

from core.errors import Unavailable
from core.operations.tables import BATCH_ROWS, Model, Row, get_columns

COPY_HEADER = re.compile(r"COPY \S+ \((.*)\) FROM stdin;")
ESCAPES = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


def is_pg_dump(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(5) == b"PGDMP"


class PgDump:
    def __init__(self, path: Path) -> None:
        if not shutil.which("pg_restore"):
            raise Unavailable("This backup needs pg_restore. Install PostgreSQL's client programs.")
        self.path = path

    def _iter_script_lines(self, table_name: str) -> Iterator[str]:
        with tempfile.TemporaryFile("w+", encoding="utf-8", dir=self.path.parent) as script:
            command = [
                "pg_restore",
                "--data-only",
                f"--table={table_name}",
                "--file=-",
                str(self.path),
            ]
            result = subprocess.run(command, stdout=script, stderr=subprocess.PIPE, text=True)
            if result.returncode:
                raise Unavailable(f"pg_restore failed: {' '.join(result.stderr.split())[:500]}")
            script.seek(0)
            yield from (line.removesuffix("\n") for line in script)

    def _iter_rows(self, model: Model) -> Iterator[Row]:
        lines, fields = self._iter_script_lines(model._meta.db_table), get_columns(model)
        if header := next(filter(None, map(COPY_HEADER.fullmatch, lines)), None):
            column_names = header[1].replace('"', "").split(", ")
            for line in takewhile(lambda line: line != r"\.", lines):
                row = dict(zip(column_names, line.split("\t"), strict=True))
                yield [_parse_copy_value(field, row[field.column]) for field in fields]

    def iter_batches(self, model: Model) -> Iterator[Sequence[Row]]:
        return batched(self._iter_rows(model), BATCH_ROWS)

    def get_last_id(self, model: Model) -> int | None:
        script = "".join(
            self._iter_script_lines(f"{model._meta.db_table}_{model._meta.pk.column}_seq")
        )
        match = re.search(r"setval\('.*?', (\d+), true\)", script)
        return int(match[1]) if match else None


def _parse_copy_value(field: models.Field[object, object], raw_value: str) -> object:
    if raw_value == r"\N":
        return None
    text = re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), raw_value)
    if isinstance(field, models.BinaryField):
        return bytes.fromhex(text.removeprefix(r"\x"))
    return json.loads(text) if isinstance(field, models.JSONField) else field.to_python(text)
