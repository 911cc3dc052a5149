"""Idempotency keys: a repeated write returns the stored response and has no effect."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from core.errors import Conflict, Gone, InvalidRequest
from oi_app.json_encoding import encode_compact
from oi_app.models import Graph, StoredReply
from oi_app.services.graph import locate

MAX_KEY_LENGTH = 255


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def extract_key_hash(request: dict[str, Any]) -> str | None:
    """Remove the request's key and return its hash: a key is the user's text too."""
    key = request.pop("idempotency_key", None)
    if key is None:
        return None
    if not isinstance(key, str) or not 0 < len(key) <= MAX_KEY_LENGTH:
        raise InvalidRequest.from_field(
            "idempotency_key", f"Give text of 1 to {MAX_KEY_LENGTH} characters."
        )
    return _hash(key.encode())


def load_response(graph: Graph, key: str, request: bytes) -> tuple[dict[str, Any], int] | None:
    stored = StoredReply.objects.filter(graph=graph, key_hash=key).first()
    if stored is None:
        return None
    if not stored.body:
        raise Gone(
            "The write with this idempotency_key was made, and a node that it named has since "
            "been erased. Use a new key to write again."
        )
    if stored.request_hash != _hash(request):
        problem = "It was used for a different request. Use a new key for each write."
        raise Conflict(f"idempotency_key: {problem}", fields={"idempotency_key": [problem]})
    return json.loads(stored.body), stored.status


def store_response(
    graph: Graph, key: str, request: bytes, *, body: object, status: int, names: Iterable[str]
) -> None:
    stored = StoredReply.objects.create(
        graph=graph,
        key_hash=key,
        request_hash=_hash(request),
        status=status,
        body=encode_compact(body),
    )
    stored.nodes.add(*(pk for pk, _ in locate(graph, names).values()))
