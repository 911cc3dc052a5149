"""The request model of each operation."""

from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator
from pydantic.json_schema import JsonSchemaValue

from core.errors import InvalidRequest
from core.http import strict_json
from core.schemas import FieldError, File, JsonObject, PageQuery, RequestModel
from oi_app.graph.entities import DatedEntity, Relation
from oi_app.limits import MAX_BULK_RECORDS, MAX_TEXT_LENGTH
from oi_app.records import EdgeRecord, Id, InputModel, NodeFields, NodeRecord, Timestamp, Type
from oi_app.retrieval.terms import iter_values

NonEmptyType = Annotated[Type, Field(min_length=1)]
Replace = Annotated[bool, Field(description="Overwrite an unrelated document of the same name.")]
Append = Annotated[bool, Field(description="Add these turns to the end of the stored document.")]
MAX_FILTER_VALUES = 100
_FILTER_SIZE_LIMIT = Field(max_length=MAX_FILTER_VALUES)
_AS_STRING = WithJsonSchema({"type": "string"})
_ANSWER_DEFAULTS = {"retrieval": "hybrid", "expand": 1, "rerank": True, "distinct": True}


def _mark_optional_fields_nullable(schema: JsonSchemaValue) -> None:
    for name, field in schema["properties"].items():
        if name not in schema.get("required", ()) and "type" in field:
            annotations = {key: field.pop(key) for key in field.keys() & {"description"}}
            schema["properties"][name] = {"anyOf": [field, {"type": "null"}], **annotations}


class _NullIsAbsent(BaseModel):
    """Clients in typed languages send null for the options that they leave out."""

    model_config = ConfigDict(defer_build=True, json_schema_extra=_mark_optional_fields_nullable)

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value is not None}


class Write(BaseModel):
    model_config = ConfigDict(defer_build=True)

    idempotency_key: str | None = Field(
        default=None, description="A repeat with the same key gets the first reply."
    )


class NewNode(NodeRecord):
    type: NonEmptyType


class NewEdge(EdgeRecord):
    type: NonEmptyType


class NodeWrite(NewNode, Write):
    pass


class EdgeWrite(NewEdge, Write):
    pass


class NodeChanges(NodeFields, Write):
    """Each field that is given replaces the node's."""

    id: Id | None = None
    type: NonEmptyType | None = None


class BulkWrite(InputModel, Write, _NullIsAbsent):
    nodes: list[NewNode] = Field(default=[], max_length=MAX_BULK_RECORDS)
    edges: list[NewEdge] = Field(default=[], max_length=MAX_BULK_RECORDS)


class ConsentSignal(Write):
    signal: Literal["stop", "pause", "resume"]


def _extend_to_end_of_day(value: object) -> object:
    return f"{value}T23:59:59.999999" if isinstance(value, str) and len(value) == 10 else value


def _wrap_in_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


class Filter(InputModel, _NullIsAbsent):
    """A node's date is its `valid_from` or, with none, when it was stored."""

    type: Annotated[
        list[Type], BeforeValidator(_wrap_in_list, str | list[str]), _FILTER_SIZE_LIMIT
    ] = Field(default=[], description="A type, or any of several.")
    since: Timestamp | None = None
    until: Annotated[Timestamp, BeforeValidator(_extend_to_end_of_day)] | None = None
    metadata: dict[str, Any] = Field(default={}, description="Values that it must all hold.")

    @model_validator(mode="after")
    def _is_satisfiable(self) -> Self:
        if self.since and self.until and self.until < self.since:
            raise FieldError("until", "It is earlier than since.")
        if not all(any(iter_values(value)) for value in self.metadata.values()):
            raise FieldError("metadata", "Give each key a text, a number, true or false.")
        if sum(1 for _ in iter_values(self.metadata)) > MAX_FILTER_VALUES:
            raise FieldError("metadata", f"Give at most {MAX_FILTER_VALUES} values.")
        return self


class InterpretOptions(RequestModel, str_strip_whitespace=False):
    model_config = ConfigDict(json_schema_extra=_mark_optional_fields_nullable)

    text: str = Field(min_length=1, max_length=MAX_TEXT_LENGTH, description="A question or topic.")
    limit: int = Field(default=5, ge=1, le=100, description="The maximum number of citations.")
    retrieval: Literal["lexical", "hybrid"] = Field(
        default="lexical", description="`hybrid`, which `answer` implies, also matches by meaning."
    )
    expand: int = Field(
        default=0, ge=0, le=2, description="Hops of relations to follow. `answer` implies 1."
    )
    as_of: Timestamp | None = Field(default=None, description="Use what was valid at this time.")
    syntax: Literal["plain", "query"] = Field(
        default="plain", description='`query` allows "phrases", AND, OR, NOT and type:X.'
    )
    conversation_id: str | None = Field(
        default=None, description="Any string. Reuse it so that follow-ups keep their topic."
    )
    filter: Filter | None = None
    rerank: bool = Field(default=False, description="Order the best by the relevance model.")
    distinct: bool = Field(default=False, description="Cite a fact once, however often stored.")
    answer: bool = Field(
        default=False, description="Add the words that answer. It implies `rerank` and `distinct`."
    )


class InterpretRequest(InterpretOptions):
    compose: bool = Field(
        default=False, description="Have a language model word the answer. It implies `answer`."
    )

    @model_validator(mode="before")
    @classmethod
    def _apply_answer_defaults(cls, fields: dict[str, Any]) -> dict[str, Any]:
        _require_text(fields, "text")
        fields = {name: value for name, value in fields.items() if value is not None}
        if dates := {name: fields[name] for name in ("since", "until") if name in fields}:
            given = fields.get("filter", {})
            fields["filter"] = dates | given if isinstance(given, dict) else given
        if fields.get("compose") is True:
            fields["answer"] = True
        return _ANSWER_DEFAULTS | fields if fields.get("answer") is True else fields


class ListQuery(BaseModel):
    """Not strict, as a query string holds nothing but text."""

    as_of: Timestamp | None = Field(default=None, description="Only nodes valid at this time.")
    filter: Annotated[Filter | None, _AS_STRING] = Field(
        default=None, description="The next four parameters, as one JSON object."
    )
    # `_gathered` copies these into `filter`, which validates them.
    type: Annotated[object, _AS_STRING] = None
    since: str | None = Field(default=None, description="By `valid_from`, or else creation time.")
    until: str | None = None
    metadata: str | None = Field(
        default=None, description="A JSON object. `metadata.KEY=VALUE` is equivalent."
    )

    @model_validator(mode="before")
    @classmethod
    def _collect_filter(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """A filter is JSON in `filter`, or its parts one by one, with `metadata.KEY` for short."""
        fields = {
            _normalize_parameter_name(name): v
            for name, v in fields.items()
            if v != "" or name == "q"
        }
        parts = _parse_json_object(fields, "filter")
        parts |= {name: fields[name] for name in ("type", "since", "until") if name in fields}
        dotted = {k.partition(".")[2]: v for k, v in fields.items() if k.startswith("metadata.")}
        if (
            metadata := _parse_json_object(parts, "metadata")
            | _parse_json_object(fields, "metadata")
            | dotted
        ):
            parts["metadata"] = metadata
        return fields | {"filter": parts or None}


def _normalize_parameter_name(name: str) -> str:
    """Clients also spell `type` as `filter.type` or `filter[type]`."""
    if name.startswith(("filter[", "metadata[")):
        name = name.replace("[", ".").replace("]", "")
    return name.removeprefix("filter.")


def _parse_json_object(fields: dict[str, Any], name: str) -> dict[str, Any]:
    value = fields.get(name) or {}
    with suppress(InvalidRequest):
        value = strict_json.loads(value) if isinstance(value, str) else value
    if not isinstance(value, dict):
        raise FieldError(name, "It must be a JSON object.")
    return dict(value)


class SearchQuery(ListQuery):
    q: str
    limit: int = Field(default=10, ge=1, le=100)


class SearchRequest(SearchQuery):
    """Unlike the MCP tool, the route rejects a blank `q`."""

    @model_validator(mode="before")
    @classmethod
    def _require_query(cls, data: JsonObject) -> JsonObject:
        _require_text(data, "q")
        return data


class NodeListQuery(ListQuery, PageQuery, str_strip_whitespace=False):
    pass


class DocumentWrite(InputModel):
    name: Id = Field(description="Such as runbook.md. A corrected version replaces the document.")
    content: str = Field(
        description="Markdown, or by the name's extension text, HTML, captions or a JSON chat log."
    )
    replace: Replace = False
    append: Append = False

    @model_validator(mode="after")
    def _check_write_mode(self) -> Self:
        if self.append and self.replace:
            raise FieldError("append", "It cannot be combined with `replace`.")
        return self


class DocumentUpload(RequestModel):
    file: File
    name: str = Field(default="", description="The file's own name by default.")
    replace: Replace = False
    append: Append = False


def _require_text(request: JsonObject, field: str) -> None:
    text = request.get(field)
    if text is None or (isinstance(text, str) and not text.strip()):
        raise InvalidRequest(
            f"Missing required field: {field}", fields={field: ["This field is required."]}
        )


# MCP tools. The field names are those of the reference memory server, which strips no whitespace.


class _Arguments(RequestModel, str_strip_whitespace=False):
    pass


class ReadGraphArguments(_Arguments):
    cursor: str | None = Field(default=None, description="The previous page's `nextCursor`.")


class SearchNodesArguments(ReadGraphArguments):
    query: str = Field(description="A name, some keywords, or a whole question.")


class OpenNodesArguments(ReadGraphArguments):
    names: list[str] = Field(description="Exact names. Unknown ones are skipped.")


class EntitiesArguments(_Arguments):
    entities: list[DatedEntity]


class RelationsArguments(_Arguments):
    relations: list[Relation]


class ObservationAddition(_Arguments):
    entityName: str
    contents: list[str] = Field(description="The facts to add, one per string.")


class AddObservationsArguments(_Arguments):
    observations: list[ObservationAddition]


class ObservationDeletion(_Arguments):
    entityName: str
    observations: list[str] = Field(description="The exact text of each observation to remove.")


class DeleteObservationsArguments(_Arguments):
    deletions: list[ObservationDeletion]


class DeleteEntitiesArguments(_Arguments):
    entityNames: list[str]
