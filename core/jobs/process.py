"""The worker process, and the supervisor that restarts it beside the server."""

import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from core.jobs import worker
from core.jobs.models import Job
from core.purging import start_purge_thread

log = logging.getLogger("soundings.jobs")

SHUTDOWN_TIMEOUT_SECONDS = 8
RESTART_DELAY_SECONDS = 1


def _install_stop_handlers(parent_pid: int | None) -> Callable[[], bool]:
    """Return a predicate that is true after a stop signal, or after `parent_pid` has exited."""
    received: list[int] = []
    for stop_signal in (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
        signal.signal(stop_signal, lambda signal_number, _: received.append(signal_number))
    return lambda: bool(received) or parent_pid not in (None, os.getppid())


def run_worker(parent_pid: int | None = None) -> None:
    """Run each queue until a stop signal. A running job is requeued at its next progress report."""
    should_stop = _install_stop_handlers(parent_pid)
    start_purge_thread()
    threads = [
        threading.Thread(target=worker.run_queue, args=[queue_name, should_stop])
        for queue_name in Job.Queue.values
    ]
    for thread in threads:
        thread.start()
    while not should_stop() and all(thread.is_alive() for thread in threads):
        time.sleep(worker.POLL_SECONDS)
    deadline = time.monotonic() + SHUTDOWN_TIMEOUT_SECONDS
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
    if any(thread.is_alive() for thread in threads):
        # The next worker requeues the job, as after a kill.
        os._exit(1)


def _spawn_child(main: Callable[[int], None]) -> int:
    """Fork a child that calls `main` with this process's PID, and return the child's PID."""
    parent_pid = os.getpid()
    if child_pid := os.fork():
        return child_pid
    try:
        main(parent_pid)
    except BaseException:
        log.exception("worker failed")
    finally:
        os._exit(0)


def _stop_child(child_pid: int) -> None:
    # gunicorn's master may have reaped it already.
    with suppress(ChildProcessError):
        if os.waitpid(child_pid, os.WNOHANG)[0] == 0:
            os.kill(child_pid, signal.SIGTERM)
            os.waitpid(child_pid, 0)


@contextmanager
def start_supervisor(listener: socket.socket) -> Iterator[None]:
    """Keep a worker process running. Enter with no database connection and no thread."""

    def run_supervisor(parent_pid: int) -> None:
        # A worker that is still shutting down must not hold the port.
        listener.close()
        should_stop = _install_stop_handlers(parent_pid)
        # SIGHUP reloads gunicorn, and a terminal sends it to the whole process group.
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        worker_pid = _spawn_child(run_worker)
        while not should_stop():
            time.sleep(worker.POLL_SECONDS)
            exited_pid, status = os.waitpid(worker_pid, os.WNOHANG)
            if exited_pid and not should_stop():
                log.error("worker died", extra={"status": os.waitstatus_to_exitcode(status)})
                time.sleep(RESTART_DELAY_SECONDS)
                worker_pid = _spawn_child(run_worker)
        _stop_child(worker_pid)

    server_pid, supervisor_pid = os.getpid(), _spawn_child(run_supervisor)
    try:
        yield
    finally:
        # gunicorn's workers are forked inside the block, and also exit through it.
        if os.getpid() == server_pid:
            _stop_child(supervisor_pid)
