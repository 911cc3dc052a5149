"""Accuracy and abstention rate of OI's `answer`, and the calibration of `support`.

python -m benchmarks.oi_answers --data DIR [--sample N] [--verbose] [SET...]
"""

import argparse
import json
import os
import random
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

import django

from benchmarks.collection import NO_LIMIT, load_groups, make_node

if TYPE_CHECKING:
    from core.accounts import Caller

CASE_DIRECTORY = Path(__file__).parent / "cases/memory"
BIN_EDGES = (0, 0.5, 0.7, 0.9, 1.001)


class Case(NamedTuple):
    caller: Caller
    question: str
    # Takes the response's `answer`. None for an unanswerable question.
    is_correct: Callable[[dict[str, str]], bool] | None


def create_caller(account: str) -> Caller:
    from core.accounts import Caller, ensure_account

    return Caller.create_local(ensure_account(account), "cli")


def store_graph(account: str, texts: dict[str, str], *, is_linked: bool) -> Caller:
    from oi_app.services import indexing, memory

    caller, nodes = create_caller(account), [make_node(*item) for item in texts.items()]
    edges = [{"from": a, "to": b, "type": "next"} for a, b in pairwise(texts) if is_linked]
    memory.write_bulk(caller, {"nodes": nodes, "edges": edges})
    sum(indexing.prepare_embedding(caller.account.pk)[1])
    return caller


def matches_span(expected: str, answer: dict[str, str]) -> bool:
    """True if SQuAD token F1 >= 0.5, or if the answer contains every expected stem."""
    from core.nlp.words import extract_stems

    actual, labelled = (
        Counter(word for word in extract_stems(text) if word not in ("a", "an", "the"))
        for text in (answer["text"], expected)
    )
    return labelled <= actual or 4 * (actual & labelled).total() >= (actual + labelled).total()


def contains_phrase(phrases: str, answer: dict[str, str]) -> bool:
    return any(phrase.lower() in answer["quote"].lower() for phrase in phrases.split(" | "))


def load_xquad_cases(data: Path) -> Iterator[Case]:
    lines = (data / "retrieval/xquad-dev.jsonl").read_text("utf-8").splitlines()
    paragraphs = dict(enumerate(map(json.loads, lines)))
    texts = {str(index): each["text"] for index, each in paragraphs.items() if index % 2 == 0}
    caller = store_graph("xquad", texts, is_linked=False)
    for index, paragraph in paragraphs.items():
        for item in paragraph["questions"]:
            is_correct = None if index % 2 else partial(matches_span, item["answer"])
            yield Case(caller, item["question"], is_correct)


def load_document_cases(name: str, directories: list[str], data: Path) -> Iterator[Case]:
    from django.core.management import CommandError, call_command

    # `ingest` names an unreadable file and stores the others.
    with suppress(CommandError):
        call_command("ingest", *(data / each for each in directories), account=name)
    for line in (CASE_DIRECTORY / f"{name}.txt").read_text("utf-8").splitlines():
        question, arrow, expected = line.partition(" => ")
        if arrow and not line.startswith("#"):
            is_correct = None if expected == "-" else partial(contains_phrase, expected)
            yield Case(create_caller(name), question, is_correct)


def load_conversation_cases(selection: slice, data: Path) -> Iterator[Case]:
    """Each question is asked of its own conversation, and a fifth also of the next one."""
    groups = load_groups(data / "retrieval/locomo")[selection]
    callers = [store_graph(group.name, group.documents, is_linked=True) for group in groups]
    for index, group in enumerate(groups):
        for question, turns in group.questions:
            is_correct = partial(lambda turns, answer: answer["node_id"] in turns, turns)
            yield Case(callers[index], question, is_correct)
        for question, _ in group.questions[::5]:
            yield Case(callers[(index + 1) % len(groups)], question, None)


LOADERS: dict[str, Callable[[Path], Iterator[Case]]] = {
    "xquad": load_xquad_cases,
    "files": partial(load_document_cases, "files", ["specs", "epics", "transcripts"]),
    **{
        name: partial(load_document_cases, name, [f"manuals/{name}"])
        for name in ("llm", "requests", "ollama")
    },
    "locomo-tuning": partial(load_conversation_cases, slice(2)),
    "locomo-held-out": partial(load_conversation_cases, slice(2, None)),
}


def measure_cases(name: str, cases: list[Case], *, is_verbose: bool) -> None:
    from oi_app.services import memory

    counts: Counter[str] = Counter()
    outcomes = []
    for caller, question, is_correct in cases:
        body = memory.run_interpretation(caller, {"text": question, "answer": True}).body
        answer = body["answer"]
        is_right = bool(answer and is_correct(answer)) if is_correct else not answer
        counts[f"{'answerable' if is_correct else 'unanswerable'}, {is_right=}"] += 1
        counts["with conflicts"] += bool(body["conflicting"])
        outcomes += [(answer["support"], is_right)] if answer else []
        if is_verbose and not is_right:
            print(f"  {question} {answer and (answer['support'], answer['text'][:100])}")
    print(f"{name}:", *(f"{key}: {count}" for key, count in sorted(counts.items())), sep="\n  ")
    for low, high in pairwise(BIN_EDGES):
        if members := [each for each in outcomes if low <= each[0] < high]:
            support, accuracy = map(fmean, zip(*members, strict=True))
            print(f"  support about {support:.2f}: {accuracy:.0%} of {len(members)} right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", choices=list(LOADERS))
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sample", type=int, default=150, help="Questions from each set; 0: all.")
    parser.add_argument("--verbose", action="store_true", help="Print each wrong result.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(SOUNDINGS_HOME=home, SOUNDINGS_OI_RATE=NO_LIMIT)
        os.environ.update(SOUNDINGS_API_RATE=NO_LIMIT, DJANGO_SETTINGS_MODULE="config.settings")
        django.setup()
        from core.operations import deployment

        deployment.initialize()
        for name in options.sets or LOADERS:
            cases = list(LOADERS[name](options.data))
            size = min(len(cases), options.sample or len(cases))
            measure_cases(name, random.Random(0).sample(cases, size), is_verbose=options.verbose)


if __name__ == "__main__":
    main()
