"""MCP over streamable HTTP. Requests are stateless, so any worker can serve them."""

from django.conf import settings
from django.http import HttpResponse
from rest_framework.request import Request

from core.database import release_connection
from core.errors import Forbidden
from core.http import rate_limits
from core.http.api import ApiView
from core.schemas import RequestModel, validate_request


class McpQuery(RequestModel):
    tools: str = ""
    read_only: bool = False


class McpView(ApiView):
    schema = None
    # Each tool has its own scope, and some enforce their own rate limit.
    permission_classes = throttle_classes = ()

    def perform_authentication(self, request: Request) -> None:
        origins = (f"{request.scheme}://{request.get_host()}", settings.PUBLIC_URL or None)
        if request.headers.get("Origin", origins[0]) not in origins:
            raise Forbidden("/mcp rejects cross-origin requests.", code="ORIGIN_NOT_ALLOWED")
        super().perform_authentication(request)

    def post(self, request: Request) -> HttpResponse:
        # The SDK is slow to import, and many servers receive no MCP request.
        release_connection()
        from core.mcp import asgi_bridge

        query = validate_request(McpQuery, request.query_params.dict(), coerce=True)
        message = self.read_payload()
        if not asgi_bridge.is_rate_limited_by_tool(message):
            rate_limits.enforce_rate_limit("api", self.caller.actor, settings.API_RATE)
        # The tool runs in another thread, which acquires its own connection.
        release_connection()
        tools = query.tools.replace(",", " ").split()
        response = asgi_bridge.handle_request(
            self.caller, message, request.headers, tools, query.read_only
        )
        return HttpResponse(
            response.content, response.headers.get("content-type"), response.status_code
        )
