import numpy as np
import pytest

from core.nlp.claims import Claim
from core.nlp.contradictions import Budget, Pair, find_contradictions, generate_pairs


def build_pairs(*texts):
    return [Pair(Claim(a), Claim(b), index, index) for index, (a, b) in enumerate(texts)]


def test_generate_pairs_bounds_neighbors_and_skips_earlier_sources():
    sources = [[Claim(f"Crate c{index} is scanned.")] for index in range(100)]
    pairs = list(generate_pairs(sources, np.eye(100), start_index=98, neighbor_count=3))
    assert {pair.second_index for pair in pairs} == {98, 99}
    assert len(pairs) <= 2 * 2 * 3


@pytest.mark.parametrize(
    ("budget", "expected"),
    [
        (Budget(), [0, 1, 2]),
        (Budget(max_pairs=2), [0, 1]),
        (Budget(max_characters=4), [0, 1]),
        (Budget(max_characters=1), [0]),
        (Budget(get_quotas=lambda pair: {pair.first: 1}), [0, 2]),
    ],
)
def test_budget_selects_first_pairs_within_limits(budget, expected):
    assert [p.first_index for p in budget.select_pairs(build_pairs("ab", "ac", "bc"))] == expected


@pytest.mark.parametrize("use_exact_checks", [True, False])
def test_exact_checks_skip_the_model_and_align_figures(use_exact_checks):
    negated = ("Boards can be renamed.", "Boards cannot be renamed.")
    converted = ("Links last one hour.", "A link expires after 60 minutes.")
    inputs = []
    report = find_contradictions(
        build_pairs(negated, converted),
        lambda texts: inputs.extend(texts) or [0.4] * len(texts),
        Budget(),
        min_probability=0.5,
        use_exact_checks=use_exact_checks,
    )
    aligned = (converted[0], "A link expires after one hour.")
    assert inputs == ([aligned] if use_exact_checks else [negated, converted])
    assert [conflict.method for conflict in report.conflicts] == ["minimal_pair"] * use_exact_checks


@pytest.mark.parametrize(
    ("probability", "entailment", "is_conflict"),
    [(0.7, 0.9, True), (0.7, 0.1, False), (0.99, 0.1, True)],
)
def test_doubtful_figure_conflict_requires_the_same_measure(probability, entailment, is_conflict):
    inputs = []
    report = find_contradictions(
        build_pairs(("Approvals show within 5 seconds.", "Pages render within 2 seconds.")),
        lambda texts: [probability],
        Budget(),
        min_probability=0.5,
        predict_entailment=lambda texts: inputs.extend(texts) or [entailment],
    )
    assert bool(report.conflicts) == is_conflict
    substituted = ("Approvals show within 5 seconds.", "Pages render within 5 seconds.")
    assert inputs[:1] == [substituted] * (probability < 0.9)
