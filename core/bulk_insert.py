"""Bulk inserts that hold SQLite's single write lock only for one `INSERT ... SELECT`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import batched
from uuid import uuid4

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.models import Model

BATCH_SIZE = 1000


@contextmanager
def stage_records(
    model: type[Model], records: Sequence[Model]
) -> Iterator[Callable[[Sequence[Model]], None]]:
    """Copy `records` to a temporary table in short transactions, and yield an insert function.

    Call that function once, in a transaction, with the final records. Those that were staged must
    be unmodified; any others are inserted directly. Only this connection sees the temporary table,
    and the database drops it if the process is killed. Primary keys must already be assigned.
    """
    if len(records) <= BATCH_SIZE:
        yield lambda final_records: _insert_directly(model, final_records)
        return
    connection = connections[DEFAULT_DB_ALIAS]
    quote, fields, primary_key = connection.ops.quote_name, model._meta.fields, model._meta.pk
    table, staging_table = quote(model._meta.db_table), f"staging_{uuid4().hex}"
    columns = ", ".join(quote(str(field.column)) for field in fields)

    def insert_records(final_records: Sequence[Model]) -> None:
        staged_ids = {record.pk for record in records}
        obsolete_ids = staged_ids - {record.pk for record in final_records}
        for ids in batched(obsolete_ids, BATCH_SIZE):
            cursor.execute(
                f"DELETE FROM {staging_table} WHERE {quote(str(primary_key.column))} "
                f"IN ({', '.join(['%s'] * len(ids))})",
                [primary_key.get_db_prep_save(pk, connection) for pk in ids],
            )
        cursor.execute(f"INSERT INTO {table} ({columns}) SELECT {columns} FROM {staging_table}")
        _insert_directly(model, [record for record in final_records if record.pk not in staged_ids])

    with connection.cursor() as cursor:
        cursor.execute(f"CREATE TEMP TABLE {staging_table} AS SELECT * FROM {table} LIMIT 0")
        try:
            placeholders = ", ".join(["%s"] * len(fields))
            statement = f"INSERT INTO {staging_table} ({columns}) VALUES ({placeholders})"
            for batch in batched(records, BATCH_SIZE):
                rows = [
                    [f.get_db_prep_save(getattr(record, f.attname), connection) for f in fields]
                    for record in batch
                ]
                with transaction.atomic():
                    cursor.executemany(statement, rows)
            yield insert_records
        finally:
            cursor.execute(f"DROP TABLE {staging_table}")


def _insert_directly(model: type[Model], records: Sequence[Model]) -> None:
    model._base_manager.bulk_create(records, BATCH_SIZE)
