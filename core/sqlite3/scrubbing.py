"""Remove deleted rows' bytes from a live SQLite database, without the write stall of VACUUM.

`secure_delete` zeroes a deleted row, but two kinds of copy outlive it: old frames in the WAL, and
cells that a b-tree rebalance left in a page's unallocated region. SQLite never reads that region
and has no statement that clears it, so it is zeroed in the file, under the write lock.
See https://www.sqlite.org/fileformat2.html#b_tree_pages.
"""

import os
import struct
from functools import cache
from itertools import batched
from pathlib import Path

from django.db import connection, transaction

# By page type, which is the first byte: interior index and table pages, then leaf pages.
_HEADER_SIZES = {2: 12, 5: 12, 10: 8, 13: 8}
# Overflow and freelist pages start with a page number, whose first byte is 0 or 1 below this.
_MAX_PAGE_COUNT = 2**25
_PAGES_PER_LOCK = 5000
# Writers queue while a checkpoint waits for readers.
_CHECKPOINT_TIMEOUT_MS = 250


def scrub_database() -> bool:
    """Empty the WAL and zero the unallocated regions. Return False if a reader prevented it."""
    path = Path(connection.settings_dict["NAME"])
    descriptor = _open_database_file(path, path.stat().st_ino)
    _run_pragma("wal_checkpoint(PASSIVE)")
    page_size, page_count = _run_pragma("page_size"), _run_pragma("page_count")
    # Pointer map pages, which only `auto_vacuum` creates, can start with a b-tree page's type.
    has_unambiguous_types = page_count < _MAX_PAGE_COUNT and not _run_pragma("auto_vacuum")
    # Page 1 holds only the schema. This scan takes no lock, so each page is checked again below.
    offsets = range(page_size, page_size * page_count, page_size) if has_unambiguous_types else ()
    dirty_offsets = [offset for offset in offsets if _find_residue(descriptor, offset, page_size)]
    for batch in list(batched(dirty_offsets, _PAGES_PER_LOCK, strict=False)) or [()]:
        with connection.hold_write_queue():  # type: ignore[attr-defined]
            _truncate_wal()
            with transaction.atomic():
                # With the write lock held and the WAL empty, no checkpoint can write to the file.
                if Path(f"{path}-wal").stat().st_size:
                    return False
                for offset in batch:
                    if region := _find_residue(descriptor, offset, page_size):
                        os.pwrite(descriptor, bytes(len(region)), offset + region.start)
    os.fsync(descriptor)
    return True


@cache
def _open_database_file(path: Path, inode: int) -> int:
    # Never closed: closing any descriptor of a file releases the process's POSIX locks on it.
    return os.open(path, os.O_RDWR)


def _find_residue(descriptor: int, offset: int, page_size: int) -> range | None:
    """Return the unallocated region of the b-tree page at `offset`, if it has a non-zero byte."""
    page = os.pread(descriptor, page_size, offset)
    if len(page) < page_size or page[0] not in _HEADER_SIZES:
        return None
    cell_count, content_start = struct.unpack_from(">HH", page, 3)
    region = range(_HEADER_SIZES[page[0]] + 2 * cell_count, min(content_start or 2**16, page_size))
    return region if page[region.start : region.stop] != bytes(len(region)) else None


def _truncate_wal() -> None:
    default_timeout = _run_pragma("busy_timeout")
    _run_pragma(f"busy_timeout={_CHECKPOINT_TIMEOUT_MS}")
    try:
        _run_pragma("wal_checkpoint(TRUNCATE)")
    finally:
        _run_pragma(f"busy_timeout={default_timeout}")


def _run_pragma(pragma: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA {pragma}")
        return cursor.fetchall()[0][0]
