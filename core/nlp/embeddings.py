"""Sentence embeddings: the cheapest score, which selects candidates for the other models."""

from collections.abc import Sequence

import numpy as np

from core.nlp.models import catalogue
from core.nlp.models.hub import ModelFiles
from core.nlp.models.loading import LazyModel
from core.nlp.models.onnx_session import Floats, OnnxSession, map_in_parallel

Vectors = Floats

MODEL = catalogue.EMBEDDING
DIMENSIONS = 384
MAX_TOKENS = 256


class Embedder:
    def __init__(self, files: ModelFiles) -> None:
        self._session = OnnxSession(files, MAX_TOKENS, pool=_pool_tokens)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return one unit vector per text, so that a dot product is a cosine similarity."""
        rows = map_in_parallel(lambda text: self._session.run(self._session.encode(text)), texts)
        return np.array(rows, dtype=np.float32).reshape(len(texts), DIMENSIONS)


def _pool_tokens(output: Floats) -> Vectors:
    mean: Vectors = output[0].mean(axis=0)
    return mean / np.linalg.norm(mean)


embedder = LazyModel(MODEL, Embedder)
