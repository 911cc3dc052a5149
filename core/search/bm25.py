"""Exact BM25."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from core.search.segments import Integers
    from core.search.snapshot import RowMask, Scores, Snapshot

BM25_K1 = 1.5
BM25_B = 0.75


def compute_idf(document_frequency: int, document_count: int) -> float:
    """Return the inverse document frequency, in the form that is never negative."""
    return math.log1p((document_count - document_frequency + 0.5) / (document_frequency + 0.5))


class Bm25:
    """One query's `scores` for every row. A term's weight is its IDF times its value in `query`.

    Only the rows in `corpus` contribute to the IDF and the average length.
    """

    def __init__(
        self, index: Snapshot, query: Mapping[str, float], corpus: RowMask, k1: float = BM25_K1
    ) -> None:
        self._k1, self._lengths = k1, index.get_numbers("length")
        document_count = int(np.count_nonzero(corpus))
        total_length = int(self._lengths.sum(where=corpus))
        self._average_length = total_length / document_count if total_length else 1.0
        # Sorted, because a floating-point sum depends on the order of its terms.
        self._postings = {term: index.read_postings(term) for term in sorted(query)}
        self.weights = {
            term: query[term] * compute_idf(int(np.count_nonzero(corpus[rows])), document_count)
            for term, (rows, _) in self._postings.items()
        }
        self.scores = np.zeros(len(corpus))
        for term, (rows, frequencies) in self._postings.items():
            self.scores[rows] += self._score_term(term, frequencies, self._lengths[rows])

    def explain_rows(self, rows: Sequence[int]) -> list[dict[str, float]]:
        """Return, for each of `rows`, what each matched term adds to its score."""
        term_scores: list[dict[str, float]] = [{} for _ in rows]
        targets = np.array(rows, np.int64)
        for term, (term_rows, frequencies) in self._postings.items():
            starts = term_rows.searchsorted(targets)
            matched = np.flatnonzero(term_rows.searchsorted(targets, side="right") > starts)
            lengths = self._lengths[targets[matched]]
            scores = self._score_term(term, frequencies[starts[matched]], lengths)
            for index, score in zip(matched.tolist(), scores.tolist(), strict=True):
                term_scores[index][term] = score
        return term_scores

    def _score_term(self, term: str, frequencies: Scores, lengths: Integers) -> Scores:
        length_norm = self._k1 * (1 - BM25_B + BM25_B * lengths / self._average_length)
        return self.weights[term] * frequencies * (self._k1 + 1) / (frequencies + length_norm)
