"""Remove erased text from this machine's files: the SQLite database, its WAL and the indexes.

Each pass inspects the files themselves, so it covers every kind of erasure by any process.
"""

import logging
import os
import threading
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from django.conf import settings
from django.db import connection
from filelock import FileLock

from core.hooks import list_search_collections
from core.sqlite3.scrubbing import scrub_database

log = logging.getLogger("soundings.purging")

INTERVAL_SECONDS = 15

# The size and modification time of the database and its WAL before the last complete scrub.
_scrubbed_state: list[tuple[int, int]] = []


def purge_erased_text() -> None:
    """Run one pass. A step that fails is logged, and the next pass retries it."""
    from core.search.storage import purge_indexes

    steps: list[Callable[[], None]] = [
        partial(purge_indexes, collection) for collection in list_search_collections()
    ]
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        steps.insert(0, _scrub_database_if_modified)
    for step in steps:
        try:
            step()
        except Exception:
            log.warning("purge failed", exc_info=True)


def _scrub_database_if_modified() -> None:
    paths = [Path(f"{connection.settings_dict['NAME']}{suffix}") for suffix in ("", "-wal")]
    statuses = [path.stat() for path in paths if path.exists()]
    # Truncating an empty WAL updates its modification time.
    state = [(status.st_size, status.st_size and status.st_mtime_ns) for status in statuses]
    if state and state != _scrubbed_state and scrub_database():
        _scrubbed_state[:] = state


def start_purge_thread(**signal_arguments: object) -> None:
    """Purge every `INTERVAL_SECONDS` until this process exits. Further calls do nothing."""
    _start_thread_once(os.getpid())


@cache
def _start_thread_once(process_id: int) -> None:
    threading.Thread(target=_purge_periodically, name="purge", daemon=True).start()


def _purge_periodically() -> None:
    # One process per data directory purges. Another takes over when it exits.
    lock = FileLock(settings.HOME / "locks" / "purge.lock")
    while True:
        time.sleep(INTERVAL_SECONDS)
        try:
            if lock.is_locked or lock.acquire(poll_interval=1):
                purge_erased_text()
        except OSError:
            log.warning("purge lock unavailable", exc_info=True)
        finally:
            connection.close()
