"""`expand`: how neighbours gain score along edges."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from core.search.snapshot import quantize_score
from oi_app.retrieval.ranking import Candidate, Step

# The share of a node's score that crosses an edge.
HOP_DECAY = 0.4


class Link(NamedTuple):
    """An edge, seen from one of its ends."""

    near: int
    far: int
    type: str
    forwards: bool


class Gain(NamedTuple):
    """A propagated score, with its path and the keys of the nodes on that path."""

    amount: float
    path: tuple[Step, ...] = ()
    keys: tuple[int, ...] = ()


def compute_hop_gains(
    givers: Mapping[int, Gain], links: Iterable[Link], nodes: Mapping[int, Candidate]
) -> dict[int, Gain]:
    """The best gain of each node one edge further on. Score never flows back along its own path."""
    gains: dict[int, Gain] = {}
    for link in links:
        amount, path, keys = givers[link.near]
        if link.far not in (*keys, link.near):
            step = Step(nodes[link.near].node_id, link.type, link.forwards)
            gain = Gain(amount * HOP_DECAY, (*path, step), (*keys, link.near))
            gains[link.far] = select_max_gain(gain, gains.get(link.far, gain))
    return gains


def select_max_gain(first: Gain, second: Gain) -> Gain:
    """Use the maximum gain, because a sum would rank high-degree nodes first."""
    return min(first, second, key=lambda gain: (-gain.amount, gain.path))


def apply_gain(candidate: Candidate, gain: Gain) -> Candidate:
    return replace(candidate, score=quantize_score(candidate.score + gain.amount), path=gain.path)
