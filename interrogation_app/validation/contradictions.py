"""Interrogation's policy for `find_contradictions`: pair priority, budget and severity."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from core.nlp import exact_checks
from core.nlp.contradictions import Budget, Conflict, Pair, find_contradictions
from interrogation_app.choices import Severity
from interrogation_app.validation.findings import QUOTATION_LENGTH, Contradiction, Statement
from interrogation_app.validation.local_models import Models

# Added to a pair's similarity. Fitted to conflicts planted in real specifications.
OVERLAP_WEIGHT, NEGATION_WEIGHT, FIGURE_WEIGHT = 0.55, 0.25, 0.5
REQUIREMENT_WEIGHT, SCENARIO_WEIGHT = 0.25, -0.35
BASE_PAIR_COUNT, PAIRS_PER_ANSWER = 3, 3
MAX_PAIRS_PER_STATEMENT = 6
MAX_REPORTED_PER_STATEMENT = 5


class SeverityThresholds(NamedTuple):
    """The minimum probability of each severity."""

    potential: float
    likely: float
    definite: float


# False positives grow with the number of pairs, so larger inputs have higher thresholds.
SMALL_SET_SIZE = 4
SMALL_SET_THRESHOLDS = SeverityThresholds(0.3, 0.5, 0.99)
LARGE_SET_THRESHOLDS = SeverityThresholds(0.7, 0.9, 0.995)
DOCUMENT_THRESHOLDS = SeverityThresholds(0.95, 0.95, 2)
# Few pairs conflict in a unit or a closed list, whatever the input size.
EXACT_EVIDENCE_THRESHOLDS = SeverityThresholds(0.5, 0.6, 2)
# Multipliers of the model's odds where an exact check finds a conflict, and the model only has to
# confirm that the claims have the same subject.
FIGURE_ODDS, LIST_ODDS = 2.5, 12


class GradedConflict(NamedTuple):
    pair: Pair
    severity: Severity
    reason: str
    probability: float


def compute_priority(pair: Pair) -> float:
    first, second = pair.first, pair.second
    tokens = [claim.text.lower().split() for claim in (first, second)]
    reason = exact_checks.describe_figure_conflict(first, second)
    return (
        pair.similarity
        + OVERLAP_WEIGHT * pair.term_overlap
        + NEGATION_WEIGHT * (bool(first.negation_count) != bool(second.negation_count))
        + FIGURE_WEIGHT * bool(reason or exact_checks.describe_unlisted_value(first, second))
        + REQUIREMENT_WEIGHT * any("must" in words or "shall" in words for words in tokens)
        + SCENARIO_WEIGHT * any(words[:1] == ["given"] for words in tokens)
    )


def build_budget(new: Sequence[Statement], has_time: Callable[[], bool]) -> Budget:
    return Budget(
        max_pairs=BASE_PAIR_COUNT + PAIRS_PER_ANSWER * len(new),
        get_quotas=lambda pair: {pair.second_index: MAX_PAIRS_PER_STATEMENT},
        has_time=has_time,
    )


def find_conflicts(
    pairs: Sequence[Pair], statements: Sequence[Statement], models: Models, budget: Budget
) -> tuple[list[GradedConflict], list[str]]:
    """Return the conflicts among `pairs`, and a notice if selected pairs were left unscored."""
    report = find_contradictions(
        pairs, models.conflict, budget, predict_entailment=models.entailment
    )
    notice = (
        f"The NLI model reached its pair or time limit after {report.scored_count} pairs; "
        f"{report.skipped_count} more were checked only for figures and plain denials."
    )
    graded = (_grade_conflict(conflict, statements) for conflict in report.conflicts)
    return list(filter(None, graded)), [notice] if report.skipped_count else []


def _grade_conflict(conflict: Conflict, statements: Sequence[Statement]) -> GradedConflict | None:
    """Assign a severity, or return None below the lowest threshold."""
    pair, method, score, reason = conflict
    if method != "nli":
        return GradedConflict(pair, "definite" if method == "minimal_pair" else "likely", reason, 1)
    list_reason = exact_checks.describe_unlisted_value(pair.first, pair.second)
    odds = LIST_ODDS if list_reason else FIGURE_ODDS if reason else 1
    probability = odds * score / (odds * score + 1 - score)
    thresholds = _get_thresholds(pair, statements)
    if list_reason or (reason and _has_units(pair)):
        thresholds = SeverityThresholds(
            *map(min, thresholds, EXACT_EVIDENCE_THRESHOLDS, strict=True)
        )
    if probability < thresholds.potential:
        return None
    severity: Severity = "likely" if probability >= thresholds.likely else "potential"
    # "definite" blocks a session, so it depends on the unadjusted score.
    severity = "definite" if score >= thresholds.definite else severity
    return GradedConflict(pair, severity, list_reason or reason, probability)


def _has_units(pair: Pair) -> bool:
    """Whether both claims are self-contained and have a unit. Bare numbers differ by chance."""
    return all(
        not claim.question and any(quantity.dimension != "count" for quantity in claim.quantities)
        for claim in (pair.first, pair.second)
    )


def _get_thresholds(pair: Pair, statements: Sequence[Statement]) -> SeverityThresholds:
    if statements[pair.first_index].in_document and statements[pair.second_index].in_document:
        return DOCUMENT_THRESHOLDS
    # A contrast within one answer is usually intended.
    is_strict = len(statements) > SMALL_SET_SIZE or pair.first_index == pair.second_index
    return LARGE_SET_THRESHOLDS if is_strict else SMALL_SET_THRESHOLDS


def build_contradictions(
    conflicts: Sequence[GradedConflict], statements: Sequence[Statement]
) -> list[Contradiction]:
    """Return one per statement pair, and only the most probable few per new statement."""
    by_statement: dict[int, dict[int, Contradiction]] = {}
    ordered = sorted(conflicts, key=lambda each: (each.pair.second_index, -each.probability))
    for pair, severity, reason, _ in ordered:
        reported = by_statement.setdefault(pair.second_index, {})
        is_new = pair.first_index not in (pair.second_index, *reported)
        if is_new and len(reported) < MAX_REPORTED_PER_STATEMENT:
            first = _shorten_statement(statements[pair.first_index], pair.first.text)
            second = _shorten_statement(statements[pair.second_index], pair.second.text)
            reported[pair.first_index] = Contradiction.from_statements(
                first, second, severity, reason
            )
    return [reported[index] for reported in by_statement.values() for index in sorted(reported)]


def _shorten_statement(statement: Statement, sentence: str) -> Statement:
    """Replace an answer longer than QUOTATION_LENGTH with its conflicting `sentence`."""
    is_long = len(statement.answer) > QUOTATION_LENGTH
    return replace(statement, answer=sentence) if is_long else statement
