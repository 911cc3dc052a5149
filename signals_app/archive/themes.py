"""Themes without a language model: repeated questions, then clusters of similar passages."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.nlp.embeddings import Vectors
from core.nlp.question_answering import build_polar_hypotheses
from core.nlp.words import extract_content_stems, get_stem, iter_words
from signals_app.archive.passages import Passage
from signals_app.archive.people import INTERROGATIVES, split_words
from signals_app.archive.similarity import Method, Vectorizer

MIN_QUESTION_SIMILARITY = {"meaning": 0.65, "wording": 0.6}
MIN_PASSAGE_SIMILARITY = {"meaning": 0.45, "wording": 0.2}
MAX_PASSAGE_COUNT = 12
MAX_PASSAGES_PER_SPEAKER = 3
# Bounds the number of questions that one request embeds.
MAX_QUESTION_COUNT = 600
KEYWORD_COUNT = 3


@dataclass(frozen=True)
class Theme:
    label: str
    basis: Literal["model", "question", "cluster"]
    passages: list[Passage]

    @property
    def fragment_ids(self) -> list[str]:
        return [passage.fragment_id for passage in self.passages]

    @property
    def contributor_count(self) -> int:
        return len({passage.speaker_key for passage in self.passages})


def iter_question_themes(passages: Sequence[Passage], method: Method) -> Iterator[Theme]:
    """Yield the answers to each question that several speakers were asked, labelled with it."""
    answers = [passage for passage in passages if _is_standalone(passage.question)]
    answers = sorted(answers, key=lambda passage: -len(passage.quotation))[:MAX_QUESTION_COUNT]
    questions = [passage.question for passage in answers]
    vectors = Vectorizer(questions, method).encode_texts(questions)
    for cluster in _iter_clusters(answers, vectors, MIN_QUESTION_SIMILARITY[method]):
        yield Theme(cluster[0].question, "question", cluster)


def iter_cluster_themes(
    passages: Sequence[Passage], vectors: Vectors, rare_stems: set[str], method: Method
) -> Iterator[Theme]:
    """Yield clusters, each labelled with its shared words, or a question that contains one."""
    for cluster in _iter_clusters(passages, vectors, MIN_PASSAGE_SIMILARITY[method]):
        speakers, spellings = defaultdict(set), defaultdict[str, Counter[str]](Counter)
        for passage in cluster:
            for word in iter_words(passage.quotation):
                if (stem := get_stem(word.text)) in rare_stems:
                    speakers[stem].add(passage.speaker_key)
                    spellings[stem][word.text] += 1
        shared = [stem for stem in speakers if len(speakers[stem]) > 1]
        shared.sort(key=lambda stem: (-len(speakers[stem]), -spellings[stem].total()))
        keywords = [spellings[stem].most_common(1)[0][0] for stem in shared[:KEYWORD_COUNT]]
        questions = (
            passage.question
            for passage in cluster
            if _is_standalone(passage.question)
            and set(shared[:KEYWORD_COUNT]).intersection(extract_content_stems(passage.question))
        )
        if keywords:
            yield Theme(next(questions, ", ".join(keywords)), "cluster", cluster)


def _is_standalone(question: str) -> bool:
    """Exclude follow-ups, such as "John Pic?", "Yes." and "What do you mean by that?"."""
    words, stem_count = split_words(question), len(extract_content_stems(question))
    is_question = not INTERROGATIVES.isdisjoint(words) or bool(build_polar_hypotheses(question))
    is_imperative = "?" not in question and stem_count > 1
    return (is_question or is_imperative) and stem_count > (3 if "that" in words else 0)


def _iter_clusters(
    passages: Sequence[Passage], vectors: Vectors, min_similarity: float
) -> Iterator[list[Passage]]:
    """Yield disjoint clusters by descending speaker count, each with its most central first."""
    codes: dict[tuple[str, str], int] = {}
    speakers = np.array([codes.setdefault(p.speaker_key, len(codes)) for p in passages])
    is_neighbor = vectors @ vectors.T >= min_similarity
    sizes = [(len(set(speakers[row])), int(row.sum())) for row in is_neighbor]
    is_free = np.ones(len(passages), bool)
    for seed in sorted(range(len(passages)), key=sizes.__getitem__, reverse=True):
        rows = np.flatnonzero(is_neighbor[seed] & is_free)
        if not is_free[seed] or len(set(speakers[rows])) < 2:
            continue
        is_free[rows] = False
        selected: list[int] = []
        for row in rows[np.argsort(-(vectors[rows] @ vectors[rows].sum(axis=0)), kind="stable")]:
            if (speakers[selected] == speakers[row]).sum() < MAX_PASSAGES_PER_SPEAKER:
                selected.append(int(row))
        yield [passages[row] for row in selected[:MAX_PASSAGE_COUNT]]
