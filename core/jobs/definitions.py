"""Declaring and submitting jobs."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from django.db import IntegrityError, transaction
from django.db.models import Q
from django.tasks import Task, TaskResult, TaskResultStatus
from django.tasks.backends.base import BaseTaskBackend

from core.accounts import Caller
from core.errors import RateLimited
from core.jobs import execution, worker
from core.jobs.models import UNFINISHED_STATES, Job, Upload
from core.models import SCOPES

# Uploads wait in the database, which one account must not be able to fill.
MAX_UNFINISHED_JOBS = 200


@dataclass(frozen=True, kw_only=True)
class JobDefinition(Task):
    # Stored in `Job.kind`, so changing it needs a migration.
    kind: str
    title: str

    def submit(
        self,
        caller: Caller,
        arguments: Mapping[str, object] | None = None,
        *,
        name: str = "",
        upload: bytes | None = None,
        topic: str = "",
    ) -> Job:
        """Queue a job, in the current transaction if there is one.

        Jobs with the same non-empty `topic` run in order of submission.
        """
        worker.ensure_worker()
        unfinished = Job.objects.filter(account=caller.account, state__in=UNFINISHED_STATES)
        if unfinished.count() >= MAX_UNFINISHED_JOBS:
            raise RateLimited(
                f"This account has {MAX_UNFINISHED_JOBS} jobs waiting, which is the limit. "
                "Try again when some have finished.",
                code="TOO_MANY_JOBS",
                retry_after=10,
            )
        with transaction.atomic():
            result = self.enqueue(
                account_id=caller.account.pk,
                actor=caller.actor,
                scopes=sorted(caller.scopes),
                arguments=dict(arguments or {}),
                name=name[:1000],
                topic=topic,
            )
            if upload is not None:
                Upload.objects.create(
                    account=caller.account,
                    purpose=Upload.Purpose.JOB_INPUT,
                    job_id=result.id,
                    content=upload,
                )
            return Job.objects.get(pk=result.id)

    def schedule(self, account_id: int) -> None:
        """Ensure that a maintenance job starts for the account after the current transaction."""
        # `robust`: the triggering write is committed by then, and must not be reported as failed.
        transaction.on_commit(lambda: self._schedule_now(account_id), robust=True)

    def _schedule_now(self, account_id: int) -> None:
        jobs = Job.objects.filter(account=account_id, kind=self.kind, queue_name=self.queue_name)
        is_pending = Q(state=Job.State.QUEUED) | Q(state=Job.State.RUNNING, rerun_requested=True)
        if not jobs.filter(is_pending).exists():
            # The unique constraint fails if another process has just queued the same job.
            with suppress(IntegrityError), transaction.atomic():
                if not jobs.filter(state=Job.State.RUNNING).update(rerun_requested=True):
                    jobs.filter(state=Job.State.FAILED).delete()
                    self.enqueue(account_id=account_id, actor=f"job@{account_id}", scopes=SCOPES)
        worker.ensure_worker()


class JobBackend(BaseTaskBackend):
    """Stores each task as one `Job`. The keyword arguments of `enqueue` are its fields."""

    task_class = JobDefinition

    def enqueue(  # type: ignore[override]
        self, task: JobDefinition, args: list[object], kwargs: dict[str, object]
    ) -> TaskResult:
        job = Job.objects.create(
            kind=task.kind, title=task.title, queue_name=task.queue_name, **kwargs
        )
        worker.ensure_worker()
        return TaskResult(
            task=task,
            id=str(job.pk),
            status=TaskResultStatus.READY,
            enqueued_at=job.created_at,
            started_at=None,
            finished_at=None,
            last_attempted_at=None,
            args=args,
            kwargs=kwargs,
            backend=self.alias,
            errors=[],
            worker_ids=[],
        )


def define_job(
    kind: str, title: str, queue_name: str = Job.Queue.DEFAULT
) -> Callable[[Callable[..., object]], JobDefinition]:
    """Register a function that takes a `JobContext` and the job's arguments, and returns JSON.

    Its module must be in `settings.JOB_MODULES`. After a kill, the function is called again from
    the start. A `SoundingsError` that it raises is shown as the job's error.
    """

    def register(function: Callable[..., object]) -> JobDefinition:
        definition = JobDefinition(func=function, kind=kind, title=title, queue_name=queue_name)
        execution.TASKS_BY_KIND[kind] = definition
        return definition

    return register


def define_maintenance_job(
    kind: str, title: str
) -> Callable[[Callable[..., object]], JobDefinition]:
    """Register catch-up work, started with `schedule`.

    An account has at most one job of each such kind, whose row is deleted unless it fails.
    """
    return define_job(kind, title, Job.Queue.MAINTENANCE)
