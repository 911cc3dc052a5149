"""Forwards one WSGI request to the MCP SDK's ASGI handler."""

import asyncio
from collections.abc import Collection, Mapping
from contextvars import ContextVar
from functools import cache

import httpx2
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from core.accounts import Caller
from core.mcp import server

_caller: ContextVar[Caller] = ContextVar("caller")


def handle_request(
    caller: Caller,
    message: object,
    headers: Mapping[str, str],
    tools: Collection[str],
    read_only: bool,
) -> httpx2.Response:
    # Without `write`, write tools are not listed, but calling one still returns SCOPE_MISSING.
    read_only |= "write" not in caller.scopes and not _get_tool_name(message)
    sdk_headers = {
        name: value.encode("latin-1", "replace")
        for name, value in headers.items()
        if name.lower() == "accept" or name.lower().startswith("mcp-")
    }
    request = httpx2.Request("POST", "http://localhost/mcp", headers=sdk_headers, json=message)  # type: ignore[arg-type]
    return asyncio.run(
        _send_request(_get_cached_server(frozenset(tools), read_only), caller, request)
    )


def is_rate_limited_by_tool(message: object) -> bool:
    """Whether `message` calls a tool whose service enforces the rate limit."""
    tools = (
        tool
        for toolset in server.select_toolsets()
        if toolset.checks_scopes
        for tool in toolset.tools
    )
    return _get_tool_name(message) in (tool.name for tool in tools)


def _get_tool_name(message: object) -> str:
    match message:
        case {"method": "tools/call", "params": {"name": str(name)}}:
            return name
    return ""


@cache
def _get_cached_server(tools: frozenset[str], read_only: bool) -> Server[object]:
    """Building the server takes far longer than a request, so all callers share one."""
    mcp_server = server.build_multi_caller_server(_caller.get, tools=tools, read_only=read_only)
    mcp_server.streamable_http_app()
    return mcp_server.session_manager.app


async def _send_request(
    app: Server[object], caller: Caller, request: httpx2.Request
) -> httpx2.Response:
    _caller.set(caller)
    # The view has checked the host and the origin.
    manager = StreamableHTTPSessionManager(app, json_response=True, stateless=True)
    async with manager.run():
        response = await httpx2.ASGITransport(manager.handle_request).handle_async_request(request)
        await response.aread()
    return response
