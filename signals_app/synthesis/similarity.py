"""Text similarity from term vectors, combined with embeddings if the model is available."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from core.nlp.embeddings import DIMENSIONS, Vectors
from core.nlp.words import extract_content_stems, is_stopword, iter_words
from core.search.bm25 import compute_idf
from signals_app.synthesis.inference import CachedInference

HASH_BUCKET_COUNT = 4096
# Shared words still count beside meaning, since the model knows little of names and places.
SEMANTIC_WEIGHT = 0.75


def extract_features(text: str) -> set[str]:
    """Stems, cut short so that "churchgoing" meets "church" and other languages' endings fall."""
    return {stem[:6] for stem in extract_content_stems(text)}


def _remove_stopwords(text: str) -> str:
    """Stopwords inflate the similarity of any two sentences that begin "She was"."""
    return " ".join(word.text for word in iter_words(text) if not is_stopword(word.text)) or text


def normalize_vectors(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-9)).astype(np.float32)


class HybridVectorizer:
    """Encodes unit vectors, with terms weighted by their IDF in `corpus`."""

    def __init__(self, corpus: Iterable[str], inference: CachedInference) -> None:
        self._embed = inference.embed if inference.has_meaning else None
        texts = [extract_features(text) for text in corpus]
        self._buckets: dict[str, int] = {}
        self._document_count = len(texts)
        self._document_frequencies = Counter(feature for text in texts for feature in text)

    def encode_texts(self, texts: Sequence[str]) -> Vectors:
        wording = np.zeros((len(texts), HASH_BUCKET_COUNT), dtype=np.float32)
        for row, text in enumerate(texts):
            for feature in extract_features(text):
                # With the count doubled, a word in every text keeps a weight of log(2), not 0.
                idf = compute_idf(self._document_frequencies[feature], 2 * self._document_count)
                bucket = self._buckets.setdefault(feature, len(self._buckets) % HASH_BUCKET_COUNT)
                wording[row, bucket] = max(float(wording[row, bucket]), idf)
        if self._embed is None:
            return normalize_vectors(wording)
        if not texts:
            return np.zeros((0, DIMENSIONS + HASH_BUCKET_COUNT), dtype=np.float32)
        meaning = self._embed([_remove_stopwords(text) for text in texts]) * SEMANTIC_WEIGHT**0.5
        return normalize_vectors(
            np.hstack([meaning, normalize_vectors(wording) * (1 - SEMANTIC_WEIGHT) ** 0.5])
        )
