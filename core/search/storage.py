"""This machine's indexes: checked against the database at every read, and repaired unasked."""

import logging
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cachetools import LRUCache
from django.conf import settings
from django.contrib.auth.models import User
from filelock import FileLock, Timeout

from core.database import release_connection
from core.errors import Unavailable
from core.search import commits
from core.search.collection import Collection
from core.search.commits import Commit
from core.search.snapshot import Snapshot

log = logging.getLogger("soundings.index")

# How long a request waits for another to finish updating the index.
LOCK_TIMEOUT_SECONDS = 60
_PURGE_LOCK_TIMEOUT_SECONDS = 1
# An open index takes no thread or file descriptor, and at most about 450 bytes of heap per row.
MAX_CACHED_ROWS = 1_000_000
_OVERHEAD_ROWS = 1000


def _get_cache_cost(commit: Commit) -> int:
    return min(len(commit.index.keys) + _OVERHEAD_ROWS, MAX_CACHED_ROWS)


_cache: LRUCache[Path, Commit] = LRUCache(MAX_CACHED_ROWS, _get_cache_cost)
_cache_lock = threading.Lock()
# By directory, the collection's version and the directory's modification time at the last purge.
_purged_states: dict[Path, tuple[str, int]] = {}


def get_directory(collection: Collection, account_id: int) -> Path:
    return Path(settings.HOME, "index", collection.name, str(account_id))


def open_index(collection: Collection, account_id: int, version: str = "") -> Snapshot:
    """Return an index with every committed write. Passing the current `version` saves a query."""
    directory = get_directory(collection, account_id)
    commit = _get_cached(directory)
    is_current = commit and commit.is_current(version or collection.get_version(account_id))
    if commit and is_current and all(map(commits.is_unmodified, commit.index.segments)):
        return commit.index
    with lock_directory(collection, directory, LOCK_TIMEOUT_SECONDS):
        commit = commits.read_commit(collection, account_id, directory, _get_cached(directory))
        if not (commit and commit.is_current(collection.get_version(account_id))):
            commit = commits.write_commit(collection, account_id, directory, commit)
        with _cache_lock:
            _cache[directory] = commit
    return commit.index


def rebuild_index(collection: Collection, account_id: int) -> None:
    """Build a new index beside the old one, which serves requests until it is replaced."""
    directory = get_directory(collection, account_id)
    with lock_directory(collection, draft := directory.with_suffix(".draft")):
        commits.write_commit(collection, account_id, draft)
        with lock_directory(collection, directory):
            _delete_directory(directory)
            draft.rename(directory)


def delete_index(collection: Collection, account_id: int) -> None:
    directory = get_directory(collection, account_id)
    for path in (directory.with_suffix(".draft"), directory):
        with lock_directory(collection, path):
            _delete_directory(path)


def purge_indexes(collection: Collection) -> None:
    """Remove deleted accounts, and deleted or overwritten documents, from the index files."""
    root = get_directory(collection, 0).parent
    # Earlier releases kept their indexes one level higher.
    for directory in root.parent.glob("[0-9]*"):
        _delete_directory(directory)
    for directory in root.glob("[0-9]*"):
        # An index that is locked or cannot be written is retried by the next pass.
        with suppress(Unavailable, FileNotFoundError):
            state = collection.get_version(int(directory.stem)), directory.stat().st_mtime_ns
            # The lock is released after each segment, so that requests wait only briefly.
            for _ in range(len(list(directory.iterdir())) + 1):
                if _purged_states.get(directory) == state:
                    break
                with lock_directory(collection, directory, _PURGE_LOCK_TIMEOUT_SECONDS):
                    if _purge_segment(collection, directory):
                        _purged_states[directory] = state


def _purge_segment(collection: Collection, directory: Path) -> bool:
    """Rewrite one segment that has deleted rows. Return whether none is left."""
    account_id, commit = int(directory.stem), None
    if not directory.suffix and User.objects.filter(pk=account_id).exists():
        commit = commits.read_commit(collection, account_id, directory, _get_cached(directory))
    if commit is None:
        _delete_directory(directory)
        return True
    masks = commit.index.split_by_segment(commit.index.is_live)
    keys: list[int] = next(
        (segment.keys[mask].tolist() for segment, mask in masks if not mask.all()), []
    )
    if keys or not commit.is_current(collection.get_version(account_id)):
        commit = commits.write_commit(collection, account_id, directory, commit, keys)
    commits.delete_unused_files(directory, commit.index)
    with _cache_lock:
        _cache[directory] = commit
    return bool(commit.index.is_live.all())


@contextmanager
def lock_directory(collection: Collection, directory: Path, timeout: float = -1) -> Iterator[None]:
    """Exclude other threads and processes, and report a failed write as `Unavailable`."""
    # Outside `index/`, so that deleting that cannot give a lock two holders.
    lock = FileLock(settings.HOME / "locks" / f"index-{collection.name}-{directory.name}.lock")
    try:
        with suppress(Timeout):
            lock.acquire(1, poll_interval=0.005)
        if not lock.is_locked:
            # Requests that wait for a long build must not exhaust the connection pool.
            release_connection()
            lock.acquire(timeout)
        yield
    except Timeout:
        message = "This account's search index is being built. Try again shortly."
        raise Unavailable(message, code="INDEX_NOT_READY", retry_after=10) from None
    except OSError as error:
        log.error("index cannot be written", exc_info=True)
        raise Unavailable(
            "Memory backend unavailable: the search index cannot be written. Check that the data "
            "directory is writable and that its disk has free space, then try again.",
            code=collection.write_error_code,
            retry_after=5,
        ) from error
    finally:
        lock.release()


def _get_cached(directory: Path) -> Commit | None:
    with _cache_lock:
        return _cache.get(directory)


def _delete_directory(directory: Path) -> None:
    with _cache_lock:
        _cache.pop(directory, None)
    with suppress(FileNotFoundError):
        shutil.rmtree(directory)
