"""From the validator's pairs of answers to the pairs of statements that conflict."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise, product
from typing import NamedTuple

from core.nlp import exact_checks, words
from core.nlp.claims import Claim
from core.nlp.contradictions import Budget, Pair, find_contradictions
from core.nlp.nli import nli_classifier
from interrogation_app import text_utils
from interrogation_app.assessment.in_session import group_statements
from interrogation_app.choices import Severity
from interrogation_app.interview import Interview
from interrogation_app.questions import stack_choices
from interrogation_app.statements import Statement
from interrogation_app.validation import Verdict

MAX_SENTENCES = 60
MAX_CANDIDATE_PAIRS = 12
CORRECTION_REASON = "The second corrects a figure of the first."


class Conflict(NamedTuple):
    first: Statement
    second: Statement
    severity: Severity
    reason: str


def locate_conflicts(interview: Interview, verdict: Verdict) -> list[Conflict]:
    """Return the conflicting statements of each pair in `verdict`. This runs the NLI model."""
    groups = group_statements(interview)
    conflicts = [
        Conflict(first, second, pair.severity, pair.reason)
        for pair in verdict.contradictions
        if pair.answer_id1 in groups and pair.answer_id2 in groups
        for first, second in _locate_sentences(groups[pair.answer_id1], groups[pair.answer_id2])
    ]
    new = [s for each in verdict.validations for s in groups.get(each.answer_id, ())]
    earlier = [statement for group in groups.values() for statement in group]
    conflicts += [
        Conflict(first, second, "potential", "")
        for second in new
        if (negated := _extract_negated_numbers(second.text))
        for first in earlier
        if negated & _extract_numbers(first.text) and _is_correction(first, second)
    ]
    return [
        Conflict(first, second, "likely", CORRECTION_REASON)
        if severity == "potential" and _is_correction(first, second)
        else Conflict(first, second, severity, reason)
        for first, second, severity, reason in conflicts
        if verdict.engine != "local" or not _is_false_option_conflict(first, second, severity)
    ]


def filter_conflicts(interview: Interview, conflicts: Sequence[Conflict]) -> list[Conflict]:
    """Return the `conflicts` to store, followed by the competing answers to one question."""
    groups = group_statements(interview)
    current_ids = {statement.id for group in groups.values() for statement in group}
    known = {frozenset((c.first_id, c.second_id)) for c in interview.contradictions}
    kept = [
        conflict
        for conflict in conflicts
        if (ids := frozenset((conflict.first.id, conflict.second.id))) <= current_ids
        and ids not in known
        and not _is_intended_difference(conflict)
    ]
    known |= {frozenset((conflict.first.id, conflict.second.id)) for conflict in kept}
    source_pairs = {frozenset(id.partition(".")[0] for id in ids) for ids in known}
    return kept + [
        conflict
        for conflict in _iter_competing_answers(list(groups.values()))
        if frozenset((conflict.first.source_id, conflict.second.source_id)) not in source_pairs
    ]


def _locate_sentences(
    first: Sequence[Statement], second: Sequence[Statement]
) -> list[tuple[Statement, Statement]]:
    """Return each pair that fails an exact check, or else the most probable pair."""
    if len(first) == len(second) == 1:
        return [(first[0], second[0])]
    claims = (enumerate(Claim(s.text) for s in side[:MAX_SENTENCES]) for side in (first, second))
    pairs = heapq.nlargest(
        MAX_CANDIDATE_PAIRS,
        (Pair(a, b, i, j) for (i, a), (j, b) in product(*claims)),
        key=lambda pair: (pair.first.text != pair.second.text) * _compute_overlap(pair),
    )
    model = nli_classifier.get_or_none()
    predict = model.predict_contradiction if model else None
    found = find_contradictions(pairs, predict, Budget()).conflicts
    ranked = sorted(found, key=lambda c: -c.probability * (1 + _compute_overlap(c.pair)))
    exact = [conflict.pair for conflict in found if conflict.method != "nli"]
    located = exact or [ranked[0].pair if ranked else pairs[0]]
    return [(first[pair.first_index], second[pair.second_index]) for pair in located]


def _compute_overlap(pair: Pair) -> float:
    return len(pair.first.terms & pair.second.terms) / len({"", *pair[0].terms, *pair[1].terms})


def _extract_numbers(text: str) -> set[str]:
    return set(re.findall(r"\d+(?:[.,]\d+)*", text))


def _extract_negated_numbers(text: str) -> set[str]:
    negated = (word for before, word in pairwise(text.split()) if words.is_negation(before))
    return _extract_numbers(" ".join(negated))


def _is_correction(first: Statement, second: Statement) -> bool:
    """Whether `second` repeats a figure of `first` beside a new one: "48h, not 24"."""
    old, new = _extract_numbers(first.text), _extract_numbers(second.text)
    has_same_subject = Claim(first.text).terms & Claim(second.text).terms
    return bool(
        first.source_id != second.source_id and old & new and new - old and has_same_subject
    )


def _is_false_option_conflict(first: Statement, second: Statement, severity: Severity) -> bool:
    """The NLI model over-reports on authored options, above all on negated ones."""
    claims = Claim(first.text), Claim(second.text)
    options = [c for c, s in zip(claims, (first, second), strict=True) if s.kind == "option"]
    if not options or exact_checks.describe_minimal_pair(*claims) or _is_correction(first, second):
        return False
    shared_terms = claims[0].terms & claims[1].terms
    # `skeleton` excludes the negation itself.
    if any(c.negation_count and (c.terms & c.skeleton) - shared_terms for c in options):
        return True
    return severity == "potential" or (len(options) == 2 and severity != "definite")


def _is_intended_difference(conflict: Conflict) -> bool:
    """Whether the second statement's question asked for something other than the first."""
    first, second = conflict.first, conflict.second
    if not second.exchange or (first.text == second.text and len(first.text.split()) > 4):
        return True
    frame = second.exchange.question.frame
    if frame.contests in (first.id, first.source_id):
        return True
    if not first.exchange:
        return frame.root.startswith(stack_choices.KEY)
    if first.exchange.question.frame.root == frame.root:
        # `_iter_competing_answers` reports two answers to one question with a higher severity.
        return first.exchange.id != second.exchange.id or conflict.severity == "potential"
    return {first.exchange.question.frame.area, frame.area} == {"goal", "success"}


def _iter_competing_answers(groups: Sequence[list[Statement]]) -> Iterator[Conflict]:
    """Yield each two different answers to one question: their options, or else their full text."""
    by_question = defaultdict(list)
    for first, *_ in groups:
        if (exchange := first.exchange) and exchange.answer and exchange.answer.validation:
            whole = replace(first, id=first.source_id, text=exchange.answer_text, kind="free-text")
            by_question[exchange.id].append((first, whole))
    for answers in by_question.values():
        distinct = {text_utils.normalize_text(pair[1].text): pair for pair in reversed(answers)}
        for later, earlier in combinations(distinct.values(), 2):
            reason = "They answer the same question differently."
            if not earlier[0].kind == later[0].kind == "option":
                yield Conflict(earlier[1], later[1], "likely", reason)
            elif earlier[0].text != later[0].text:
                yield Conflict(earlier[0], later[0], "definite", reason)
