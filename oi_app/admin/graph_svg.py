"""The SVG layout of a node's neighbors: edge sources above it, edge targets below.

It has one column, so that its text is legible on a phone.
"""

from dataclasses import dataclass
from itertools import accumulate
from unicodedata import east_asian_width

from oi_app.admin.node_display import build_node_url, summarize_node, truncate_text
from oi_app.models import Edge, Node

MAX_NEIGHBORS_PER_DIRECTION = 6
ROW_HEIGHT = 50
# Vertical space for an arrowhead and a bend between the node and its nearest neighbor.
GAP = 14


@dataclass(frozen=True)
class Box:
    y: int
    title: str
    detail: str
    tooltip: str
    url: str
    edge_type: str


@dataclass(frozen=True)
class NeighborDiagram:
    above: list[Box]
    centre: Box
    below: list[Box]
    edges: int

    @property
    def shown(self) -> int:
        return len(self.above) + len(self.below)

    @property
    def height(self) -> int:
        return (self.below or [self.centre])[-1].y + ROW_HEIGHT


def build_diagram(node: Node) -> NeighborDiagram:
    incoming, outgoing = Edge.objects.filter(target=node), Edge.objects.filter(source=node)
    # Each in the order of its index, so that a hub's edges need no sorting.
    sources = incoming.select_related("source").order_by("pk")[:MAX_NEIGHBORS_PER_DIRECTION]
    targets = outgoing.select_related("target").order_by("target", "type")[
        :MAX_NEIGHBORS_PER_DIRECTION
    ]
    above = [
        _build_box(edge.source, row * ROW_HEIGHT, edge.type) for row, edge in enumerate(sources)
    ]
    middle = len(above) * ROW_HEIGHT + GAP if above else 0
    below = [
        _build_box(edge.target, middle + row * ROW_HEIGHT + GAP // 2, edge.type)
        for row, edge in enumerate(targets, 1)
    ]
    return NeighborDiagram(
        above, _build_box(node, middle, ""), below, incoming.count() + outgoing.count()
    )


def _build_box(node: Node, y: int, edge_type: str) -> Box:
    title, excerpt = summarize_node(node)
    detail = "Not in memory" if node.placeholder else " · ".join(filter(None, [node.type, excerpt]))
    tooltip = truncate_text(": ".join(filter(None, [edge_type, title])), 300)
    return Box(
        y,
        _truncate_to_width(title, 27),
        _truncate_to_width(detail, 34),
        tooltip,
        build_node_url(node),
        _truncate_to_width(edge_type, 16),
    )


def _truncate_to_width(text: str, max_width: int) -> str:
    """Truncate `text`, which SVG does not wrap, to `max_width` lowercase Latin letters."""
    widths = (
        2 if east_asian_width(letter) in "WF" else 1.3 if letter.isupper() else 1
        for letter in text[: max_width + 1]
    )
    return truncate_text(text, sum(width <= max_width for width in accumulate(widths)))
