"""Syntheses of real testimony: the quotes engine's output, and verification of a model's drafts.

python -m benchmarks.synthesis --data DIR [--print | --dump-requests DIR | --verbose]

DIR holds joan-of-arc-depositions.csv and transcripts/warren-*.txt. The Warren answers are linked
to signals by keyword, so some are misfiled, as they would be in a family's archive.
"""

import argparse
import csv
import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import django

from benchmarks.draft_faults import Case, print_scores, score_cases
from signals_app.synthesis.analysis import Analysis, analyze_constellation
from signals_app.synthesis.constellation import Constellation, Fragment, Mode
from signals_app.synthesis.quotes_engine import write_draft
from signals_app.synthesis.sections import iter_text_fields

RESPONSES = Path(__file__).parent / "cases" / "drafts" / "synthesis"
MAX_FRAGMENT_COUNT = 12
KEYWORDS = {
    "his temperament": r"quiet|\bloud|demanding|temper|noisy|well.behaved|polite|spoiled",
    "how he got on with other children": r"other (children|boys|kids)|\bplay|by himself|loner",
    "how his mother treated him": r"spoil|pamper|attention|discipline|good mother|good to",
}
# By file name, the signal's label and the mode.
REQUESTS: dict[str, tuple[str, Mode]] = {
    "temperament": ("his temperament", "ask_score"),
    "other-children": ("how he got on with other children", "ask_score"),
    "mother": ("how his mother treated him", "ask_position"),
    "neufchateau": ("the stay at Neufchâteau", "ask_score"),
    "ladies-tree": ("the Ladies’ Tree", "ask_score"),
    "daily-work": ("her daily work", "ask_position"),
}


def load_deposition_signals(data: Path) -> Iterator[Constellation]:
    with (data / "joan-of-arc-depositions.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for label in dict.fromkeys(row["signal"] for row in rows if row["signal"]):
        fragments = [
            Fragment(f"f{n}", row["content"], row["contributor_name"], row["contributor_relation"])
            for n, row in enumerate(rows)
            if row["signal"] == label
        ]
        yield Constellation(label, label, "Jeanne", "", tuple(fragments[:MAX_FRAGMENT_COUNT]))


def load_hearing_signals(data: Path) -> Iterator[Constellation]:
    from core import documents

    answers: list[Fragment] = []
    for path in sorted(data.glob("transcripts/warren-*.txt")):
        question = ""
        for turn in documents.read_document(path.name, path.read_bytes()).passages:
            if "jenner" in (turn.speaker or "").casefold():
                question = turn.text
            elif turn.speaker:
                answers.append(
                    Fragment(f"f{len(answers)}", turn.text, turn.speaker, prompt=question)
                )
                question = ""
    for label, pattern in KEYWORDS.items():
        matches = [f for f in answers if re.search(pattern, f.statement, re.I)]
        count = min(len(matches), MAX_FRAGMENT_COUNT)
        sample = tuple(matches[index * len(matches) // count] for index in range(count))
        yield Constellation(label, label, "Lee Oswald", fragments=sample)


def score_response(
    name: str, analysis: Analysis, mode: Mode, verbose: bool
) -> dict[str, Counter[str]]:
    from signals_app.synthesis import verification
    from signals_app.synthesis.prompts.matrix import build_prompt

    fragments = analysis.fragments
    schema = build_prompt(analysis, mode, "", fragments).schema
    response = schema.model_validate_json((RESPONSES / f"{name}.json").read_text("utf-8"))
    sources = tuple(verification.build_source(f, analysis.constellation) for f in fragments)
    cases = [Case(item, sources) for item in verification.extract_items(response, fragments)]
    return score_cases(cases, verification.build_policy(fragments, analysis, mode), verbose)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--print", action="store_true", help="Print the quotes engine's output.")
    parser.add_argument("--dump-requests", type=Path, help="Write each request to this directory.")
    parser.add_argument("--verbose", action="store_true", help="Print each unexpected outcome.")
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    from signals_app.synthesis.prompts.matrix import build_prompt

    loaders = (load_deposition_signals, load_hearing_signals)
    signals = {signal.label: signal for load in loaders for signal in load(options.data)}
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for name, (label, mode) in REQUESTS.items():
        find_divergences = bool(options.print or options.dump_requests)
        analysis = analyze_constellation(signals[label], find_divergences=find_divergences)
        if options.print:
            print(f"\n## {label}: {mode}")
            for field, text in iter_text_fields(write_draft(analysis, mode).sections):
                print(f"[{field}] {text}")
        elif options.dump_requests:
            prompt = build_prompt(analysis, mode, "", analysis.fragments)
            schema = prompt.schema.model_json_schema()
            request = {"system": prompt.system, "user": prompt.user, "schema": schema}
            (options.dump_requests / f"{name}.json").write_text(json.dumps(request, indent=1))
        else:
            for fault, counts in score_response(name, analysis, mode, options.verbose).items():
                totals[fault] += counts
    if totals:
        print_scores(totals)


if __name__ == "__main__":
    main()
