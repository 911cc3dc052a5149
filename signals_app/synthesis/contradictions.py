"""Interact's policy for `find_contradictions`: which pairs of passages can differ."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from core.nlp.claims import Claim
from core.nlp.contradictions import Budget, Pair, find_contradictions
from core.nlp.embeddings import Vectors
from core.nlp.words import extract_stems
from signals_app.synthesis.constellation import Constellation, Fragment
from signals_app.synthesis.inference import CachedInference
from signals_app.synthesis.passages import Passage, is_about_its_speaker, split_fragment, to_passage
from signals_app.synthesis.sampling import merge_round_robin
from signals_app.synthesis.similarity import HybridVectorizer, extract_features

MAX_SCORED_PAIRS = 16
NLI_CHARACTER_BUDGET = 3_500
MAX_DIVERGENCE_COUNT = 4
# A passage up to this length is compared whole. A longer one is compared by sentence.
SHORT_PASSAGE_LENGTH = 280
MAX_EMBEDDED_SENTENCES = 72
MIN_SENTENCES_PER_PASSAGE = 3
RELATEDNESS_THRESHOLD = 0.4
DISTINCT_SPEAKER_BONUS = 0.2
# The log-odds threshold rises by this for each doubling of the scored pair count.
PAIR_COUNT_PENALTY = 0.12
# It falls by this for different roles, and again for a gap of MIN_YEAR_GAP years.
DISTANCE_BONUS = 0.1
MIN_YEAR_GAP = 10
MIN_CONFIRMATION_PROBABILITY = 0.3

PRONOUN = re.compile(r"\b(?:(he|him|his)|she|her)\b", re.I)
SPEAKER_RELATIVE = re.compile(r"\b(?:[Yy]our|My|Our) [a-z]")
# A capitalized word that does not start a sentence.
NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")


@dataclass(frozen=True)
class Divergence:
    passages: tuple[Passage, Passage]
    probability: float

    @property
    def fragments(self) -> tuple[Fragment, Fragment]:
        return self.passages[0].fragment, self.passages[1].fragment

    def is_sure(self, pair_count: int) -> bool:
        first, second = self.fragments
        roles = {first.contributor[1], second.contributor[1]} - {""}
        year_gap = abs(first.year - second.year) if first.year and second.year else 0
        threshold = PAIR_COUNT_PENALTY * math.log2(pair_count)
        threshold -= DISTANCE_BONUS * ((len(roles) == 2) + (year_gap >= MIN_YEAR_GAP))
        return self.probability >= 1 / (1 + math.exp(-threshold))


def detect_divergences(
    fragments: Sequence[Fragment], constellation: Constellation, inference: CachedInference
) -> list[tuple[Fragment, Fragment]]:
    """Return the contradictory pairs among unmarked `expresses` passages, most probable first."""
    unmarked = [f for f in fragments if f.is_linked_as("expresses") and not f.complicates]
    if len(unmarked) < 2 or not inference.can_infer:
        return []
    candidates = _select_candidate_pairs(unmarked, constellation, inference)
    scored = score_pairs(candidates, inference, NLI_CHARACTER_BUDGET)
    pairs: list[tuple[Fragment, Fragment]] = []
    for divergence in [each for each in scored if each.is_sure(len(scored))][:MAX_DIVERGENCE_COUNT]:
        # Rescored in context: "He stole" agrees with "He never stole" if "That was a lie" follows.
        first, second = map(_include_adjacent_sentences, divergence.passages)
        if (first, second) == divergence.passages or any(
            each.probability >= MIN_CONFIRMATION_PROBABILITY
            for each in score_pairs([(first, second)], inference)
        ):
            pairs.append(divergence.fragments)
    return pairs


def can_compare(first: Fragment, second: Fragment, constellation: Constellation) -> bool:
    """Return False if the record suggests that two passages are about different people."""
    question_names = [set(NAME.findall(fragment.question)) for fragment in (first, second)]
    if all(question_names) and set.isdisjoint(*question_names):
        return False
    if first.voice == second.voice or constellation.subject or PRONOUN.search(constellation.label):
        return True
    # With no subject, each interview's "he" or "my father" is a different person unless named.
    is_interview = all(fragment.prompt or fragment.source for fragment in (first, second))
    return not is_interview or bool(set.intersection(*question_names))


def _has_same_referent(first: Passage, second: Passage, names: set[str], subject: str) -> bool:
    """Compare pronouns, possessives, and any of `names` with which a sentence starts."""
    genders = [{bool(m[1]) for m in PRONOUN.finditer(p.statement)} for p in (first, second)]
    if all(genders) and set.isdisjoint(*genders):
        return False
    for passage, other in ((first, second), (second, first)):
        fragment = passage.fragment
        is_relative = SPEAKER_RELATIVE.search(passage.question) or SPEAKER_RELATIVE.match(
            passage.text
        )
        if is_relative and fragment.voice != other.fragment.voice and not fragment.contributor[1]:
            return False
        leading = names.intersection(re.findall(r"\w+", passage.text)[:1])
        if not set(extract_stems(" ".join(leading))) <= set(
            extract_stems(f"{subject} {other.fragment.statement}")
        ):
            return False
    return can_differ(first, second)


def can_differ(first: Passage, second: Passage) -> bool:
    """Exclude two speakers' statements about themselves: the model reads "I" as one person."""
    is_one_voice = first.fragment.voice == second.fragment.voice
    return is_one_voice or not (is_about_its_speaker(first) and is_about_its_speaker(second))


def score_pairs(
    passage_pairs: Iterable[tuple[Passage, Passage]],
    inference: CachedInference,
    max_characters: float = math.inf,
) -> list[Divergence]:
    """Score the first eligible pairs, and return them in descending probability."""
    eligible = [pair for pair in passage_pairs if can_differ(*pair)]
    pairs = [Pair(_to_claim(a), _to_claim(b), i, i) for i, (a, b) in enumerate(eligible)]
    report = find_contradictions(
        pairs,
        lambda texts: inference.score_contradiction(texts) or [],
        Budget(max_characters=max_characters),
        # Two narrators can use the same words about different people.
        use_exact_checks=False,
    )
    divergences = (
        Divergence(eligible[c.pair.first_index], c.probability) for c in report.conflicts
    )
    return sorted(divergences, key=lambda each: -each.probability)


def _to_claim(passage: Passage) -> Claim:
    return Claim(" ".join(passage.text.split()), " ".join(passage.question.split()))


def _include_adjacent_sentences(passage: Passage) -> Passage:
    sentences = split_fragment(passage.fragment)
    if passage not in sentences:
        return passage
    index = sentences.index(passage)
    previous, following = sentences[max(0, index - 1)], sentences[index : index + 2][-1]
    # Context dilutes the score, so a predecessor that cannot change the referent is omitted.
    first = passage if _is_same_antecedent(previous.text, passage.text) else previous
    return Passage(passage.fragment, first.start, following.end)


def _is_same_antecedent(previous: str, sentence: str) -> bool:
    """Return whether `sentence` starts with a pronoun that `previous` uses, and does not define."""
    pronouns = {match[0].lower() for match in PRONOUN.finditer(previous)}
    # A possessive, as in "his brother", may introduce another person.
    expected = {"He": {"he", "him"}, "She": {"she"}}.get(sentence.partition(" ")[0], set())
    has_antecedent = NAME.search(previous) or SPEAKER_RELATIVE.search(previous)
    return bool(pronouns) and pronouns <= expected and not has_antecedent


def _select_sentences(fragment: Fragment, terms: set[str]) -> list[Passage]:
    """Return a short passage whole, or its sentences by shared `terms`, then shortest first."""
    if len(fragment.content) <= SHORT_PASSAGE_LENGTH:
        return [to_passage(fragment)]
    return sorted(
        split_fragment(fragment),
        key=lambda each: (-len(terms & extract_features(each.text)), len(each.text)),
    )


def _select_candidate_pairs(
    fragments: list[Fragment], constellation: Constellation, inference: CachedInference
) -> list[tuple[Passage, Passage]]:
    """Interleave the most similar pairs with the pairs most relevant to the signal.

    Conflicting facts are similar; opposite habits ("a quiet boy", "he would yell") are less so.
    """
    terms = extract_features(constellation.heading)
    quota = max(MIN_SENTENCES_PER_PASSAGE, MAX_EMBEDDED_SENTENCES // len(fragments))
    passages = [each for f in fragments for each in _select_sentences(f, terms)[:quota]]
    texts = [passage.statement for passage in passages]
    vectors = HybridVectorizer(texts, inference).encode_texts([constellation.heading, *texts])
    similarities, relevance = vectors[1:] @ vectors[1:].T, vectors[1:] @ vectors[0]
    pair_relevance = (relevance[:, None] + relevance) / 2
    names = {name for fragment in fragments for name in NAME.findall(fragment.statement)}

    def rank_pairs(scores: Vectors) -> list[tuple[Passage, Passage]]:
        """Return the best eligible sentence pair of each two passages."""
        pairs: dict[tuple[str, str], tuple[Passage, Passage]] = {}
        for i, j in sorted(combinations(range(len(passages)), 2), key=lambda pair: -scores[pair]):
            first, second = passages[i], passages[j]
            if (
                first.fragment is not second.fragment
                and can_compare(first.fragment, second.fragment, constellation)
                and _has_same_referent(first, second, names, constellation.subject)
            ):
                pairs.setdefault((first.fragment.id, second.fragment.id), (first, second))
                if len(pairs) == MAX_SCORED_PAIRS:
                    break
        return list(pairs.values())

    voices = [passage.fragment.voice for passage in passages]
    is_other_voice = np.array([[first != second for first in voices] for second in voices])
    contrasts = pair_relevance - np.maximum(similarities - RELATEDNESS_THRESHOLD, 0)
    rankings = [similarities + pair_relevance / 2, contrasts]
    rankings = [scores + DISTINCT_SPEAKER_BONUS * is_other_voice for scores in rankings]
    return list(dict.fromkeys(merge_round_robin(map(rank_pairs, rankings))))[:MAX_SCORED_PAIRS]
