"""Held-out recall and false positives for unmarked dissent and unsupported paraphrases.

python -m benchmarks.divergence [--tuning] [--misses] [--only dissent|paraphrase]
"""

import argparse
import json
import os
import statistics
from collections.abc import Callable, Sequence
from pathlib import Path

import django

from benchmarks.pair_cases import load_pair_cases
from core.nlp.verification import Citation, DraftItem, Source, verify_draft
from signals_app.synthesis.analysis import analyze_constellation
from signals_app.synthesis.constellation import Constellation, Fragment
from signals_app.synthesis.inference import CachedInference

CASES = Path(__file__).parent / "cases"


def load_anecdote_signals(held_out: bool) -> list[tuple[Constellation, bool]]:
    """Load labelled signals of two fragments each, with roles and years."""
    path = CASES / f"divergence-{'held-out' if held_out else 'tuning'}.jsonl"
    cases = []
    for case in map(json.loads, path.read_text("utf-8").splitlines()):
        fragments = tuple(Fragment(str(n), **fields) for n, fields in enumerate(case["fragments"]))
        cases.append((Constellation("signal", case["label"], fragments=fragments), case["diverge"]))
    return cases


def load_pair_signals(held_out: bool) -> list[tuple[Constellation, bool]]:
    """Load statement pairs as signals. Compatible pairs share a topic."""
    return [
        (
            Constellation("signal", "memories", fragments=build_fragments(*case[:2])),
            case.label == "conflict",
        )
        for case in load_pair_cases("recollections", held_out=held_out)
        if case.label in ("conflict", "compatible")
    ]


def build_fragments(*contents: str) -> tuple[Fragment, ...]:
    return tuple(Fragment(str(n), content) for n, content in enumerate(contents))


def compute_similarity(signal: Constellation) -> float:
    first, second = CachedInference().embed([fragment.content for fragment in signal.fragments])
    return float(first @ second)


def print_metrics[T](
    name: str,
    cases: Sequence[tuple[T, bool]],
    predict: Callable[[T], bool],
    show_errors: bool = False,
) -> None:
    predictions = [predict(case) for case, _ in cases]
    cells = ""
    for label in (True, False):
        row = [
            prediction
            for prediction, (_, is_positive) in zip(predictions, cases, strict=True)
            if is_positive == label
        ]
        cells += f"{sum(row)}/{len(row)} ({sum(row) / len(row):.0%})".rjust(16)
    print(f"{name:<34}{cells}", flush=True)
    for prediction, (case, is_positive) in zip(predictions, cases, strict=True):
        if show_errors and prediction != is_positive:
            print("  false negative" if is_positive else "  false positive", case)


def has_issues(claim: str, source_text: str) -> bool:
    item = DraftItem("claim", claim, (Citation("source"),))
    return bool(verify_draft([item], [Source("source", source_text)]).issues)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="the cases that were trained on")
    parser.add_argument("--misses", action="store_true", help="with --tuning, list the errors")
    parser.add_argument("--only", choices=["dissent", "paraphrase"])
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    held_out, show_errors = not options.tuning, options.misses and options.tuning

    print(f"{'cases':<34}{'recall':>16}{'false positives':>16}")
    loaders = {"anecdotes": load_anecdote_signals, "pairs": load_pair_signals}
    for name, load_signals in loaders.items() if options.only != "paraphrase" else ():
        cases = load_signals(held_out)
        print_metrics(
            f"dissent, {name}",
            cases,
            lambda signal: bool(analyze_constellation(signal).divergences),
            show_errors,
        )
        median_similarity = statistics.median(compute_similarity(signal) for signal, _ in cases)
        print_metrics(
            "  baseline: similarity < median",
            cases,
            lambda signal: compute_similarity(signal) < median_similarity,  # noqa: B023
        )
    if options.only != "dissent":
        claims = [
            (case, case.label == "unsupported")
            for case in load_pair_cases("recollections", held_out=held_out)
            if case.label in ("entailed", "unsupported")
        ]
        print_metrics(
            "false paraphrases",
            claims,
            lambda case: has_issues(case.second, case.first),
            show_errors,
        )


if __name__ == "__main__":
    main()
