"""A memory as a file: Soundings' own JSON Lines, or the reference MCP server's memory.jsonl."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Literal

from django.db import transaction

from core.accounts import Caller
from core.database import open_snapshot
from core.errors import Conflict, InvalidRequest, SoundingsError
from core.schemas import validate_request
from oi_app.bulk_sql import iter_batches
from oi_app.governance import actions
from oi_app.graph.entities import Entity, Relation
from oi_app.models import Edge, Graph
from oi_app.records import EdgeRecord, NodeRecord, format_timestamp
from oi_app.schemas.responses import EdgeResponse
from oi_app.services import documents, edges, entities, indexing, nodes, supersession
from oi_app.services.graph import GraphTransaction, load_nodes_by_id, locate
from oi_app.services.json_lines import Line, read_json_lines, write_json_lines
from oi_app.services.pipeline import Call, Operation, Reply

Format = Literal["soundings", "mcp"]


@dataclass
class _NumberedRecords[R]:
    """Records, with the lines that they came from."""

    records: list[R] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)

    def add(self, line: int, record: R) -> None:
        self.records.append(record)
        self.lines.append(line)

    def format_location(self, position: int) -> str:
        return f"Line {self.lines[position]}: "


def _parse_record(line: dict[str, Any]) -> NodeRecord | EdgeRecord | Entity:
    untyped = {key: value for key, value in line.items() if key != "type"}
    if line.get("type") == "entity" and ("entityType" in line or not line.keys() & {"id", "data"}):
        return validate_request(Entity, untyped)
    if line.get("type") == "relation" and ("relationType" in line or "id" not in line):
        return validate_request(Relation, untyped).to_record()
    if line.keys() & {"entityType", "relationType"}:
        raise InvalidRequest.from_field("type", 'It must be exactly "entity" or "relation".')
    if line.keys() & {"from", "source"}:
        return validate_request(EdgeRecord, line)
    return validate_request(NodeRecord, line)


class _Import:
    def __init__(self, change: GraphTransaction, skipped: list[str] | None) -> None:
        self.change, self.skipped = change, skipped
        self.counts: Counter[str] = Counter(nodes=0, edges=0, merged=0, unchanged=0)
        self.successions: dict[str, tuple[str, str]] = {}

    def import_lines(self, lines: list[Line]) -> None:
        stated, joined, named = _NumberedRecords[NodeRecord](), _NumberedRecords[EdgeRecord](), []
        for number, line in lines:
            try:
                record = _parse_record(line)
            except InvalidRequest as error:
                self._reject_line(InvalidRequest(f"Line {number}: {error.message}"))
                continue
            if isinstance(record, Entity):
                named.append((number, record))
            elif isinstance(record, NodeRecord):
                stated.add(number, record)
            else:
                joined.add(number, record)
        new_nodes = nodes.store_nodes(self.change, stated.records, stated.format_location)
        self.successions |= supersession.collect_successions(stated.records, stated.format_location)
        self._merge_entities(named)
        new_edges = edges.add_edges(
            self.change, joined.records, joined.format_location, dangling=True
        )
        self.counts.update(nodes=len(new_nodes), edges=len(new_edges))
        self.counts["unchanged"] += len(stated.lines + joined.lines) - len([*new_nodes, *new_edges])
        documents.group_imported_passages(self.change, new_nodes)

    def _reject_line(self, error: SoundingsError) -> None:
        if self.skipped is None:
            raise error from None
        self.skipped.append(error.message)

    def _merge_entities(self, named: list[tuple[int, Entity]]) -> None:
        """Merge entities by name, because the reference server can write a name twice."""
        located = locate(self.change.graph, (entity.name for _, entity in named))
        known = {name for name, (_, placeholder) in located.items() if not placeholder}
        new, repeated = [], []
        for number, entity in named:
            if entity.name in known:
                repeated.append((number, entity))
            else:
                known.add(entity.name)
                new.append(entity.to_record())
        self.counts["nodes"] += len(nodes.add_nodes(self.change, new))
        stored = load_nodes_by_id(self.change.graph, (entity.name for _, entity in repeated))
        for number, entity in repeated:
            node = stored[entity.name]
            if node.type != entity.entityType:
                problem = (
                    f"Line {number}: {entity.name!r} is already of the type {node.type!r}, not "
                    f"{entity.entityType!r}. Rename one, or give both the same type."
                )
                self._reject_line(Conflict(problem))
                continue
            added = nodes.add_node_observations(self.change, node, entity.observations)
            self.counts["merged" if added else "unchanged"] += 1


def import_memory(caller: Caller, *, file: IO[bytes], skip_damaged: bool = False) -> dict[str, Any]:
    """Load the whole file or none of it, and count its nodes, edges, merged and unchanged lines.

    With `skip_damaged`, lines that cannot be read are left out, and named in `skipped`.
    """
    skipped: list[str] | None = [] if skip_damaged else None

    def load(call: Call) -> Reply:
        loading = _Import(call.change, skipped)
        for lines in iter_batches(read_json_lines(file, skipped)):
            loading.import_lines(lines)
        supersession.link_successors(call.change, loading.successions)
        transaction.on_commit(lambda: indexing.update_index(call.account.pk), robust=True)
        return Reply({**loading.counts, **({"skipped": skipped} if skipped else {})})

    digest = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    file.seek(0)
    return Operation(actions.IMPORT, load)(caller, {"sha256": digest}).body


def _iter_export_records(graph: Graph, format: Format) -> Iterator[dict[str, Any]]:
    for node in nodes.query_nodes(graph).order_by("pk").iterator():
        if format == "mcp":
            yield {"type": "entity"} | entities.serialize_entity(node)
        else:
            yield nodes.serialize_node(node) | {
                # Its successors' lines end it again when they are imported.
                "valid_to": format_timestamp(node.stated_valid_to),
                "created_at": format_timestamp(node.created_at),
                "updated_at": format_timestamp(node.updated_at),
            }
    for edge in edges.annotate_endpoints(Edge.objects.filter(graph_id=graph.pk)).iterator():
        if format == "mcp":
            yield {"type": "relation"} | entities.serialize_relation(edge)
        else:
            yield EdgeResponse.model_validate(edge).model_dump() | {
                "created_at": format_timestamp(edge.created_at)
            }


def write_graph(graph: Graph, path: Path, format: Format = "soundings") -> int:
    with open_snapshot():
        return write_json_lines(
            path, _iter_export_records(graph, format), final_newline=format != "mcp"
        )


def export_memory(caller: Caller, *, path: Path, format: Format = "soundings") -> int:
    """Write the account's memory to a file, and count its lines."""

    def write(call: Call) -> Reply:
        return Reply({"lines": write_graph(call.graph, path, format)})

    return Operation(actions.EXPORT, write)(caller, {"format": format}).body["lines"]
