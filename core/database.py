"""Snapshot reads, and returning a connection to the pool."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

HELD_CURSOR_QUERY = "SELECT 1 FROM pg_cursors WHERE is_holdable LIMIT 1"


@contextmanager
def open_snapshot() -> Iterator[None]:
    """Open a read-only transaction with snapshot isolation, which blocks no writer."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
    else:
        # Not `atomic`, which takes the write lock.
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def release_connection() -> None:
    """Return the connection before a long wait: the pool is smaller than the thread count."""
    if connection.vendor != "postgresql" or connection.in_atomic_block or not connection.connection:
        return
    # An unfinished `QuerySet.iterator()` still reads from this connection.
    with connection.wrap_database_errors:
        open_cursor = connection.connection.execute(HELD_CURSOR_QUERY).fetchone()
    if not open_cursor:
        connection.close()


def close_pool() -> None:
    """Stop the PostgreSQL pool's threads, which cannot survive a fork or be joined at shutdown."""
    connection.close()
    if connection.vendor == "postgresql":
        connection.close_pool()  # type: ignore[attr-defined]
