"""The validator's local models, either loaded at once or loaded on a miss in a disk cache."""

import hashlib
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from core.errors import ModelUnavailable
from core.nlp.claims import Claim
from core.nlp.contradictions import Predictor
from core.nlp.embeddings import Vectors, embedder
from core.nlp.models import catalogue, hub
from core.nlp.nli import nli_classifier

Embed = Callable[[Sequence[str]], Vectors]
PairModel = Callable[[Sequence[tuple[str, str]]], Vectors]

INFERENCE_TIMEOUT_SECONDS = 5
# Above this count, claims are paired by shared terms alone.
MAX_EMBEDDED_CLAIMS = 500
MAX_CACHE_ROWS = 50_000
WITHOUT_MODELS = "Only clashing figures and plain denials were looked for, and no other conflicts."


@dataclass(frozen=True)
class Models:
    embed: Embed | None = None
    conflict: Predictor | None = None
    entailment: Predictor | None = None
    # Checked between batches of inference, which bounds a request's duration on a busy machine.
    has_time: Callable[[], bool] = lambda: True

    @property
    def evidence(self) -> tuple[str, ...]:
        methods = {"rules": True, "embeddings": self.embed, "entailment": self.conflict}
        return tuple(name for name, model in methods.items() if model)

    def embed_claims(self, sources: Sequence[Sequence[Claim]]) -> Vectors | None:
        texts = [claim.full_text for source in sources for claim in source]
        return self.embed(texts) if self.embed and 0 < len(texts) <= MAX_EMBEDDED_CLAIMS else None


def load_available_models(*, has_timeout: bool = False) -> tuple[Models, list[str]]:
    """Return the models that load, and a notice if one does not."""
    models = Models()
    try:
        models = Models(embedder.get().embed)
        classifier = nli_classifier.get()
    except ModelUnavailable as error:
        return models, [f"{error.message} {WITHOUT_MODELS}"]
    deadline = time.monotonic() + INFERENCE_TIMEOUT_SECONDS
    models = Models(models.embed, classifier.predict_contradiction, classifier.predict_entailment)
    return replace(models, has_time=lambda: not has_timeout or time.monotonic() < deadline), []


@contextmanager
def open_cached_models(path: Path) -> Iterator[Models]:
    """Yield models whose outputs are cached in the SQLite file `path`, by a digest of the input.

    The file holds no text. A model is loaded on its first miss, which may raise ModelUnavailable.
    """

    def add_cache[T](
        name: str, predict: Callable[[Sequence[T]], ArrayLike]
    ) -> Callable[[Sequence[T]], Vectors]:
        def predict_cached(inputs: Sequence[T]) -> Vectors:
            keys = [hashlib.sha256(version + ascii((name, x)).encode()).digest() for x in inputs]
            query = "SELECT key, value FROM outputs WHERE key = ?"
            rows = dict(row for key in keys for row in database.execute(query, [key]))
            if misses := {key: x for key, x in zip(keys, inputs, strict=True) if key not in rows}:
                outputs = np.asarray(predict(list(misses.values())), np.float32)
                rows |= zip(misses, (output.tobytes() for output in outputs), strict=True)
                with database:
                    new_rows = [(key, rows[key]) for key in misses]
                    database.executemany("REPLACE INTO outputs VALUES (?, ?)", new_rows)
            return np.array([np.frombuffer(rows[key], np.float32) for key in keys])

        return predict_cached

    version = hashlib.sha256(
        catalogue.EMBEDDING.name.encode() + hub.compute_model_digest(catalogue.NLI).encode()
    ).digest()
    conflict: PairModel = add_cache(
        "conflict", lambda x: nli_classifier.get().predict_contradiction(x)
    )
    entailment: PairModel = add_cache(
        "entailment", lambda x: nli_classifier.get().predict_entailment(x)
    )
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            "CREATE TABLE IF NOT EXISTS outputs (key BLOB PRIMARY KEY, value BLOB);"
            "DELETE FROM outputs WHERE rowid <= (SELECT max(rowid) FROM outputs) - "
            f"{MAX_CACHE_ROWS:d}"
        )
        yield Models(
            add_cache("embedding", lambda texts: embedder.get().embed(texts)),
            lambda pairs: conflict(pairs).ravel().tolist(),
            lambda pairs: entailment(pairs).ravel().tolist(),
        )
