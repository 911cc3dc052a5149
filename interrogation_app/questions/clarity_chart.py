"""Clarity by round, as coordinates in a drawing."""

from collections.abc import Sequence
from dataclasses import dataclass

LEFT, RIGHT, TOP, BOTTOM = 60, 400, 24, 204
# With more rounds than this, the scores' labels would run into one another.
LABELLED = 12


@dataclass(frozen=True)
class Point:
    round: int
    score: int
    x: int
    y: int
    is_labelled: bool


@dataclass(frozen=True)
class Plot:
    points: list[Point]
    # Each is a score and its height.
    grid: list[tuple[int, int]]
    threshold: tuple[int, int]


def build_clarity_plot(scores: Sequence[int], threshold: int) -> Plot:
    """`scores` are the clarity before any answer, then after each round."""
    last = len(scores) - 1
    points = [
        Point(
            round=at,
            score=score,
            x=LEFT + (RIGHT - LEFT) * at // max(last, 1),
            y=_scale_score(score),
            is_labelled=last <= LABELLED or (last - at) % 2 == 0,
        )
        for at, score in enumerate(scores)
    ]
    grid = [(score, _scale_score(score)) for score in range(0, 101, 25)]
    return Plot(points, grid, (threshold, _scale_score(threshold)))


def _scale_score(score: int) -> int:
    return BOTTOM - (BOTTOM - TOP) * score // 100
