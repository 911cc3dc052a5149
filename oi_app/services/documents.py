"""Documents in a memory: storing, listing and erasing them, each through governance."""

import itertools
import json
import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePath
from typing import Any

from django.db import connection
from django.db.models import Count, QuerySet

from core import documents as formats
from core.accounts import Caller
from core.errors import InvalidRequest, ModelUnavailable, NotFound, SoundingsError, TooLarge
from core.jobs.definitions import define_job
from core.jobs.execution import JobContext
from core.jobs.models import Job, Upload
from core.jobs.services import delete_jobs
from core.jobs.uploads import discard_uploads
from core.limits import MAX_BULK_BODY_BYTES
from core.schemas import validate_request
from oi_app.bulk_sql import build_in_clause, iter_batches, to_database_time
from oi_app.governance import actions
from oi_app.graph import passages
from oi_app.json_encoding import encode_compact
from oi_app.models import Document, Edge, Graph, Node
from oi_app.records import EdgeRecord, NodeRecord
from oi_app.schemas.requests import DocumentWrite
from oi_app.schemas.responses import DocumentDeleted, DocumentQueued, DocumentResponse
from oi_app.services import conversations, corrections, edges, indexing, nodes
from oi_app.services.graph import GraphTransaction, load_nodes_by_id
from oi_app.services.pipeline import Call, Operation, Reply, enforce_governance

log = logging.getLogger("soundings.documents")

SUBMIT = replace(actions.IMPORT, byte_limit=MAX_BULK_BODY_BYTES)


@dataclass(frozen=True)
class ParsedDocument:
    """A file, ready to be stored."""

    name: str
    digest: str
    records: list[NodeRecord]
    notes: Sequence[str] = ()
    path: str = ""
    # Whether it may overwrite an unrelated document of the same name.
    overwrite: bool = False
    # Whether its passages follow the stored ones, instead of replacing them.
    append: bool = False


def read(
    name: str,
    content: bytes,
    *,
    suffix: str = "",
    path: str = "",
    encoding: str | None = None,
    use_ocr: bool = False,
) -> ParsedDocument:
    """The format is that of `suffix` (an uploaded file's), else of `name`, else Markdown."""
    name_suffix = PurePath(name).suffix
    if name_suffix.lower() not in formats.SUFFIXES:
        name_suffix = ""
    suffix = suffix if suffix.lower() in formats.SUFFIXES else name_suffix or ".md"
    read_as = name.removesuffix(name_suffix) + suffix
    try:
        document = formats.read_document(read_as, content, encoding=encoding, use_ocr=use_ocr)
        records = list(passages.build_records(name, document))
    except (formats.UnreadableDocument, TooLarge) as error:
        raise type(error)(error.message.replace(read_as, name, 1)) from None
    except SoundingsError:
        raise
    except Exception as error:
        # A parser's crash on one file must not abort the other files of a directory.
        log.warning("document parser failed", exc_info=True)
        message = f"{name}: The parser failed with {type(error).__name__}."
        raise formats.UnreadableDocument(message) from error
    return ParsedDocument(name, passages.hash_content(content), records, document.notes, path)


def store_documents(caller: Caller, files: Sequence[ParsedDocument]) -> list[dict[str, Any]]:
    """Store them all or none, under one receipt. The caller goes on to `embed`."""

    def store(call: Call) -> Reply:
        return Reply({"documents": [_store(call, each) for each in files]}, embeds_itself=True)

    request = {"sha256": [each.digest for each in files]}
    return Operation(actions.IMPORT, store)(caller, request).body["documents"]


def _store(call: Call, file: ParsedDocument) -> dict[str, Any]:
    change, ids = call.change, [str(record.id) for record in file.records]
    # An append keeps the digest, so that `ingest` of the unchanged file does not undo it.
    digest = {} if file.append else {"digest": file.digest}
    document, _ = Document.objects.update_or_create(
        graph=call.graph,
        public_id=passages.derive_document_id(file.name),
        defaults={"name": file.name, "updated_at": change.now}
        | digest
        | ({"path": file.path} if file.path else {}),
    )
    stored_ids = set(document.passages.values_list("public_id", flat=True))
    if file.append:
        added = _append_passages(change, document, file.records)
        counts = {"passages": len(stored_ids) + added, "added": added, "removed": 0}
        return {"id": document.public_id, "name": file.name, **counts, "notes": list(file.notes)}
    removed_ids, notes = stored_ids.difference(ids), list(file.notes)
    if removed_ids:
        call.require_action(actions.ERASE_NODE)
        if not file.overwrite:
            corrections.require_correction(document, file.records)
    added = sum(_upsert_passages(change, document, batch) for batch in iter_batches(file.records))
    if removed_ids:
        added_ids = set(ids) - stored_ids
        if count := corrections.migrate_links(
            change, document, removed_ids, file.records, added_ids
        ):
            notes.append(f"Edges deleted with passages that are no longer in the file: {count:,}.")
        nodes.erase_nodes(change, removed_ids)
    _join(change, document, ids)
    counts = {"passages": len(ids), "added": added, "removed": len(removed_ids)}
    return {"id": document.public_id, "name": file.name, **counts, "notes": notes}


def _append_passages(
    change: GraphTransaction, document: Document, records: list[NodeRecord]
) -> int:
    """Add `records` after the document's last passage, and return how many were new.

    A turn with the text and time of a stored one is a retry. One without a time is dated now.
    """
    stored = list(document.passages.order_by("pk").values_list("public_id", "valid_from"))
    base_ids = {id: passages.strip_repeat_suffix(id) for id, _ in stored}
    stored_turns = {(base_ids[id], time) for id, time in stored if time}
    linked = document.passages.filter(edges_out__type=passages.NEXT_EDGE_TYPE)
    last = document.passages.exclude(pk__in=linked).order_by("pk").last()
    used_ids, new_records = set(base_ids), []
    for record in records:
        base_id = passages.strip_repeat_suffix(str(record.id))
        if (base_id, record.valid_from) in stored_turns:
            continue
        numbered_ids = (f"{base_id}-{number}" for number in itertools.count(2))
        id = next(each for each in itertools.chain([base_id], numbered_ids) if each not in used_ids)
        used_ids.add(id)
        # A line of the appended text is not a line of the document.
        source = {k: v for k, v in record.metadata["source"].items() if not k.startswith("line")}
        fields = {"valid_from": record.valid_from or change.now, "metadata": {"source": source}}
        new_records.append(record.model_copy(update={"id": id, **fields}))
    for batch in iter_batches(new_records):
        _upsert_passages(change, document, batch)
    ids = [*([last.public_id] if last else []), *(str(record.id) for record in new_records)]
    _link_passages(change, pairwise(ids))
    return len(new_records)


def _upsert_passages(
    change: GraphTransaction, document: Document, records: list[NodeRecord]
) -> int:
    """Insert new passages, and update the source location of moved ones."""
    stored = load_nodes_by_id(change.graph, (str(record.id) for record in records))
    kept = {id: node for id, node in stored.items() if not node.placeholder}
    new = nodes.add_nodes(change, [record for record in records if record.id not in kept])
    moved = []
    for record in records:
        if node := kept.get(str(record.id)):
            metadata = encode_compact(json.loads(node.metadata) | record.metadata)
            start = record.valid_from or node.valid_from
            if (metadata, start) != (node.metadata, node.valid_from):
                moved.append(
                    (metadata, to_database_time(start), change.allocate_revision(), node.pk)
                )
    adopted = [(document.pk, change.graph.pk, record.id) for record in new]
    adopted += [(document.pk, change.graph.pk, id) for id, n in kept.items() if not n.document_id]
    with connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE oi_app_node SET metadata = %s, valid_from = %s, revision = %s WHERE id = %s",
            moved,
        )
        cursor.executemany(
            "UPDATE oi_app_node SET document_id = %s WHERE graph_id = %s AND public_id = %s",
            adopted,
        )
    return len(new)


def _join(change: GraphTransaction, document: Document, ids: list[str]) -> None:
    within = Edge.objects.filter(
        source__document=document, target__document=document, type=passages.NEXT_EDGE_TYPE
    )
    stored = {
        (a, b): pk
        for pk, a, b in within.values_list("pk", "source__public_id", "target__public_id")
    }
    new = [pair for pair in pairwise(ids) if stored.pop(pair, None) is None]
    obsolete = within.filter(
        corrections.GENERATED_EDGE, pk__in=build_in_clause(list(stored.values()))
    )
    edges.remove_edges(change, list(obsolete.values_list("pk", flat=True)))
    _link_passages(change, new)


def _link_passages(change: GraphTransaction, id_pairs: Iterable[tuple[str, str]]) -> None:
    for batch in iter_batches(id_pairs):
        edges.add_edges(
            change, [EdgeRecord(source=a, target=b, type=passages.NEXT_EDGE_TYPE) for a, b in batch]
        )


def group_imported_passages(change: GraphTransaction, records: Sequence[NodeRecord]) -> None:
    """Gather imported passages into the documents that they were exported from."""
    by_name: dict[str, list[str]] = {}
    for record in records:
        source = record.metadata.get("source") if record.type == passages.NODE_TYPE else None
        name = source.get("document") if isinstance(source, dict) else None
        if isinstance(name, str) and str(record.id).startswith(
            f"{passages.derive_document_id(name)}-"
        ):
            by_name.setdefault(name, []).append(str(record.id))
    for name, ids in by_name.items():
        document, _ = Document.objects.get_or_create(
            graph=change.graph, public_id=passages.derive_document_id(name), defaults={"name": name}
        )
        Node.objects.filter(graph=change.graph, public_id__in=ids).update(document=document)


def embed(account_id: int, advance: Callable[[int], None]) -> str:
    """Embed pending nodes. Return a warning if the model is unavailable."""
    try:
        for count in indexing.prepare_embedding(account_id)[1]:
            advance(count)
    except ModelUnavailable as error:
        return f"Nothing was embedded, so only words are matched. {error.message}"
    return ""


@define_job("ingest", "Ingest a document")
def ingest(
    run: JobContext, stored: dict[str, Any] | None = None, suffix: str = "", **flags: bool
) -> dict[str, Any]:
    account, outcome = run.caller.account, stored or _store_upload(run, suffix, flags)
    backlog_size, _ = indexing.prepare_embedding(account.pk)
    run.report_progress(run.done, run.done + backlog_size)
    note = embed(account.pk, lambda count: run.report_progress(run.done + count))
    return outcome | {"notes": [*outcome["notes"], *filter(None, [note])]}


def _store_upload(run: JobContext, suffix: str, flags: dict[str, Any]) -> dict[str, Any]:
    file = replace(read(run.name, run.read_upload(), suffix=suffix, use_ocr=True), **flags)
    with run.commit_step():
        try:
            [outcome] = store_documents(run.caller, [file])
        except SoundingsError as error:
            # Raised here, it would undo its own receipt.
            store_error = error
        else:
            run.save_checkpoint(stored=outcome)
            return outcome
    raise store_error


def build_submit_operation(upload: bytes | None = None, filename: str = "") -> Operation:
    """The operation that queues a document: an upload with its `name`, or `name` and `content`."""

    def submit(call: Call) -> Reply[DocumentQueued]:
        fields = call.request
        if upload is not None:
            flags = {name: fields.get(name, False) for name in ("replace", "append")}
            fields = {"name": fields["name"], "content": "", **flags}
        request = validate_request(DocumentWrite, fields)
        content = request.content.encode() if upload is None else upload
        if not content.strip():
            raise InvalidRequest.from_field("content" if upload is None else "file", "It is empty.")
        id = passages.derive_document_id(request.name)
        arguments = {
            "suffix": PurePath(filename).suffix,
            "overwrite": request.replace,
            "append": request.append,
        }
        queued = ingest.submit(
            call.caller, arguments, name=request.name, upload=content, topic=_format_job_topic(id)
        )
        # Not its name, which a stored reply would keep past its erasure.
        body = DocumentQueued(
            id=str(queued.pk), kind=queued.kind, state=queued.state, document_id=id
        )
        return Reply(body, 202, embeds_itself=True)

    return Operation(SUBMIT, submit)


def ingest_text(caller: Caller, request: DocumentWrite) -> dict[str, Any]:
    """Store a text now, and leave its embedding to a job."""
    if len(encoded := request.content.encode(errors="replace")) > MAX_BULK_BODY_BYTES:
        raise InvalidRequest.from_field(
            "content", "It is past the limit of 16 MiB. Upload it as a file."
        )
    file = replace(read(request.name, encoded), overwrite=request.replace, append=request.append)
    [outcome] = store_documents(caller, [file])
    indexing.update_index(caller.account.pk)
    indexing.enable_embedding(caller.account.pk)
    indexing.schedule_embedding(caller.account.pk)
    return outcome


def _format_job_topic(id: str) -> str:
    return f"memory document {id}"


def query_documents(graph: Graph) -> QuerySet[Any]:
    return Document.objects.filter(graph_id=graph.pk).annotate(passage_count=Count("passages"))


def _list_candidate_ids(id_or_name: str) -> list[str]:
    return [id_or_name, passages.derive_document_id(id_or_name)]


def _build_not_found_error() -> NotFound:
    return NotFound("This account has no document with that id or name.")


@enforce_governance(actions.READ)
def get_document(call: Call) -> Reply[DocumentResponse]:
    """Read a document's record, by its id or its name."""
    matches = query_documents(call.graph).filter(
        public_id__in=_list_candidate_ids(call.request["id"])
    )
    if (document := matches.order_by("pk").first()) is None:
        raise _build_not_found_error()
    return Reply(DocumentResponse.model_validate(document))


@enforce_governance(actions.ERASE_NODE)
def erase_document(call: Call) -> Reply[DocumentDeleted]:
    """Erase a document with its passages, and any job that was to store it."""
    for id in _list_candidate_ids(call.request["id"]):
        has_jobs = Job.objects.filter(account=call.account, topic=_format_job_topic(id)).exists()
        if has_jobs or Document.objects.filter(graph=call.graph, public_id=id).exists():
            return Reply(DocumentDeleted(passages=_erase(call.change, id)))
    raise _build_not_found_error()


@enforce_governance(actions.ERASE_NODE)
def erase_documents(call: Call) -> Reply:
    return Reply({"passages": sum(_erase(call.change, id) for id in call.request["ids"])})


def _erase(change: GraphTransaction, id: str) -> int:
    document = Document.objects.filter(graph=change.graph, public_id=id)
    ids = Node.objects.filter(document__in=document).values_list("public_id", flat=True)
    count = sum(nodes.erase_nodes(change, batch) for batch in iter_batches(list(ids)))
    conversations.erase_conversation_terms(change.graph, document.values_list("name", flat=True))
    document.delete()
    delete_jobs(change.account, _format_job_topic(id))
    discard_uploads(change.account.pk, [Upload.Purpose.PREVIEW])
    return count
