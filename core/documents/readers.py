"""Select the reader for a file. Each reader and its library are imported on first use."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import PurePath

from core.documents import limits
from core.documents.decoding import decode, normalize_text
from core.documents.limits import UnreadableDocument
from core.documents.passages import Document, assign_headings
from core.errors import TooLarge

_SUFFIXES_BY_FORMAT = {
    "markdown": (".md", ".markdown"),
    "mdx": (".mdx",),
    "rst": (".rst",),
    "text": (".txt", ".text"),
    "html": (".html", ".htm", ".xhtml"),
    "office": (".docx", ".pptx", ".xlsx", ".odt"),
    "pdf": (".pdf",),
    "captions": (".vtt", ".srt"),
    "chat": (".json", ".jsonl", ".ndjson"),
    "csv": (".csv", ".tsv"),
    "ohms": (".xml",),
    "mail": (".eml",),
}
_FORMAT_BY_SUFFIX = {
    suffix: name for name, suffixes in _SUFFIXES_BY_FORMAT.items() for suffix in suffixes
}
SUFFIXES = frozenset(_FORMAT_BY_SUFFIX)
# Images have no entry in SUFFIXES: most of those in a directory are not pages of text.
IMAGE_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*")
_MIME_HEADERS = re.compile(rb"(?i)(?:[\w-]+:.*\n(?:[ \t].*\n)*)+?MIME-Version: ?1")


def read_document(
    name: str, data: bytes, *, encoding: str | None = None, use_ocr: bool = False
) -> Document:
    """Parse `data`, selecting the format by content, then by the suffix of `name`, else text."""
    path = PurePath(name)
    try:
        limits.enforce_limit(limits.MAX_BYTES, len(data), "bytes")
        file_format = _FORMAT_BY_SUFFIX.get(path.suffix.lower(), "text")
        return _finalize_document(_parse_bytes(file_format, data, encoding, use_ocr), path.stem)
    except (UnreadableDocument, TooLarge) as error:
        raise type(error)(f"{name}: {error.message}") from None


def _parse_bytes(file_format: str, data: bytes, encoding: str | None, use_ocr: bool) -> Document:
    if data.startswith((b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise UnreadableDocument(
            "Legacy or password-protected Office file. Save it as .docx, .pptx or .xlsx."
        )
    is_image = data.startswith(IMAGE_SIGNATURES)
    if (
        is_image
        or data.startswith(b"%PDF-")
        or (file_format == "pdf" and not data.startswith(b"PK"))
    ):
        from core.documents import pdf

        return (pdf.parse_image if is_image else pdf.parse_document)(data, use_ocr=use_ocr)
    if data.startswith(b"PK\x03\x04") or file_format == "office":
        from core.documents import office

        return office.parse_document(data)
    if file_format == "mail" or _MIME_HEADERS.match(data[:20_000]):
        from core.documents import mail

        return mail.read_message(data, encoding)
    text, detected_encoding = decode(data, encoding)
    text = normalize_text(text)
    if file_format not in ("html", "chat"):
        limits.enforce_limit(limits.MAX_CHARACTERS, len(text), "characters")
        limits.enforce_limit(limits.MAX_LINES, text.count("\n"), "lines")
    document = replace(_parse_text(file_format, text), encoding=detected_encoding)
    if encoding or detected_encoding.startswith("utf") or detected_encoding.endswith("1252"):
        return document
    note = f"Decoded as {detected_encoding}. If characters are wrong, specify the encoding."
    return replace(document, notes=(*document.notes, note))


def _parse_text(file_format: str, text: str) -> Document:
    from core.documents import captions, chats, html, markdown, ohms, plain_text, tables

    if file_format == "captions" or captions.is_caption_text(text):
        if "->" not in text:
            raise UnreadableDocument("The file has no captions, such as 00:01.000 --> 00:04.000.")
        return Document("", tuple(captions.parse_passages(text)))
    if file_format == "rst":
        from core.documents import restructured_text

        return restructured_text.parse_document(text)
    if file_format == "mdx":
        return Document("", tuple(markdown.parse_mdx(text)))
    if file_format == "csv":
        return Document("", tuple(tables.parse_csv(text)))
    if file_format in ("markdown", "text"):
        reader = markdown if file_format == "markdown" else plain_text
        return Document("", tuple(reader.parse_passages(text)), source=text)
    return {"html": html, "chat": chats, "ohms": ohms}[file_format].parse_document(text)


def _finalize_document(document: Document, stem: str) -> Document:
    from core.documents.speakers import detect_interviewers
    from core.documents.turns import split_into_turns

    passages = [passage for passage in document.passages if passage.text.strip()]
    limits.enforce_limit(limits.MAX_LINES, len(passages), "paragraphs")
    limits.enforce_limit(limits.MAX_CHARACTERS, sum(len(p.text) for p in passages), "characters")
    if not any(p.kind == "turn" or p.speaker or p.end_seconds is not None for p in passages):
        passages = split_into_turns(passages)
    if not passages:
        raise UnreadableDocument("The file has no text.")
    title = document.title or (passages[0].text if passages[0].kind == "heading" else stem)
    if date := _parse_date_prefix(stem):
        passages = [replace(passage, said_at=passage.said_at or date) for passage in passages]
    passages = list(assign_headings(passages))
    interviewers = detect_interviewers(passages)
    return replace(document, title=title, passages=tuple(passages), interviewers=interviewers)


def _parse_date_prefix(stem: str) -> datetime | None:
    """Return the date of a name such as `2024-05-20 plumber`, unless it is in the future."""
    try:
        date = datetime.strptime(re.split(r"[^\d-]", stem)[0][:10], "%Y-%m-%d").replace(tzinfo=UTC)
    except ValueError:
        return None
    # OI would hide the passages until a future date.
    return date if date <= datetime.now(UTC) else None
