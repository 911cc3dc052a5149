"""Accuracy and abstention rate of Interact's `ask` on real interviews.

python -m benchmarks.interact_asking --data DIR [--only tuning] [--verbose]
"""

import argparse
import os
import tempfile
import time
from collections import Counter
from pathlib import Path

import django

QUESTIONS = Path(__file__).parent / "cases/asking.txt"


def measure_question_set(heading: str, lines: list[str], data: Path, is_verbose: bool) -> None:
    from core import documents
    from core.accounts import Caller, ensure_account
    from signals_app.archive.asking import ask_archive
    from signals_app.services.indexing import index_fragments
    from signals_app.services.sources import SourceOptions, import_source

    names = heading.partition(": ")[2].split()
    caller = Caller.create_local(ensure_account(names[0]), "cli")
    for name in names:
        document = documents.read_document(name, (data / "transcripts" / name).read_bytes())
        options = SourceOptions(interviewers=list(document.interviewers))
        import_source(
            caller=caller, name=name, document=document, options=options, index_later=False
        )
    index_fragments(caller.account, lambda done, total: None)
    counts: Counter[str] = Counter()
    start_time = time.process_time()
    for line in lines:
        question, _, expected = line.partition(" => ")
        result = ask_archive(caller=caller, question=question, engine="quotes")
        voices = result.voices
        quoted = " ".join(voice.quotation for voice in voices).lower()
        nearest = " ".join(passage.quotation for passage in result.nearest).lower()
        if expected == "-":
            outcome = "false positive" if voices else "true negative"
        elif any(part.lower() in quoted for part in expected.split(" | ")):
            outcome = "correct"
        elif any(part.lower() in nearest for part in expected.split(" | ")):
            outcome = "only in nearest"
        else:
            outcome = "wrong quotation" if voices else "false negative"
        counts[outcome] += 1
        if is_verbose:
            print(f"  {outcome}: {question}", *(voice.answer[:80] for voice in voices), sep=" | ")
    seconds = (time.process_time() - start_time) / len(lines)
    print(f"{heading}: {dict(sorted(counts.items()))}, {seconds:.2f} s of CPU each", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", choices=["tuning", "held out"], default="")
    parser.add_argument("--verbose", action="store_true", help="Print each question's answers.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="config.settings", SOUNDINGS_HOME=home, DATABASE_URL=""
        )
        django.setup()
        from core.operations import deployment

        deployment.initialize()
        for block in QUESTIONS.read_text("utf-8").split("\n\n")[1:]:
            heading, *lines = block.splitlines()
            if heading[1:].startswith(options.only):
                measure_question_set(heading.strip("[]"), lines, options.data, options.verbose)


if __name__ == "__main__":
    main()
