"""The workload of the processes that `benchmarks.kills` kills, and its invariants."""

import gc
import itertools
import json
import os
import random
import re
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from typing import Any

import httpx
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from core.accounts import authenticate_key
from core.database import close_pool
from core.jobs import execution, worker, worker_locks
from core.jobs.definitions import define_job
from core.jobs.models import UNFINISHED_STATES, Job
from oi_app.models import Node
from signals_app.models import Fragment
from signals_app.services.fragments import create_fragment
from tests.support import workflows

PART_COUNT = 5
JOB_STEPS = 2
MAX_SEARCHES = 300

application = get_wsgi_application()
get_resolver().check()
_pipe: int | None = None


def report_event(step: str, kind: str, marker: str) -> None:
    if _pipe is not None:
        os.write(_pipe, f"{step} {kind} {marker}\n".encode())


def create_client(key: str) -> httpx.Client:
    return httpx.Client(
        transport=httpx.WSGITransport(application),
        base_url="http://localhost",
        headers={"Authorization": f"Bearer {key}"},
        trust_env=False,
    )


@define_job("write_notes", "Write numbered notes")
def write_notes(run: execution.JobContext, marker: str) -> None:
    """A job that is not idempotent, so that a repeated step creates a duplicate."""
    report_event("began", "job", marker)
    for step in range(run.done, JOB_STEPS):
        with run.commit_step():
            create_fragment(caller=run.caller, content=f"{marker} step {step}")
            run.report_progress(step + 1, JOB_STEPS)
    report_event("ended", "job", marker)


def write_node(key: str, marker: str) -> None:
    workflows.post(
        create_client(key), "/memory/nodes", workflows.make_node(marker, f"note {marker}")
    )


def search_nodes(key: str, marker: str) -> None:
    """Update the index through a query, so that some kills interrupt an index commit."""
    workflows.get_cited_node_ids(create_client(key), marker)


def write_fragment(key: str, marker: str) -> None:
    workflows.post(create_client(key), "/api/fragments", {"content": marker})


def import_nodes(key: str, marker: str) -> None:
    nodes = [
        workflows.make_node(f"{marker}-{part}", f"part {part} of {marker}")
        for part in range(PART_COUNT)
    ]
    workflows.post(create_client(key), "/memory/bulk", {"nodes": nodes})


def import_source(key: str, marker: str) -> None:
    turns = [f"{('Ann', 'Ben')[n % 2]}: I recall {marker} on day {n}." for n in range(PART_COUNT)]
    workflows.post(
        create_client(key),
        "/api/sources",
        {"name": f"{marker}.txt", "content": "\n\n".join(turns), "keep_both": True},
    )


def wait_for_queue_capacity() -> None:
    # An unbounded queue would make each iteration slower than the last.
    while Job.objects.filter(state__in=UNFINISHED_STATES, queue_name="default").count() > 1:
        time.sleep(0.05)


def queue_job(key: str, marker: str) -> None:
    wait_for_queue_capacity()
    write_notes.submit(authenticate_key(key), {"marker": marker}, name=marker)


def queue_document(key: str, marker: str) -> None:
    wait_for_queue_capacity()
    parts = (
        f"# Part {part}\n\nThe tide of {marker} came on day {part}." for part in range(PART_COUNT)
    )
    workflows.post(
        create_client(key), "/memory/documents", {"name": marker, "content": "\n\n".join(parts)}
    )


WRITERS = [
    [write_node, write_fragment, search_nodes, queue_job],
    [import_nodes, import_source, queue_document],
]


def run_forever(operations: list[Callable[[str, str], None]], key: str, iteration: int) -> None:
    for number in itertools.count(iteration):
        operation = operations[number % len(operations)]
        marker = f"{operation.__name__.replace('_', '')}{iteration}n{number}x"
        report_event("began", operation.__name__, marker)
        try:
            operation(key, marker)
        except Exception as error:
            print(f"{marker}: {error!r}", file=sys.stderr)
            report_event("failed", operation.__name__, marker)
        else:
            report_event("ended", operation.__name__, marker)


def warm_up(key: str) -> None:
    """Trigger lazy imports, and leave no thread or connection open before the fork."""
    # Hold both queues' worker locks, or a fallback worker thread would start.
    with (
        worker_locks.acquire_worker_lock("default"),
        worker_locks.acquire_worker_lock("maintenance"),
    ):
        for operation in (write_node, write_fragment, import_nodes, import_source):
            operation(key, operation.__name__)
        # This request is rejected before it opens the index, which starts threads.
        create_client(key).post("/oi/interpret", json={})
    for module in ("oi_app.services.node_search", "numpy"):
        import_module(module)
    close_pool()
    gc.freeze()


def run(key: str, iteration: int, pipe: int) -> None:
    global _pipe
    _pipe = pipe
    for queue_name in Job.Queue.values:
        threading.Thread(target=worker.run_queue, args=[queue_name, lambda: False]).start()
    for operations in WRITERS:
        threading.Thread(target=run_forever, args=[operations, key, iteration]).start()
    threading.Event().wait()


def count_faults(key: str, reports: list[Any]) -> dict[str, int]:
    """Return the number of violations of each invariant."""
    worker.run_ready_jobs()
    texts = [json.loads(data)["text"] for data in Node.objects.values_list("data", flat=True)]
    texts += Fragment.objects.values_list("content", flat=True)
    stored = Counter(marker for text in texts for marker in re.findall(r"[a-z]+\d+n\d+x", text))
    expected_counts = {
        "write_node": 1,
        "write_fragment": 1,
        "import_nodes": PART_COUNT,
        "import_source": PART_COUNT,
    }
    started = {marker.strip(): kind for step, kind, marker in reports if step == "began"}
    ended = {marker.strip() for step, _, marker in reports if step == "ended"}
    writes = {
        marker: expected_counts[kind] for marker, kind in started.items() if kind in expected_counts
    }

    queued = {job.name: job for job in Job.objects.filter(queue_name="default")}
    done = {marker for marker, job in queued.items() if job.state == Job.State.DONE}
    # A job that is killed three times fails with JOB_ABANDONED.
    abandoned = {
        w for w, job in queued.items() if (job.error or {}).get("error") == "JOB_ABANDONED"
    }
    retried = sum(queued[marker].attempts > 1 for marker in done)
    print(
        f"Jobs: {len(done):,} done, {retried:,} of them after a kill; {len(abandoned):,} abandoned"
    )
    accepted = {
        marker for marker in ended if started[marker] in ("queue_job", "queue_document", "job")
    } | set(queued)

    expected_job_counts = {"write_notes": JOB_STEPS, "ingest": PART_COUNT}

    nodes = sorted(
        marker for marker in writes if started[marker] == "write_node" and stored[marker]
    )
    sampled_markers = random.Random(0).sample(nodes, min(len(nodes), MAX_SEARCHES))
    return {
        "requests that failed": sum(step == "failed" for step, *_ in reports),
        "acknowledged and lost": sum(stored[w] < n for w, n in writes.items() if w in ended),
        "half written": sum(stored[marker] not in (0, n) for marker, n in writes.items()),
        "jobs lost": len(accepted - done - abandoned),
        "jobs done in part": sum(
            stored[marker] < expected_job_counts[queued[marker].kind] for marker in done
        ),
        "steps done twice": len(texts) - len(set(texts)),
        "missing from the index": sum(
            workflows.get_cited_node_ids(create_client(key), marker) != [marker]
            for marker in sampled_markers
        ),
    }
