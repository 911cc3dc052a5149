from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from core.hooks import AppHooks, DashboardMetric
from core.jobs.models import Job, Upload
from core.jobs.uploads import TEMPORARY_PURPOSES


class JobHooks(AppHooks):
    reviewer_permissions = ("jobs.view_job",)

    def get_dashboard_metrics(self, accounts: QuerySet[User]) -> list[DashboardMetric]:
        since = timezone.now() - timedelta(days=7)
        failed = Job.objects.filter(
            account__in=accounts, state=Job.State.FAILED, finished_at__gte=since
        ).count()
        url = reverse("admin:jobs_job_changelist") + "?state__exact=failed"
        return (
            [DashboardMetric("failed jobs this week", failed, url, "jobs.view_job")]
            if failed
            else []
        )

    def prune(self, accounts: QuerySet[User], before: datetime) -> dict[str, int]:
        _, deleted = Job.objects.filter(account__in=accounts, finished_at__lt=before).delete()
        uploads = Upload.objects.filter(account__in=accounts, purpose__in=TEMPORARY_PURPOSES)
        upload_count, _ = uploads.filter(created_at__lt=before).delete()
        return {"finished jobs": deleted.get(Job._meta.label, 0), "import previews": upload_count}
