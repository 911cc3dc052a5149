"""Expanding retrieved nodes along their edges."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain

from django.db import connection
from django.db.models import Count
from django.db.models.functions import Collate

from oi_app.models import Edge
from oi_app.retrieval import expansion
from oi_app.retrieval.expansion import Gain, Link
from oi_app.retrieval.ranking import Candidate, select_top
from oi_app.services.node_search import NodeSearch

# Each way of finding nodes proposes this many, whatever the request's limit, so that a shorter
# reply is always the start of a longer one.
CANDIDATE_POOL_SIZE = 100
# At each hop, this many nodes pass score on, along this many of their edges in each direction.
EXPANSION_SEED_COUNT = 50
MAX_FAN_OUT = 200


def expand_candidates(
    search: NodeSearch, candidates: list[Candidate], hops: int, *, by_words: bool
) -> list[Candidate]:
    """Return `candidates` and their neighbours, with gains. `by_words` means BM25 scores."""
    nodes = {each.key: each for each in candidates}
    seeds = {
        each.key: Gain(each.score)
        for each in select_top(candidates, EXPANSION_SEED_COUNT)
        if each.score
    }
    gains: dict[int, Gain] = {}
    for _ in range(hops):
        reached = expansion.compute_hop_gains(seeds, _iter_links(seeds.keys(), nodes.keys()), nodes)
        new = {key: gain.amount for key, gain in reached.items() if key not in nodes}
        for each in search.select_by_priority(new, CANDIDATE_POOL_SIZE):
            nodes[each.key] = each if by_words else replace(each, score=0.0)
        leading = sorted(
            reached.keys() & nodes.keys(), key=lambda k: (-reached[k].amount, nodes[k].node_id)
        )
        gains |= {
            k: expansion.select_max_gain(reached[k], gains.get(k, reached[k])) for k in leading
        }
        seeds = {key: reached[key] for key in leading[:EXPANSION_SEED_COUNT]}
    return [expansion.apply_gain(each, gains.get(key, Gain(0))) for key, each in nodes.items()]


def _iter_links(seeds: Collection[int], candidate_keys: Collection[int]) -> Iterator[Link]:
    """A hub's edges are those to nodes already found, and to the first of the rest by id."""
    # Both databases then order text as Python does.
    bytewise = "C" if connection.vendor == "postgresql" else "BINARY"
    for near, far in (("source", "target"), ("target", "source")):
        edges = Edge.objects.values_list(near, far, "type")
        degrees = (
            Edge.objects.filter(**{f"{near}__in": seeds})
            .values_list(near)
            .annotate(degree=Count("*"))
        )
        hubs = [key for key, degree in degrees if degree > MAX_FAN_OUT]
        followed = [
            edges.filter(**{f"{near}__in": set(seeds).difference(hubs)}),
            edges.filter(**{f"{near}__in": hubs, f"{far}__in": list(candidate_keys)}),
        ]
        by_id = edges.order_by(Collate(f"{far}__public_id", bytewise), Collate("type", bytewise))
        followed += [by_id.filter(**{near: hub})[:MAX_FAN_OUT] for hub in hubs]
        for near_key, far_key, edge_type in chain(*followed):
            yield Link(near_key, far_key, edge_type, forwards=near == "source")
