"""Whole retrieval requests as the memory grows, beside in-process LanceDB and SQLite FTS5."""

import random
import re
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from benchmarks.collection import load_groups, load_records, make_node, post_interpret
from benchmarks.timing.deployment import Deployment
from benchmarks.timing.sampling import Series, measure_interleaved, print_comparison
from core.nlp.embeddings import MODEL, Vectors, embedder
from core.nlp.sentences import split_sentences
from oi_app.retrieval.terms import STOPWORDS

type Search = Callable[[str], object]

SENTENCE_COUNT = 1500
QUESTION_COUNT = 100
WARM_UP_COUNT = 5
RESULT_LIMIT = 10
LANCEDB_NODE_COUNT = 20_000
FTS5_NODE_COUNT = 100_000
# That of `core.search.vectors`, which cannot be imported without Django's settings.
QUANTIZATION_SCALE = 400


class Corpus:
    """A node is two sentences, and its vector is their mean, so that few texts are embedded."""

    def __init__(self, data_directory: Path, node_count: int) -> None:
        generator = random.Random(0)
        directories = sorted(data_directory.glob("retrieval/*/"))
        groups = [group for directory in directories for group in load_groups(directory)]
        texts = [text for group in groups for text in group.documents.values()]
        sentences = {s.text for text in texts for s in split_sentences(text) if len(s.text) > 30}
        self._sentences = generator.sample(sorted(sentences), SENTENCE_COUNT)
        self._pairs = np.random.default_rng(0).integers(SENTENCE_COUNT, size=(node_count, 2))
        self._questions = sorted({text for group in groups for text, _ in group.questions})
        self._generator = generator

    def sample_questions(self) -> list[str]:
        return self._generator.sample(self._questions, WARM_UP_COUNT + QUESTION_COUNT)

    def list_texts(self, rows: range) -> list[str]:
        return [" ".join(self._sentences[index] for index in self._pairs[row]) for row in rows]

    def compute_vectors(self, rows: range) -> Vectors:
        sums = self._sentence_vectors[self._pairs[rows]].sum(axis=1)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    @cached_property
    def _sentence_vectors(self) -> Vectors:
        return embedder.get().embed(self._sentences)


def load_nodes(deployment: Deployment, corpus: Corpus, rows: range) -> None:
    """Write the nodes over HTTP, and wait until they are searchable."""
    texts = corpus.list_texts(rows)
    nodes = [make_node(f"n{row}", text) for row, text in zip(rows, texts, strict=True)]
    load_records(deployment.client, "nodes", nodes)
    if not post_interpret(deployment.client, text=texts[-1])["citations"]:
        raise RuntimeError(f"Node n{rows[-1]} was not found.")


@contextmanager
def _open_database(deployment: Deployment) -> Iterator[sqlite3.Connection]:
    path = deployment.instance.home / "soundings.sqlite3"
    with closing(sqlite3.connect(path, timeout=60)) as database, database:
        yield database


def store_vectors(deployment: Deployment, corpus: Corpus, rows: range) -> None:
    codes = np.rint(corpus.compute_vectors(rows) * QUANTIZATION_SCALE).clip(-127, 127)
    with _open_database(deployment) as database:
        table_info = database.execute("SELECT name FROM pragma_table_info('oi_app_vector')")
        # Up to release 0.3.0, progress was a revision, and the model's name was stored with it.
        has_revision = ("revision",) in table_info.fetchall()
        column, value = ("revision", "revision") if has_revision else ("model", ":model")
        database.executemany(
            f"INSERT INTO oi_app_vector (node_id, graph_id, digest, codes, {column}) "
            f"SELECT id, graph_id, '', :codes, {value} FROM oi_app_node "
            "WHERE public_id = :id AND graph_id = (SELECT account_id FROM oi_app_graph)",
            (
                {"id": f"n{row}", "codes": code.tobytes(), "model": MODEL.name}
                for row, code in zip(rows, codes.astype(np.int8), strict=True)
            ),
        )
        if has_revision:
            database.execute(
                "REPLACE INTO oi_app_embedding (graph_id, revision, node_pk, model) "
                "SELECT graph_id, max(revision), max(id), ? FROM oi_app_node",
                [MODEL.name],
            )


def grow_memory(deployments: Mapping[str, Deployment], corpus: Corpus, rows: range) -> None:
    for deployment in deployments.values():
        # Otherwise a job would embed the new nodes with the model.
        with _open_database(deployment) as database:
            database.execute("DELETE FROM oi_app_embedding")
        deployment.get("/health")
    series = {
        name: Series([partial(load_nodes, each, corpus, rows)], each.read_cpu_seconds)
        for name, each in deployments.items()
    }
    measure_interleaved(series.values(), sample_count=1, warm_up_count=0)
    print_comparison(f"bulk load of {len(rows):,}", series)
    for deployment in deployments.values():
        for start in range(0, len(rows), LANCEDB_NODE_COUNT):
            store_vectors(deployment, corpus, rows[start : start + LANCEDB_NODE_COUNT])


@contextmanager
def open_fts5(texts: Sequence[str]) -> Iterator[Search]:
    def search(question: str) -> object:
        words = [word for word in re.findall(r"\w\w+", question.lower()) if word not in STOPWORDS]
        expression = " OR ".join(f'"{word}"' for word in words) or '""'
        query = "SELECT rowid FROM documents WHERE documents MATCH ? ORDER BY rank LIMIT ?"
        return database.execute(query, (expression, RESULT_LIMIT)).fetchall()

    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE documents USING fts5(text, tokenize=porter)")
        database.executemany("INSERT INTO documents VALUES (?)", zip(texts, strict=True))
        database.commit()
        yield search


@contextmanager
def open_lancedb(texts: Sequence[str], vectors: Vectors) -> Iterator[Search]:
    """Yield an exact hybrid search. Like a request to Soundings, it embeds the question."""
    import lancedb
    from lancedb.index import FTS

    def search(question: str) -> object:
        query = table.search(query_type="hybrid").vector(embedder.get().embed([question])[0])
        return query.text(question).limit(RESULT_LIMIT).to_arrow()

    with tempfile.TemporaryDirectory() as directory:
        records = [{"text": text, "vector": v} for text, v in zip(texts, vectors, strict=True)]
        table = lancedb.connect(directory).create_table("nodes", records)
        table.create_index("text", config=FTS())
        yield search


def measure_retrieval(
    deployments: Mapping[str, Deployment], data_directory: Path, node_counts: Sequence[int]
) -> None:
    corpus, loaded_count = Corpus(data_directory, max(node_counts)), 0
    for node_count in sorted(node_counts):
        grow_memory(deployments, corpus, range(loaded_count, node_count))
        loaded_count, rows = node_count, range(node_count)
        for mode in ("lexical", "hybrid"):
            peer_name = ""
            peer: AbstractContextManager[Search | None] = nullcontext()
            if (mode, node_count) == ("lexical", FTS5_NODE_COUNT):
                peer_name, peer = "FTS5", open_fts5(corpus.list_texts(rows))
            elif (mode, node_count) == ("hybrid", LANCEDB_NODE_COUNT) and find_spec("lancedb"):
                peer_name = "LanceDB"
                peer = open_lancedb(corpus.list_texts(rows), corpus.compute_vectors(rows))
            questions = corpus.sample_questions()
            series = {name: _build_series(d, mode, questions) for name, d in deployments.items()}
            with peer as search:
                if search:
                    operations = [partial(search, question) for question in questions]
                    series[peer_name] = Series(operations, time.process_time)
                measure_interleaved(series.values(), QUESTION_COUNT, WARM_UP_COUNT)
            print_comparison(f"{mode} at {node_count:,}", series)
        print_worker_memory(deployments)


def _build_series(deployment: Deployment, mode: str, questions: Sequence[str]) -> Series:
    post = partial(post_interpret, deployment.client, retrieval=mode, limit=RESULT_LIMIT)
    return Series([partial(post, text=text) for text in questions], deployment.read_cpu_seconds)


def print_worker_memory(deployments: Mapping[str, Deployment]) -> None:
    sizes = {name: each.read_worker_megabytes() for name, each in deployments.items()}
    if any(sizes.values()):
        print("  worker:", ", ".join(f"{name} {size:.0f} MB" for name, size in sizes.items()))
