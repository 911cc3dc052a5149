"""Selecting the passages of a signal that is too large to quote in full."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from signals_app.synthesis.constellation import Fragment
from signals_app.synthesis.similarity import extract_features

MAX_PASSAGE_COUNT = 30
# The limit rises to this, to give each contributor one passage.
MAX_CONTRIBUTOR_COUNT = 60
MAX_CHARACTER_COUNT = 80_000
# Any further complicating passages are cited without being quoted.
MAX_COMPLICATING_COUNT = 12
MAX_QUERY_TERMS = 24
GOLDEN_RATIO = 0.6180339887


def merge_round_robin[T](groups: Iterable[Sequence[T]]) -> list[T]:
    return [item for row in zip_longest(*groups) for item in row if item is not None]


def select_passages(fragments: Sequence[Fragment]) -> list[Fragment]:
    """Return whole passages in their original order, sampled evenly across contributors."""
    complicating = _interleave_contributors([f for f in fragments if f.complicates])
    others = _interleave_contributors([f for f in fragments if not f.complicates])
    contributor_count = len({fragment.contributor for fragment in others})
    max_count = max(MAX_PASSAGE_COUNT, min(contributor_count, MAX_CONTRIBUTOR_COUNT))
    selected_ids, length = {f.id for f in complicating[:MAX_COMPLICATING_COUNT]}, 0
    for fragment in others[:max_count]:
        if length + len(fragment.content) <= MAX_CHARACTER_COUNT:
            selected_ids.add(fragment.id)
            length += len(fragment.content)
    return [fragment for fragment in fragments if fragment.id in selected_ids]


def rank_by_terms(fragments: Sequence[Fragment], query: str) -> list[Fragment]:
    """Return the fragments that contain a term of `query`, rarest terms first."""
    # A substring search avoids stemming every text. A stem ends in "i" for a word's final "y".
    terms = sorted(stem.removesuffix("i") for stem in extract_features(query))[:MAX_QUERY_TERMS]
    texts = [fragment.statement.casefold() for fragment in fragments]
    scores: dict[int, float] = defaultdict(float)
    for term in terms:
        matches = [index for index, text in enumerate(texts) if term in text]
        for index in matches:
            scores[index] += 1 / len(matches)
    return [fragments[index] for index in sorted(scores, key=lambda index: -scores[index])]


def _interleave_contributors(fragments: list[Fragment]) -> list[Fragment]:
    """Order `fragments` so that any prefix spans the contributors and the dates of entry."""
    groups = defaultdict(list)
    for index in sorted(range(len(fragments)), key=lambda index: index * GOLDEN_RATIO % 1):
        groups[fragments[index].contributor].append(fragments[index])
    return merge_round_robin(groups.values())
