"""A read-only view of an index: its segments' rows, numbered consecutively."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from core.search.segments import TAG_PREFIX, Integers, Segment, hash_term

type RowMask = NDArray[np.bool_]
type Scores = NDArray[np.float64]

# Scores that differ by more than this fraction are different after `quantize_score`.
_QUANTIZATION_TOLERANCE = 2e-5


def quantize_score(score: float) -> float:
    """Round to the 6 significant digits that are shown, so that scores that look equal tie."""
    return float(f"{score:.6g}")


def quantize_scores(scores: Scores) -> Scores:
    values, indexes = np.unique(scores, return_inverse=True)
    return np.array([quantize_score(value) for value in values.tolist()])[indexes]


class Snapshot:
    """No result depends on how documents are divided among segments, or on deleted rows."""

    def __init__(self, segments: Sequence[Segment] = (), deleted_rows: Sequence[int] = ()) -> None:
        self.segments = segments
        self.starts = list(accumulate((len(segment.keys) for segment in segments), initial=0))
        self.is_live = np.ones(self.starts[-1], bool)
        self.is_live[list(deleted_rows)] = False
        self._numbers: dict[str, Integers] = {}
        self.keys = self.get_numbers("key")

    def split_by_segment(self, mask: RowMask) -> Iterable[tuple[Segment, RowMask]]:
        return zip(self.segments, np.split(mask, self.starts[1:-1]), strict=False)

    def get_numbers(self, field: str) -> Integers:
        if field not in self._numbers:
            columns = (segment.arrays[field] for segment in self.segments)
            self._numbers[field] = np.concatenate([np.empty(0, np.int64), *columns])
        return self._numbers[field]

    def locate_row(self, row: int) -> tuple[Segment, int]:
        index = bisect_right(self.starts, row) - 1
        return self.segments[index], row - self.starts[index]

    def read_text(self, field: str, row: int) -> str:
        segment, segment_row = self.locate_row(row)
        return str(segment.read_bytes(field, segment_row), "utf-8")

    def find_rows(self, keys: Sequence[int]) -> dict[int, int]:
        """Return the row of each of `keys` that is indexed, by key, in order of row."""
        rows = np.flatnonzero(np.isin(self.keys, keys) & self.is_live)
        return dict(zip(self.keys[rows].tolist(), rows.tolist(), strict=True))

    def read_postings(self, term: str) -> tuple[Integers, Scores]:
        """Return the rows that contain `term`, ascending, and its frequency in each."""
        term_hash, rows, frequencies = hash_term(term), [np.empty(0, np.int64)], [np.empty(0)]
        for segment, start in zip(self.segments, self.starts, strict=False):
            if (posting_range := segment.get_posting_range(term_hash)).stop:
                rows.append(segment.arrays["posting_rows"][posting_range] + start)
                frequencies.append(segment.arrays["frequencies"][posting_range])
        return np.concatenate(rows), np.concatenate(frequencies)

    def match_any(self, *, terms: Iterable[str] = (), tags: Iterable[str] = ()) -> RowMask:
        mask = np.zeros_like(self.is_live)
        for term in (*terms, *(TAG_PREFIX + tag for tag in tags)):
            mask[self.read_postings(term)[0]] = True
        return mask & self.is_live

    def match_pattern(self, field: str, pattern: str, within: RowMask) -> RowMask:
        """Scan a text field of the rows `within` for a regular expression over its UTF-8 bytes."""
        search, mask = re.compile(pattern.encode()).search, within.copy()
        for segment, segment_mask in self.split_by_segment(mask):
            rows = np.flatnonzero(segment_mask).tolist()
            segment_mask[rows] = [bool(search(segment.read_bytes(field, row))) for row in rows]
        return mask

    def select_top(self, rows: Integers, scores: Scores, limit: int) -> list[int]:
        """Return the best `limit` of the ascending `rows`, by quantized score and then by ID."""
        if len(rows) > limit > 0:
            cutoff = np.partition(scores, -limit)[-limit]
            is_near = scores >= cutoff - abs(cutoff) * _QUANTIZATION_TOLERANCE
            rows, scores = rows[is_near], scores[is_near]
        if not len(rows) or not limit:
            return []
        scores = quantize_scores(scores)
        # Any number of rows may tie for the last rank. Only each segment's first `limit` can win.
        tied = np.flatnonzero(scores == scores.min())
        segment_indexes = np.searchsorted(self.starts, rows[tied], side="right")
        excess = tied[limit:][segment_indexes[limit:] == segment_indexes[:-limit]]
        scores_by_row = dict(
            zip(np.delete(rows, excess).tolist(), np.delete(scores, excess).tolist(), strict=True)
        )
        row_counts = Counter(scores_by_row.values())
        sort_keys = {
            row: (-score, self.read_text("id", row) if row_counts[score] > 1 else "")
            for row, score in scores_by_row.items()
        }
        return sorted(sort_keys, key=sort_keys.__getitem__)[:limit]
