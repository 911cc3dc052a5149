"""Database work that the ORM does too slowly, or not at all."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import batched
from typing import Any

from django.db import connection
from django.db.models import Model
from django.db.models.expressions import RawSQL


def iter_batches[T](items: Iterable[T], size: int = 2000) -> Iterator[list[T]]:
    return map(list, batched(items, size))


def to_database_time(moment: datetime | None) -> Any:
    return moment and connection.ops.adapt_datetimefield_value(moment)


def insert(model: type[Model], columns: str, rows: Sequence[Sequence[Any]]) -> None:
    """`bulk_create` without the model instances, which cost more than the database does."""
    if not rows:
        return
    target = f"{model._meta.db_table} ({columns})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql" and len(rows) > 1:
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            values = ", ".join(["%s"] * len(rows[0]))
            cursor.executemany(f"INSERT INTO {target} VALUES ({values})", rows)


def probe(
    model: type[Model], key: Sequence[str], key_values: Iterable[Sequence[Any]], columns: str
) -> Iterator[Any]:
    """Those columns of the rows with these values of a unique key.

    Given a long IN list, either planner may read a whole graph instead of the key's index, above
    all during a load, when its statistics are stale. These joins leave it no such choice.
    """
    table, row = model._meta.db_table, f"({', '.join(['%s'] * len(key))})"
    match = " AND ".join(f"{name} = column{index}" for index, name in enumerate(key, 1))
    if connection.vendor == "postgresql":
        join = f"LATERAL (SELECT * FROM {table} WHERE {match} LIMIT 1) AS found"
    else:
        join = f"{table} WHERE {match}"
    for batch in iter_batches(key_values, 400):
        values = ", ".join([row] * len(batch))
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT {columns} FROM (VALUES {values}) AS wanted CROSS JOIN {join}",
                [value for each in batch for value in each],
            )
            rows = cursor.fetchall()
        yield from rows


def build_in_clause(pks: Sequence[int]) -> RawSQL:
    """For `pk__in`, as one parameter, since a database takes only so many."""
    if connection.vendor == "postgresql":
        return RawSQL("SELECT unnest(%s::bigint[])", [list(pks)])
    return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(pks)])
