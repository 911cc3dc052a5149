"""Natural language inference (NLI): contradiction and entailment probabilities."""

from collections.abc import Sequence

import numpy as np

from core.nlp.models import catalogue
from core.nlp.models.hub import ModelFiles
from core.nlp.models.loading import LazyModel
from core.nlp.models.onnx_session import OnnxSession

Pair = tuple[str, str]

MAX_TOKENS = 256
ENTAILMENT, NEUTRAL, CONTRADICTION = range(3)
# At or below this contradiction probability, the reversed pair is not scored.
EARLY_EXIT_THRESHOLD = 0.05


class NliClassifier:
    def __init__(self, files: ModelFiles) -> None:
        self._session = OnnxSession(files, MAX_TOKENS)

    def predict_contradiction(self, pairs: Sequence[Pair]) -> list[float]:
        """Return each pair's contradiction probability, independent of the order of its texts.

        Prefix a short answer with its question: "Is there a fee? No."
        """
        ordered = [(min(pair), max(pair)) for pair in pairs]
        scores = self._predict_probabilities(ordered, CONTRADICTION)
        uncertain = [index for index, score in enumerate(scores) if score > EARLY_EXIT_THRESHOLD]
        reversed_scores = self._predict_probabilities(
            [(ordered[index][1], ordered[index][0]) for index in uncertain], CONTRADICTION
        )
        for index, score in zip(uncertain, reversed_scores, strict=True):
            scores[index] = (scores[index] + score) / 2
        return scores

    def predict_entailment(self, pairs: Sequence[Pair]) -> list[float]:
        """Return the entailment probability of each (premise, hypothesis) pair."""
        return self._predict_probabilities(pairs, ENTAILMENT)

    def _predict_probabilities(self, pairs: Sequence[Pair], label: int) -> list[float]:
        exponentials = [np.exp(row - row.max()) for row in self._session.compute_logits(pairs)]
        return [float(row[label] / row.sum()) for row in exponentials]


nli_classifier = LazyModel(catalogue.NLI, NliClassifier)
