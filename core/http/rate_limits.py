"""Rate limits that are exact across workers and machines."""

import time
from types import SimpleNamespace
from typing import Any

from django.core.cache.backends.base import BaseCache
from django.db import connection
from django_ratelimit.core import get_usage

from core.errors import RateLimited
from core.models import RateCounter


class CounterCache(BaseCache):
    """The three cache calls that django-ratelimit makes, as atomic SQL.

    Django's own database cache reads and then writes, and lets about three times the limit through
    under load. Each key includes its time window, so an expired row never affects a count.
    """

    def __init__(self, location: str, params: dict[str, object]) -> None:
        super().__init__(params)

    def add(self, key: str, value: int, timeout: Any = None, version: int | None = None) -> bool:
        # The counter usually exists, and a read takes no write lock.
        if self.get(key) is not None:
            return False
        now = int(time.time())
        with connection.cursor() as cursor:
            cursor.execute(
                'INSERT INTO core_ratecounter ("key", count, expires) VALUES (%s, %s, %s) '
                "ON CONFLICT DO NOTHING",
                [key, value, now + timeout],
            )
            is_inserted = cursor.rowcount == 1
        if is_inserted:
            RateCounter.objects.filter(expires__lt=now).delete()
        return is_inserted

    def incr(self, key: str, delta: int = 1, version: int | None = None) -> int:
        with connection.cursor() as cursor:
            cursor.execute(
                'UPDATE core_ratecounter SET count = count + %s WHERE "key" = %s RETURNING count',
                [delta, key],
            )
            rows = cursor.fetchall()
        if not rows:
            raise ValueError(f"Counter {key!r} not found.")
        return rows[0][0]

    def get(self, key: str, default: Any = None, version: int | None = None) -> Any:
        with connection.cursor() as cursor:
            cursor.execute('SELECT count FROM core_ratecounter WHERE "key" = %s', [key])
            rows = cursor.fetchall()
        return rows[0][0] if rows else default


def get_rate_usage(group: str, client: str, rate: str, *, increment: bool) -> dict[str, Any]:
    """This window's `count`, `limit`, `should_limit` and `time_left` for one client."""
    # Commands and MCP tools have no request, and django-ratelimit reads none given a callable key.
    request = SimpleNamespace()
    return get_usage(request, group=group, key=lambda *_: client, rate=rate, increment=increment)


def enforce_rate_limit(group: str, client: str, rate: str) -> None:
    """Count one request, or raise RateLimited. Call it outside a transaction that may roll back."""
    usage = get_rate_usage(group, client, rate, increment=True)
    if usage["should_limit"]:
        retry_after = max(1, usage["time_left"] + 1)
        message = f"The limit is {_format_rate(rate)}. Try again in {retry_after} seconds."
        raise RateLimited(message, retry_after=retry_after)


def _format_rate(rate: str) -> str:
    count, _, period = rate.partition("/")
    unit = {"s": "second", "m": "minute", "h": "hour", "d": "day"}.get(period[-1:].lower())
    multiplier = period.rstrip("smhdSMHD")
    return f"{count} requests " + (
        f"in {multiplier} {unit or 'second'}s" if multiplier else f"per {unit}"
    )
