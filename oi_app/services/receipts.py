"""Appending to an account's chain of receipts, reading it and checking it."""

import json
import secrets
import uuid
from collections.abc import Iterator
from typing import Any

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from core.accounts import Caller
from core.database import open_snapshot
from oi_app.bulk_sql import insert, to_database_time
from oi_app.governance import receipts as rules
from oi_app.governance.receipts import Entry
from oi_app.models import Chain, Receipt
from oi_app.records import format_timestamp
from oi_app.services import keys

HEAD_FIELDS = ("length", "last_id", "hash", "key_id", "signature")
# The fields that are the same in a row and in JSON.
SCALAR_FIELDS = (
    *("sequence", "actor", "action", "decision", "reason", "genome_id", "graph_revision"),
    *("flooded", "salt", "request_hash", "reply_hash", "previous_id", "previous_hash"),
    *("key_id", "hash", "signature"),
)
COLUMNS = ", ".join(["id", "account_id", "created_at", "model", *SCALAR_FIELDS])


def append_receipt(
    caller: Caller,
    *,
    action: str,
    reason: str,
    genome_id: str,
    graph_revision: int,
    request: bytes,
    reply: bytes,
    model: str = "",
) -> Entry:
    """Record one decision: a denial if there is a `reason`. SQL, as every answer waits for it."""
    key, known, account = keys.get_signing_key(), keys.get_receipt_keys(), caller.account.pk
    id, salt = uuid.uuid4(), secrets.token_hex(16)
    facts = {
        "id": str(id),
        "actor": caller.actor,
        "action": action,
        "decision": "deny" if reason else "allow",
        "reason": reason,
        "genome_id": genome_id,
        "graph_revision": graph_revision,
        "salt": salt,
        "request_hash": rules.compute_salted_hash(salt, request),
        "reply_hash": rules.compute_salted_hash(salt, reply),
    } | _build_model_field(model)
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        *stored, flooded = _lock_head(cursor, account)
        now = timezone.now()
        receipt, head = rules.build_next_receipt(
            facts | {"created_at": format_timestamp(now), "flooded": flooded},
            dict(zip(HEAD_FIELDS, stored, strict=True), account=account),
            key,
            known,
        )
        row = [id.hex, account, to_database_time(now), model, *map(receipt.get, SCALAR_FIELDS)]
        insert(Receipt, COLUMNS, [row])
        cursor.execute(
            f"UPDATE oi_app_chain SET {' = %s, '.join(HEAD_FIELDS)} = %s, flooded = 0 "
            "WHERE account_id = %s",
            [*map(head.get, HEAD_FIELDS), account],
        )
    return receipt


def _build_model_field(model: str) -> Entry:
    # Left out where there is none, so that a receipt from before there were any hashes as it did.
    return {"model": model} if model else {}


def _lock_head(cursor: Any, account: int) -> tuple[Any, ...]:
    lock = " FOR UPDATE" if connection.features.has_select_for_update else ""
    query = (
        f"SELECT {', '.join(HEAD_FIELDS)}, flooded FROM oi_app_chain WHERE account_id = %s{lock}"
    )
    cursor.execute(query, [account])
    if not (rows := cursor.fetchall()):
        Chain.objects.get_or_create(account_id=account)
        return _lock_head(cursor, account)
    return rows[0]


def count_suppressed_denial(account: User) -> None:
    """Count a refusal that gets no receipt of its own."""
    if not Chain.objects.filter(account=account).update(flooded=F("flooded") + 1):
        Chain.objects.get_or_create(account=account)
        count_suppressed_denial(account)


def query_receipts(account: User) -> QuerySet[Receipt]:
    return Receipt.objects.filter(account=account)


def serialize_receipt(receipt: Receipt) -> Entry:
    return {
        "id": str(receipt.id),
        "account": receipt.account_id,
        "created_at": format_timestamp(receipt.created_at),
        **_build_model_field(receipt.model),
    } | {field: getattr(receipt, field) for field in SCALAR_FIELDS}


def get_chain_head(account: User) -> Entry | None:
    return (
        Chain.objects.filter(account=account, length__gt=0).values("account", *HEAD_FIELDS).first()
    )


def get_chain_checkpoint(account: User) -> Entry | None:
    stored = Chain.objects.filter(account=account).values_list("checkpoint", flat=True).first()
    try:
        return dict(json.loads(stored)) if stored else None
    except ValueError, TypeError:
        return {}


def iter_chain_receipts(account: User) -> Iterator[Entry]:
    return map(serialize_receipt, query_receipts(account).order_by("sequence").iterator())


def verify_stored_chain(account: User, kept: Entry | None = None) -> int:
    """The number of the account's receipts. Raises BrokenChain."""
    with open_snapshot():
        head, checkpoint = get_chain_head(account), get_chain_checkpoint(account)
        return rules.verify(
            iter_chain_receipts(account), head, keys.get_receipt_keys(), kept, checkpoint
        )
