"""Extractive question answering on one passage."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.nlp.models import catalogue
from core.nlp.models.hub import ModelFiles
from core.nlp.models.loading import LazyModel
from core.nlp.models.onnx_session import OnnxSession, map_in_parallel
from core.nlp.spans import Span

MAX_TOKENS = 384
MAX_ANSWER_TOKENS = 40


@dataclass(frozen=True)
class SpanPrediction:
    """The most probable span, and its log-odds against the no-answer prediction."""

    span: Span
    margin: float


class SpanExtractor:
    def __init__(self, files: ModelFiles) -> None:
        self._session = OnnxSession(files, MAX_TOKENS)

    def extract_spans(
        self, question: str, passages: Sequence[str], prefix_lengths: Sequence[int] = ()
    ) -> list[SpanPrediction | None]:
        """Predict a span within each passage's first MAX_TOKENS tokens; None if it has none.

        `prefix_lengths` gives the number of leading characters that cannot contain the answer.
        """
        pairs = list(zip(passages, prefix_lengths or [0] * len(passages), strict=True))
        return map_in_parallel(lambda pair: self._extract_span(question, *pair), pairs)

    def _extract_span(
        self, question: str, passage: str, prefix_length: int
    ) -> SpanPrediction | None:
        encoded = self._session.encode(question, passage)
        offsets = encoded.offsets
        indices = [
            i
            for i, sequence_id in enumerate(encoded.sequence_ids)
            if sequence_id == 1
            and offsets[i][1] > prefix_length
            and passage[slice(*offsets[i])].strip()
        ]
        if not indices:
            return None
        starts, ends = self._session.run(encoded)
        scores = starts[indices, None] + ends[None, indices]
        mask = (
            np.tri(len(indices), k=MAX_ANSWER_TOKENS, dtype=bool)
            & np.tri(len(indices), dtype=bool).T
        )
        first, last = divmod(int(np.where(mask, scores, -np.inf).argmax()), len(indices))
        # Extend subword tokens to whole words.
        word_ids = encoded.word_ids
        start = min(offsets[i][0] for i in indices if word_ids[i] == word_ids[indices[first]])
        end = max(offsets[i][1] for i in indices if word_ids[i] == word_ids[indices[last]])
        # Token 0 holds the no-answer score.
        margin = scores[first, last] - starts[0] - ends[0]
        return SpanPrediction(Span.from_offsets(passage, start, end), float(margin))


span_extractor = LazyModel(catalogue.SPAN_EXTRACTION, SpanExtractor)
