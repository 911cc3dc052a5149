"""What other apps remember and recall, through `core.memory`."""

import hashlib
import json
import uuid
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from core.accounts import Caller
from core.errors import ModelUnavailable
from core.memory import Decision, RetrievedNode, StoreResult
from core.nlp.embeddings import embedder
from oi_app.governance import actions
from oi_app.governance.cif import mask_secrets
from oi_app.graph import sources
from oi_app.models import Graph, Node
from oi_app.records import NodeRecord
from oi_app.retrieval.fields import classify_fields
from oi_app.retrieval.snippets import select_snippet
from oi_app.schemas.requests import InterpretRequest
from oi_app.services import answers, indexing, interpretation, nodes
from oi_app.services.graph import load_nodes_by_id
from oi_app.services.pipeline import Call, Operation, Reply

NODE_TYPE = "decision"

QuotedMatch = dict[str, Any]


def store_decisions(
    caller: Caller, origin: str, title: str, decisions: Sequence[Decision]
) -> StoreResult:
    request = {"origin": origin, "title": title, "decisions": list(map(asdict, decisions))}
    body = Operation(actions.BULK, _handle_store)(caller, request).body
    return StoreResult(**body["remembered"])


def _handle_store(call: Call) -> Reply:
    origin, decisions = call.request["origin"], call.request["decisions"]
    prefix = f"{NODE_TYPE}-{hashlib.sha256(origin.encode()).hexdigest()[:12]}-"
    earlier = nodes.query_nodes(call.graph).filter(public_id__startswith=prefix, valid_to=None)
    left = {node.public_id: nodes.serialize_node(node) for node in earlier.order_by("pk")}

    def claim_existing_id(part: str, name: str, expected: str) -> str | None:
        id = next(
            (id for id, node in left.items() if _has_field_value(node[part], name, expected)), None
        )
        return id and left.pop(id)["id"]

    # By its words first: a later version may have renumbered a decision that still stands.
    ids = [claim_existing_id("data", "text", each["text"]) for each in decisions]
    shared = {"origin": origin, "source": {"document": call.request["title"]}}
    records = []
    for index, each in enumerate(decisions):
        metadata = dict(each["metadata"]) | shared | {"key": each["key"]}
        if id := ids[index]:
            if json.loads(nodes.find_node(call.graph, id).metadata) != metadata:
                nodes.update_node(call.change, id, {"metadata": metadata})
            continue
        ids[index] = prefix + uuid.uuid4().hex[:12]
        record = NodeRecord(
            id=ids[index],
            type=NODE_TYPE,
            data={"text": each["text"]},
            metadata=metadata,
            valid_from=call.change.now,
            supersedes=claim_existing_id("metadata", "key", each["key"]),
        )
        records.append(record)
    nodes.add_nodes(call.change, records)
    for id in left:
        nodes.update_node(call.change, id, {"valid_to": call.change.now})
    indexing.enable_embedding(call.account.pk)
    superseded = sum(1 for record in records if record.supersedes)
    counts = {"added": len(records) - superseded, "superseded": superseded, "retired": len(left)}
    return Reply({"remembered": {"node_ids": ids, "unchanged": len(ids) - len(records)} | counts})


def _has_field_value(fields: object, name: str, expected: str) -> bool:
    return isinstance(fields, dict) and fields.get(name) == expected


def search_memory(
    caller: Caller, texts: Sequence[str], limit: int, skip_origin: str
) -> list[list[RetrievedNode]]:
    def find_nearest(graph: Graph, text: str) -> list[QuotedMatch]:
        retrieval = "hybrid" if embedder.get_or_none() else "lexical"
        result = _retrieve(graph, text, skip_origin, retrieval=retrieval, limit=limit)
        return [
            each.to_citation_fields(quotation)
            | {"node_id": each.node_id, "score": round(each.similarity, 3), "quote": quotation}
            for each in result.ranked[:limit]
            for quotation in [
                select_snippet(classify_fields(json.loads(each.data)), result.bm25.weights)
            ]
        ]

    return _run_governed_search(caller, texts, find_nearest)


def answer_questions(
    caller: Caller, questions: Sequence[str], skip_origin: str
) -> list[RetrievedNode | None]:
    def answer(graph: Graph, text: str) -> list[QuotedMatch]:
        try:
            # The first ranking's best are read by the relevance model in any case.
            result = _retrieve(graph, text, skip_origin, answer=True, rerank=False, distinct=False)
            reply = answers.answer(mask_secrets(text), result.ranked, result.excerpts)
        except ModelUnavailable:
            return []
        settled = reply["answer"] and not reply["conflicting"]
        return [reply["answer"] | {"score": reply["answer"]["support"]}] if settled else []

    return [next(iter(result), None) for result in _run_governed_search(caller, questions, answer)]


def _retrieve(graph: Graph, text: str, skip: str, **options: Any) -> interpretation.RetrievalResult:
    request = InterpretRequest(text="-", expand=0, **options)
    question = interpretation.parse_query(text)
    return interpretation.retrieve(graph, question, request, skip, wait_for_embeddings=True)


def _run_governed_search(
    caller: Caller, texts: Sequence[str], find: Callable[[Graph, str], list[QuotedMatch]]
) -> list[list[RetrievedNode]]:
    def search_texts(call: Call) -> Reply:
        is_empty = not Node.objects.filter(graph_id=call.graph.pk).exists()
        matches_by_text = [
            [] if is_empty else find(call.graph, text) for text in call.request["texts"]
        ]
        stored = load_nodes_by_id(
            call.graph, (each["node_id"] for some in matches_by_text for each in some)
        )
        # A node that was erased meanwhile is left out.
        recalled = [
            [
                _serialize_match(each, stored[each["node_id"]])
                for each in some
                if each["node_id"] in stored
            ]
            for some in matches_by_text
        ]
        return Reply({"recalled": recalled})

    body = Operation(actions.RECALL, search_texts)(caller, {"texts": list(texts)}).body
    return [[RetrievedNode(**each) for each in some] for some in body["recalled"]]


def _serialize_match(match: QuotedMatch, node: Node) -> dict[str, Any]:
    origin = json.loads(node.metadata).get("origin") if node.type == NODE_TYPE else None
    return {
        "node_id": node.public_id,
        "quote": match["quote"],
        "source": mask_secrets(sources.format_source(match)),
        "origin": origin if isinstance(origin, str) else "",
        "score": match["score"],
        "answer": match.get("text", ""),
        "heading": str((match["source"] or {}).get("heading") or ""),
    }
