"""The `rerank` and `distinct` options."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from django.db.models import Count, F, Min

from core.nlp.embeddings import Vectors, embedder
from core.nlp.models import hub
from core.nlp.nli import nli_classifier
from core.nlp.reranking import reranker
from core.search.snapshot import quantize_score
from oi_app.models import Edge, Node
from oi_app.retrieval import deduplication
from oi_app.retrieval.excerpts import Excerpt, build_excerpt
from oi_app.retrieval.fields import classify_fields
from oi_app.retrieval.ranking import Candidate, select_top
from oi_app.services.node_search import NodeSearch
from oi_app.services.retrieval import CANDIDATE_POOL_SIZE

# The reranker scores at most this many candidates, and about this many characters.
RERANK_DEPTH = 40
RERANK_CHARACTER_BUDGET, ANSWER_CHARACTER_BUDGET = 12_000, 3_500
# The reranker's weight in the final score, and the range of its logits.
RELEVANCE_WEIGHT = 0.35
_MAX_LOGIT = 12

_MAX_DEDUPLICATION_PASSES = 4
# Limits on the pairs of nodes that the NLI model checks for paraphrase.
_MIN_PARAPHRASE_SIMILARITY = 0.8
_MAX_PARAPHRASE_LENGTH = 200
_MAX_PARAPHRASE_PAIRS = 12
_ENTAILMENT_THRESHOLD = 0.9


def build_excerpts(nodes: Sequence[Candidate], weights: Mapping[str, float]) -> dict[int, Excerpt]:
    """Return each node's excerpt, prefixed with its heading and preceding turn or lead-in."""
    edges = Edge.objects.filter(
        target__in=[each.key for each in nodes],
        source__placeholder=False,
        source__type=F("target__type"),
    )
    counted = edges.values("target").annotate(sources=Count("*"), first=Min("source"))
    only = dict(counted.filter(sources=1).values_list("target", "first"))
    data = dict(Node.objects.filter(pk__in=only.values()).values_list("pk", "data"))
    return {
        each.key: _build_node_excerpt(each, data.get(only.get(each.key, 0)), weights)
        for each in nodes
    }


def _build_node_excerpt(
    node: Candidate, before: str | None, weights: Mapping[str, float]
) -> Excerpt:
    fields, lead = classify_fields(json.loads(node.data)), ""
    if before:
        earlier = classify_fields(json.loads(before))
        text = earlier.body[-1].text if earlier.body else ""
        is_turn = any(key == "speaker" for key, _ in fields.names)
        leads_in = earlier.headings == fields.headings and text.endswith((":", "?"))
        if leads_in or is_turn or not (fields.headings or fields.names):
            lead = text
    return build_excerpt(fields, weights, lead)


def select_within_budget(
    ranked: Sequence[Candidate], excerpts: Mapping[int, Excerpt], character_budget: int
) -> list[Candidate]:
    """Return the leading nodes, up to and including the one that exhausts the budget."""
    nodes = [node for node in ranked if node.key in excerpts]
    sizes = accumulate(
        (min(1000, len(excerpts[n.key].context.full_text)) for n in nodes), initial=0
    )
    return [node for node, size in zip(nodes, sizes, strict=False) if size <= character_budget]


def rerank_candidates(
    question: str, ranked: list[Candidate], excerpts: Mapping[int, Excerpt], *, for_answer: bool
) -> list[Candidate]:
    budget = ANSWER_CHARACTER_BUDGET if for_answer else RERANK_CHARACTER_BUDGET
    nodes = select_within_budget(ranked, excerpts, budget)
    texts = [excerpts[node.key].context.full_text for node in nodes]
    relevance = reranker.get().score_passages(question, texts)
    # Unscored nodes rank after scored ones.
    shares = [max(0, 0.5 + each / (2 * _MAX_LOGIT)) for each in relevance] + [0] * len(ranked)
    top = (ranked and ranked[0].score) or 1
    rescored = (
        replace(each, score=quantize_score(_combine_scores(each.score / top, share)))
        for each, share in zip(ranked, shares, strict=False)
    )
    return select_top(rescored, CANDIDATE_POOL_SIZE)


def _combine_scores(first: float, relevance: float) -> float:
    return (1 - RELEVANCE_WEIGHT) * first + RELEVANCE_WEIGHT * relevance


def search_distinct(search: NodeSearch, find: Callable[[], list[Candidate]]) -> list[Candidate]:
    """Return the results of `find`, with one node for each set of duplicates."""
    for _ in range(_MAX_DEDUPLICATION_PASSES):
        nodes, groups = find(), defaultdict(list)
        for each in nodes:
            groups[deduplication.compute_fingerprint(json.loads(each.data))].append(each)
        if len(nodes) < CANDIDATE_POOL_SIZE or len(groups) >= RERANK_DEPTH:
            break
        # Duplicates fill the pool, so exclude them and search again.
        for fingerprint, duplicates in groups.items():
            search.exclude_duplicates(fingerprint, _select_latest(duplicates).key)
    return select_top(
        (replace(_select_latest(each), score=each[0].score) for each in groups.values()),
        CANDIDATE_POOL_SIZE,
    )


def _select_latest(duplicates: list[Candidate]) -> Candidate:
    """The latest duplicate has the date from which the fact holds again."""
    return max(duplicates, key=lambda each: each.start)


def drop_paraphrases(ranked: list[Candidate], limit: int) -> list[Candidate]:
    """Drop from the first `limit` nodes each short one that a higher-ranked node entails."""
    if hub.get_source() == "off":
        return ranked
    kept: list[Candidate] = []
    seen: list[tuple[str, set[str], Vectors]] = []
    budget = _MAX_PARAPHRASE_PAIRS
    for index, each in enumerate(ranked):
        if len(kept) == limit or not budget:
            return kept + ranked[index:]
        text = build_excerpt(classify_fields(json.loads(each.data)), {}).context.full_text
        if 0 < len(text) <= _MAX_PARAPHRASE_LENGTH:
            [vector] = embedder.get().embed([text])
            literals = deduplication.extract_numbers_and_negations(text)
            similarity, source = max(
                ((float(vector @ v), other) for other, p, v in seen if p == literals),
                default=(0, ""),
            )
            if similarity >= _MIN_PARAPHRASE_SIMILARITY:
                budget -= 1
                [entailment] = nli_classifier.get().predict_entailment([(source, text)])
                if entailment >= _ENTAILMENT_THRESHOLD:
                    continue
            seen.append((text, literals, vector))
        kept.append(each)
    return kept
