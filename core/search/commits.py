"""Reading and updating one index directory. The caller holds the directory's lock.

A manifest lists the segments and their deleted rows. Nothing is synced to disk: after a crash or
power cut, a file that fails its checksum costs a rebuild.
"""

import json
import logging
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

import numpy as np

from core.limits import MIB
from core.search.collection import Collection, Document
from core.search.segments import Segment, get_file_stamp, write_segment
from core.search.snapshot import Snapshot

log = logging.getLogger("soundings.index")

MANIFEST_NAME = "manifest"
# Change this with the layout of the manifest or of a segment.
FORMAT = 1
# These bound the time and memory that rewriting one segment takes.
MAX_SEGMENT_ROWS = 5000
MAX_SEGMENT_CHARACTERS = 16 * MIB
_LOAD_BATCH_SIZE = 200


@dataclass(frozen=True)
class Commit:
    """`index` has every change up to `version`, and none after `max_version`.

    They differ if the database was written while the index was being updated.
    """

    index: Snapshot
    version: str = ""
    max_version: str = ""

    def is_current(self, version: str) -> bool:
        return self.version == self.max_version == version


def is_unmodified(segment: Segment) -> bool:
    try:
        return get_file_stamp(segment.path) == segment.stamp
    except OSError:
        return False


def read_commit(
    collection: Collection, account_id: int, directory: Path, previous: Commit | None
) -> Commit | None:
    """Return None if the index is missing, damaged, of another format or from before a restore.

    The unmodified segments of `previous` are reused, with the vectors that they have loaded.
    """
    segments = previous.index.segments if previous else ()
    reusable = {segment.path.name: segment for segment in segments if is_unmodified(segment)}
    try:
        checksum, content = (directory / MANIFEST_NAME).read_bytes().split(b"\n")
        index_format, version, max_version, names, deleted_rows = json.loads(content)
        if int(checksum) != zlib.crc32(content) or index_format != [FORMAT, collection.format]:
            raise ValueError("The manifest fails its checksum, or has another format.")
        segments = [reusable.get(name) or Segment(directory / name) for name in names]
    except OSError, ValueError, TypeError:
        if directory.exists():
            log.warning(
                "index is damaged or outdated", exc_info=True, extra={"account": account_id}
            )
        return None
    commit = Commit(Snapshot(segments, deleted_rows), version, max_version)
    return commit if collection.is_in_history(account_id, max_version) else None


def write_commit(
    collection: Collection,
    account_id: int,
    directory: Path,
    base: Commit | None = None,
    rewrite_keys: Sequence[int] = (),
) -> Commit:
    """Index `rewrite_keys` and the changes since `base`, or everything if there is no `base`."""
    base = base or Commit(Snapshot())
    directory.mkdir(parents=True, exist_ok=True)
    index, version = base.index, collection.get_version(account_id)
    changed = collection.list_changed_keys(
        account_id, base.version, map(int, index.keys[index.is_live])
    )
    keys = list({*changed, *rewrite_keys})
    segments, deleted_rows, row_count = [], [], 0
    masks = index.split_by_segment(index.is_live & ~np.isin(index.keys, keys))
    # Size-tiered merging: a segment with no more live rows than the new one is indexed again.
    for segment, is_live in sorted(masks, key=lambda pair: int(pair[1].sum())):
        if is_live.sum() <= max(0, min(len(keys), MAX_SEGMENT_ROWS - len(keys))):
            keys += segment.keys[is_live].tolist()
        else:
            segments.append(segment)
            deleted_rows += (np.flatnonzero(~is_live) + row_count).tolist()
            row_count += len(is_live)
    try:
        batches = _load_batches(collection, account_id, sorted(keys))
        segments += (write_segment(directory, documents) for documents in batches)
        commit = Commit(
            Snapshot(segments, deleted_rows), version, collection.get_version(account_id)
        )
        names = [segment.path.name for segment in segments]
        manifest = [[FORMAT, collection.format], version, commit.max_version, names, deleted_rows]
        content, temporary = json.dumps(manifest).encode(), directory / f"{MANIFEST_NAME}.new"
        temporary.write_bytes(b"%d\n%s" % (zlib.crc32(content), content))
        temporary.replace(directory / MANIFEST_NAME)
        index = commit.index
    finally:
        # After a failure this frees the partial output, which may be what filled the disk.
        delete_unused_files(directory, index)
    return commit


def delete_unused_files(directory: Path, index: Snapshot) -> None:
    used_names = {MANIFEST_NAME, *(segment.path.name for segment in index.segments)}
    for path in directory.iterdir():
        if path.name not in used_names:
            path.unlink()


def _load_batches(
    collection: Collection, account_id: int, keys: list[int]
) -> Iterator[list[Document]]:
    """Yield the documents of each new segment."""
    documents, character_count = [], 0
    for batch in batched(keys, _LOAD_BATCH_SIZE):
        for document in collection.load_documents(account_id, batch):
            documents.append(document)
            character_count += len(document.embedding_text) + sum(map(len, document.texts.values()))
            if len(documents) == MAX_SEGMENT_ROWS or character_count > MAX_SEGMENT_CHARACTERS:
                yield documents
                documents, character_count = [], 0
    if documents:
        yield documents
