"""The MCP server. Each app adds its own tools, through `AppHooks.toolset`."""

import functools
import inspect
from collections.abc import Callable, Collection

from django.db import connection
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.mcpserver.tools import Tool as SdkTool
from mcp.server.mcpserver.utilities.func_metadata import FuncMetadata
from mcp.types import ToolAnnotations
from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode

from core.accounts import Caller
from core.errors import InvalidRequest
from core.hooks import iter_app_hooks
from core.http.error_responses import translate_and_log
from core.mcp.toolsets import Tool, ToolOutput, Toolset
from core.schemas import JsonObject, JsonSchemaGenerator

BASE_INSTRUCTIONS = (
    "Soundings says only what its sources support, shows those sources, and leaves disagreement "
    "visible."
)


class _DeferredValidation(FuncMetadata):
    """Leaves validation to `Tool.run`, so that its errors match the REST API's."""

    def validate_arguments(self, arguments_to_validate: JsonObject) -> JsonObject:
        # Some clients send lists and objects as JSON strings.
        return {"arguments": self.pre_parse_json(arguments_to_validate)}


def build_server(
    caller: Caller, *, tools: Collection[str] = (), read_only: bool = False
) -> MCPServer:
    """Build a server for one caller, with the toolsets named in `tools`, or all of them."""
    return build_multi_caller_server(lambda: caller, tools=tools, read_only=read_only)


def build_multi_caller_server(
    get_caller: Callable[[], Caller], *, tools: Collection[str], read_only: bool
) -> MCPServer:
    selected = select_toolsets(tools)
    summaries = "; ".join(toolset.summary for toolset in selected)
    server = MCPServer(
        "soundings",
        instructions=f"{BASE_INSTRUCTIONS} It has {summaries}.",
        tools=[
            _build_sdk_tool(get_caller, toolset, tool)
            for toolset in selected
            for tool in toolset.tools
            if tool.scope == "read" or not read_only
        ],
        log_level="WARNING",
        # The tool list never changes, and a subscriber would occupy a thread indefinitely.
        subscriptions=False,
    )
    for toolset in [] if read_only else selected:
        for name, prompt in toolset.prompts.items():
            server.prompt(name, description=inspect.getdoc(prompt))(prompt)
    return server


def select_toolsets(names: Collection[str] = ()) -> list[Toolset]:
    available = {
        toolset.name: toolset for app in iter_app_hooks() if (toolset := app.get_toolset())
    }
    if unknown := [name for name in names if name not in available]:
        raise InvalidRequest.from_field(
            "tools", f"Unknown toolset {unknown[0]!r}. Choose from {', '.join(sorted(available))}."
        )
    return [toolset for name, toolset in available.items() if name in names or not names]


def _build_sdk_tool(get_caller: Callable[[], Caller], toolset: Toolset, tool: Tool) -> SdkTool:
    def call(arguments: JsonObject, context: Context) -> ToolOutput:
        caller = get_caller()
        if not toolset.checks_scopes:
            caller.require_scope(tool.scope)
        return tool.run(caller, arguments, context)

    return SdkTool(
        fn=wrap_tool_errors(call),
        name=tool.name,
        title=None,
        description=tool.description,
        parameters=_build_json_schema(tool.request_model, "validation"),
        fn_metadata=_DeferredValidation.model_construct(
            arg_model=tool.request_model,
            output_schema=_build_json_schema(tool.response_model, "serialization"),
        ),
        is_async=False,
        context_kwarg="context",
        annotations=ToolAnnotations.model_validate(tool.hints),
    )


@functools.cache
def _build_json_schema(model: type[BaseModel], mode: JsonSchemaMode) -> JsonObject:
    schema = model.model_json_schema(mode=mode, schema_generator=JsonSchemaGenerator)
    # The tool has its own name and description.
    return {key: value for key, value in schema.items() if key not in ("title", "description")}


def wrap_tool_errors[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Re-raise exceptions as ToolError, the only type whose message the SDK sends to the client."""

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except Exception as exception:
            error = translate_and_log(exception)
            raise ToolError(f"{error.code}: {error.message}") from None
        finally:
            # Tools run in a thread pool, where no `request_finished` signal closes the connection.
            connection.close()

    return call
