"""A job that a command runs in its own process. It is listed like any other job."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.utils import timezone

from core.accounts import Caller
from core.errors import Conflict
from core.jobs import worker_locks
from core.jobs.definitions import JobDefinition
from core.jobs.execution import JobContext, JobInterruptedError, JobOwnershipLostError
from core.jobs.models import Job


@contextmanager
def run_in_foreground(definition: JobDefinition, caller: Caller) -> Iterator[JobContext]:
    """Record the block as a running job. The block must call `finish` on the context."""
    with worker_locks.acquire_worker_lock(worker_locks.FOREGROUND) as worker_id:
        job = Job.objects.create(
            account=caller.account,
            actor=caller.actor,
            scopes=sorted(caller.scopes),
            kind=definition.kind,
            title=definition.title,
            is_foreground=True,
            state=Job.State.RUNNING,
            attempts=1,
            worker_id=worker_id,
            started_at=timezone.now(),
        )
        context = JobContext(job)
        try:
            yield context
        except JobOwnershipLostError:
            raise Conflict("Its job was deleted, so it has stopped.") from None
        except BaseException as error:
            with suppress(JobOwnershipLostError):
                context.fail(error if isinstance(error, Exception) else JobInterruptedError())
            raise
