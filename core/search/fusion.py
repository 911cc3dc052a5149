"""Combining BM25 with vector similarity."""

import math

import numpy as np

from core.search.segments import Integers
from core.search.snapshot import RowMask, Scores, Snapshot
from core.search.vectors import QUANTIZATION_SCALE, Codes, compute_similarities, get_vectors

# The mean and standard deviation of the cosine between unrelated texts.
BASELINE_SIMILARITY = 0.2
SIMILARITY_NOISE = 0.05
SEMANTIC_WEIGHT = 0.5
# Rocchio feedback: the query vector moves toward the centroid of this many top results.
FEEDBACK_COUNT = 3
FEEDBACK_WEIGHT = 0.5
NEIGHBOR_COUNT = 3


def select_similar(index: Snapshot, query: Codes, allowed: RowMask, limit: int) -> list[int]:
    """Return the nearest rows, among those above the expected maximum of chance similarities."""
    document_count = max(int(np.count_nonzero(index.is_live)), 8)
    threshold = BASELINE_SIMILARITY + SIMILARITY_NOISE * math.sqrt(2 * math.log(document_count))
    similarities = compute_similarities(index, query)
    rows = np.flatnonzero(allowed & (similarities > threshold))
    return index.select_top(rows, similarities[rows], limit)


def fuse_scores(
    index: Snapshot, rows: Integers, lexical_scores: Scores, query: Codes
) -> tuple[Scores, Scores]:
    """Return the fused score, from 0 to 1, and the cosine of each of the ascending `rows`."""
    vectors = get_vectors(index, rows.tolist())
    similarities = np.vecdot(vectors, query) / QUANTIZATION_SCALE**2
    top_rows = index.select_top(rows, _combine_scores(lexical_scores, similarities), FEEDBACK_COUNT)
    moved = np.rint(query + FEEDBACK_WEIGHT * get_vectors(index, top_rows).mean(axis=0))
    moved_similarities = np.vecdot(vectors, moved) / QUANTIZATION_SCALE / math.sqrt(moved @ moved)
    return _combine_scores(lexical_scores, moved_similarities), similarities


def smooth_scores(scores: Scores, vectors: Scores) -> Scores:
    """Set each score to max(score, (score + m) / 2), where m is its nearest neighbors' mean."""
    if len(scores) <= NEIGHBOR_COUNT:
        return scores
    distances = -np.vecdot(vectors[:, np.newaxis], vectors)
    np.fill_diagonal(distances, np.inf)
    neighbors = distances.argsort(axis=1, kind="stable")[:, :NEIGHBOR_COUNT]
    return np.maximum(scores, (scores + scores[neighbors].mean(axis=1)) / 2)


def _combine_scores(lexical_scores: Scores, similarities: Scores) -> Scores:
    semantic_scores = (similarities - BASELINE_SIMILARITY).clip(0)
    lexical, semantic = (each / (each.max() or 1) for each in (lexical_scores, semantic_scores))
    return (1 - SEMANTIC_WEIGHT) * lexical + SEMANTIC_WEIGHT * semantic
