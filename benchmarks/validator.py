"""How well the keyless validator and `lint_spec` judge real and written text.

    python -m benchmarks.validator --data DIR [--split tuning] [--only PART ...] [--models-off]

DIR may hold specs/*.md (Spec Kit), answer-pairs.jsonl and worldvista-pairs.jsonl ({a, b,
conflict}), and arta-requirements.jsonl ({text, vague}).
"""

import argparse
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import validator_cases
from benchmarks.pair_cases import load_pair_cases
from benchmarks.validator_cases import (
    CASES,
    extract_recorded_answers,
    load_cases,
    load_interviews,
    parse_statement,
)
from interrogation_app.epics import document
from interrogation_app.linting.lint import Finding, Linter
from interrogation_app.validation import Models, Statement, Validation, compute_verdict

# The baseline for vagueness: the usual list of weak words from guides to writing requirements.
WEAK_WORDS = re.compile(
    r"\b(?:adequate|appropriate|as needed|as required|easy|efficient|etc|fast|few|flexible|good|"
    r"intuitive|many|maybe|normal|possibly|probably|quickly|reasonable|robust|several|simple|some|"
    r"something|soon|stuff|sufficient|tbd|things|user.friendly|usually|various|whatever)\b",
    re.I,
)
# The baseline for conflicts: two statements conflict when they share this much of their words.
OVERLAP_THRESHOLD = 0.5
FIGURE = re.compile(r"(?<![\w.,-])[1-9]\d{0,3}(?=%|ms\b| (?:seconds|minutes|hours|days|times)\b)")
COPIES_PER_KIND = 3


class InjectedDefect(NamedTuple):
    kind: str
    against: document.Statement
    text: str


def format_rate(flags: Iterable[bool]) -> str:
    flags = list(flags)
    return f"{sum(flags) / len(flags):.1%} ({sum(flags)}/{len(flags)})" if flags else "none"


def print_row(*cells: object) -> None:
    print(f"  {cells[0]:<44}" + "".join(f"{cell!s:<22}" for cell in cells[1:]).rstrip(), flush=True)


@dataclass
class Benchmark:
    models: Models
    split: str
    data: Path | None
    is_verbose: bool

    def measure_specifications(self) -> None:
        print("Real, settled specifications")
        results = [self._lint(text) for text in self._load_specifications().values()]
        for kind in ("contradiction", "vague"):
            count = sum(finding.type == kind for item in results for finding in item)
            print_row(f"{kind} findings", f"{count} in {len(results)}")
        self._print_details(f for item in results for f in item if f.type == "contradiction")

    def measure_recorded(self) -> None:
        print("Their recorded questions and answers")
        answer_sets = [
            extract_recorded_answers(text) for text in self._load_specifications().values()
        ]
        verdicts = [compute_verdict(answers, [], "medium", self.models) for answers in answer_sets]
        validations = [item for verdict in verdicts for item in verdict.validations]
        false_positives = [item for verdict in verdicts for item in verdict.contradictions]
        print_row("contradictions", f"{len(false_positives)} in {len(validations)} answers")
        print_row("vague", format_rate(item.is_vague for item in validations))
        print_row(
            "irrelevant",
            format_rate(not (item.is_vague or item.is_complete) for item in validations),
        )
        print_row("incoherent", format_rate(not item.is_coherent for item in validations))
        self._print_details(item.description for item in false_positives)
        statements = (item for answers in answer_sets for item in answers)
        self._print_details(
            f"{s} {v.issues[0]}" for s, v in zip(statements, validations, strict=True) if v.issues
        )

    def measure_planted(self) -> None:
        print("Recall of injected conflicts: against the expected line, and against any line")
        results = defaultdict(list)
        for name, text in self._load_specifications().items():
            defects = list(iter_injected_defects(name, text))
            text += "\n## Further requirements\n\n"
            first = text.count("\n") + 1
            findings = self._lint(text + "".join(f"- {defect.text}\n" for defect in defects))
            for line, defect in enumerate(defects, first):
                others = [f.other.line for f in findings if f.line == line and f.other]
                is_detected = any(other < first for other in others)
                results[defect.kind].append((defect.against.line in others, is_detected))
                self._print_details(
                    [f"false negative: {defect.text} / {defect.against.text}"] * (not is_detected)
                )
        for kind, flags in sorted(results.items()):
            print_row(kind, *map(format_rate, zip(*flags, strict=True)))

    def measure_pairs(self) -> None:
        print("Pairs")
        print_row("", "recall", "false positives", "balanced accuracy", "by word overlap")
        is_held_out = self.split == "held_out"
        labelled = [
            (
                case.label == "conflict",
                [parse_statement(case.first), parse_statement(case.second, "1")],
            )
            for case in load_pair_cases("answers", held_out=is_held_out)
        ]
        self._report_pairs(
            "answers, with implied ones and near misses", labelled[:: 1 if is_held_out else 12]
        )
        if is_held_out:
            plain_pairs = [
                (case.label == "conflict", case.statements)
                for case in load_cases(self.split, "pairs")
            ]
            self._report_pairs("answers, plainer", plain_pairs)
            for name in ("answer-pairs", "worldvista-pairs"):
                rows = self._read_jsonl(name)
                # Its neutral pairs are many and easy.
                rows = [
                    r for n, r in enumerate(rows) if r["conflict"] or len(rows) < 100 or n % 5 == 0
                ]
                self._report_pairs(
                    name, [(r["conflict"], [parse_statement(r[k], k) for k in "ab"]) for r in rows]
                )

    def measure_interviews(self) -> None:
        results = [
            compute_verdict(item, [], "medium", self.models).contradictions
            for item in load_interviews(self.split)
        ]
        print("False positives in each consistent interview of 20 answers:", *map(len, results))
        self._print_details(
            item.description for false_positives in results for item in false_positives
        )

    def measure_vagueness(self) -> None:
        print("Vagueness")
        print_row("", "recall", "false positives", "by a word list")
        answers = load_cases(self.split, "answers")
        labelled = [(c.label == "vague", c.statements[0]) for c in answers if c.label != "off"]
        self._report_vagueness("answers", labelled)
        self._report_vagueness(
            "without their questions", [(v, replace(s, question="")) for v, s in labelled]
        )
        rows = self._read_jsonl("arta-requirements")
        self._report_vagueness(
            "arta", [(r["vague"], Statement("", r["text"], in_document=True)) for r in rows]
        )
        for label in ("off", "exact"):
            validations = [
                self._validate_statement(c.statements[0]) for c in answers if c.label == label
            ]
            print_row(
                f"{label}: earn nothing",
                format_rate(v.is_vague or not v.is_complete for v in validations),
            )

    def _report_vagueness(self, title: str, labelled: list[tuple[bool, Statement]]) -> None:
        predictions = [self._validate_statement(item).is_vague for _, item in labelled]
        baseline = [bool(WEAK_WORDS.search(item.answer)) for _, item in labelled]
        print_row(
            title,
            *(
                format_rate(item)
                for flags in (predictions, baseline)
                for item in _group_by_label(flags, labelled)
            ),
        )

    def _report_pairs(self, title: str, pairs: list[tuple[bool, list[Statement]]]) -> None:
        if pairs:
            flags = [
                bool(compute_verdict(pair, [], "medium", self.models).contradictions)
                for _, pair in pairs
            ]
            baseline = [_has_word_overlap(pair) for _, pair in pairs]
            accuracies = (
                f"{_compute_balanced_accuracy(*_group_by_label(item, pairs)):.1%}"
                for item in (flags, baseline)
            )
            print_row(title, *map(format_rate, _group_by_label(flags, pairs)), *accuracies)

    def _validate_statement(self, statement: Statement) -> Validation:
        return compute_verdict([statement], [], "high", Models(self.models.embed)).validations[0]

    def _lint(self, text: str) -> list[Finding]:
        return Linter({"": text}).build_report(self.models).findings

    def _load_specifications(self) -> dict[str, str]:
        return validator_cases.load_specifications(self.data, self.split) if self.data else {}

    def _read_jsonl(self, name: str) -> list[dict[str, Any]]:
        path = self.data / f"{name}.jsonl" if self.data else None
        lines = path.read_text("utf-8").splitlines() if path and path.exists() else []
        return [json.loads(line) for line in lines]

    def _print_details(self, lines: Iterable[object]) -> None:
        for line in lines if self.is_verbose else ():
            print(f"    {line}")


def iter_injected_defects(name: str, text: str) -> Iterator[InjectedDefect]:
    """Yield the written defects, then copies of requirements with MUST or a figure changed."""
    labelled = {item.label: item for item in document.read_statements(text) if item.label}
    for line in (CASES / "planted.txt").read_text("utf-8").splitlines():
        if line.startswith(f"{name} | "):
            _, label, kind, defect_text = line.split(" | ")
            original = labelled.pop(label) if label in labelled else _find_statement(text, label)
            yield InjectedDefect(f"{kind}, reworded", original, defect_text)
    others = random.Random(name).sample(list(labelled.values()), len(labelled))
    with_figures = [item for item in others if FIGURE.search(item.text)][:COPIES_PER_KIND]
    for item in with_figures:
        yield InjectedDefect(
            "figure, copied", item, FIGURE.sub(lambda n: str(int(n[0]) // 2 + 7), item.text, 1)
        )
    for item in [s for s in others if "MUST" in s.text and s not in with_figures][:COPIES_PER_KIND]:
        negated = re.sub(
            r"MUST( NOT| never)?", lambda m: "MUST" if m[1] else "MUST NOT", item.text, count=1
        )
        yield InjectedDefect("denial, copied", item, negated)


def _find_statement(text: str, label: str) -> document.Statement:
    return next(item for item in document.read_statements(text) if item.label == label)


def _group_by_label(flags: list[bool], labelled: Sequence[tuple[bool, Any]]) -> list[list[bool]]:
    pair = list(zip(flags, labelled, strict=True))
    return [[flag for flag, (label, _) in pair if label == expected] for expected in (True, False)]


def _compute_balanced_accuracy(results: list[bool], false_positives: list[bool]) -> float:
    return (sum(results) / len(results) + 1 - sum(false_positives) / len(false_positives)) / 2


def _has_word_overlap(statements: Sequence[Statement]) -> bool:
    first_words, second_words = (
        set(re.findall(r"\w+", f"{s.question} {s.answer}".lower())) for s in statements
    )
    return len(first_words & second_words) >= OVERLAP_THRESHOLD * len(first_words | second_words)


def main() -> None:
    parts = [name.removeprefix("measure_") for name in vars(Benchmark) if "measure_" in name]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["held_out", "tuning"], default="held_out")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--models-off", action="store_true")
    parser.add_argument(
        "--verbose", action="store_true", help="print false positives and negatives"
    )
    validator_cases.add_cache_option(parser)
    options = parser.parse_args()
    models = Models() if options.models_off else validator_cases.load_models(options.cache)
    benchmark = Benchmark(models, options.split, options.data, options.verbose)
    for part in options.only:
        getattr(benchmark, f"measure_{part}")()


if __name__ == "__main__":
    main()
