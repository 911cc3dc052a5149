"""Lists are `{results, next}`, where `next` is the URL of the next page or null."""

from collections.abc import Callable, Sequence

from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from rest_framework import exceptions
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

from core.errors import InvalidRequest
from core.schemas import Page, PageQuery

INVALID_CURSOR_MESSAGE = "Invalid cursor. Use the `next` URL of the previous page unchanged."


def paginate_by_cursor[M: Model, T](
    request: Request,
    query: PageQuery,
    queryset: QuerySet[M],
    convert: Callable[[M], T],
    ordering: Sequence[str] = ("-created_at", "pk"),
) -> Page[T]:
    """Keyset pagination: the cost is independent of the depth, and inserts do not shift pages."""
    paginator = CursorPagination()
    paginator.ordering, paginator.page_size = tuple(ordering), query.limit
    try:
        if "\0" in str(getattr(paginator.decode_cursor(request), "position", "")):
            raise ValueError
        rows = paginator.paginate_queryset(queryset, request) or []
    except exceptions.NotFound, ValidationError, ValueError, OverflowError:
        raise InvalidRequest.from_field("cursor", INVALID_CURSOR_MESSAGE) from None
    return Page(results=[convert(row) for row in rows], next=paginator.get_next_link())


def paginate_by_offset[S, T](
    request: Request, query: PageQuery, items: Sequence[S], convert: Callable[[S], T]
) -> Page[T]:
    """Offset pagination, for `items` that are already ordered in memory."""
    cursor = query.cursor or "0"
    if not cursor.isdecimal() or len(cursor) > 9:
        raise InvalidRequest.from_field("cursor", INVALID_CURSOR_MESSAGE)
    start, end = int(cursor), int(cursor) + query.limit
    next_url = replace_query_param(request.build_absolute_uri(), "cursor", end)
    results = [convert(item) for item in items[start:end]]
    return Page(results=results, next=next_url if end < len(items) else None)
