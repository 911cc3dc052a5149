"""Job workers in real threads and processes."""

import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from core.jobs.models import Job
from tests.jobs import work

CLI_WITH_TEST_JOBS = """
from config import cli, settings
settings.JOB_MODULES.append("tests.jobs.work")
cli.main()
"""
ENQUEUE = """
from core.accounts import Caller, get_account
from tests.jobs import work
work.wait_for_release.submit(Caller.create_local(get_account("family"), "cli"), {"directory": %r})
"""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@pytest.mark.django_db(transaction=True)
def test_job_runs_in_submitting_process_without_worker(caller, tmp_path):
    work.maintained_accounts.clear()
    job = work.wait_for_release.submit(caller, {"directory": str(tmp_path)})
    try:
        wait_until((tmp_path / "attempt-1").exists)
        work.record_maintenance.schedule(caller.account.pk)
        assert wait_until(lambda: work.maintained_accounts) == ["family"]
    finally:
        (tmp_path / "go").touch()
        wait_until(lambda: not any(t.name.startswith("jobs-") for t in threading.enumerate()))
    assert Job.objects.get(pk=job.pk).result == "through"


def test_serve_restarts_killed_worker_and_stops_it_on_exit(instance, tmp_path):
    instance.env["PYTHONPATH"] = str(Path(__file__).parents[2])
    instance.program = [sys.executable, "-c", CLI_WITH_TEST_JOBS]
    api = instance.create_client(instance.create_key("family"))
    server = psutil.Process(instance.serve(workers=1).process.pid)
    instance.run("shell", "-c", ENQUEUE % str(tmp_path))
    wait_until((tmp_path / "attempt-1").exists)

    (worker,) = [process for child in server.children() for process in child.children()]
    worker.kill()
    wait_until((tmp_path / "attempt-2").exists)

    descendants = server.children(recursive=True)
    server.terminate()
    instance.process.wait(30)
    assert not any(process.is_running() for process in descendants)

    (tmp_path / "go").touch()
    instance.serve(workers=1)
    (job,) = wait_until(lambda: api.get("/api/jobs?state=done").json()["results"])
    # A graceful shutdown does not count as an attempt.
    assert (job["result"], job["attempts"]) == ("through", 2)
