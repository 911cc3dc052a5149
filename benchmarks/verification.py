"""How many faithful draft items `verify_draft` accepts, and how many seeded faults it detects.

python -m benchmarks.verification [--tuning] [--verbose]

The cases are model-written. Even lines are the tuning set, and odd lines are held out.
"""

import argparse
import json
import os
from pathlib import Path

import django

from benchmarks.draft_faults import Case, print_scores, score_cases
from core.nlp.nli import nli_classifier
from core.nlp.verification import Citation, DraftItem, Source

CASES_PATH = Path(__file__).parent / "cases" / "drafts.jsonl"


def load_cases(kind: str) -> list[Case]:
    """Return the cases of `kind`. Each item cites all its speaker's text as one quote."""
    rows = map(json.loads, CASES_PATH.read_text("utf-8").splitlines())
    selected = [row for row in rows if row["kind"] == kind]
    sources = tuple(
        Source(str(index), row["source"], row["context"], row.get("speaker", ""))
        for index, row in enumerate(selected)
    )
    return [
        Case(
            DraftItem("item", row["item"], (Citation(source.id, source.text),)),
            sources,
            (row["actor"], row["wrong_actor"]),
        )
        for row, source in zip(selected, sources, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="Use the tuning set.")
    parser.add_argument("--verbose", action="store_true", help="Print each unexpected outcome.")
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    nli_classifier.get()
    for kind in ("requirements", "syntheses"):
        print(f"== {kind}")
        cases = load_cases(kind)[0 if options.tuning else 1 :: 2]
        print_scores(score_cases(cases, verbose=options.verbose))


if __name__ == "__main__":
    main()
