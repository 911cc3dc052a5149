"""Signals ranked by their recent `expresses` links."""

from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Count, F, Max, QuerySet, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from signals_app.models import IS_EXCLUDED, Fragment, MotifLink, Signal

SNIPPET_LENGTH = 240


def query_expressing_links(account: User) -> QuerySet[MotifLink]:
    """Return the links from the account's published fragments to its active signals."""
    return MotifLink.objects.filter(
        ~IS_EXCLUDED,
        signal__account=account,
        signal__status=Signal.Status.ACTIVE,
        link_type=MotifLink.Type.EXPRESSES,
        fragment__status=Fragment.Status.PUBLISHED,
    )


def select_latest_per_signal(links: QuerySet[MotifLink], count: int) -> QuerySet[MotifLink]:
    rank = Window(RowNumber(), partition_by=F("signal"), order_by=("-created_at", "pk"))
    return links.annotate(rank=rank).filter(rank__lte=count).order_by("rank")


def list_emerging_signals(
    account: User,
    *,
    since_days: int = 90,
    limit: int = 20,
    per_signal: int = 5,
    mask: Callable[[str], str] = str,
) -> list[dict[str, object]]:
    """`mask` is applied before truncation, which could leave half a name."""
    since = timezone.now() - timedelta(days=since_days)
    recent = query_expressing_links(account).filter(created_at__gte=since)
    ranked = list(
        recent.values("signal_id", label=F("signal__label"), definition=F("signal__definition"))
        .annotate(expresses_count=Count("pk"), last_linked_at=Max("created_at"))
        .order_by("-expresses_count", "-last_linked_at", "signal_id")[:limit]
    )
    listed = recent.filter(signal__in=[row["signal_id"] for row in ranked])
    fragments = defaultdict(list)
    for link in select_latest_per_signal(listed, per_signal).select_related("fragment__source"):
        fragments[link.signal_id].append(
            {
                "id": link.fragment_id,
                "snippet": _truncate_snippet(mask(link.fragment.content)),
                "contributor_name": link.fragment.contributor_name,
                "contributor_relation": link.fragment.contributor_relation,
                "source": link.fragment.citation,
                "linked_at": link.created_at,
            }
        )
    return [{**row, "recent_fragments": fragments[row["signal_id"]]} for row in ranked]


def _truncate_snippet(content: str) -> str:
    return content if len(content) <= SNIPPET_LENGTH else content[: SNIPPET_LENGTH - 1] + "…"
