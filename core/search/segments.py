"""Immutable, memory-mapped files that each hold an inverted index of some documents."""

import hashlib
import json
import mmap
import secrets
import zlib
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from core.nlp.embeddings import DIMENSIONS
from core.search.collection import Document

type Integers = NDArray[np.int64]

# Tags share the terms' posting lists. No term starts with this.
TAG_PREFIX = "\0"
_ALIGNMENT = 8


def hash_term(term: str) -> int:
    digest = hashlib.blake2b(term.encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def get_file_stamp(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_ctime_ns


class Segment:
    """Rows are in order of document ID. Raises `ValueError` if the file fails its checksum."""

    def __init__(self, path: Path) -> None:
        self.path, self.stamp = path, get_file_stamp(path)
        # Read through the file, so that the pages do not count toward this process's memory.
        with path.open("rb") as file:
            if path.suffix != f".{zlib.crc32(file.read()):08x}":
                raise ValueError(f"Segment {path.name} fails its checksum.")
            buffer = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ, trackfd=False)
        layout, data_offset = json.loads(buffer.readline()), buffer.tell()
        self.arrays = {
            name: np.frombuffer(buffer, dtype, count, data_offset + offset)
            for name, (dtype, count, offset) in layout.items()
        }
        self.keys: Integers = self.arrays["key"]
        self._texts = {
            name: (self.arrays[name].data, self.arrays[f"{name}.offsets"].data.cast("B").cast("q"))
            for name in layout
            if f"{name}.offsets" in layout
        }
        # `vectors.load_vectors` fills these. An anonymous mapping takes no memory until then.
        codes = mmap.mmap(-1, len(self.keys) * DIMENSIONS, flags=mmap.MAP_PRIVATE)
        self.codes = np.frombuffer(codes, np.int8).reshape(-1, DIMENSIONS)
        self.is_unembedded = np.diff(self.arrays["digest.offsets"]) > 0

    def get_posting_range(self, term_hash: int) -> slice:
        """Return the term's range in the arrays `posting_rows` and `frequencies`."""
        hashes, starts = self.arrays["term_hashes"], self.arrays["posting_starts"]
        index = hashes.searchsorted(term_hash)
        if index == len(hashes) or hashes[index] != term_hash:
            return slice(0)
        return slice(starts[index], starts[index + 1])

    def read_bytes(self, field: str, row: int) -> memoryview:
        content, offsets = self._texts[field]
        return content[offsets[row] : offsets[row + 1]]


def write_segment(directory: Path, documents: Sequence[Document]) -> Segment:
    """Write a JSON header line and then the arrays. The file's suffix is its CRC-32."""
    documents = sorted(documents, key=lambda document: document.id)
    arrays = _build_postings(documents)
    numbers = [{"key": each.key, "length": each.length, **each.numbers} for each in documents]
    for name in numbers[0]:
        arrays[name] = np.array([values[name] for values in numbers], np.int64)
    texts = [{"id": each.id, "digest": each.embedding_digest, **each.texts} for each in documents]
    for name in texts[0]:
        encoded = [values[name].encode() for values in texts]
        arrays[name] = np.frombuffer(b"".join(encoded), np.uint8)
        arrays[f"{name}.offsets"] = np.cumsum([0, *map(len, encoded)])
    layout, body = {}, bytearray()
    for name, array in arrays.items():
        layout[name] = array.dtype.str, len(array), len(body)
        body += array.tobytes() + bytes(-array.nbytes % _ALIGNMENT)
    header = json.dumps(layout).encode()
    content = header + b" " * (-(len(header) + 1) % _ALIGNMENT) + b"\n" + body
    path = directory / f"{secrets.token_hex(8)}.{zlib.crc32(content):08x}"
    path.write_bytes(content)
    return Segment(path)


def _build_postings(documents: Sequence[Document]) -> dict[str, NDArray[np.generic]]:
    frequencies_by_row = [
        {TAG_PREFIX + tag: 1.0 for tag in document.tags} | dict(document.term_frequencies)
        for document in documents
    ]
    terms = list(chain.from_iterable(frequencies_by_row))
    hashes_by_term = {term: hash_term(term) for term in set(terms)}
    hashes = np.fromiter(map(hashes_by_term.__getitem__, terms), np.int64)
    rows = np.arange(len(documents), dtype=np.int32).repeat(list(map(len, frequencies_by_row)))
    frequencies = np.fromiter(chain.from_iterable(map(dict.values, frequencies_by_row)), np.float32)
    order = hashes.argsort(kind="stable")
    term_hashes, starts = np.unique(hashes[order], return_index=True)
    return {
        "term_hashes": term_hashes,
        "posting_starts": np.append(starts, len(order)),
        "posting_rows": rows[order],
        "frequencies": frequencies[order],
    }
