"""Sessions and contradictions that wait for a person."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from interrogation_app.models import Contradiction, Session

STALLED_DAYS = 3


def filter_stalled(sessions: QuerySet[Session]) -> QuerySet[Session]:
    return sessions.filter(
        status__in=["pending", "waiting", "in-progress"],
        updated_at__lt=timezone.now() - timedelta(days=STALLED_DAYS),
    )


def filter_unresolved(contradictions: QuerySet[Contradiction]) -> QuerySet[Contradiction]:
    """Those of an abandoned session can no longer be resolved, so they wait for nobody."""
    return contradictions.filter(~Q(session__status="abandoned"), resolution="", is_moot=False)


def filter_serious(contradictions: QuerySet[Contradiction]) -> QuerySet[Contradiction]:
    return filter_unresolved(contradictions).exclude(severity="potential")
