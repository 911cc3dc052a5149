"""How an app declares its MCP tools and prompts."""

import inspect
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import get_args

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, InputRequiredResult, TextContent
from pydantic import BaseModel

from core.accounts import Caller
from core.mcp.truncation import truncate_result
from core.schemas import JsonObject, RequestModel, dump_response, validate_request

# The first two need the `read` scope, and are all that `--read-only` offers. The rest need `write`.
READ_ONLY_HINTS = {"readOnlyHint": True, "openWorldHint": False}
# Modifies no source, but stores its result and may call a language model.
OPEN_WORLD_READ_HINTS = READ_ONLY_HINTS | {"openWorldHint": True}
WRITE_HINTS = {"readOnlyHint": False, "destructiveHint": False, "openWorldHint": False}
IDEMPOTENT_WRITE_HINTS = WRITE_HINTS | {"idempotentHint": True}
# Replaces or drops stored statements, and a repeat may have a further effect.
OVERWRITE_HINTS = WRITE_HINTS | {"destructiveHint": True}
DESTRUCTIVE_HINTS = IDEMPOTENT_WRITE_HINTS | {"destructiveHint": True}

MAX_RESULT_CHARACTERS = 50_000
TRUNCATION_NOTICE = (
    f"This result was truncated to {MAX_RESULT_CHARACTERS:,} characters. Stored data is complete: "
    "request less, or use the REST API."
)

type ToolOutput = CallToolResult | InputRequiredResult


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    hints: dict[str, bool]
    request_model: type[BaseModel]
    response_model: type[BaseModel]
    # Receives the arguments unvalidated.
    run: Callable[[Caller, JsonObject, Context], ToolOutput]

    @property
    def scope(self) -> str:
        return "read" if self.hints["readOnlyHint"] else "write"


@dataclass
class Toolset:
    """One app's tools and prompts, under the name that `mcp --tools` takes."""

    name: str
    # Completes "It has ..." in the server's instructions.
    summary: str
    # True if the services enforce scopes and rate limits, so that each denial has a receipt.
    checks_scopes: bool = False
    tools: list[Tool] = field(default_factory=list)
    prompts: dict[str, Callable[..., str]] = field(default_factory=dict)

    def register_tool[F: Callable[..., BaseModel]](
        self, hints: dict[str, bool], *transforms: Callable[[Caller, JsonObject], JsonObject]
    ) -> Callable[[F], F]:
        """Register `function(caller[, request][, context]) -> response` under its own name.

        The annotations define the schemas, and the docstring is the description. `transforms`,
        such as masking and truncation, are applied in order to the serialized response.
        """

        def register(function: F) -> F:
            annotations = inspect.get_annotations(function)
            request_model = annotations.get("request", RequestModel)
            response_model, *_ = get_args(annotations["return"]) or [annotations["return"]]

            def run(caller: Caller, arguments: JsonObject, context: Context) -> ToolOutput:
                request = validate_request(request_model, arguments, coerce=True)
                optional = {"request": request, "context": context}
                response = function(
                    caller, **{k: optional[k] for k in optional.keys() & annotations}
                )
                if isinstance(response, InputRequiredResult):
                    return response
                content = dump_response(response)
                for transform in transforms:
                    content = transform(caller, content)
                return build_tool_result(content, [content])

            name, description = function.__name__, inspect.getdoc(function) or ""
            self.tools.append(Tool(name, description, hints, request_model, response_model, run))
            return function

        return register


def build_tool_result(content: JsonObject, blocks: Sequence[object]) -> CallToolResult:
    """Return `content` as structured content, and each of `blocks` as text or indented JSON.

    A result past `MAX_RESULT_CHARACTERS` has its lists and strings truncated, and says so.
    """
    texts, max_items = list(map(_format_block, blocks)), 256
    while sum(map(len, texts)) >= MAX_RESULT_CHARACTERS and max_items:
        content = truncate_result(
            content,
            max_items=max_items,
            max_characters=max_items * 150,
            describe_truncation=lambda name, length: {},
        )
        texts, max_items = [_format_block(content), TRUNCATION_NOTICE], max_items // 2
    return CallToolResult(
        content=[TextContent(type="text", text=text) for text in texts], structured_content=content
    )


def _format_block(block: object) -> str:
    return block if isinstance(block, str) else json.dumps(block, ensure_ascii=False, indent=2)
