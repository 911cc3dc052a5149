"""Question-passage relevance from a cross-encoder."""

from collections.abc import Sequence

from core.nlp.models import catalogue
from core.nlp.models.hub import ModelFiles
from core.nlp.models.loading import LazyModel
from core.nlp.models.onnx_session import OnnxSession

MAX_TOKENS = 256


class Reranker:
    def __init__(self, files: ModelFiles) -> None:
        self._session = OnnxSession(files, MAX_TOKENS)

    def score_passages(self, question: str, passages: Sequence[str]) -> list[float]:
        """Return a logit per passage, from about -11 (unrelated) to 11 (answers `question`)."""
        rows = self._session.compute_logits([(question, passage) for passage in passages])
        return [float(row[0]) for row in rows]


reranker = LazyModel(catalogue.RERANKING, Reranker)
