"""The MCP fallback: with no other model, the host's own answers our prompts through sampling.

The SDK's resolvers would do the asking, but they run before a tool does and end the call when the
host refuses. Asking from inside the service means that answers are already saved by then.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import anyio
from mcp import MCPError, types
from mcp.server.mcpserver import Context
from mcp.shared.message import ServerMessageMetadata
from pydantic import ValidationError

from core.llm.calls import CallResult
from core.llm.failures import Failure
from core.llm.prompts import Prompt, extract_json
from core.llm.providers import Provider

# From this revision on, a server cannot send requests. It returns them, and the call is repeated.
INPUT_REQUIRED_PROTOCOL_VERSION = "2026-07-28"

Requests = dict[str, types.CreateMessageRequest]


class SamplingRequiredError(Exception):
    """The tool must return `result`, and is then called again with the host's replies."""

    def __init__(self, requests: Requests) -> None:
        self.result = types.InputRequiredResult(
            input_requests=dict[str, types.InputRequest](requests), request_state="asked"
        )


@dataclass
class _ClientState:
    """The sampling state of one connected client."""

    unanswered: set[str] = field(default_factory=set)
    has_refused: bool = False


_clients: WeakKeyDictionary[object, _ClientState] = WeakKeyDictionary()


def can_sample(ctx: Context) -> bool:
    # Over HTTP any worker may get the next request, and none of them knows the client.
    is_connected = ctx.request_context.request is None
    return is_connected and bool(ctx.client_capabilities and ctx.client_capabilities.sampling)


class HostProvider(Provider):
    """The client's model, for one call of a tool."""

    engine = "host"
    # The client pays for its own model, and each prompt is processed twice.
    is_rated = False

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.client = _clients.setdefault(ctx.mcp_server, _ClientState())
        self.replies: dict[str, object] = dict(ctx.input_responses or {})

    def get_model_name(self, prompt: Prompt[Any]) -> str:
        return "the MCP host's model"

    def send(self, prompts: Sequence[Prompt[Any]], timeout: float) -> list[CallResult]:
        missing = {
            _compute_request_key(p): _build_request(p)
            for p in prompts
            if _compute_request_key(p) not in self.replies
        }
        if self.ctx.request_state:
            self.client.unanswered -= self.replies.keys()
        elif missing and (self.ctx.protocol_version or "") < INPUT_REQUIRED_PROTOCOL_VERSION:
            anyio.from_thread.run(self._send_all, missing, timeout)
        elif missing:
            # A client that refuses tells only its own caller. We learn of it when a call that we
            # answered with these requests is made afresh, and from then on we ask no more.
            self.client.has_refused |= not self.client.unanswered.isdisjoint(missing)
            if not self.client.has_refused:
                self.client.unanswered |= missing.keys()
                raise SamplingRequiredError(missing)
        return [
            CallResult(_extract_text(self.replies.get(_compute_request_key(p), Failure("refusal"))))
            for p in prompts
        ]

    async def _send_all(self, requests: Requests, timeout: float) -> None:
        self.replies |= dict.fromkeys(requests, Failure("timeout"))
        with anyio.move_on_after(timeout):
            async with anyio.create_task_group() as tasks:
                for key, request in requests.items():
                    tasks.start_soon(self._send, key, request)

    async def _send(self, key: str, request: types.CreateMessageRequest) -> None:
        related = ServerMessageMetadata(related_request_id=self.ctx.request_id)
        try:
            self.replies[key] = await self.ctx.session.send_request(
                request, types.CreateMessageResult, metadata=related
            )
        except MCPError:
            self.replies[key] = Failure("refusal")
        except ValidationError:
            self.replies[key] = Failure("malformed_reply")


def _compute_request_key(prompt: Prompt[Any]) -> str:
    """Return a key that matches a response to the exact prompt that it answers."""
    return f"{prompt.purpose}-{hashlib.sha256(prompt.user.encode()).hexdigest()[:16]}"


def _build_request(prompt: Prompt[Any]) -> types.CreateMessageRequest:
    hint = types.ModelHint(name="sonnet" if prompt.role == "generation" else "haiku")
    content = types.TextContent(text=prompt.user)
    return types.CreateMessageRequest(
        params=types.CreateMessageRequestParams(
            messages=[types.SamplingMessage(role="user", content=content)],
            system_prompt=prompt.system_with_schema,
            max_tokens=prompt.max_tokens,
            model_preferences=types.ModelPreferences(hints=[hint]),
        )
    )


def _extract_text(response: object) -> str | Failure:
    if isinstance(response, Failure):
        return response
    if not isinstance(response, types.CreateMessageResult | types.CreateMessageResultWithTools):
        return Failure("malformed_reply")
    if response.stop_reason == "maxTokens":
        return Failure("truncated")
    blocks = response.content if isinstance(response.content, list) else [response.content]
    return extract_json(
        "".join(block.text for block in blocks if isinstance(block, types.TextContent))
    )
