"""HTML snippets, list filters and file responses for admin pages."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from django.contrib import admin
from django.core.paginator import Page, Paginator
from django.db.models import Model, Q, QuerySet
from django.http import FileResponse, HttpRequest
from django.utils.html import format_html

type Condition = Q | Callable[[QuerySet[Any]], QuerySet[Any]]

PASSAGE_PAGE_SIZE = 50


def render_badge(text: str, tone: str = "") -> str:
    return format_html('<span class="tag {}">{}</span>', tone, text)


def render_link(url: str, text: object) -> str:
    return format_html('<a href="{}">{}</a>', url, text)


def paginate_passages(request: HttpRequest, keys: Sequence[object]) -> Page[int]:
    """Return a page of indexes into `keys`: page `?p=`, else the one with the key `?passage=`."""
    indexes = {str(key): index for index, key in enumerate(keys)}
    cited_page = indexes.get(request.GET.get("passage", ""), 0) // PASSAGE_PAGE_SIZE + 1
    return Paginator(range(len(keys)), PASSAGE_PAGE_SIZE).get_page(request.GET.get("p", cited_page))


def build_download(filename: str, write: Callable[[Path], object]) -> FileResponse:
    """Return the file that `write` creates at the path it is given, as an attachment."""
    with tempfile.TemporaryDirectory() as directory:
        write(Path(directory, filename))
        # An open file stays readable after its directory is deleted.
        return FileResponse(Path(directory, filename).open("rb"), as_attachment=True)


def build_list_filter(
    heading: str,
    parameter: str,
    options: Mapping[str, tuple[str, Condition]],
) -> type[admin.SimpleListFilter]:
    """Return a filter with fixed `options`, which map a value to its label and its condition."""

    class OptionFilter(admin.SimpleListFilter):
        title, parameter_name = heading, parameter

        def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, str]]:
            return [(value, label) for value, (label, _) in options.items()]

        def queryset(self, request: HttpRequest, records: QuerySet[Model]) -> QuerySet[Model]:
            if (value := self.value() or "") not in options:
                return records.none() if value else records
            _, condition = options[value]
            return records.filter(condition) if isinstance(condition, Q) else condition(records)

    return OptionFilter
