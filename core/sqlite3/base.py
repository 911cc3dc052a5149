"""A SQLite backend that queues writers on a file lock.

SQLite's busy handler sleeps and retries, so under load its write lock is idle while some writers
starve for seconds. SQLite's lock still protects the data; this one orders the writers.
"""

import fcntl
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from django.db import DEFAULT_DB_ALIAS, OperationalError
from django.db.backends.sqlite3 import base

WRITE_STATEMENT_PREFIXES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")

# One thread per process waits on the file lock, and the others wait on this.
_process_write_lock = threading.Lock()


def _acquire_file_lock(file: IO[bytes], deadline: float) -> bool:
    """`flock` has no timeout and polling is unfair, so block on it in a helper thread."""
    with suppress(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    # Both descriptors share the lock. If the caller timed out and closed `file`, closing the
    # duplicate releases it.
    duplicate_fd, locked = os.dup(file.fileno()), threading.Event()

    def wait_for_lock() -> None:
        try:
            fcntl.flock(duplicate_fd, fcntl.LOCK_EX)
        finally:
            os.close(duplicate_fd)
        locked.set()

    threading.Thread(target=wait_for_lock, daemon=True).start()
    return locked.wait(deadline - time.monotonic())


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, settings_dict: dict[str, Any], alias: str = DEFAULT_DB_ALIAS) -> None:
        super().__init__(settings_dict, alias)
        self._write_lock: ExitStack | None = None
        self.execute_wrappers.append(self._execute_with_write_lock)

    def _execute_with_write_lock[T](self, execute: Callable[..., T], sql: str, *args: object) -> T:
        if self._write_lock or not sql.startswith(WRITE_STATEMENT_PREFIXES):
            return execute(sql, *args)
        self._write_lock = self._acquire_write_lock()
        try:
            return execute(sql, *args)
        finally:
            if not self.connection.in_transaction:
                self._release_write_lock()

    @contextmanager
    def hold_write_queue(self) -> Iterator[None]:
        """Keep other writers queued until the block, or the first transaction in it, ends."""
        self._write_lock = self._acquire_write_lock()
        try:
            yield
        finally:
            self._release_write_lock()

    def _acquire_write_lock(self) -> ExitStack:
        timeout = self.settings_dict["OPTIONS"]["timeout"]
        deadline = time.monotonic() + timeout
        with ExitStack() as lock_stack:
            if _process_write_lock.acquire(timeout=timeout):
                lock_stack.callback(_process_write_lock.release)
                lock_path = Path(f"{self.settings_dict['NAME']}.queue")
                if _acquire_file_lock(
                    lock_stack.enter_context(lock_path.open("ab", buffering=0)), deadline
                ):
                    return lock_stack.pop_all()
        raise OperationalError("database is locked")

    def _release_write_lock(self) -> None:
        if lock_stack := self._write_lock:
            self._write_lock = None
            lock_stack.close()

    def _commit(self) -> None:
        # After a failed commit Django rolls back, which releases the lock.
        super()._commit()  # type: ignore[misc]
        self._release_write_lock()

    def _rollback(self) -> None:
        # After a failed rollback it closes the connection.
        super()._rollback()  # type: ignore[misc]
        self._release_write_lock()

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._release_write_lock()
