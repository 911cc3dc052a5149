"""When nodes are indexed and embedded."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, islice

from core.database import release_connection
from core.errors import Unavailable
from core.jobs.definitions import define_maintenance_job
from core.jobs.execution import JobContext
from core.nlp.models import heap, hub
from core.search.snapshot import Snapshot
from core.search.storage import open_index
from core.search.vectors import embed_documents, load_vectors
from oi_app.models import Graph
from oi_app.models.retrieval import Embedding
from oi_app.retrieval.collection import NODES

# A request embeds a backlog of up to this many nodes itself, so that it finds a recent write.
MAX_SYNCHRONOUS_EMBEDDINGS = 32
_POLL_INTERVAL_SECONDS = 0.1


def update_index(account_id: int) -> None:
    """Index a bulk write now, so that the next read need not. That read reports any failure."""
    with suppress(Unavailable):
        open_index(NODES, account_id)
    heap.trim_heap()


def enable_embedding(account_id: int) -> None:
    # SQL, because every hybrid request runs it, and compiling a queryset costs more than the query.
    if not Embedding.objects.raw(
        "SELECT * FROM oi_app_embedding WHERE graph_id = %s", [account_id]
    ):
        # An account may ask before its first write.
        Graph.objects.get_or_create(account_id=account_id)
        Embedding.objects.get_or_create(graph_id=account_id)


def schedule_embedding(account_id: int) -> None:
    if Embedding.objects.filter(pk=account_id).exists() and hub.get_source() != "off":
        embed_memory.schedule(account_id)


def prepare_embedding(account_id: int) -> tuple[int, Iterator[int]]:
    """Return the backlog's size, and an iterator that embeds it and yields each batch's size."""
    enable_embedding(account_id)
    keys = list(load_vectors(NODES, open_index(NODES, account_id)))
    return len(keys), embed_documents(NODES, account_id, keys)


@define_maintenance_job("embed_memory", "Embed the memory")
def embed_memory(context: JobContext) -> None:
    total, batch_sizes = prepare_embedding(context.caller.account.pk)
    for done in accumulate(batch_sizes):
        context.report_progress(done, total)
        context.yield_to_queue()


def require_vectors(account_id: int, index: Snapshot, timeout: float) -> None:
    """Load every node's vector into `index`, or raise INDEX_NOT_READY after `timeout` seconds."""
    enable_embedding(account_id)
    deadline, limit = time.monotonic() + timeout, MAX_SYNCHRONOUS_EMBEDDINGS
    while len(keys := list(islice(load_vectors(NODES, index), limit + 1))) > limit:
        embed_memory.schedule(account_id)
        if time.monotonic() >= deadline:
            raise Unavailable(
                "The nodes are still being embedded. Try again shortly, or use lexical retrieval.",
                code="INDEX_NOT_READY",
                retry_after=2,
            )
        release_connection()
        time.sleep(_POLL_INTERVAL_SECONDS)
    if sum(embed_documents(NODES, account_id, keys)):
        # Any key that is still missing is of a node that changed during this request.
        list(load_vectors(NODES, index))
