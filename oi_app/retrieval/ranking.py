"""Retrieved nodes, and their order."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from oi_app.graph.lineage import MIN_DATETIME
from oi_app.graph.sources import locate_quote


class Step(NamedTuple):
    """One edge of a path, and the node from which it was followed."""

    node_id: str
    edge_type: str
    forwards: bool


@dataclass(frozen=True)
class Candidate:
    """A node that may be cited. `term_scores` has the BM25 score of each matched term."""

    key: int
    node_id: str
    type: str
    data: str
    term_scores: Mapping[str, float]
    score: float
    # JSON: its validity and source, where it has any.
    about: str = ""
    similarity: float = 0.0
    path: tuple[Step, ...] = ()

    def to_citation_fields(self, quote: str = "") -> dict[str, Any]:
        """Return the node's citation fields. With `quote`, the source is where that starts."""
        valid_from, valid_to, source, line_map = json.loads(self.about or "[null,null,null,null]")
        if quote and line_map and source and not source.get("edited"):
            source |= locate_quote(quote, json.loads(self.data), line_map)
        return {"type": self.type, "valid_from": valid_from, "valid_to": valid_to, "source": source}

    @property
    def start(self) -> datetime:
        return parse_date(self.to_citation_fields()["valid_from"])


def parse_date(date: str | None) -> datetime:
    return datetime.fromisoformat(date) if date else MIN_DATETIME


def get_sort_key(candidate: Candidate) -> tuple[float, str]:
    return -candidate.score, candidate.node_id


def select_top(candidates: Iterable[Candidate], limit: int) -> list[Candidate]:
    return sorted(candidates, key=get_sort_key)[:limit]
