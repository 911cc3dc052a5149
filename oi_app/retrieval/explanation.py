"""The response fields `interpretation`, `why`, `confidence` and `grounding`."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction

from django.template.defaultfilters import pluralize

from core.search.fusion import BASELINE_SIMILARITY
from oi_app.retrieval.ranking import Candidate


def format_interpretation(text: str, cited: Sequence[Candidate]) -> str:
    if not cited:
        return f'Query: "{text}". No relevant context found in memory graph.'
    types = Counter(candidate.type or "node" for candidate in cited)
    listed = ", ".join(_format_count(count, name) for name, count in types.items())
    return (
        f'Query: "{text}". Found {_format_count(len(cited), "relevant node")} in memory graph: '
        f"{listed}. Top match: {next(iter(types))} ({cited[0].node_id})."
    )


def _format_count(count: int, noun: str) -> str:
    return f"{count} {noun}{pluralize(count)}"


def compute_confidence(cited: int, matched_terms: int, terms: int) -> float:
    # In exact hundredths, so that a half always rounds up.
    hundredths = 30 + 10 * cited + 15 * Fraction(matched_terms, terms or 1)
    return min(100, math.floor(hundredths + Fraction(1, 2))) / 100


def compute_grounding(ranked: Sequence[Candidate], weights: Mapping[str, float]) -> float:
    """How much of the query the top node covers, less up to a fifth if the next is as good.

    Terms count half by number and half by weight, so lacking a rare word costs the most. A node
    that holds none of them covers as much as its similarity suggests.
    """
    if not ranked or not ranked[0].score:
        return 0.0
    top = ranked[0]
    if held := [weights[term] for term in top.term_scores if term in weights]:
        covered = (len(held) / len(weights) + math.fsum(held) / math.fsum(weights.values())) / 2
    else:
        covered = min(1, max(0, top.similarity - BASELINE_SIMILARITY) / (1 - BASELINE_SIMILARITY))
    lead = 1 - ranked[1].score / top.score if len(ranked) > 1 else 1
    return round(covered * (4 + lead) / 5, 3)


def describe_match(candidate: Candidate, written: Mapping[str, str]) -> str:
    """`written` has each term as the query spelt it, in order: of equals, the first is named."""
    reasons = []
    if parts := candidate.term_scores:
        heaviest = max(written, key=lambda term: parts.get(term, 0))
        reasons.append(f'Matched search term: "{written[heaviest]}"')
    elif candidate.similarity > BASELINE_SIMILARITY:
        reasons.append(f"Similar in meaning ({candidate.similarity:.2f})")
    if candidate.path:
        steps = "".join(
            f"{node_id} -[{edge}]-> " if forwards else f"{node_id} <-[{edge}]- "
            for node_id, edge, forwards in candidate.path
        )
        reasons.append(f"Reached by path: {steps}{candidate.node_id}")
    return ". ".join(reasons) or "Satisfies the query"
