"""Ranking quality over HTTP, beside bm25s on the same collections.

python -m benchmarks.oi_quality --data DIR [--sample N]    # on each directory of DIR/retrieval
"""

import argparse
import math
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import Any

import bm25s
import numpy as np
import Stemmer

from benchmarks.collection import (
    Group,
    load_groups,
    load_records,
    make_node,
    post_interpret,
    start_instance,
)
from tests.support.instance import Instance

CUTOFF = 10
BASELINE = "bm25s"
MODES: dict[str, dict[str, Any]] = {"lexical": {}, "hybrid": {"retrieval": "hybrid"}}
EXPANDED = {f"{name}, expand 1": fields | {"expand": 1} for name, fields in MODES.items()}
RERANKED = {"retrieval": "hybrid", "expand": 1, "rerank": True}


@dataclass(frozen=True)
class Answer:
    cited: list[str]
    grades: dict[str, int]
    grounding: float = 0
    confidence: float = 0

    @property
    def ndcg(self) -> float:
        ideal = sorted(self.grades.values(), reverse=True)[:CUTOFF]
        return _compute_dcg([self.grades.get(id, 0) for id in self.cited]) / _compute_dcg(ideal)

    @property
    def recall(self) -> float:
        return len(self.grades.keys() & self.cited) / len(self.grades)

    @property
    def is_top_result_relevant(self) -> bool:
        return bool(self.grades.keys() & self.cited[:1])


def _compute_dcg(grades: list[int]) -> float:
    return sum(grade / math.log2(rank + 2) for rank, grade in enumerate(grades))


def compute_auc(answers: list[Answer], metric: str) -> float:
    """Return P(`metric` of a relevant top result > `metric` of an irrelevant one)."""
    positives = np.array(
        [[getattr(answer, metric)] for answer in answers if answer.is_top_result_relevant]
    )
    negatives = np.array(
        [getattr(answer, metric) for answer in answers if not answer.is_top_result_relevant]
    )
    return float((positives > negatives).mean() + (positives == negatives).mean() / 2)


def run_baseline(group: Group) -> Iterator[Answer]:
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    ids, engine = list(group.documents), bm25s.BM25()
    engine.index(bm25s.tokenize(list(group.documents.values()), **options), show_progress=False)
    queries = bm25s.tokenize([text for text, _ in group.questions], **options)
    results, _ = engine.retrieve(queries, k=min(CUTOFF, len(ids)), show_progress=False)
    for positions, (_, grades) in zip(results, group.questions, strict=True):
        yield Answer([ids[position] for position in positions], grades)


def run_soundings(instance: Instance, account: str, group: Group) -> Iterator[tuple[str, Answer]]:
    client = instance.create_client(instance.create_key(account))
    load_records(client, "nodes", [make_node(id, text) for id, text in group.documents.items()])
    # A named group is a conversation, whose consecutive turns are joined.
    if group.name:
        turns = pairwise(group.documents)
        load_records(client, "edges", [{"from": a, "to": b, "type": "next"} for a, b in turns])
    modes = (MODES | EXPANDED if group.name else MODES) | {"reranked": RERANKED}
    for mode, fields in modes.items():
        for text, grades in group.questions:
            response = post_interpret(client, text=text, limit=CUTOFF, **fields)
            cited = [citation["node_id"] for citation in response["citations"]]
            # Ten citations always give confidence 1, so it is measured at the default limit.
            default_response = post_interpret(client, text=text, **fields)
            yield (
                mode,
                Answer(
                    cited, grades, default_response["grounding"], default_response["confidence"]
                ),
            )


def print_metrics(name: str, answers: dict[str, list[Answer]]) -> None:
    print(f"\n{name}, {len(answers[BASELINE])} questions")
    print(f"{'':18}{'nDCG@10':>16}{'recall@10':>16}{'AUC grounding':>16}{'confidence':>12}")
    for mode, results in answers.items():
        line = f"{mode:18}"
        for metric in ("ndcg", "recall"):
            score, baseline_score = (
                mean(getattr(a, metric) for a in run) for run in (results, answers[BASELINE])
            )
            line += f"{score:9.3f} {score / baseline_score:5.3f}x"
        if mode != BASELINE:
            line += f"{compute_auc(results, 'grounding'):16.3f}"
            line += f"{compute_auc(results, 'confidence'):12.3f}"
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sample", type=int, default=150, help="Questions per collection; 0: all.")
    options = parser.parse_args()
    directories = sorted(options.data.glob("retrieval/*/"))
    if not directories:
        parser.error("No collection found in DIR/retrieval.")
    with start_instance(SOUNDINGS_LOCAL_MODELS="auto") as instance:
        for directory in directories:
            answers: dict[str, list[Answer]] = defaultdict(list)
            groups = load_groups(directory)
            for index, group in enumerate(groups):
                if 0 < (sample_size := options.sample // len(groups)) < len(group.questions):
                    group.questions[:] = random.Random(0).sample(group.questions, sample_size)
                answers[BASELINE] += run_baseline(group)
                for mode, answer in run_soundings(instance, f"{directory.name}-{index}", group):
                    answers[mode].append(answer)
            print_metrics(directory.name, answers)


if __name__ == "__main__":
    main()
