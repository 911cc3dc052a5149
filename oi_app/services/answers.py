"""Select the answer among the candidates, and the candidates that conflict with it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from core.nlp.claims import Claim
from core.nlp.contradictions import Budget, Pair, find_contradictions
from core.nlp.exact_checks import describe_figure_conflict
from core.nlp.nli import nli_classifier
from core.nlp.question_answering import MIN_SUPPORT
from core.nlp.reranking import reranker
from core.nlp.words import extract_content_stems, extract_stems
from core.search.snapshot import quantize_score
from oi_app.retrieval.deduplication import extract_numbers_and_negations
from oi_app.retrieval.excerpts import Excerpt
from oi_app.retrieval.ranking import Candidate
from oi_app.services.answer_extraction import CANDIDATE_COUNT, AnswerCandidate, extract_answers

# Lower than MIN_SUPPORT, because omitting a conflicting answer is the worse error.
MIN_CONFLICTING_SUPPORT = 0.4
CONTRADICTION_THRESHOLD = 0.5
# At this support, incompatible figures conflict without the NLI model, which scores
# "is planned for 3 March" as compatible with "has slipped to 14 April".
CONFIDENT_SUPPORT = 0.8
# After a conflict, this many more nodes within RELEVANCE_MARGIN of the best are read.
EXTENDED_READ_COUNT = 10
RELEVANCE_MARGIN = 2.5

NO_MATCH_MESSAGE = "Nothing in memory matches the question."
NO_ANSWER_MESSAGE = "Memory holds related passages, but none of them answers the question."


def answer(
    question: str, ranked: Sequence[Candidate], excerpts: Mapping[int, Excerpt]
) -> dict[str, Any]:
    """Return the response fields `answer`, `abstained` and `conflicting`."""
    answers = extract_answers(question, ranked, excerpts)
    if not answers or answers[0].support < MIN_SUPPORT:
        reason = NO_ANSWER_MESSAGE if ranked else NO_MATCH_MESSAGE
        return {"answer": None, "abstained": reason, "conflicting": []}
    best, conflicts = select_answer(answers)
    if conflicts and (unread := _list_unread_nodes(question, ranked, excerpts, answers)):
        answers += extract_answers(question, unread, excerpts, EXTENDED_READ_COUNT)
        best, conflicts = select_answer(answers)
    conflicting = [each.to_fields() for each in conflicts]
    return {"answer": best.to_fields(), "abstained": None, "conflicting": conflicting}


def _list_unread_nodes(
    question: str,
    ranked: Sequence[Candidate],
    excerpts: Mapping[int, Excerpt],
    answers: list[AnswerCandidate],
) -> list[Candidate]:
    """Return other relevant nodes, newest first: a changed fact may have further versions."""
    answered_keys = {each.node.key for each in answers}
    nodes = [each for each in ranked if each.key in excerpts][: 2 * CANDIDATE_COUNT]
    texts = [excerpts[node.key].context.full_text for node in nodes]
    scores = reranker.get().score_passages(question, texts)
    relevant = [
        node
        for node, score in zip(nodes, scores, strict=True)
        if score >= max(scores) - RELEVANCE_MARGIN and node.key not in answered_keys
    ]
    return sorted(relevant, key=lambda each: each.start, reverse=True)[:EXTENDED_READ_COUNT]


def select_answer(answers: list[AnswerCandidate]) -> tuple[AnswerCandidate, list[AnswerCandidate]]:
    """Return the answer, and those that conflict with it, newest first."""
    by_date = sorted(
        (each for each in answers if each.support >= MIN_CONFLICTING_SUPPORT),
        key=lambda each: (each.node.start, each.support),
        reverse=True,
    )
    best = max(answers, key=lambda each: each.support)
    if conflicts := _find_conflicting_answers(best, by_date):
        # Use the latest restatement, whose date shows how recently the answer held.
        best = next(a for a in by_date if a.support >= MIN_SUPPORT and _is_same_answer(a, best))
    versions = [each for each in by_date if each is best or each in conflicts]
    # Among dated answers, the latest is the answer and the others are conflicting.
    if best.date and versions[0].support >= MIN_SUPPORT:
        best = versions[0]
    return best, [each for each in versions if each is not best]


def promote_answer_node(answer: dict[str, Any] | None, ranked: list[Candidate]) -> list[Candidate]:
    """Move the answer's node to the front of `ranked`, with the highest score."""
    if answer is None or answer["node_id"] == ranked[0].node_id:
        return ranked
    first, *rest = sorted(ranked, key=lambda each: each.node_id != answer["node_id"])
    return [replace(first, score=quantize_score(ranked[0].score * 1.01)), *rest]


def _find_conflicting_answers(
    best: AnswerCandidate, others: list[AnswerCandidate]
) -> list[AnswerCandidate]:
    differing: list[AnswerCandidate] = []
    for each in others:
        if not any(each.node == a.node or _is_same_answer(each, a) for a in (best, *differing)):
            differing.append(each)
    claim = Claim(best.statement.full_text)
    indices = {index for index, each in enumerate(differing) if _has_other_figures(best, each)}
    pairs = [
        Pair(claim, Claim(each.statement.full_text), -1, index)
        for index, each in enumerate(differing)
        if index not in indices and _makes_claim(best) and _makes_claim(each)
    ]
    report = find_contradictions(
        pairs,
        lambda texts: nli_classifier.get().predict_contradiction(texts),
        Budget(),
        min_probability=CONTRADICTION_THRESHOLD,
        # A new value is a changed fact even if it is within an earlier bound.
        use_exact_checks=False,
    )
    indices.update(conflict.pair.second_index for conflict in report.conflicts)
    return [differing[index] for index in sorted(indices)]


def _makes_claim(answer: AnswerCandidate) -> bool:
    """A block's lead-in, such as "To turn logging off:", has nothing to contradict."""
    return answer.is_phrase or not answer.statement.text.endswith(":")


def _has_other_figures(best: AnswerCandidate, other: AnswerCandidate) -> bool:
    # A sentence has figures that do not answer, and a node's date is not part of its claim.
    is_confident = other.support >= CONFIDENT_SUPPORT and other.coverage == 1
    reason = describe_figure_conflict(Claim(best.text), Claim(other.text))
    return bool(best.is_phrase and other.is_phrase and is_confident and reason)


def _is_same_answer(first: AnswerCandidate, second: AnswerCandidate) -> bool:
    """Whether one answer's terms are a subset of the other's, with the same polarity."""
    pair = first, second
    a, b = (set(extract_content_stems(each.text) or extract_stems(each.text)) for each in pair)
    polarities = {"not" in extract_numbers_and_negations(each.statement.text) for each in pair}
    return len(polarities) == 1 and (a <= b or b <= a)
