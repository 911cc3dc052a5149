from collections.abc import Iterable, Mapping
from typing import IO, Any

from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from core.errors import MalformedBody
from core.http import strict_json


class BoundedJSONParser(BaseParser):
    """`ApiView` has checked the body's size by the time this reads it."""

    media_type = "application/json"

    def parse(
        self,
        stream: IO[bytes],
        media_type: str | None = None,
        parser_context: Mapping[str, object] | None = None,
    ) -> Any:
        return strict_json.loads(stream.read())


class JSONOnlyNegotiation(DefaultContentNegotiation):
    """Ignores `Accept`, so that a download or an error never becomes a 406."""

    def select_parser(self, request: Request, parsers: Iterable[BaseParser]) -> BaseParser:
        if parser := super().select_parser(request, parsers):
            return parser
        raise MalformedBody("Send the body as JSON, with `Content-Type: application/json`.")

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
