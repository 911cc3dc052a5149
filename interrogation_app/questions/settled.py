"""Whether something that has been said answers a question, in any words.

The reader finds an answer that keeps the question's words, and misses most that do not. So each
sentence is also matched to the question, of all that could be asked, whose options it is most like.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.nlp.embeddings import Vectors, embedder
from core.nlp.quantities import extract_quantities
from core.nlp.question_answering import Context, PassageSet, answer_question
from interrogation_app.epics.stakeholders import find_role_nouns
from interrogation_app.questions.banks import Candidate

# Log-odds, fitted to `benchmarks/cases/questions/tuning.txt`.
PER_SIMILARITY, PER_LEAD, PER_SUPPORT, BIAS = 2.0, 14.7, 8.3, -1.3
# Subtracted for a sentence with a topic of its own, so that one answer is not used twice.
OWN_TOPIC_PENALTY = 2.5
# Any sentence is nearest to some question, so it must also be near.
MIN_SIMILARITY = 0.27
# The cosine of two wordings of one question.
SAME_QUESTION = 0.78


@dataclass(frozen=True)
class Sentence:
    # Of its line or its answer.
    id: str
    text: str
    # The question that it stands under, where that is somebody's own and not one of ours.
    question: str = ""
    # Whether it most likely has a point of its own: it is a story, a long description, or the
    # opening of the answer to another question.
    has_own_topic: bool = False


class AnswerIndex:
    def __init__(
        self, subject: str, sentences: Sequence[Sentence], competitors: Sequence[Candidate]
    ) -> None:
        """`competitors` are the questions that a sentence may be an answer to."""
        self.sentences, self._subject = sentences, embed_texts([subject])
        self._vectors = self._embed_without_subject(
            [f"{s.question} {s.text}".strip() for s in sentences]
        )
        self._competitors = {
            other.question.key: self._compute_similarity(other) for other in competitors
        }

    def find_answer(self, candidate: Candidate) -> str | None:
        """The id of what answers it."""
        draft, probe = candidate.question, candidate.probe
        wordings = embed_texts([probe, draft.bare])
        for each in (sentence for sentence in self.sentences if sentence.question):
            if (wordings @ embed_texts([each.question])[0]).max() >= SAME_QUESTION:
                return each.id
        similarity = self._compute_similarity(candidate)
        others = [row for key, row in self._competitors.items() if key != draft.key]
        lead = similarity - np.max([np.full_like(similarity, MIN_SIMILARITY), *others], axis=0)
        penalties = np.array([each.has_own_topic for each in self.sentences])
        odds = BIAS + PER_SIMILARITY * similarity + PER_LEAD * lead - OWN_TOPIC_PENALTY * penalties
        for index in [
            index for index in np.argsort(-odds) if _could_answer(self.sentences[index], candidate)
        ][:2]:
            each = self.sentences[index]
            if draft.frame.area != "details":
                # A whole area of clarity is not earned by mere similarity.
                odds[index] = min(odds[index], -PER_SUPPORT / 3)
            is_in_doubt = -PER_SUPPORT / 2 < odds[index] <= 0
            support = _compute_support(probe, each) if is_in_doubt else 0
            if odds[index] + PER_SUPPORT * support > 0:
                return each.id
        return None

    def _compute_similarity(self, candidate: Candidate) -> Vectors:
        draft = candidate.question
        texts = (candidate.probe, draft.bare, *draft.options, candidate.answered_like)
        examples = self._embed_without_subject([text for text in texts if text])
        centre = examples.mean(axis=0)
        nearest: Vectors = (self._vectors @ examples.T).max(axis=1)
        return (nearest + self._vectors @ centre / np.linalg.norm(centre)) / 2

    def _embed_without_subject(self, texts: Sequence[str]) -> Vectors:
        """Less what they share with the epic's subject, which would make all of them alike."""
        whole = embed_texts(texts)
        rest = whole - whole @ self._subject.T @ self._subject
        return rest / np.linalg.norm(rest, axis=1, keepdims=True).clip(0.5)


def _could_answer(sentence: Sentence, candidate: Candidate) -> bool:
    if candidate.occasion and sentence.text.rstrip(".") in candidate.occasion:
        return False
    if candidate.expects == "list":
        return ", " in sentence.text
    if candidate.expects == "people":
        return bool(find_role_nouns(sentence.text)) or " only " in f" {sentence.text.lower()}"
    amounts = (amount.dimension for amount in extract_quantities(sentence.text))
    return not candidate.expects or candidate.expects in amounts


def _compute_support(question: str, sentence: Sentence) -> float:
    passages = PassageSet({sentence.id: Context(sentence.text, sentence.question)})
    answers = answer_question(question, passages, min_support=0)
    return answers[0].uncalibrated_support if answers else 0


def embed_texts(texts: Sequence[str]) -> Vectors:
    return embedder.get().embed(texts)
