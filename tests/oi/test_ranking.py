"""The index against a brute-force implementation of BM25."""

import math
import random
from collections import Counter

import numpy as np
import pytest
from django.utils import timezone

from core.search import commits, fusion, storage
from core.search.snapshot import Snapshot
from oi_app.models import Graph
from oi_app.records import NodeRecord
from oi_app.retrieval.collection import NODES
from oi_app.services import graph, nodes
from oi_app.services.node_search import NodeSearch

WORDS = [f"w{number}" for number in range(12)]


def rank_by_brute_force(texts, query, limit):
    counts = {id: Counter(text.split()) for id, text in texts.items()}
    average_length = sum(each.total() for each in counts.values()) / len(counts)
    scores = Counter()
    for word in query:
        matches = [id for id in counts if counts[id][word]]
        idf = math.log(1 + (len(counts) - len(matches) + 0.5) / (len(matches) + 0.5))
        for id in matches:
            count, length = counts[id][word], counts[id].total()
            scores[id] += (
                idf * count * 2.5 / (count + 1.5 * (0.25 + 0.75 * length / average_length))
            )
    quantized = [(id, float(f"{score:.6g}")) for id, score in scores.items()]
    return sorted(quantized, key=lambda pair: (-pair[1], pair[0]))[:limit]


def rank_by_index(account, query, limit):
    search = NodeSearch(Graph.objects.get(pk=account.pk), Counter(query), timezone.now())
    return [(each.node_id, each.score) for each in search.rank_lexical(limit)]


def write_nodes(account, texts, added=(), changed=(), erased=()):
    with graph.begin_write(account) as change:
        records = [NodeRecord(id=id, type="note", data={"text": texts[id]}) for id in added]
        nodes.add_nodes(change, records)
        for id in changed:
            nodes.update_node(change, id, {"data": {"text": texts[id]}})
        nodes.erase_nodes(change, erased)


@pytest.mark.parametrize("seed", range(6))
def test_ranking_is_exact_after_any_sequence_of_writes(account, monkeypatch, seed):
    monkeypatch.setattr(commits, "MAX_SEGMENT_ROWS", [7, 60, 5000][seed % 3])
    generator, texts = random.Random(seed), {}

    def generate_text(max_length):
        length = generator.randint(0, max_length)
        return " ".join(generator.choices(WORDS, range(len(WORDS), 0, -1), k=length))

    for step in range(5):
        max_length = generator.choice([2, 4, 30, 400])
        erased = generator.sample(sorted(texts), int(len(texts) * generator.random()))
        texts = {id: texts[id] for id in texts.keys() - erased}
        changed = generator.sample(sorted(texts), min(len(texts), 5))
        count = generator.randint(1, 200)
        added = [f"{generator.choice('aZé語')}{generator.random()}" for _ in range(count)]
        texts |= {id: generate_text(max_length) for id in changed + added}
        write_nodes(account, texts, added, changed, erased)
        if step == 3:
            storage.purge_indexes(NODES)
            assert storage.open_index(NODES, account.pk).is_live.all()
        for _ in range(12):
            query = generator.choices(WORDS, k=generator.randint(1, 4))
            limit = generator.choice([1, 3, 20])
            assert rank_by_index(account, query, limit) == rank_by_brute_force(texts, query, limit)


def test_single_writes_are_merged_into_logarithmically_many_segments(account):
    for number in range(31):
        write_nodes(account, {f"n{number}": "w0"}, added=[f"n{number}"])
        index = storage.open_index(NODES, account.pk)
    assert sorted(len(segment.keys) for segment in index.segments) == [1, 2, 4, 8, 16]


def test_ties_break_by_id_without_reading_every_id(account, monkeypatch):
    monkeypatch.setattr(commits, "MAX_SEGMENT_ROWS", 500)
    ids = [f"n{number}" for number in random.Random(1).sample(range(2000), 2000)]
    texts = {id: f"w0 w1 w1 {id}" for id in ids}
    write_nodes(account, texts, added=ids)
    read_text, reads = Snapshot.read_text, []
    monkeypatch.setattr(Snapshot, "read_text", lambda *args: reads.append(1) or read_text(*args))
    assert rank_by_index(account, ["w0", "w1"], 5) == rank_by_brute_force(texts, ["w0", "w1"], 5)
    assert len(reads) < 100


def test_smooth_scores_raises_toward_neighbors_and_never_lowers():
    scores = np.array([1.0, 0.8, 0.6, 0.2, 0.3, 0, 0, 0])
    vectors = np.array([[100.0, 0]] * 4 + [[0, 100]] * 4)
    assert fusion.smooth_scores(scores, vectors)[[0, 3, 4]] == pytest.approx([1, 0.5, 0.3])
