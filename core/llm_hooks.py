"""Dashboard and pruning hooks for LLM calls. Kept outside `core.llm`, which is slow to import."""

from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from core.hooks import AppHooks, DashboardMetric
from core.models import CachedReply, ClaudeCall


class LlmHooks(AppHooks):
    reviewer_permissions = ("core.view_claudecall",)

    def get_dashboard_metrics(self, accounts: QuerySet[User]) -> list[DashboardMetric]:
        from core.llm.failures import PERSISTENT_REASONS

        failure_count = ClaudeCall.objects.filter(
            account__in=accounts,
            created_at__gte=timezone.now() - timedelta(days=1),
            outcome__in=PERSISTENT_REASONS,
        ).count()
        url = reverse("admin:core_claudecall_changelist") + "?failed=lasting"
        label = "model calls failed in the last day, and need the operator"
        return (
            [DashboardMetric(label, failure_count, url, "core.view_claudecall")]
            if failure_count
            else []
        )

    def prune(self, accounts: QuerySet[User], before: datetime) -> dict[str, int]:
        from core.llm.cache import CACHE_TTL

        # An expired response is never served, so delete it even if it is newer than `before`.
        cutoff = max(before, timezone.now() - CACHE_TTL)
        replies = CachedReply.objects.filter(account__in=accounts, created_at__lt=cutoff)
        return {"cached model replies": replies.delete()[0]}
