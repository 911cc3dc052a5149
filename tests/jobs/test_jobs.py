from datetime import timedelta

import pytest
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.utils import timezone

from core.accounts import Caller, ensure_account
from core.errors import RateLimited
from core.jobs import definitions, execution, worker_locks
from core.jobs.hooks import JobHooks
from core.jobs.models import Job, Upload
from core.jobs.services import delete_jobs
from core.jobs.worker import run_ready_jobs
from core.operations.account_data import erase_account
from signals_app.services.recordings import run_recording_import
from tests.jobs import work


class SimulatedKill(BaseException):
    """Uncaught by the worker, so it leaves the same database state as SIGKILL."""


def simulate_kill(run):
    raise SimulatedKill


@pytest.fixture(autouse=True)
def reset_job_state():
    work.callbacks.clear()
    work.maintained_accounts.clear()


@pytest.fixture
def queued_job(caller):
    return work.count_words.submit(
        caller, name="letter.txt", upload=b"one two three", topic="letter"
    )


@pytest.fixture
def run_and_commit(django_capture_on_commit_callbacks):
    def run_and_commit(action, *arguments):
        with django_capture_on_commit_callbacks(execute=True):
            action(*arguments)

    return run_and_commit


def count_side_effects():
    return Group.objects.filter(name__startswith="counted").count()


def test_job_reports_progress_then_result(api, caller, queued_job):
    url, snapshots = f"/api/jobs/{queued_job.pk}", []
    assert api.get(url).json()["state"] == "queued"
    work.callbacks.append(lambda run: snapshots.append(api.get(url).json()))
    run_ready_jobs()
    assert [snapshots[0][field] for field in ("state", "done", "total")] == ["running", 1, 3]
    (completed,) = api.get("/api/jobs?state=done").json()["results"]
    assert (completed["kind"], completed["name"], completed["done"]) == ("count", "letter.txt", 3)
    assert completed["result"] == {"words": 3, "for": caller.actor}
    assert api.get("/api/jobs?state=queued").json()["results"] == []
    assert not Upload.objects.exists()


def test_job_is_hidden_from_other_accounts(stranger, queued_job):
    assert stranger.get(f"/api/jobs/{queued_job.pk}").status_code == 404
    assert stranger.get("/api/jobs").json()["results"] == []


def test_failed_job_reports_error_and_deletes_upload(api, reviewer, caller):
    job = work.count_words.submit(caller, {"min_word_count": 5}, upload=b"one")
    run_ready_jobs()
    failed = api.get(f"/api/jobs/{job.pk}").json()
    assert (failed["state"], failed["attempts"]) == ("failed", 1)
    assert failed["error"]["message"] == "The file is too short."
    assert not Upload.objects.exists()
    assert "The file is too short." in reviewer.get(job.get_absolute_url()).text
    assert "failed jobs this week" in reviewer.get("/admin/").text


def test_unexpected_exception_message_is_not_exposed(api, caller):
    job = work.raise_key_error.submit(caller)
    run_ready_jobs()
    response = api.get(f"/api/jobs/{job.pk}")
    assert response.json()["error"]["error"] == "INTERNAL_ERROR"
    assert "Ida" not in response.text


def test_transient_error_is_retried_up_to_max_attempts(caller):
    job = work.raise_unavailable.submit(caller)
    run_ready_jobs()
    job.refresh_from_db()
    assert (job.state, job.attempts, job.error["message"]) == ("failed", 3, "Not yet.")


def test_admin_page_refreshes_until_job_finishes(reviewer, queued_job):
    assert reviewer.get(queued_job.get_absolute_url())["Refresh"] == "2"
    run_ready_jobs()
    page = reviewer.get(queued_job.get_absolute_url())
    assert "Refresh" not in page
    assert "Words: 3" in page.text


def test_a_job_rolls_back_with_the_request(caller):
    with transaction.atomic():
        work.count_words.submit(caller, upload=b"one")
        transaction.set_rollback(True)
    assert not (Job.objects.exists() or Upload.objects.exists())


def test_job_is_abandoned_after_max_worker_crashes(queued_job):
    for _ in range(execution.MAX_ATTEMPTS):
        work.callbacks.append(simulate_kill)
        with pytest.raises(SimulatedKill):
            run_ready_jobs()
    run_ready_jobs()
    queued_job.refresh_from_db()
    assert (queued_job.state, queued_job.error["error"], queued_job.attempts) == (
        "failed",
        "JOB_ABANDONED",
        3,
    )
    assert not Upload.objects.exists()


def test_job_of_live_worker_is_not_reclaimed(queued_job):
    work.callbacks.append(lambda run: run_ready_jobs())
    run_ready_jobs()
    queued_job.refresh_from_db()
    assert (queued_job.state, queued_job.attempts, count_side_effects()) == ("done", 1, 1)


def test_worker_that_lost_ownership_commits_nothing(queued_job, monkeypatch):
    def drop_worker_lock(run):
        list_workers, dead_worker_ids = worker_locks.list_live_workers, {run.job.worker_id}
        monkeypatch.setattr(
            worker_locks, "list_live_workers", lambda: list_workers() - dead_worker_ids
        )
        run_ready_jobs()
        run.name = "by the first worker"

    work.callbacks.append(drop_worker_lock)
    run_ready_jobs()
    queued_job.refresh_from_db()
    assert (queued_job.state, queued_job.attempts, count_side_effects()) == ("done", 2, 1)


@pytest.mark.parametrize("erase", [erase_account, lambda account: delete_jobs(account, "letter")])
def test_erasure_cancels_running_job(queued_job, erase):
    work.callbacks.append(lambda run: erase(run.caller.account))
    run_ready_jobs()
    assert count_side_effects() == 0
    assert not (Job.objects.exists() or Upload.objects.exists())


def test_delete_jobs_keeps_other_topics(account, queued_job):
    delete_jobs(account, "diary")
    assert Upload.objects.count() == 1


def test_prune_keeps_unfinished_and_recent_jobs(caller, queued_job):
    run_ready_jobs()
    unfinished_job = work.raise_key_error.submit(caller)
    for days, expected_count in [(1, 0), (0, 1)]:
        cutoff = timezone.now() - timedelta(days=days)
        assert JobHooks().prune(User.objects.all(), cutoff)["finished jobs"] == expected_count
    assert Job.objects.get() == unfinished_job


def test_unfinished_jobs_are_limited_per_account(caller, queued_job, monkeypatch):
    monkeypatch.setattr(definitions, "MAX_UNFINISHED_JOBS", 1)
    with pytest.raises(RateLimited, match="1 jobs waiting"):
        work.raise_key_error.submit(caller)


def test_maintenance_is_coalesced_and_rescheduled_while_running(account, run_and_commit):
    for _ in range(3):
        run_and_commit(work.record_maintenance.schedule, account.pk)
    work.callbacks.append(lambda run: run_and_commit(work.record_maintenance.schedule, account.pk))
    run_ready_jobs()
    assert work.maintained_accounts == ["family", "family"]
    assert not Job.objects.exists()


def test_maintenance_yields_to_other_accounts(account, run_and_commit):
    run_and_commit(work.record_maintenance.schedule, account.pk)
    run_and_commit(work.record_maintenance.schedule, ensure_account("small").pk)
    work.callbacks.append(lambda run: run.yield_to_queue())
    run_ready_jobs()
    assert work.maintained_accounts == ["family", "small", "family"]


def test_failed_maintenance_can_be_rescheduled(account, run_and_commit):
    run_and_commit(work.record_maintenance.schedule, account.pk)
    work.callbacks.append(lambda run: 1 / 0)
    run_ready_jobs()
    assert Job.objects.get().state == "failed"
    run_and_commit(work.record_maintenance.schedule, account.pk)
    run_ready_jobs()
    assert not Job.objects.exists()


def test_checkpointed_step_is_not_repeated_after_kill(caller):
    job = work.count_with_checkpoint.submit(caller)
    work.callbacks.append(simulate_kill)
    with pytest.raises(SimulatedKill):
        run_ready_jobs()
    run_ready_jobs()
    job.refresh_from_db()
    assert (job.attempts, job.result, count_side_effects()) == (2, "counted at attempt 1", 1)


def test_jobs_with_same_topic_run_in_order_across_workers(caller, queued_job, monkeypatch):
    work.count_words.submit(caller, name="newer", upload=b"one", topic="letter")
    work.count_words.submit(caller, name="unrelated", upload=b"one", topic="diary")
    work.callbacks.append(lambda run: run_ready_jobs())
    run_ready_jobs()
    completed = Group.objects.filter(name__startswith="counted").order_by("pk")
    assert [group.name.split()[1] for group in completed] == ["unrelated", "letter.txt", "newer"]


def test_read_scope_hides_jobs_that_name_speakers(api, client_for, account):
    recording = run_recording_import.submit(Caller.create_local(account, "cli"), name="Ann Lee.mp3")
    reader, url = client_for("family", ["read"]), f"/api/jobs/{recording.pk}"
    assert (api.get(url).status_code, reader.get(url).status_code) == (200, 404)
    assert "Ann Lee" not in reader.get("/api/jobs").text
