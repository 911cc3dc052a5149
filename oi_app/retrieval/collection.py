"""Nodes as a search collection. The change log is `Node.revision` and `Tombstone`."""

import json
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from django.db import transaction

from core.nlp.embeddings import MAX_TOKENS
from core.search.collection import Collection, Document
from oi_app.graph.entities import list_observations
from oi_app.graph.sources import extract_source, get_line_map
from oi_app.json_encoding import encode_compact
from oi_app.models import Graph, Node, Revision, Tombstone
from oi_app.models.retrieval import Vector
from oi_app.records import format_timestamp
from oi_app.retrieval.deduplication import hash_tokens
from oi_app.retrieval.terms import VERSION, analyze_text, iter_values

_MAX_TITLE_LENGTH = 200
_UNBOUNDED_MICROSECONDS = 2**62


class NodeCollection(Collection):
    name = "nodes"
    format = f"1 {VERSION}"
    vector_model = Vector
    write_error_code = "GOVERNANCE_INIT_FAILED"

    def get_version(self, account_id: int) -> str:
        graph = Graph.objects.filter(pk=account_id).first()
        return format_version(graph) if graph else ""

    def is_in_history(self, account_id: int, version: str) -> bool:
        number, _, token = version.partition(" ")
        revisions = Revision.objects.filter(graph=account_id)
        return not version or revisions.filter(number=int(number), token=token).exists()

    def list_changed_keys(self, account_id: int, since: str, indexed_keys: object) -> list[int]:
        later = {"graph": account_id, "revision__gt": int(since.partition(" ")[0] or -1)}
        return [
            *Node.objects.filter(**later).values_list("pk", flat=True),
            *Tombstone.objects.filter(**later).values_list("node_pk", flat=True),
        ]

    def load_documents(self, account_id: int, keys: Sequence[int]) -> Iterator[Document]:
        nodes = Node.objects.filter(pk__in=keys, placeholder=False)
        columns = "pk", "public_id", "type", "data", "metadata", "created_at", "valid_from"
        return map(_build_document, nodes.values_list(*columns, "valid_to", named=True))

    @transaction.atomic
    def save_vectors(self, account_id: int, vectors: Mapping[int, Mapping[str, object]]) -> None:
        # The graph's lock keeps a node from being erased between the check and the insert.
        Graph.objects.select_for_update(no_key=True).filter(pk=account_id).exists()
        keys = Node.objects.filter(pk__in=vectors).values_list("pk", flat=True)
        Vector.objects.bulk_create(
            [Vector(node_id=key, graph_id=account_id, **vectors[key]) for key in keys],
            update_conflicts=True,
            unique_fields=["node"],
            update_fields=["model", "digest", "codes"],
        )


NODES = NodeCollection()


def format_version(graph: Graph) -> str:
    return f"{graph.revision} {graph.token}" if graph.revision else ""


def format_path_prefix(path: Sequence[str]) -> str:
    """Return what precedes, in the field `tokens`, the tokens of a value at `path` in `data`."""
    return f"\n{zlib.crc32('.'.join(path).encode()):08x}"


def list_metadata_tags(metadata: Mapping[str, object]) -> list[str]:
    """Values are compared as text, so that a query string can ask for 5 or true."""
    return [f"metadata:{'.'.join(path)}\0{value}" for path, value in iter_values(metadata)]


def to_microseconds(moment: datetime) -> int:
    return (moment - datetime.fromtimestamp(0, UTC)) // timedelta(microseconds=1)


def _build_document(node: Node) -> Document:
    data, metadata = json.loads(node.data), json.loads(node.metadata)
    values = list(iter_values(data))
    analyses = [(path, analyze_text(value)) for path, value in values]
    terms = Counter([term for _, analysis in analyses for term in analysis.terms])
    tokens = [(path, analysis.tokens) for path, analysis in analyses]
    stopwords = {token for _, sequence in tokens for token in sequence}.difference(terms)
    start, end = node.valid_from, node.valid_to
    source = extract_source(node.public_id, metadata, data)
    about = [format_timestamp(start), format_timestamp(end), source, get_line_map(metadata)]
    entity = [node.public_id, node.type, *list_observations(node.public_id, data)]
    # The embedding model reads only the start of a text, so names and titles go first.
    ordered = sorted((value for _, value in values), key=lambda v: len(v) > _MAX_TITLE_LENGTH)
    return Document(
        key=node.pk,
        id=node.public_id,
        term_frequencies=terms,
        length=terms.total(),
        tags=[
            f"type:{node.type.casefold()}",
            f"fingerprint:{hash_tokens(tokens)}",
            *list_metadata_tags(metadata),
            *(f"stopword:{token}" for token in stopwords),
        ],
        numbers={
            "date": to_microseconds(start or node.created_at),
            "valid_from": to_microseconds(start) if start else -_UNBOUNDED_MICROSECONDS,
            "valid_to": to_microseconds(end) if end else _UNBOUNDED_MICROSECONDS,
        },
        texts={
            "type": node.type,
            "data": node.data,
            "about": encode_compact(about) if any(about) else "",
            "tokens": "".join(f"{format_path_prefix(p)} {' '.join(each)} " for p, each in tokens),
            "entity": " ".join(entity).casefold(),
        },
        embedding_text="\n".join(ordered)[: MAX_TOKENS * 16],
    )
