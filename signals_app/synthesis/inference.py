"""Access to the local models, returning None if one is unavailable or the text is not English."""

from collections.abc import Sequence

from core.nlp.embeddings import Vectors, embedder
from core.nlp.language import is_english
from core.nlp.nli import Pair, nli_classifier


class CachedInference:
    """Disables the models, which support only English, if `sample` is in another language."""

    def __init__(self, sample: str = "") -> None:
        self.is_english = is_english(sample)

    @property
    def has_meaning(self) -> bool:
        return self.is_english and embedder.get_or_none() is not None

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Requires `has_meaning`."""
        return embedder.get().embed(texts)

    @property
    def can_infer(self) -> bool:
        return self.is_english and nli_classifier.get_or_none() is not None

    def score_contradiction(self, pairs: Sequence[Pair]) -> list[float] | None:
        return nli_classifier.get().predict_contradiction(pairs) if self.can_infer else None
