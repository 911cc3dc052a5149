"""Deduplicates form submissions: a repeated POST receives the first one's response.

The duplicate may reach another worker or machine, so requests coordinate through the database.
"""

import base64
import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet
from django.contrib import messages
from django.contrib.messages.storage.base import Message
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import SimpleTemplateResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.safestring import SafeData, mark_safe

from core.errors import Conflict
from core.models import Submission

# How long a response is stored, and how long a duplicate waits for the first request.
DEDUPLICATION_WINDOW = timedelta(seconds=60)
WAIT_TIMEOUT_SECONDS = 45
POLL_INTERVAL_SECONDS = 0.1


def deduplicate_submission(request: HttpRequest, sender: str, view: Callable[[], Any]) -> Any:
    """Call `view`, unless the POST duplicates the sender's last. Call outside a transaction."""
    submission = _serialize_submission(request, sender)
    key = _compute_hmac("key", submission).hex()
    # A response can contain an API key or user text, so only a duplicate can decrypt it.
    cipher = Fernet(base64.urlsafe_b64encode(_compute_hmac("cipher", submission)))
    if stored_response := _claim_or_wait(key, _compute_hmac("sender", sender).hex()):
        return _replay_response(request, json.loads(cipher.decrypt(stored_response)))
    encrypted_response = ""
    try:
        response = view()
        if isinstance(response, SimpleTemplateResponse):
            response.render()
        # Errors and downloads have no side effects, so they may run again.
        if response.status_code < 400 and "Content-Disposition" not in response:
            serialized = _serialize_response(request, response)
            if {level for level, *_ in serialized["messages"]} != {messages.ERROR}:
                encrypted_response = cipher.encrypt(json.dumps(serialized).encode()).decode()
        return response
    finally:
        # The view has committed, so a failure here must not fail the request.
        with suppress(DatabaseError):
            claim = Submission.objects.filter(pk=key)
            claim.update(
                reply=encrypted_response, created_at=timezone.now()
            ) if encrypted_response else claim.delete()


def _compute_hmac(purpose: str, text: str) -> bytes:
    return salted_hmac(f"submission {purpose}", text, algorithm="sha256").digest()


def _serialize_submission(request: HttpRequest, sender: str) -> str:
    """Serialize the parsed form, because the multipart boundary differs between requests."""
    files = []
    for name in request.FILES:
        for file in request.FILES.getlist(name):
            digest = hashlib.sha256()
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
            files.append((name, file.name, digest.hexdigest()))
    return json.dumps([sender, request.get_full_path(), list(request.POST.lists()), files])


def _claim_or_wait(key: str, sender: str) -> str:
    """Return the first request's encrypted response, or "" if this request is the first."""
    # Only the sender's latest submission counts: A, B, A contains no duplicate.
    Submission.objects.filter(sender=sender).exclude(pk=key).exclude(reply="").delete()
    Submission.objects.filter(created_at__lt=timezone.now() - DEDUPLICATION_WINDOW).delete()
    deadline = time.monotonic() + WAIT_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        claim, is_created = Submission.objects.get_or_create(pk=key, defaults={"sender": sender})
        if is_created or claim.reply:
            return claim.reply
        if connection.vendor == "postgresql":
            connection.close()  # Release it to the pool, for the first request.
        time.sleep(POLL_INTERVAL_SECONDS)
    raise Conflict("This form was already submitted and is still being processed. Reload shortly.")


def _serialize_response(request: HttpRequest, response: HttpResponse) -> dict[str, Any]:
    # The browser discards the first response, including its messages cookie.
    pending_messages = [
        (
            message.level,
            message.message,
            isinstance(message.message, SafeData),
            message.extra_tags or "",
        )
        for message in (_drain_messages(request) if "Location" in response else [])
    ]
    _add_messages(request, pending_messages)
    return {
        "status": response.status_code,
        "headers": dict(response.headers),
        "content": response.text,
        "messages": pending_messages,
    }


def _drain_messages(request: HttpRequest) -> list[Message]:
    # Iterating over empty storage would still set a cookie, and link pages set none.
    storage = messages.get_messages(request)
    return list(storage) if storage else []


def _add_messages(request: HttpRequest, pending_messages: list[tuple[int, str, bool, str]]) -> None:
    for level, text, is_html, tags in pending_messages:
        messages.add_message(request, level, mark_safe(text) if is_html else text, tags)


def _replay_response(request: HttpRequest, serialized: dict[str, Any]) -> HttpResponse:
    _drain_messages(request)  # In case the browser kept the first response's cookie.
    _add_messages(request, serialized["messages"])
    if location := serialized["headers"].get("Location"):
        return HttpResponseRedirect(location, status=serialized["status"])
    return HttpResponse(
        serialized["content"], status=serialized["status"], headers=serialized["headers"]
    )
