"""Recall and false positives of the leakage lint.

python -m benchmarks.leakage [--data DIR] [--split NAME] [--misses] [--scaling]
"""

import argparse
import json
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from signals_app.lint import lint

CASES = Path(__file__).parent / "cases"
# The baseline: the words that the categories are defined by, matched wherever they occur.
WORD_LIST = {
    "causal": r"because|due to|so that",
    "arc": r"over time|eventually|became",
    "romanticizing": r"strength|complexity|beautifully|rich",
    "averaging": r"somewhat|both \w+ and|\w+ but \w+",
    "hedging": r"probably|maybe|perhaps|it seems like",
}


@dataclass(frozen=True)
class Case:
    text: str
    evidence: list[str]
    flags: list[str]
    mode: str = "ask_score"


def read_cases(path: Path) -> list[Case]:
    return [Case(**json.loads(line)) for line in path.read_text("utf-8").splitlines()]


def classify_with_lint(case: Case) -> set[str]:
    return {finding.category for finding in lint(case.text, case.evidence, case.mode)}


def classify_with_word_list(case: Case) -> set[str]:
    text = case.text.lower()
    return {name for name, words in WORD_LIST.items() if re.search(rf"\b(?:{words})\b", text)}


def is_correct(case: Case, categories: set[str]) -> bool:
    """A positive case is correct only if `categories` includes all of its labels."""
    return categories >= set(case.flags) if case.flags else not categories


def format_rates(cases: list[Case], classify: Callable[[Case], set[str]]) -> str:
    true_positives = [is_correct(case, classify(case)) for case in cases if case.flags]
    false_positives = [bool(classify(case)) for case in cases if not case.flags]
    cells = (
        f"{sum(row)}/{len(row)} ({sum(row) / len(row):.0%})"
        for row in (true_positives, false_positives)
    )
    return "".join(f"{cell:>16}" for cell in cells)


def print_scaling(cases: list[Case]) -> None:
    print(f"{'characters':>12}{'fragments':>12}{'CPU seconds':>14}{'ratio':>8}")
    lint(cases[0].text)  # Reads the data files.
    times = []
    for size in (200, 2000):
        sample = [cases[index % len(cases)] for index in range(size)]
        text = " ".join(case.text for case in sample)
        evidence = [f"{' '.join(case.evidence)} ({index})" for index, case in enumerate(sample)]
        start_time = time.process_time()
        lint(text, evidence)
        times.append(time.process_time() - start_time)
        print(f"{len(text):>12}{size:>12}{times[-1]:>14.2f}{times[-1] / times[0]:>8.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a directory with an additional leakage.jsonl")
    parser.add_argument("--split", default="*", help="only this split, such as tuning")
    parser.add_argument("--misses", action="store_true", help="list the tuning split's errors")
    parser.add_argument("--scaling", action="store_true", help="time ten times the input")
    options = parser.parse_args()
    paths = sorted(CASES.glob(f"leakage-{options.split}.jsonl"))
    if options.data:
        paths.append(options.data / "leakage.jsonl")
    print(f"{'cases':<22}{'method':<10}{'recall':>16}{'false positives':>16}")
    for path in paths:
        cases = read_cases(path)
        print(f"{path.stem:<22}{'lint':<10}{format_rates(cases, classify_with_lint)}")
        print(f"{'':<22}{'word list':<10}{format_rates(cases, classify_with_word_list)}")
    tuning = read_cases(CASES / "leakage-tuning.jsonl")
    if options.misses:
        for case in tuning:
            if not is_correct(case, classify_with_lint(case)):
                findings = [(f.category, f.text) for f in lint(case.text, case.evidence, case.mode)]
                print(case.flags, case.text, findings)
    if options.scaling:
        print_scaling(tuning)


if __name__ == "__main__":
    main()
