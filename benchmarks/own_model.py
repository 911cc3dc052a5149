"""The rate at which a small model's first response passes verification, on llama-server.

python -m benchmarks.own_model [--each N] [--jobs score,position,judging,asking,compose]
"""

import argparse
import json
import os
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import django

from benchmarks import llama
from benchmarks.pair_cases import load_pair_cases
from tests.support import workflows

RECOLLECTIONS = Path(__file__).parent / "cases" / "divergence-held-out.jsonl"
TIMEOUT_SECONDS = 900
NOTES = (
    ("Where does Eli live?", "Eli moved to Leeds in 2019 and has lived there with his cat since."),
    ("Why did we move billing?", "We moved billing to Postgres because MySQL kept locking up."),
    ("Who approves refunds?", "Refunds over 200 euros are approved by the duty manager."),
    ("When does the ferry leave?", "The ferry leaves at dawn, except in winter, when it waits."),
)


def iter_synthesis_prompts(mode: Any) -> Iterator[Any]:
    from signals_app.services.samples import build_sample_constellation, build_sample_prompt

    for line in RECOLLECTIONS.read_text("utf-8").splitlines():
        case = json.loads(line)
        fragments = [
            (f["content"], f["contributor_relation"], "expresses", "") for f in case["fragments"]
        ]
        yield build_sample_prompt(build_sample_constellation(case["label"], "", fragments), mode)


def iter_validation_prompts() -> Iterator[Any]:
    """Yield prompts for conflicting and compatible pairs, alternately."""
    from dataclasses import replace

    from interrogation_app.services.validation import prepare_review
    from interrogation_app.validation import Statement

    cases = load_pair_cases("specifications", held_out=True)
    cases_by_label = (
        [c for c in cases if c.label == label] for label in ("conflict", "compatible")
    )
    for case in (case for pair in zip(*cases_by_label, strict=False) for case in pair):
        statements = [Statement("0", case.first), Statement("1", case.second)]
        review = prepare_review(new=statements, topic="benchmark")

        def is_valid(
            response: Any, batch: Any = review.batches[0], label: str = case.label
        ) -> bool:
            if is_accepted := batch.is_complete(response):
                print(
                    f"  {label}: {len(batch.list_contradictions(response))} contradictions claimed"
                )
            return is_accepted

        yield replace(review.prompts[0], worth_keeping=is_valid)


def iter_question_prompts() -> Iterator[Any]:
    from interrogation_app.services.examples import DASHBOARD, ONE_LINE
    from interrogation_app.services.samples import build_sample_prompt

    return map(build_sample_prompt, (ONE_LINE, DASHBOARD, workflows.EPIC))


def iter_composition_prompts() -> Iterator[Any]:
    from oi_app.services.composition import build_prompt

    for question, passage in NOTES:
        yield build_prompt(question, {"note": passage}, {"note"})


JOBS: dict[str, Callable[[], Iterator[Any]]] = {
    "score": lambda: iter_synthesis_prompts("ask_score"),
    "position": lambda: iter_synthesis_prompts("ask_position"),
    "judging": iter_validation_prompts,
    "asking": iter_question_prompts,
    "compose": iter_composition_prompts,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=1, help="Calls for each job.")
    parser.add_argument("--jobs", default=",".join(JOBS))
    parser.add_argument("--model", choices=llama.REVISIONS, default="SmolLM2-1.7B-Instruct")
    parser.add_argument("--threads", default=str(os.cpu_count()))
    options = parser.parse_args()
    server_arguments = ("--ctx-size", "8192", "--parallel", "1", "--threads", options.threads)
    with llama.serve_model(options.model, *server_arguments) as url:
        os.environ |= {"DJANGO_SETTINGS_MODULE": "config.settings", "SOUNDINGS_LLM_URL": url}
        django.setup()
        from core.llm.probes import probe_provider
        from core.llm.providers import OpenAiCompatibleProvider

        for job in options.jobs.split(","):
            passed = []
            for prompt in islice(JOBS[job](), options.each):
                result = probe_provider(OpenAiCompatibleProvider(), prompt, TIMEOUT_SECONDS)
                passed.append(result.outcome == "passed")
                print(
                    f"  {result.outcome}, {result.seconds:.0f} s, tokens {result.tokens}",
                    flush=True,
                )
            print(f"{job}: {sum(passed)} of {len(passed)} passed", flush=True)


if __name__ == "__main__":
    main()
