"""Text vectors whose dot product combines semantic and lexical similarity."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal
from zlib import crc32

import numpy as np

from core.nlp.embeddings import Vectors, embedder
from core.nlp.language import is_english
from core.nlp.words import extract_content_stems, is_stopword, iter_words
from core.search.bm25 import compute_idf

type Method = Literal["meaning", "wording"]

HASH_BUCKET_COUNT = 4096
# Shared terms also count, because the embedding model knows few names and places.
SEMANTIC_WEIGHT = 0.75


def select_method(sample: str) -> Method:
    return "meaning" if is_english(sample) and embedder.get_or_none() else "wording"


def extract_terms(text: str) -> set[str]:
    """Return stems, truncated so that inflections in other languages also match."""
    return {stem[:6] for stem in extract_content_stems(text)}


def normalize_vectors(vectors: Vectors) -> Vectors:
    norms = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.maximum(norms, 1e-9)).astype(np.float32)


class Vectorizer:
    """Terms that are frequent in `corpus` get less weight."""

    def __init__(self, corpus: Sequence[str], method: Method) -> None:
        self._method, self._text_count = method, len(corpus)
        self._frequencies = Counter(term for text in corpus for term in extract_terms(text))

    def encode_texts(self, texts: Sequence[str]) -> Vectors:
        lexical = np.zeros((len(texts), HASH_BUCKET_COUNT), dtype=np.float32)
        for row, text in enumerate(texts):
            for term in extract_terms(text):
                # With the count doubled, a term in every text has a weight of log(2), not 0.
                idf = compute_idf(self._frequencies[term], 2 * self._text_count)
                lexical[row, crc32(term.encode()) % HASH_BUCKET_COUNT] += idf
        if self._method == "wording":
            return normalize_vectors(lexical)
        # With stopwords, any two sentences that begin "She was" are similar.
        semantic = embedder.get().embed(
            [" ".join(w.text for w in iter_words(t) if not is_stopword(w.text)) or t for t in texts]
        )
        lexical = normalize_vectors(lexical) * (1 - SEMANTIC_WEIGHT) ** 0.5
        return normalize_vectors(np.hstack([semantic * SEMANTIC_WEIGHT**0.5, lexical]))
