"""How much of the first round any epic gets, and how many real questions two rounds cover.

python -m benchmarks.questions --data DIR [--checkout DIR] [--models off] [--show]

DIR holds `specs/*.md`: Spec Kit specifications, each with the description that was first typed and
the questions that were settled later. `--checkout` measures another version of the project.
"""

import argparse
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import httpx

from core.nlp.embeddings import embedder
from tests.support.instance import Instance

HELD_OUT = ("finfocus", "maverick", "remo")
# Cosine similarity thresholds for coverage: same topic, and near duplicate.
SIMILARITY_THRESHOLDS = (0.4, 0.5)


class Interview(NamedTuple):
    name: str
    recorded: list[str]
    first: list[str]
    second: list[str]


def load_descriptions(data: Path) -> Iterator[tuple[str, str, list[str]]]:
    for file in sorted(data.glob("specs/*.md")):
        text = file.read_text("utf-8")
        description = re.search(
            r'User description: "?(.+?)"?\s*(?=\n#|\n---|\n\n\*\*|\Z)', text, re.S
        )
        recorded = re.findall(r"^\s*- (?:\*\*)?Q\w*(?:\*\*)?:(?:\*\*)? (.+?)(?: →|$)", text, re.M)
        if description:
            yield file.stem, description[1], recorded


def generate_two_rounds(client: httpx.Client, content: str) -> tuple[list[str], list[str]]:
    """Return two rounds of questions. The second is forced, because the first is unanswered."""
    epic = client.post("/api/epics", json={"content": content}).raise_for_status().json()
    first = client.post("/api/interrogate", json={"epicId": epic["id"]}).raise_for_status().json()
    request_body = {"sessionId": first["session"]["id"], "forceNewRound": True}
    second_result = client.post("/api/interrogate", json=request_body).raise_for_status().json()
    questions = [
        strip_quotations(question["question"]) for question in second_result["session"]["questions"]
    ]
    return questions[: len(first["nextQuestions"])], questions[len(first["nextQuestions"]) :]


def strip_quotations(question: str) -> str:
    """Remove quoted text, so that questions from one template compare equal."""
    return re.sub(
        r"(the \w+ )?“.*”|this feature", "this", re.sub(r"^The epic says “.*?”\. ", "", question)
    )


def print_metrics(name: str, group: list[Interview], common: set[str], *, show: bool) -> None:
    first = [question for interview in group for question in interview.first]
    max_similarities = []
    for interview in (interview for interview in group if interview.recorded):
        generated = interview.first + interview.second
        similarities = embedder.get().embed(interview.recorded) @ embedder.get().embed(generated).T
        for recorded, row in zip(interview.recorded, similarities, strict=True):
            max_similarities.append(row.max())
            if show and row.max() >= min(SIMILARITY_THRESHOLDS):
                print(f"  {row.max():.2f} {recorded}\n       {generated[row.argmax()]}")
    covered = ", ".join(
        f"{sum(c >= threshold for c in max_similarities)} at {threshold}"
        for threshold in SIMILARITY_THRESHOLDS
    )
    common_ratio = sum(question in common for question in first) / len(first)
    print(
        f"{name}: {len(group)} epics; {common_ratio:.1%} of "
        f"{len(first)} first questions are common;"
    )
    print(f"  of {len(max_similarities)} recorded questions, two rounds cover {covered}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--checkout", type=Path)
    parser.add_argument("--models", default="auto", help="SOUNDINGS_LOCAL_MODELS for the server.")
    parser.add_argument("--show", action="store_true", help="Print the pairs that count.")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as directory,
        Instance(Path(directory) / "home", SOUNDINGS_LOCAL_MODELS=options.models) as instance,
    ):
        if options.checkout:
            instance.program = [sys.executable, str(options.checkout / "manage.py")]
        client = instance.serve(workers=1).create_client(instance.create_key("benchmark"))
        interviews = [
            Interview(name, recorded, *generate_two_rounds(client, content))
            for name, content, recorded in load_descriptions(options.data)
        ]
    counts = Counter(question for interview in interviews for question in set(interview.first))
    common = {question for question, count in counts.items() if count > len(interviews) / 3}
    print_metrics("all", interviews, common, show=options.show)
    print_metrics(
        "held out", [i for i in interviews if i.name.startswith(HELD_OUT)], common, show=False
    )
    for question, count in counts.most_common(8):
        print(f"{count:4} {question}")


if __name__ == "__main__":
    main()
