"""MCP tools: `interpret`, and the nine tools of the reference memory server."""

import inspect

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import BaseModel

from core.accounts import Caller
from core.mcp import DESTRUCTIVE_HINTS, IDEMPOTENT_WRITE_HINTS, READ_ONLY_HINTS, Tool, Toolset
from core.mcp.toolsets import build_tool_result
from core.schemas import JsonObject, RequestModel
from oi_app.schemas import requests
from oi_app.schemas.responses import IngestResult
from oi_app.services import documents, entities, memory
from oi_app.services.pipeline import Operation

toolset = Toolset(
    "memory", "a knowledge graph for memory, with `interpret` for cited answers", checks_scopes=True
)


def _add_operation(
    name: str,
    hints: dict[str, bool],
    operation: Operation,
    text_field: str | None = None,
    request_model: type[BaseModel] | None = None,
    description: str | None = None,
) -> None:
    """Offer `operation` as a tool. The pipeline validates the arguments, after its own checks.

    As in the reference server, the text content is `text_field`, or else the whole response.
    """
    model = request_model or operation.request_model or RequestModel

    def run(caller: Caller, arguments: JsonObject, context: Context) -> CallToolResult:
        declared = {key: value for key, value in arguments.items() if key in model.model_fields}
        reply = operation(caller, declared, coerce=True)
        body = {key: value for key, value in reply.body.items() if key != "receipt"}
        if "ignored" in body:
            body["ignored"] = sorted(arguments.keys() - declared.keys())
        blocks = [body[text_field] if text_field else body, *body.get("warnings", ())]
        result = build_tool_result(body, blocks)
        result.meta = {"soundings/receiptId": reply.receipt_id} if reply.receipt_id else None
        return result

    description = inspect.cleandoc(description or operation.handler.__doc__ or "")
    toolset.tools.append(Tool(name, description, hints, model, operation.response_model, run))


_add_operation(
    "interpret",
    READ_ONLY_HINTS,
    memory.run_interpretation,
    request_model=requests.InterpretOptions,
    description="""Ask what memory holds on a question. Returns the best passages and their sources.

    For a question, set `answer`. The reply's `answer` then has the `text` that answers, its
    `quote`, `source` and `date`, and `support`, the chance that it is right. If it is null, memory
    does not know: say so. If `conflicting` has entries, memory disagrees with itself: give both.
    Each citation has a `node_id` (the name for open_nodes), a `quote` and `why` it matched.
    `confidence` mostly counts citations, so do not report it as certainty.
    """,
)
_add_operation("search_nodes", READ_ONLY_HINTS, entities.search_entities)
_add_operation("open_nodes", READ_ONLY_HINTS, entities.open_entities)
_add_operation("read_graph", READ_ONLY_HINTS, entities.read_graph)
_add_operation(
    "create_entities", IDEMPOTENT_WRITE_HINTS, entities.create_entities, text_field="entities"
)
_add_operation(
    "create_relations", IDEMPOTENT_WRITE_HINTS, entities.create_relations, text_field="relations"
)
_add_operation(
    "add_observations", IDEMPOTENT_WRITE_HINTS, entities.add_observations, text_field="results"
)
_add_operation("delete_entities", DESTRUCTIVE_HINTS, entities.delete_entities, text_field="message")
_add_operation(
    "delete_observations", DESTRUCTIVE_HINTS, entities.delete_observations, text_field="message"
)
_add_operation(
    "delete_relations", DESTRUCTIVE_HINTS, entities.delete_relations, text_field="message"
)


# Destructive, because it erases the passages that only an earlier version contained.
@toolset.register_tool(DESTRUCTIVE_HINTS)
def ingest_document(caller: Caller, request: requests.DocumentWrite) -> IngestResult:
    """Remember a whole document or conversation, so that `interpret` can answer from it.

    The same name again replaces the passages that have changed. To add turns to a stored
    conversation, send only the new turns, with `append`.
    """
    return IngestResult.model_validate(documents.ingest_text(caller, request))
