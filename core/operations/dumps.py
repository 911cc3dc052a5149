"""Dump either database backend to one SQLite file, and load a dump into either backend."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from django.db import connection

from core.database import open_snapshot
from core.errors import InvalidRequest
from core.operations import pg_dumps, tables


def dump_database(target: Path, applied: tables.AppliedMigrations) -> None:
    """Write a consistent snapshot to `target` without blocking writers."""
    if connection.vendor == "postgresql":
        with open_snapshot():
            tables.copy_to_sqlite_file(target, applied)
    else:
        # Unlike a page-level copy, VACUUM INTO omits deleted data.
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(target)])


def load_dump(source: Path, vendor: str, applied: tables.AppliedMigrations) -> None:
    """Replace the database with a dump of `vendor`, in one transaction."""
    is_pg_dump = pg_dumps.is_pg_dump(source)
    if not is_pg_dump and not _is_intact(source):
        raise InvalidRequest("The database in this backup is damaged.")
    if connection.vendor == "sqlite":
        _move_corrupt_database()
    if is_pg_dump:
        tables.replace_tables(pg_dumps.PgDump(source), applied)
    elif vendor == connection.vendor == "sqlite":
        # Use the backup API instead of replacing the file, so that running workers see the change.
        with closing(_connect(source)) as backup, closing(_connect(_get_database_path())) as live:
            backup.backup(live)
    else:
        with tables.open_sqlite_file(source) as file:
            tables.replace_tables(file, applied)


def _get_database_path() -> Path:
    return Path(connection.settings_dict["NAME"])


def _connect(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(file, timeout=60)


def _move_corrupt_database() -> None:
    connection.close()
    path = _get_database_path()
    if not _is_intact(path):
        for file in path.parent.glob(f"{path.name}*"):
            file.rename(file.with_name(f"damaged-{os.getpid()}-{file.name}"))


def _is_intact(file: Path) -> bool:
    try:
        with closing(_connect(file)) as database:
            return database.execute("PRAGMA quick_check").fetchone() == ("ok",)
    except sqlite3.OperationalError:
        raise  # A locked or unreadable file is not corrupt.
    except sqlite3.DatabaseError:
        return False
