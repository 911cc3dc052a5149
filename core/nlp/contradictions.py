"""Contradiction detection: candidate pairs, exact checks, then the NLI model within a budget.

`generate_pairs` proposes a bounded number of pairs per claim. The caller drops ineligible pairs,
sorts the rest by priority, and passes them to `find_contradictions` with its budget and threshold.
"""

import heapq
import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Literal, NamedTuple

import numpy as np

from core.nlp import exact_checks
from core.nlp.claims import Claim
from core.nlp.embeddings import Vectors

type Predictor = Callable[[Sequence[tuple[str, str]]], Sequence[float]]
type Method = Literal["minimal_pair", "invalid_assignment", "same_subject", "nli"]

# Only the latest claims that contain a term are scanned.
MAX_POSTING_COUNT = 60
# The minimum denominator of `term_overlap`; otherwise a one-word claim would match every claim.
MIN_CLAIM_WEIGHT = 8
MAX_SCORED_PAIRS = 200
BATCH_SIZE = 8
# Different figures raise the contradiction probability even if they measure different things, so
# a probability in this range is checked by `_is_same_measure`.
DOUBTFUL_PROBABILITIES = (0.25, 0.94)
MIN_SAME_MEASURE_ENTAILMENT = 0.8


class Pair(NamedTuple):
    first: Claim
    second: Claim
    # Indices into the caller's sources.
    first_index: int
    second_index: int
    # The cosine of the embeddings, or of the IDF-weighted terms if there are no embeddings.
    similarity: float = 0
    # The IDF-weighted fraction of the shorter claim's terms that the other claim contains.
    term_overlap: float = 0


@dataclass(frozen=True)
class Budget:
    """Limits on the pairs that the NLI model scores. Its time is proportional to their length."""

    max_pairs: float = math.inf
    max_characters: float = math.inf
    # Maps a pair to {key: the maximum number of selected pairs with that key}.
    get_quotas: Callable[[Pair], Mapping[Hashable, int]] = lambda pair: {}
    # Checked between batches.
    has_time: Callable[[], bool] = lambda: True

    def select_pairs(self, pairs: Iterable[Pair]) -> list[Pair]:
        """Return the first `pairs` within the limits. The first may exceed `max_characters`."""
        selected: list[Pair] = []
        usage: Counter[Hashable] = Counter()
        length = 0
        for pair in pairs:
            quotas = self.get_quotas(pair)
            if all(usage[key] < limit for key, limit in quotas.items()):
                length += len(pair.first.full_text) + len(pair.second.full_text)
                if len(selected) >= self.max_pairs or (selected and length > self.max_characters):
                    break
                usage.update(quotas.keys())
                selected.append(pair)
        return selected


class Conflict(NamedTuple):
    pair: Pair
    method: Method
    probability: float = 1
    # If `method` is "nli", it describes the conflicting figures, or is empty.
    reason: str = ""


class Report(NamedTuple):
    conflicts: list[Conflict]
    scored_count: int = 0
    # Selected pairs left unscored because of MAX_SCORED_PAIRS or `Budget.has_time`.
    skipped_count: int = 0


def generate_pairs(
    sources: Sequence[Sequence[Claim]],
    vectors: Vectors | None,
    *,
    start_index: int = 0,
    neighbor_count: int = 8,
    groups: Sequence[Hashable] = (),
) -> Iterator[Pair]:
    """Pair each claim in `sources[start_index:]` with its nearest earlier claims.

    It gets `neighbor_count` neighbors by shared terms, and as many by `vectors` (a row per claim).
    With `groups` (a key per source, equal keys adjacent), neighbors come only from earlier groups.
    """
    claims = [(source, claim) for source, group in enumerate(sources) for claim in group]
    frequencies = Counter(term for _, claim in claims for term in claim.terms)
    idf = {term: math.log(1 + len(claims) / count) for term, count in frequencies.items()}
    weights = [math.fsum(idf[term] for term in claim.terms) or 1 for _, claim in claims]
    postings: dict[str, list[int]] = defaultdict(list)
    group_starts: dict[Hashable, int] = {}
    for index, (source, claim) in enumerate(claims):
        if source >= start_index:
            end = group_starts.setdefault(groups[source], index) if groups else index
            shared: dict[int, float] = defaultdict(float)
            for term in sorted(claim.terms):
                count = bisect_left(postings[term], end)
                for other in postings[term][max(0, count - MAX_POSTING_COUNT) : count]:
                    shared[other] += idf[term]
            lexical = {i: n / math.sqrt(weights[i] * weights[index]) for i, n in shared.items()}
            neighbors = heapq.nlargest(neighbor_count, lexical, key=lexical.__getitem__)
            cosines = None if vectors is None else vectors[:end] @ vectors[index]
            if cosines is not None:
                neighbors += np.argsort(-cosines, kind="stable")[:neighbor_count].tolist()
            for other in dict.fromkeys(neighbors):
                other_source, other_claim = claims[other]
                if other_claim.unlabelled_text != claim.unlabelled_text:
                    similarity = lexical[other] if cosines is None else float(cosines[other])
                    weight = max(MIN_CLAIM_WEIGHT, min(weights[other], weights[index]))
                    overlap = shared.get(other, 0) / weight
                    yield Pair(other_claim, claim, other_source, source, similarity, overlap)
        for term in claim.terms:
            postings[term].append(index)


def find_contradictions(
    pairs: Sequence[Pair],
    predict: Predictor | None,
    budget: Budget,
    *,
    min_probability: float = 0,
    use_exact_checks: bool = True,
    predict_entailment: Predictor | None = None,
) -> Report:
    """Return the conflicts among `pairs`, which are in descending priority.

    With `use_exact_checks`, two sources that conflict by rule skip the model, and compatible
    figures are worded alike for it. The rules assume that all claims describe one system.
    If `predict` is None, only figures are compared in the remaining pairs.
    `predict_entailment` tests whether the figures of a doubtful conflict measure the same thing.
    """
    conflicts = []
    if use_exact_checks:
        conflicts += _run_check(pairs, "minimal_pair", exact_checks.describe_minimal_pair)
        conflicts += _run_check(
            pairs, "invalid_assignment", exact_checks.describe_invalid_assignment
        )
    decided = {(pair.first_index, pair.second_index) for pair, *_ in conflicts}
    pairs = [pair for pair in pairs if (pair.first_index, pair.second_index) not in decided]
    if predict is None:
        conflicts += _run_check(pairs, "same_subject", exact_checks.describe_same_subject_conflict)
        return Report(conflicts)
    selected = budget.select_pairs(pairs)
    reword = exact_checks.align_figures if use_exact_checks else lambda _, claim: claim.full_text
    scores: list[float] = []
    for batch in batched(selected[:MAX_SCORED_PAIRS], BATCH_SIZE, strict=False):
        texts = [(pair.first.full_text, reword(pair.first, pair.second)) for pair in batch]
        scores.extend(predict(texts))
        if not budget.has_time():
            break
    for pair, score in zip(selected, scores, strict=False):
        reason = exact_checks.describe_figure_conflict(pair.first, pair.second)
        is_doubtful = reason and DOUBTFUL_PROBABILITIES[0] <= score < DOUBTFUL_PROBABILITIES[1]
        if is_doubtful and predict_entailment and not _is_same_measure(pair, predict_entailment):
            if exact_checks.has_parallel_figures(pair.first, pair.second):
                continue
            # One figure may still constrain the other, as a total does a part. The score stands.
            reason = ""
        if score >= min_probability:
            conflicts.append(Conflict(pair, "nli", score, reason))
    return Report(conflicts, len(scores), len(selected) - len(scores))


def _is_same_measure(pair: Pair, predict_entailment: Predictor) -> bool:
    """Return whether one claim entails the other once their figures are made equal."""
    return any(
        predict_entailment([(premise.full_text, exact_checks.substitute_figure(premise, other))])[0]
        >= MIN_SAME_MEASURE_ENTAILMENT
        for premise, other in ((pair.first, pair.second), (pair.second, pair.first))
    )


def _run_check(
    pairs: Sequence[Pair], method: Method, describe: Callable[[Claim, Claim], str]
) -> list[Conflict]:
    reasons = ((pair, describe(pair.first, pair.second)) for pair in pairs)
    return [Conflict(pair, method, reason=reason) for pair, reason in reasons if reason]
