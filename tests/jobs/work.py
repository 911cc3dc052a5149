"""Jobs for the tests. A real worker imports them from here."""

import time
from pathlib import Path

from django.contrib.auth.models import Group

from core.errors import InvalidRequest, Unavailable
from core.jobs.definitions import define_job, define_maintenance_job

# Functions that a running job calls with its context.
callbacks = []
maintained_accounts = []


@define_job("count", "Count words")
def count_words(run, *, min_word_count=0):
    words = run.read_upload().split()
    run.report_progress(1, len(words))
    if len(words) < min_word_count:
        raise InvalidRequest("The file is too short.")
    while callbacks:
        callbacks.pop()(run)
    with run.commit_step():
        Group.objects.create(name=f"counted {run.name}")
    return {"words": len(words), "for": run.caller.actor}


@define_job("broken", "Break")
def raise_key_error(run):
    raise KeyError("Aunt Ida's secret")


@define_job("unlucky", "Wait for something")
def raise_unavailable(run):
    raise Unavailable("Not yet.", retry_after=0)


@define_job("held", "Hold on")
def wait_for_release(run, *, directory):
    """Create `attempt-N` in `directory`, then block until the file `go` exists."""
    Path(directory, f"attempt-{run.job.attempts}").touch()
    while not Path(directory, "go").exists():
        run.report_progress(1, 2)
        time.sleep(0.02)
    with run.commit_step():
        Group.objects.create(name=f"attempt {run.job.attempts}")
        run.finish("through")


@define_maintenance_job("catch_up", "Catch up")
def record_maintenance(run):
    maintained_accounts.append(run.caller.account.username)
    while callbacks:
        callbacks.pop()(run)


@define_job("two_parts", "Count, then do something long")
def count_with_checkpoint(run, *, group_name=None):
    if group_name is None:
        with run.commit_step():
            group_name = Group.objects.create(name=f"counted at attempt {run.job.attempts}").name
            run.save_checkpoint(group_name=group_name)
    while callbacks:
        callbacks.pop()(run)
    return group_name
