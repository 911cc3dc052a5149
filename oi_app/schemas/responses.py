"""The response model of each operation."""

import json
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field

from core.schemas import UNSET, JsonObject, ResponseModel
from oi_app.graph.entities import DatedEntity, Relation
from oi_app.models import Node
from oi_app.records import format_timestamp

# Already formatted, because receipts hash the exact text.
IsoTimestamp = Annotated[str, Field(json_schema_extra={"format": "date-time"})]


class NodeResponse(ResponseModel):
    id: str
    type: str
    data: object
    metadata: JsonObject
    valid_from: IsoTimestamp | None
    valid_to: IsoTimestamp | None
    supersedes: str | None

    @classmethod
    def from_node(cls, node: Node, **subclass_fields: object) -> Self:
        return cls(
            id=node.public_id,
            type=node.type,
            data=json.loads(node.data),
            metadata=json.loads(node.metadata),
            valid_from=format_timestamp(node.valid_from),
            valid_to=format_timestamp(node.valid_to),
            supersedes=node.supersedes.public_id if node.supersedes else None,
            **subclass_fields,
        )


class EdgeResponse(ResponseModel):
    id: str = Field(validation_alias="public_id")
    source: str = Field(validation_alias="source_name")
    target: str = Field(validation_alias="target_name")
    type: str
    metadata: Annotated[JsonObject, BeforeValidator(json.loads)]


class ReceiptResponse(ResponseModel):
    id: str
    account: int
    sequence: int
    created_at: IsoTimestamp
    actor: str
    action: str
    decision: Literal["allow", "deny"]
    reason: str
    genome_id: str
    graph_revision: int
    flooded: int = Field(description="Denials since the previous receipt that have no receipt.")
    model: str = Field(default=UNSET, description="The language model, if one was used.")
    salt: str
    request_hash: str
    reply_hash: str
    previous_id: str
    previous_hash: str
    key_id: str
    hash: str
    signature: str


class WriteResponse(ResponseModel):
    """The pipeline adds these fields after the handler has returned."""

    receipt: ReceiptResponse = UNSET
    warnings: list[str] = UNSET


class NodeCreated(WriteResponse):
    node: NodeResponse
    created: bool


class NodeUpdated(WriteResponse):
    node: NodeResponse
    updated: bool = True


class EdgeCreated(WriteResponse):
    edge: EdgeResponse
    created: bool


class Deleted(WriteResponse):
    deleted: bool = True


class BulkWritten(WriteResponse):
    nodes_created: int
    edges_created: int
    unchanged: int
    generated_ids: list[str] = Field(description="For the nodes without an id, in request order.")


class NodeEdges(ResponseModel):
    node_id: str
    count: int
    edges: list[EdgeResponse]


class NodeSearchResponse(ResponseModel):
    query: str
    limit: int
    count: int
    results: list[NodeResponse]


class NodeVersion(NodeResponse):
    superseded_by: list[str]
    current: bool


class NodeHistory(ResponseModel):
    node_id: str
    count: int
    history: list[NodeVersion]


class DocumentResponse(ResponseModel):
    id: str = Field(validation_alias="public_id")
    name: str
    passages: int = Field(validation_alias="passage_count")
    created_at: datetime
    updated_at: datetime


class DocumentQueued(WriteResponse):
    id: str = Field(description="The job's id, for /api/jobs/{id}.")
    kind: str
    state: str
    document_id: str


class DocumentDeleted(Deleted):
    passages: int


# A source is read from the client's metadata, in which any part may be a string or a number.
SourcePart = str | int | float | None


class NodeSource(ResponseModel):
    document: SourcePart
    heading: SourcePart
    page: SourcePart
    speaker: SourcePart
    time: SourcePart = Field(description="When it was said, or the offset in a recording.")
    line: SourcePart = UNSET
    start_seconds: SourcePart = UNSET
    end_seconds: SourcePart = UNSET
    machine_read: bool | SourcePart = Field(default=UNSET, description="The text is from OCR.")
    edited: bool = Field(default=UNSET, description="The passage was changed after ingestion.")


class NodeQuote(ResponseModel):
    node_id: str
    quote: str
    type: str
    valid_from: IsoTimestamp | None
    valid_to: IsoTimestamp | None
    source: NodeSource | None


class NodeCitation(NodeQuote):
    why: str
    score: float


class MemoryAnswer(NodeQuote):
    text: str = Field(description="A span of `quote`, the whole block, or the node's date.")
    support: float = Field(description="The probability that it is correct.")
    date: IsoTimestamp | None = Field(description="When it was said, or became true.")
    from_date: bool = Field(description="`text` is the node's date, because the node names none.")


class ComposedSentence(ResponseModel):
    text: str
    node_id: str = Field(description="The first of `node_ids`.")
    node_ids: list[str]


class ComposedAnswer(ResponseModel):
    text: str
    sentences: list[ComposedSentence]
    model: str


class GenomeReference(ResponseModel):
    id: str
    version: str


class InterpretResponse(ResponseModel):
    interpretation: str
    confidence: float
    grounding: float
    citations: list[NodeCitation]
    unmatched_terms: list[str]
    answer: MemoryAnswer | None = UNSET
    abstained: str | None = Field(default=UNSET, description="Why `answer` is null.")
    conflicting: list[MemoryAnswer] = Field(default=UNSET, description="Newest first.")
    carried_terms: list[str] = UNSET
    resolved_question: str = Field(default=UNSET, description="`text` with its pronoun replaced.")
    ignored: list[str] = Field(description="The request's unknown fields, which had no effect.")
    genome: GenomeReference
    composed: ComposedAnswer | None = UNSET
    engine: str = UNSET
    fallback_reason: str | None = UNSET


class GenomeResponse(GenomeReference, extra="allow"):
    schema_version: str
    name: str
    parents: list[str]
    created_at: str
    authority: JsonObject
    invariants: list[object]
    capabilities: list[JsonObject]
    signatures: list[JsonObject]
    verified: bool
    allowed_actions: list[str]


class ConsentResponse(ResponseModel):
    state: Literal["active", "paused", "stopped"]
    signal: Literal["resume", "pause", "stop"]
    changed_at: datetime


class ConsentUpdated(ConsentResponse, WriteResponse):
    pass


# MCP tools. The field names are those of the reference memory server.


class StoredEntity(DatedEntity):
    superseded_by: list[str] = UNSET
    current: bool = Field(default=UNSET, description="False if it is not valid now.")


class EntitiesResult(ResponseModel):
    entities: list[StoredEntity]
    warnings: list[str] = UNSET


class RelationsResult(ResponseModel):
    relations: list[Relation]


class GraphPage(RelationsResult, EntitiesResult):
    totalEntities: int = UNSET
    nextCursor: str = UNSET
    note: str = UNSET


class AddedObservations(ResponseModel):
    entityName: str
    addedObservations: list[str]


class ObservationsResult(ResponseModel):
    results: list[AddedObservations]


class DeletionResult(ResponseModel):
    success: bool = True
    message: str


class IngestResult(ResponseModel):
    id: str
    name: str
    passages: int
    added: int
    removed: int
    notes: list[str]
