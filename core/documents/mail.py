"""Parse an e-mail message into passages with its sender and date."""

import email.policy
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC
from email.errors import MessageError
from itertools import groupby

from core.documents import html, limits, plain_text
from core.documents.decoding import decode, normalize_text, strip_unprintable
from core.documents.limits import UnreadableDocument
from core.documents.passages import Document, Passage

_QUOTE_PREFIX = re.compile(r"^(?:> ?)+")
# Mail clients put these above a message that they include without quote prefixes.
_INCLUDED_MESSAGE = re.compile(
    r"-+ ?(?:Original|Forwarded) [Mm]essage|From: .{1,200} (?:Sent|Date): "
)
_QUOTE_ATTRIBUTION = re.compile(r"On .{1,200} wrote:")


def read_message(data: bytes, encoding: str | None) -> Document:
    """`encoding` overrides the charset that the body declares."""
    limits.enforce_limit(limits.MAX_TAGS, data.count(b"\n"), "lines")
    try:
        message = email.message_from_bytes(
            data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default
        )
        body = message.get_body(("plain", "html"))
        subject = normalize_text(str(message["subject"] or "")).strip()
        senders = [x.display_name or x.username for x in getattr(message["from"], "addresses", ())]
        sent_at = getattr(message["date"], "datetime", None)
        sent_at = sent_at and sent_at.replace(tzinfo=sent_at.tzinfo or UTC).astimezone(UTC)
        attachments = [part.get_filename() or "unnamed" for part in message.iter_attachments()]
    # The header parser raises built-in exceptions on some malformed values.
    except MessageError, ValueError, LookupError, AttributeError, OverflowError, RecursionError:
        raise UnreadableDocument("The e-mail headers are malformed. Save it as text.") from None
    payload = body.get_payload(decode=True) if body is not None else None
    if body is None or not isinstance(payload, bytes):
        raise UnreadableDocument("The e-mail has no text/plain or text/html body.")
    # Mail clients also label 8-bit bodies as US-ASCII.
    charset = body.get_content_charset()
    text, encoding = decode(payload, encoding or (None if charset == "us-ascii" else charset))
    text = normalize_text(text)
    limits.enforce_limit(limits.MAX_LINES, text.count("\n"), "lines")
    read_body = html.read_with_quotes if body.get_content_subtype() == "html" else _read_plain_body
    # Raw UTF-8 in a header is parsed to surrogate escapes.
    sender = " and ".join(senders).encode(errors="surrogateescape").decode(errors="replace")
    speaker = strip_unprintable(sender) or None
    passages = [Passage(subject, "heading", level=1)]
    for passage, is_quoted in read_body(text):
        speaker = None if _INCLUDED_MESSAGE.match(passage.text) else speaker
        is_own = not (is_quoted or passage.kind == "heading")
        author = speaker if is_own and not _QUOTE_ATTRIBUTION.fullmatch(passage.text) else None
        # Line numbers in the decoded body are not those of the file.
        passages.append(replace(passage, speaker=author, said_at=sent_at, line=None, locations=()))
    notes = [f"Attachments were not read: {strip_unprintable(', '.join(attachments))}."]
    return Document(subject, tuple(passages), tuple(notes if attachments else ()), encoding)


def _read_plain_body(text: str) -> Iterator[tuple[Passage, bool]]:
    for is_quoted, lines in groupby(text.split("\n"), lambda line: line.startswith(">")):
        block = "\n".join(_QUOTE_PREFIX.sub("", line) for line in lines)
        yield from ((passage, is_quoted) for passage in plain_text.parse_passages(block))
