"""The input of both engines: a signal's selected passages, in order, and their differences."""

from dataclasses import dataclass
from functools import cached_property

from signals_app.synthesis.constellation import Constellation, Fragment
from signals_app.synthesis.contradictions import can_compare, detect_divergences
from signals_app.synthesis.inference import CachedInference
from signals_app.synthesis.sampling import rank_by_terms, select_passages
from signals_app.synthesis.similarity import HybridVectorizer, extract_features

# The number of passages that a query can add to those selected from a large signal.
MAX_QUERY_MATCHES = 6

type FragmentPair = tuple[Fragment, Fragment]


@dataclass(frozen=True)
class Analysis:
    constellation: Constellation
    inference: CachedInference
    # Whole passages: by relevance if there is a query, and otherwise oldest first.
    fragments: list[Fragment]
    # Unmarked pairs that the NLI model classifies as contradictory, most probable first.
    divergences: list[FragmentPair]

    @property
    def is_contradictory(self) -> bool:
        return bool(self.divergences) or any(f.complicates for f in self.fragments)

    def is_dissenting(self, fragment: Fragment) -> bool:
        return fragment.complicates or any(fragment in pair for pair in self.divergences)

    @cached_property
    def opposed_pairs(self) -> list[FragmentPair]:
        """Each complicating passage after its closest counterpart, if any, then `divergences`."""
        marked = (f for f in self.fragments if f.complicates)
        pairs = [(other, f) for f in marked if (other := self._find_counterpart(f))]
        return pairs + self.divergences

    def _find_counterpart(self, marked: Fragment) -> Fragment | None:
        terms = extract_features(marked.statement)
        return max(
            (
                fragment
                for fragment in self.fragments
                if not fragment.complicates and can_compare(fragment, marked, self.constellation)
            ),
            key=lambda fragment: (
                fragment.contributor != marked.contributor,
                fragment.has_effect("clarifies"),
                len(terms & (other := extract_features(fragment.statement)))
                / max(1, len(terms | other)),
            ),
            default=None,
        )


def analyze_constellation(
    constellation: Constellation, query: str = "", *, find_divergences: bool = True
) -> Analysis:
    """`query` orders the passages and may add some. It removes none, and affects no divergence."""
    fragments = select_passages(constellation.fragments)
    inference = CachedInference(" ".join(fragment.content[:400] for fragment in fragments))
    divergences = (
        detect_divergences(fragments, constellation, inference) if find_divergences else []
    )
    if query and fragments:
        matches = rank_by_terms(constellation.fragments, query)[:MAX_QUERY_MATCHES]
        fragments = list(dict.fromkeys([*fragments, *matches]))
        texts = [fragment.statement for fragment in fragments]
        vectors = HybridVectorizer(texts, inference).encode_texts([query, *texts])
        scores = dict(zip(fragments, vectors[1:] @ vectors[0], strict=True))
        fragments.sort(key=lambda fragment: -scores[fragment])
    return Analysis(constellation, inference, fragments, divergences)
