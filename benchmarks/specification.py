"""Verification of model-written specifications: faithful items accepted, seeded faults caught.

python -m benchmarks.specification --data DIR [--record DIR] [--tuning] [--verbose]

Each session has the description and the clarifications of a Spec Kit file in `DIR/specs`, and two
chosen options. `--record` writes the requests. `cases/drafts/specification` holds the responses of
a model that saw only those. `--verbose` prints each unexpected outcome.
"""

# ruff: noqa: E402
import argparse
import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
django.setup()

from benchmarks.draft_faults import Case, print_scores, score_cases
from core.nlp.nli import nli_classifier
from interrogation_app.epics.epic import read
from interrogation_app.interview import (
    AnswerState,
    Config,
    Exchange,
    Interview,
    QuestionDraft,
    QuestionFrame,
)
from interrogation_app.specification.draft import Draft
from interrogation_app.specification.prompt import build_prompt
from interrogation_app.specification.verification import DraftVerifier, extract_items
from interrogation_app.statements import list_statements

RESPONSES = Path(__file__).parent / "cases" / "drafts" / "specification"
# Even indexes are the tuning set, and odd indexes are held out.
IDEAS = (
    "deacon-016-host-ca-injection",
    "deacon-017-user-profiles",
    "finfocus-001-cli-budget-alerts",
    "juggerhub-006-events",
    "juggerhub-017-event-marketplace",
    "kalamdb-006-docker-wasm-examples",
    "remo-005-provider-snapshots",
    "remo-010-web-session-interface",
)
OPTIONS = {
    "What happens when the same request is made twice?": (
        "The second request changes nothing, and the user is told that it was already done."
    ),
    "What is recorded about each change?": (
        "Each change is logged with its author and time, and the log is kept for 90 days."
    ),
}
# In every second session, these follow the other answers.
CORRECTION = ("What else must it do?", "Actually keep the log for 30 days, not 90.")
ACTOR = re.compile(r"\b(?:admin|user|member|creator|operator|developer|player)(?=s?\b)", re.I)
VALIDATION = {"is_vague": False, "is_complete": True, "is_coherent": True}


def build_verifier(path: Path, has_correction: bool) -> tuple[DraftVerifier, str]:
    """Return the verifier of the session for the Spec Kit file `path`, and the epic's title."""
    content = path.read_text("utf-8")
    title = content.splitlines()[0].partition(": ")[2]
    description = re.findall(r"User description: (.+)", content)[0].strip('"')
    pairs = [*re.findall(r"^- Q: (.+?) → A: (.+)", content, re.M), *OPTIONS.items()]
    exchanges = []
    for index, (text, answer) in enumerate(pairs + [CORRECTION] * has_correction):
        key, options = f"added#{index}", (answer,) if text in OPTIONS else ()
        frame = QuestionFrame(key, text)
        question = QuestionDraft(key, text, "", "scope", "important", "both", frame, options)
        time = datetime(2026, 1, 1, tzinfo=UTC)
        state = AnswerState(f"answer-{index}", answer, "owner", time, index, validation=VALIDATION)
        state = replace(state, options=options, free_text="" if options else answer)
        exchanges.append(Exchange(key, 1, question, state))
    statements = list_statements(Interview(read(description, title), Config(), 1, tuple(exchanges)))
    return DraftVerifier({f"S{n}": s for n, s in enumerate(statements, 1)}, title), title


def iter_cases(verifier: DraftVerifier, draft: Draft) -> Iterator[Case]:
    """Yield a case for each requirement and edge case."""
    for item in extract_items(draft):
        if re.fullmatch(r"(?:requirements|edgeCases)\.\d+", item.path):
            match = ACTOR.search(item.text)
            swap = match and (match[0], "member" if match[0].lower() == "admin" else "admin")
            yield Case(item, tuple(verifier.sources.values()), swap)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--record", type=Path)
    parser.add_argument("--tuning", action="store_true", help="Use the tuning set.")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    sessions = {
        name: build_verifier(options.data / "specs" / f"{name}.md", index % 4 < 2)
        for index, name in enumerate(IDEAS)
    }
    if options.record:
        for name, (verifier, title) in sessions.items():
            prompt = build_prompt(verifier, title, "benchmark")
            schema = prompt.schema.model_json_schema()
            request = {"system": prompt.system, "user": prompt.user, "schema": schema}
            (options.record / f"{name}.json").write_text(json.dumps(request, indent=1), "utf-8")
        return
    nli_classifier.get()
    statuses, outcomes = Counter[str](), defaultdict[str, Counter[str]](Counter)
    for name in IDEAS[0 if options.tuning else 1 :: 2]:
        verifier = sessions[name][0]
        draft = Draft.model_validate_json((RESPONSES / f"{name}.json").read_text("utf-8"))
        items = list(extract_items(draft))
        verification = verifier.verify_items(items)
        for item, result in zip(items, verification.items, strict=True):
            statuses[result.status] += 1
            if options.verbose and result.issues:
                print(f"  {item.path} {[issue.code for issue in result.issues]}: {item.text}")
        omitted = [i for i in verifier.build_entries(draft, verification)[1] if i.code == "omitted"]
        statuses["statements added"] += len(omitted)
        if options.verbose:
            print(*(f"  {issue.message}" for issue in omitted), sep="\n")
        scores = score_cases(iter_cases(verifier, draft), verifier.policy, options.verbose)
        for fault, counts in scores.items():
            outcomes[fault] += counts
    print(f"all items: {dict(statuses)}")
    print_scores(outcomes)


if __name__ == "__main__":
    main()
