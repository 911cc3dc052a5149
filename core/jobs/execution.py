"""One attempt at a claimed job."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from importlib import import_module

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.tasks import Task
from django.utils import timezone

from core.accounts import Caller
from core.errors import SoundingsError
from core.jobs.models import UNFINISHED_STATES, Job, Upload

log = logging.getLogger("soundings.jobs")

MAX_ATTEMPTS = 3
PROGRESS_INTERVAL_SECONDS = 0.5
TASKS_BY_KIND: dict[str, Task] = {}


# Both derive from BaseException, so that a job's own `except Exception` cannot catch them.
class JobOwnershipLostError(BaseException):
    """The job was deleted, or another worker has claimed it."""


class JobPausedError(BaseException):
    """The job returns to the end of its queue, and the attempt is not counted."""


class JobInterruptedError(SoundingsError):
    def __init__(self) -> None:
        super().__init__(
            "The command that was doing this was stopped. Run it again.", code="JOB_INTERRUPTED"
        )


def find_ready_jobs(*queue_names: str) -> QuerySet[Job]:
    """Return the jobs that can start now, in queue order.

    A job waits for earlier jobs on its topic, or an older upload could replace a newer one.
    """
    predecessors = Job.objects.filter(
        account=OuterRef("account"),
        topic=OuterRef("topic"),
        state__in=UNFINISHED_STATES,
        created_at__lt=OuterRef("created_at"),
    ).exclude(topic="")
    return Job.objects.filter(
        ~Exists(predecessors),
        state=Job.State.QUEUED,
        queue_name__in=queue_names,
        run_after__lte=timezone.now(),
    ).order_by("run_after")


class JobContext:
    """The first argument of a job's function. It writes only while its worker owns the job."""

    def __init__(self, job: Job, should_stop: Callable[[], bool] = lambda: False) -> None:
        self.job = job
        self.caller = Caller(job.account, job.actor, frozenset(job.scopes))
        self.name = job.name
        # The progress of an earlier attempt, if any.
        self.done, self.total = job.done, job.total
        self._should_stop = should_stop
        self._owned = Job.objects.filter(pk=job.pk, worker_id=job.worker_id)
        self._next_report_time = 0.0

    def read_upload(self) -> bytes:
        if (upload := Upload.objects.filter(job=self.job.pk).first()) is None:
            raise JobOwnershipLostError
        return bytes(upload.content)

    def report_progress(self, done: float, total: float | None = None) -> None:
        """Record progress. Inside `commit_step`, it commits with the step's writes."""
        self.done, self.total = int(done), self.total if total is None else int(total)
        if self._should_stop():
            raise JobPausedError
        if connection.in_atomic_block or time.monotonic() >= self._next_report_time:
            self._update(done=self.done, total=self.total)
            self._next_report_time = time.monotonic() + PROGRESS_INTERVAL_SECONDS

    @contextmanager
    def commit_step(self) -> Iterator[None]:
        """Open a transaction that commits only if this worker still owns the job."""
        with transaction.atomic():
            yield
            # Locked last, because erasure locks an app's rows before the job's.
            if not self._owned.select_for_update().exists():
                raise JobOwnershipLostError

    def save_checkpoint(self, **arguments: object) -> None:
        """Pass `arguments` to later attempts, so that they can skip the current step."""
        self.job.arguments = self.job.arguments | arguments
        self._update(arguments=self.job.arguments)

    def yield_to_queue(self) -> None:
        """Pause if other jobs are ready. The function is called again after them."""
        if self._should_stop() or find_ready_jobs(self.job.queue_name).exists():
            raise JobPausedError

    def finish(self, result: object = None) -> None:
        """Mark the job done. Inside the last step, that is atomic with the step's writes."""
        done = self.done if self.total is None else self.total
        self._close(Job.State.DONE, result=result, done=done, total=self.total)

    def fail(self, exception: Exception) -> None:
        """Requeue the job if the error has `retry_after` and attempts remain, or else fail it."""
        # Imported late: it loads the REST framework, which most commands never need.
        from core.http.error_responses import translate_exception

        error = translate_exception(exception) or SoundingsError(
            "The job failed unexpectedly. Give the operator its id."
        )
        if error is not exception:
            log.error("job failed", exc_info=exception, extra={"job": str(self.job.pk)})
        if not self._owned.filter(state=Job.State.RUNNING).exists():
            return
        can_retry = self.job.attempts < MAX_ATTEMPTS and not self.job.is_foreground
        if error.retry_after is not None and can_retry:
            self._requeue(error.retry_after)
        else:
            self._close(Job.State.FAILED, error=error.to_dict())

    def execute(self) -> None:
        """Call the job's function and record the outcome."""
        with suppress(JobOwnershipLostError):
            try:
                self._record_success(self._call_function())
            except JobPausedError:
                if self._owned.filter(state=Job.State.RUNNING).exists():
                    self._requeue(attempts=F("attempts") - 1)
            except Exception as exception:
                self.fail(exception)

    def _call_function(self) -> object:
        if self.job.is_foreground:
            raise JobInterruptedError
        if self.job.attempts > MAX_ATTEMPTS:
            self._update(attempts=MAX_ATTEMPTS)
            raise SoundingsError(
                f"The worker died {MAX_ATTEMPTS} times during this job, perhaps for lack of "
                "memory. Try a smaller file, or give the worker more.",
                code="JOB_ABANDONED",
            )
        for module in settings.JOB_MODULES:
            import_module(module)
        return TASKS_BY_KIND[self.job.kind].call(self, **self.job.arguments)

    @transaction.atomic
    def _record_success(self, result: object) -> None:
        job = self._owned.select_for_update().filter(state=Job.State.RUNNING).first()
        if job and job.queue_name != Job.Queue.MAINTENANCE:
            self.finish(result)
        elif job and job.rerun_requested:
            self._requeue(attempts=0)
        elif job:
            job.delete()

    @transaction.atomic
    def _close(self, state: str, **fields: object) -> None:
        self._update(state=state, finished_at=timezone.now(), arguments={}, **fields)
        Upload.objects.filter(job=self.job.pk).delete()

    def _requeue(self, delay_seconds: float = 0, **fields: object) -> None:
        run_after = timezone.now() + timedelta(seconds=delay_seconds)
        self._update(state=Job.State.QUEUED, worker_id=None, run_after=run_after, **fields)

    def _update(self, **fields: object) -> None:
        if not self._owned.update(**fields):
            raise JobOwnershipLostError
