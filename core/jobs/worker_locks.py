"""Worker liveness.

Each worker holds a lock that the system releases when the worker dies: a file lock beside SQLite,
or an advisory lock in PostgreSQL. Unlike a heartbeat, a lock never reports a slow worker as dead,
and reports a kill immediately. Locks are grouped by the queue that their holders poll.
"""

import fcntl
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.db import connection

from core.jobs.models import Job

# The group of processes that run their own jobs, and that a new job must not wait for.
FOREGROUND = "foreground"
MAX_INT32 = 2**31 - 1
# PostgreSQL would otherwise keep the lock of a machine that lost power for two hours.
KEEPALIVE_SQL = (
    "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3"
)
LOCK_HOLDERS_SQL = """
    SELECT objid FROM pg_locks
    WHERE locktype = 'advisory' AND classid::bigint = ANY(%s) AND objsubid = 2 AND granted
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""


@contextmanager
def acquire_worker_lock(group: str) -> Iterator[int]:
    """Acquire a worker lock in `group` and yield the new worker ID."""
    worker_id = secrets.randbelow(MAX_INT32)
    if connection.vendor == "postgresql":
        # A dedicated connection, since the default one returns to the pool.
        with connection.Database.connect(**connection.get_connection_params()) as holder:  # type: ignore[attr-defined]
            holder.autocommit = True
            holder.execute(KEEPALIVE_SQL)
            holder.execute(
                "SELECT pg_advisory_lock(%s::int, %s::int)", [_hash_group(group), worker_id]
            )
            yield worker_id
        return
    temporary_path = settings.HOME / "workers" / group / f"{worker_id}.new"
    temporary_path.parent.mkdir(parents=True, exist_ok=True)
    with temporary_path.open("wb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        # Renamed only when locked, or `_is_locked` could delete it as a dead worker's.
        path = temporary_path.rename(temporary_path.with_suffix(".lock"))
        try:
            yield worker_id
        finally:
            path.unlink(missing_ok=True)


def list_live_workers(*groups: str) -> set[int]:
    """Return the IDs of the workers that hold a lock in `groups`, by default in any group."""
    groups = groups or (*Job.Queue.values, FOREGROUND)
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(LOCK_HOLDERS_SQL, [list(map(_hash_group, groups))])
            return {worker_id for (worker_id,) in cursor.fetchall()}
    paths = (path for group in groups for path in settings.HOME.glob(f"workers/{group}/*.lock"))
    return {int(path.stem) for path in paths if _is_locked(path)}


def _hash_group(group: str) -> int:
    return zlib.crc32(group.encode()) & MAX_INT32


def _is_locked(path: Path) -> bool:
    """Return whether a process holds the lock at `path`, and delete the file if none does."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        path.unlink()
    return False
