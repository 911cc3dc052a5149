"""Copy every model's rows between SQLite and PostgreSQL without changing any value.

Django's `dumpdata` rounds times to milliseconds, which invalidates receipt signatures.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import batched
from pathlib import Path
from typing import Any, Protocol

from django.db import DEFAULT_DB_ALIAS, DataError, connection, connections, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models.functions import Length
from django.db.utils import ConnectionHandler

from core.errors import InvalidRequest
from core.limits import MIB

Model = type[models.Model]
Row = Sequence[object]
AppliedMigrations = Collection[tuple[str, str]]

BATCH_ROWS = 200
BATCH_BYTES = 32 * MIB


class RowSource(Protocol):
    def iter_batches(self, model: Model) -> Iterator[Sequence[Row]]:
        """Yield batches of `model`'s rows, as Python values in the order of `get_columns`."""

    def get_last_id(self, model: Model) -> int | None:
        """Return the sequence's last value. Receipts refer to staff IDs, so none may be reused."""


def get_columns(model: Model) -> list[Any]:
    return [field for field in model._meta.local_concrete_fields if not field.generated]


class Database:
    def __init__(self, alias: str = DEFAULT_DB_ALIAS) -> None:
        self.alias, self.connection = alias, connections[alias]

    def iter_batches(self, model: Model) -> Iterator[Sequence[Row]]:
        rows, fields = model._base_manager.using(self.alias).order_by("pk"), get_columns(model)
        blobs = [field.name for field in fields if isinstance(field, models.BinaryField)]
        max_row_bytes = sum(rows.aggregate(n=models.Max(Length(name)))["n"] or 0 for name in blobs)
        batch_size = max(1, min(BATCH_ROWS, BATCH_BYTES // (max_row_bytes or 1)))
        values = rows.values_list(*(field.attname for field in fields)).iterator(batch_size)
        return batched(values, batch_size)

    def get_last_id(self, model: Model) -> int | None:
        query = "SELECT seq FROM sqlite_sequence WHERE name = %s"
        arguments = [model._meta.db_table]
        if self.connection.vendor == "postgresql":
            query = (
                "SELECT last_value FROM pg_sequences WHERE "
                "format('%%I.%%I', schemaname, sequencename) = pg_get_serial_sequence(%s, %s)"
            )
            arguments.append(model._meta.pk.column)  # type: ignore[arg-type]
        with self.connection.cursor() as cursor:
            cursor.execute(query, arguments)
            return next((last_id for (last_id,) in cursor.fetchall()), None)

    def copy_rows(self, model: Model, source: RowSource) -> None:
        """Insert with raw SQL, because `bulk_create` would overwrite `auto_now` fields."""
        quote, fields = self.connection.ops.quote_name, get_columns(model)
        table, names = quote(model._meta.db_table), ", ".join(quote(f.column) for f in fields)
        insert = f"INSERT INTO {table} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
        with self.connection.cursor() as cursor:
            for batch in source.iter_batches(model):
                try:
                    cursor.executemany(insert, [self._prepare_row(fields, row) for row in batch])
                except DataError as error:
                    cause = str(error).partition("\n")[0]
                    raise InvalidRequest(f"A row of {table} cannot be stored: {cause}.") from None
        if isinstance(model._meta.pk, models.AutoField) and (last_id := source.get_last_id(model)):
            self._set_last_id(model, last_id)

    def _prepare_row(self, fields: list[Any], row: Row) -> list[Any]:
        # Where a column cannot be NULL, None is JSON's null.
        return [
            None if value is None and f.null else f.get_db_prep_value(value, self.connection)
            for f, value in zip(fields, row, strict=True)
        ]

    def _set_last_id(self, model: Model, last_id: int) -> None:
        table = model._meta.db_table
        with self.connection.cursor() as cursor:
            if self.connection.vendor == "postgresql":
                arguments = [table, model._meta.pk.column, last_id]
                cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", arguments)
            else:
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last_id])


@contextmanager
def open_sqlite_file(path: Path) -> Iterator[Database]:
    database_settings = {"ENGINE": "django.db.backends.sqlite3", "NAME": path}
    file_connection = ConnectionHandler({DEFAULT_DB_ALIAS: database_settings})[
        DEFAULT_DB_ALIAS
    ].copy("backup")
    connections["backup"] = file_connection
    try:
        yield Database("backup")
    finally:
        file_connection.close()
        del connections["backup"]


def _get_historical_models(applied: AppliedMigrations) -> list[Model]:
    """Return the models as of the `applied` migrations, which may predate this release."""
    loader = MigrationExecutor(connection).loader
    state = loader.project_state([key for key in applied if key in loader.graph.nodes])
    all_models = state.apps.get_models(include_auto_created=True)
    return [model for model in all_models if model._meta.managed and not model._meta.proxy]


def copy_to_sqlite_file(target: Path, applied: AppliedMigrations) -> None:
    """Copy the database's tables into a new SQLite file. Call it inside a snapshot."""
    with open_sqlite_file(target) as file, file.connection.schema_editor() as editor:
        for model in (all_models := _get_historical_models(applied)):
            if not model._meta.auto_created:
                editor.create_model(model)
        for model in all_models:
            file.copy_rows(model, Database())


def replace_tables(source: RowSource, applied: AppliedMigrations) -> None:
    """Drop all tables, run the `applied` migrations and copy `source`, in one transaction."""
    quote = connection.ops.quote_name
    is_postgresql = connection.vendor == "postgresql"
    cascade = " CASCADE" if is_postgresql else ""
    with connection.constraint_checks_disabled(), transaction.atomic():
        with connection.cursor() as cursor:
            for table in connection.introspection.table_names():
                cursor.execute(f"DROP TABLE IF EXISTS {quote(table)}{cascade}")
        executor = MigrationExecutor(connection)
        full_plan = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
        plan = [step for step in full_plan if (step[0].app_label, step[0].name) in applied]
        executor.migrate(None, plan=plan)
        if is_postgresql:
            # A migration that adds a foreign key sets its constraint to IMMEDIATE.
            connection.cursor().execute("SET CONSTRAINTS ALL DEFERRED")
        for model in _get_historical_models(applied):
            Database().copy_rows(model, source)
        connection.check_constraints()
