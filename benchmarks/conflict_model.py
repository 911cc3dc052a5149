"""Recall and false positives of the NLI model, with and without the adapter.

python -m benchmarks.conflict_model [--data DIR]
"""

import argparse
import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.pair_cases import HELD_OUT, Case, load_pair_cases
from core.nlp.models import catalogue, hub
from core.nlp.nli import NliClassifier
from training.examples import PROJECTS, parse_specification, sample_neighbor_pairs

# The negative labels for each positive label.
NEGATIVE_LABELS = {"conflict": {"compatible", "entailed"}, "entailed": {"unsupported", "conflict"}}
NEIGHBORS_PER_SPECIFICATION = 20


def iter_datasets(data: Path | None) -> Iterator[tuple[str, str, list[Case]]]:
    """Yield (title, positive label, cases) for each dataset."""
    if data:
        yield (
            "Nearest requirements in real specifications",
            "conflict",
            list(_iter_real_pairs(data)),
        )
        yield "WorldVista", "conflict", _load_labelled_cases(data / "worldvista-pairs.jsonl")
        yield (
            "Answer pairs by another author",
            "conflict",
            _load_labelled_cases(data / "answer-pairs.jsonl"),
        )
    cases_by_kind = {kind: load_pair_cases(kind, held_out=True) for kind in HELD_OUT}
    for kind, cases in cases_by_kind.items():
        yield f"Held-out {kind}", "conflict", cases
    claims = [case for cases in cases_by_kind.values() for case in cases]
    yield "Held-out paraphrases", "entailed", [case for case in claims if case.label != "conflict"]


def _iter_real_pairs(data: Path) -> Iterator[Case]:
    rng = random.Random(1)
    for file in sorted((data / "specs").glob("*-*.md")):
        if not file.name.startswith(PROJECTS):
            statements, _ = parse_specification(file.read_text("utf-8"))
            yield from sample_neighbor_pairs(statements, NEIGHBORS_PER_SPECIFICATION, rng)


def _load_labelled_cases(path: Path) -> list[Case]:
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    return [
        Case(row["a"], row["b"], "conflict" if row["conflict"] else "compatible") for row in rows
    ]


def format_counts(classifier: NliClassifier, positive_label: str, cases: Sequence[Case]) -> str:
    cases = [
        case for case in cases if case.label in {positive_label, *NEGATIVE_LABELS[positive_label]}
    ]
    predict = (
        classifier.predict_contradiction
        if positive_label == "conflict"
        else classifier.predict_entailment
    )
    probabilities = predict([(case.first, case.second) for case in cases])
    predictions: dict[bool, list[bool]] = {True: [], False: []}
    for case, probability in zip(cases, probabilities, strict=True):
        predictions[case.label == positive_label].append(probability >= 0.5)
    return " | ".join(
        f"{sum(flags)} of {len(flags)}" if flags else "" for flags in predictions.values()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    adapted = NliClassifier(hub.locate(catalogue.NLI))
    base_model = NliClassifier(hub.locate(replace(catalogue.NLI, adapter=None)))
    print(
        "| Pairs | Recall | False positives | Base model: recall | False positives |\n"
        + "|---" * 5
        + "|"
    )
    for title, positive_label, cases in iter_datasets(parser.parse_args().data):
        row = [
            title,
            format_counts(adapted, positive_label, cases),
            format_counts(base_model, positive_label, cases),
        ]
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
