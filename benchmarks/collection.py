"""Retrieval collections, and loading them into a served instance."""

import json
import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from typing import Any

import httpx

from tests.support.instance import Instance, create_temporary_database

BULK_RECORDS = 10_000
NO_LIMIT = "100000000/m"


@dataclass(frozen=True)
class Group:
    """An ordered set of documents that are searched together, and the queries against it."""

    name: str
    documents: dict[str, str]
    questions: list[tuple[str, dict[str, int]]]


def load_groups(directory: Path) -> list[Group]:
    """Read docs.jsonl, queries.jsonl and qrels.tsv. Skip queries with no relevant document."""
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for line in (directory / "qrels.tsv").read_text("utf-8").splitlines():
        query, document, grade = line.split("\t")
        if int(grade) > 0:
            grades[query][document] = int(grade)
    groups: dict[str, Group] = {}
    for record in _read_jsonl(directory / "docs.jsonl"):
        name = record.get("group", "")
        groups.setdefault(name, Group(name, {}, [])).documents[record["id"]] = record["text"]
    for record in _read_jsonl(directory / "queries.jsonl"):
        if grades[record["id"]]:
            groups[record.get("group", "")].questions.append((record["text"], grades[record["id"]]))
    return list(groups.values())


def _read_jsonl(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@contextmanager
def start_instance(**env: str) -> Iterator[Instance]:
    """Serve one worker without rate limits, on PostgreSQL if DATABASE_URL is set."""
    env |= {"SOUNDINGS_OI_RATE": NO_LIMIT, "SOUNDINGS_API_RATE": NO_LIMIT}
    with (
        tempfile.TemporaryDirectory() as directory,
        create_temporary_database(os.environ.get("DATABASE_URL")) as url,
        Instance(Path(directory) / "home", DATABASE_URL=url, **env) as instance,
    ):
        yield instance.serve(workers=1)


def make_node(id: str, text: str) -> dict[str, Any]:
    return {"id": id, "type": "document", "data": {"text": text}}


def load_records(client: httpx.Client, kind: str, records: Sequence[dict[str, Any]]) -> None:
    for batch in batched(records, BULK_RECORDS, strict=False):
        client.post("/memory/bulk", json={kind: batch}).raise_for_status()


def post_interpret(client: httpx.Client, **request: Any) -> dict[str, Any]:
    """POST /oi/interpret, retrying on INDEX_NOT_READY, and return the response body."""
    while True:
        response = client.post("/oi/interpret", json=request)
        if response.status_code != 503 or response.json()["error"] != "INDEX_NOT_READY":
            return response.raise_for_status().json()
        time.sleep(int(response.headers["Retry-After"]))
