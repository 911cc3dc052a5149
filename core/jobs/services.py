"""Reading and deleting jobs."""

from django.contrib.auth.models import User
from django.db.models import QuerySet

from core.accounts import Caller, get_record
from core.hooks import iter_app_hooks
from core.jobs import worker
from core.jobs.models import Job


def list_jobs(caller: Caller) -> QuerySet[Job]:
    # The process whose thread was running the queue may have exited.
    worker.ensure_worker()
    jobs = Job.objects.filter(account=caller.account)
    if "write" not in caller.scopes:
        jobs = jobs.exclude(
            kind__in=[kind for app in iter_app_hooks() for kind in app.private_jobs]
        )
    return jobs


def get_job(caller: Caller, job_id: str) -> Job:
    return get_record(list_jobs(caller), job_id)


def delete_jobs(account: User, topic: str) -> None:
    """Delete the jobs on `topic`, with their uploads. A running one commits nothing more."""
    Job.objects.filter(account=account, topic=topic).delete()
