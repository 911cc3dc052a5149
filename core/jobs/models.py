from django.db import models
from django.urls import reverse
from django.utils import timezone

from core.models import AccountRecord


class Job(AccountRecord):
    """One queued task, with its caller, progress and outcome."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    class Queue(models.TextChoices):
        DEFAULT = "default"
        # Short catch-up work, such as embedding new writes, which must not wait behind a long job.
        MAINTENANCE = "maintenance"

    kind = models.CharField(max_length=200)
    title = models.CharField("job", max_length=100)
    name = models.CharField(max_length=1000, blank=True, help_text="Usually a file's name.")
    topic = models.CharField(max_length=200, blank=True, help_text="The record it is about.")
    arguments = models.JSONField(default=dict)
    actor = models.CharField("asked by", max_length=100)
    scopes = models.JSONField(default=list)
    queue_name = models.CharField(max_length=20, choices=Queue, default=Queue.DEFAULT)
    # A command runs the job itself, on files that no worker can read, so it is never retried.
    is_foreground = models.BooleanField(default=False)
    rerun_requested = models.BooleanField(default=False)
    run_after = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    # The fencing token: only this worker's writes commit. See `worker_locks`.
    worker_id = models.PositiveIntegerField(null=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(null=True)
    result = models.JSONField(null=True)
    error = models.JSONField(null=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["account", "created_at"]),
            models.Index(fields=["state", "queue_name", "run_after"], name="job_queue"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["account", "kind"],
                condition=models.Q(queue_name="maintenance"),
                name="one_maintenance_job_per_kind",
            )
        ]

    def __str__(self) -> str:
        return f"{self.title}: {self.name}" if self.name else self.title

    def get_absolute_url(self) -> str:
        return reverse("admin:jobs_job_change", args=[self.pk])

    @property
    def is_finished(self) -> bool:
        return self.state not in UNFINISHED_STATES


UNFINISHED_STATES = (Job.State.QUEUED, Job.State.RUNNING)


class Upload(AccountRecord):
    """A file kept in the database, so that any machine can read it.

    It is not a column of `Job`, because SQLite rewrites a whole row to record progress.
    """

    class Purpose(models.TextChoices):
        # Deleted when `job` ends.
        JOB_INPUT = "job_input"
        # An import that awaits confirmation in the admin.
        PREVIEW = "preview"
        # A job's output, such as a book.
        DOWNLOAD = "download"

    purpose = models.CharField(max_length=20, choices=Purpose)
    job = models.OneToOneField(Job, on_delete=models.CASCADE, null=True, related_name="+")
    name = models.CharField(max_length=255, blank=True)
    # The text encoding that the user chose. Empty means detect it.
    encoding = models.CharField(max_length=20, blank=True)
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Upload {self.pk}"
