"""The worker loop, which runs in a worker process, or in a thread where there is none."""

import logging
import threading
import time
from collections.abc import Callable, Sequence

from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from core.jobs import worker_locks
from core.jobs.execution import JobContext, find_ready_jobs
from core.jobs.models import UNFINISHED_STATES, Job

log = logging.getLogger("soundings.jobs")

POLL_SECONDS = 0.25
RETRY_SECONDS = 2


def _requeue_abandoned_jobs(queue_names: Sequence[str]) -> None:
    running = Job.objects.filter(state=Job.State.RUNNING, queue_name__in=queue_names)
    # Read before the locks, so that a worker that starts in between is not counted as dead.
    if owners := set(running.values_list("worker_id", flat=True)):
        for worker_id in owners - worker_locks.list_live_workers():
            running.filter(worker_id=worker_id).update(state=Job.State.QUEUED, worker_id=None)


def _run_next_job(
    worker_id: int, queue_names: Sequence[str], should_stop: Callable[[], bool] = lambda: False
) -> bool:
    """Claim and run the first ready job. Return False if there is none."""
    _requeue_abandoned_jobs(queue_names)
    ready_jobs = find_ready_jobs(*queue_names)
    if (job_id := ready_jobs.values_list("pk", flat=True).first()) is None:
        return False
    if worker_id not in worker_locks.list_live_workers():
        raise ConnectionError(f"Worker {worker_id} lost its lock, as when PostgreSQL restarts.")
    # Of several workers, one wins this conditional update.
    ready_jobs.filter(pk=job_id).update(
        state=Job.State.RUNNING,
        worker_id=worker_id,
        attempts=F("attempts") + 1,
        rerun_requested=False,
        started_at=timezone.now(),
    )
    if job := Job.objects.select_related("account").filter(pk=job_id, worker_id=worker_id).first():
        JobContext(job, should_stop).execute()
    return True


def _has_unfinished_jobs(queue_name: str) -> bool:
    return Job.objects.filter(state__in=UNFINISHED_STATES, queue_name=queue_name).exists()


def run_ready_jobs() -> None:
    """Run every ready job of every queue, in this thread."""
    with worker_locks.acquire_worker_lock(worker_locks.FOREGROUND) as worker_id:
        while _run_next_job(worker_id, Job.Queue.values):
            pass


def run_queue(
    queue_name: str, should_stop: Callable[[], bool], *, until_empty: bool = False
) -> None:
    """Run one queue's jobs, one at a time, and reconnect after a database outage."""

    def should_continue() -> bool:
        return not should_stop() and (not until_empty or _has_unfinished_jobs(queue_name))

    while True:
        try:
            # Checked again after the lock is released: a new job may have relied on this worker.
            if not should_continue():
                return
            with worker_locks.acquire_worker_lock(queue_name) as worker_id:
                while should_continue():
                    if not _run_next_job(worker_id, [queue_name], should_stop):
                        time.sleep(POLL_SECONDS)
        except Exception:
            # The next lock has a new ID, so an unfinished job is requeued as abandoned.
            log.warning("worker interrupted", exc_info=True)
            if until_empty:
                return
            time.sleep(RETRY_SECONDS)
        finally:
            connection.close()


def ensure_worker() -> None:
    """After the current transaction, start a thread for each queue that has jobs and no worker.

    That happens under another WSGI server, in a command, and over MCP's stdio transport.
    """
    transaction.on_commit(_start_missing_workers, robust=True)


def _start_missing_workers() -> None:
    if connection.in_atomic_block:
        return
    for queue_name in Job.Queue.values:
        # Two requests may both start a thread. They share the queue, and exit when it is empty.
        if not worker_locks.list_live_workers(queue_name) and _has_unfinished_jobs(queue_name):
            threading.Thread(
                target=run_queue,
                args=[queue_name, lambda: not threading.main_thread().is_alive()],
                kwargs={"until_empty": True},
                name=f"jobs-{queue_name}",
                # onnxruntime crashes if the interpreter exits during a daemon thread's pass.
                daemon=False,
            ).start()
