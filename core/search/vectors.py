"""Computing, storing and comparing embeddings. Search is exact, so it is repeatable."""

from collections.abc import Iterator, Sequence
from itertools import batched

import numkong
import numpy as np
from numpy.typing import NDArray

from core.nlp.embeddings import DIMENSIONS, MODEL, embedder
from core.search.collection import Collection
from core.search.snapshot import Scores, Snapshot

# Unit vectors with one byte per dimension. Dot products are integers, so they are exact, whatever
# the order of summation.
type Codes = NDArray[np.int8]
QUANTIZATION_SCALE = 400

# Each batch is one commit, which takes as long as embedding several texts.
EMBEDDING_BATCH_SIZE = 128


def embed_texts(texts: Sequence[str]) -> Codes:
    return np.rint(embedder.get().embed(texts) * QUANTIZATION_SCALE).clip(-127, 127).astype(np.int8)


def load_vectors(collection: Collection, index: Snapshot) -> Iterator[int]:
    """Read stored vectors into `index`, segment by segment, and yield the keys that have none."""
    for segment, is_live in index.split_by_segment(index.is_live):
        rows = np.flatnonzero(segment.is_unembedded & is_live)
        if not (missing := dict(zip(segment.keys[rows].tolist(), rows.tolist(), strict=True))):
            continue
        stored = collection.vector_model._default_manager.filter(pk__in=missing, model=MODEL.name)
        for key, digest, codes in stored.values_list("pk", "digest", "codes"):
            # A migrated vector has no digest if its record is deleted whenever the text changes.
            if not digest or digest.encode() == segment.read_bytes("digest", missing[key]):
                row = missing.pop(key)
                segment.codes[row] = np.frombuffer(codes, np.int8)
                segment.is_unembedded[row] = False
        yield from missing


def embed_documents(collection: Collection, account_id: int, keys: Sequence[int]) -> Iterator[int]:
    """Embed and store these documents, yielding each batch's size. Call it in no transaction."""
    for batch in batched(keys, EMBEDDING_BATCH_SIZE):
        documents = list(collection.load_documents(account_id, batch))
        texts = {each.embedding_digest: each.embedding_text for each in documents}
        codes = dict(zip(texts, map(bytes, embed_texts(list(texts.values()))), strict=True))
        digests = {each.key: each.embedding_digest for each in documents if each.embedding_digest}
        vectors = {
            key: {"model": MODEL.name, "digest": digest, "codes": codes[digest]}
            for key, digest in digests.items()
        }
        collection.save_vectors(account_id, vectors)
        yield len(batch)


def compute_similarities(index: Snapshot, query: Codes) -> Scores:
    """Return the cosine of `query` with every row, which is 0 where no vector is loaded."""
    # NumPy has no SIMD kernel for int8 dot products, and takes four times as long.
    products = [np.asarray(numkong.dot(each.codes, query)).ravel() for each in index.segments]
    return np.concatenate([np.empty(0), *products]) / QUANTIZATION_SCALE**2


def get_vectors(index: Snapshot, rows: Sequence[int]) -> Scores:
    """Return the codes of `rows` as floats, in which their dot products are still exact."""
    codes = [segment.codes[row] for segment, row in map(index.locate_row, rows)]
    return np.array(codes, np.float64).reshape(len(rows), DIMENSIONS)
