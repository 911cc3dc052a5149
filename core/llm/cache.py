"""A per-account cache of model responses.

A call reserves an empty row and stores its response only there. `clear_account` deletes those
rows too, so a reply that was in flight during an erasure has nowhere to be kept.
"""

import hashlib
import json
import uuid
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from core.llm.prompts import Prompt
from core.models import CachedReply

CACHE_TTL = timedelta(days=30)

Reservation = QuerySet[CachedReply]


def _compute_cache_key(model: str, prompt: Prompt[Any]) -> str:
    key_parts = [model, prompt.topic, prompt.system, prompt.user, prompt.schema.model_json_schema()]
    return hashlib.sha256(json.dumps(key_parts).encode()).hexdigest()


def get_response(account: User, model: str, prompt: Prompt[Any]) -> str | None:
    entries = CachedReply.objects.filter(
        account=account,
        digest=_compute_cache_key(model, prompt),
        created_at__gt=timezone.now() - CACHE_TTL,
    )
    return entries.values_list("reply", flat=True).first()


def reserve_entry(account: User, prompt: Prompt[Any]) -> Reservation:
    row = CachedReply.objects.create(account=account, topic=prompt.topic, digest=uuid.uuid4().hex)
    return CachedReply.objects.filter(pk=row.pk, reply="")


def store_response(
    account: User, reservation: Reservation, model: str, prompt: Prompt[Any], text: str
) -> None:
    digest, account_entries = (
        _compute_cache_key(model, prompt),
        CachedReply.objects.filter(account=account),
    )
    # A concurrent identical call may store its response first.
    with suppress(IntegrityError), transaction.atomic():
        (
            account_entries.filter(digest=digest)
            | account_entries.filter(created_at__lte=timezone.now() - CACHE_TTL)
        ).delete()
        reservation.update(digest=digest, reply=text)


def clear_account(account: User, *topics: str) -> None:
    """Delete the account's cached responses and reservations for `topics`."""
    entries = CachedReply.objects.filter(account=account.pk, topic__in=topics)
    entries.delete()
    # Until the withdrawal commits, other requests still read the words and may begin a call.
    transaction.on_commit(lambda: entries.all().delete(), robust=True)
