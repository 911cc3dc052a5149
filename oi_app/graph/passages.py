"""Convert a document's passages to node records."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC
from itertools import groupby

from core.documents import Document, Passage
from core.documents.chunking import chunk_sections
from core.documents.passages import join_passages
from oi_app.governance.cif import has_private_key, strip_control_characters
from oi_app.json_encoding import encode_canonical
from oi_app.records import NodeRecord, format_timestamp

NODE_TYPE = "passage"
NEXT_EDGE_TYPE = "next"
# Increment when a file would give different passages, so that `ingest` parses it again.
VERSION = 3
MAX_PASSAGE_LENGTH = 1000
# A shorter passage is merged with the next: under a heading, and elsewhere.
MIN_SECTION_LENGTH, MIN_PASSAGE_LENGTH = 550, 50
_MAX_LENGTH_WITH_KEY = 20_000


def derive_document_id(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:12]


def hash_content(content: bytes) -> str:
    digest = hashlib.sha256(content)
    digest.update(b"%d" % VERSION)
    return digest.hexdigest()


def build_records(name: str, document: Document) -> Iterator[NodeRecord]:
    """A node's id is a digest of its content, so edits elsewhere in the file do not change it."""
    id_counts: Counter[str] = Counter()
    source_lines = (document.source or "").split("\n")
    numbered = (_assign_code_line_numbers(passage, source_lines) for passage in document.passages)
    passages: list[Passage] = []
    # A private key stays in one passage, because masking cannot recognise a part of one.
    for (has_key, is_section), group in groupby(
        numbered, lambda each: (has_private_key(each.text), each.headings and not each.speaker)
    ):
        min_length = MIN_SECTION_LENGTH if is_section else MIN_PASSAGE_LENGTH
        max_length = _MAX_LENGTH_WITH_KEY if has_key else MAX_PASSAGE_LENGTH
        passages += chunk_sections(group, max_length=max_length, min_length=min_length)
    # A file with only headings is stored as those headings.
    for passage in passages or document.passages:
        data = strip_control_characters(_build_data(passage, document.title))
        id = _compute_passage_id(name, data)
        id_counts[id] += 1
        yield NodeRecord(
            id=id if id_counts[id] == 1 else f"{id}-{id_counts[id]}",
            type=NODE_TYPE,
            data=data,
            metadata={"source": strip_control_characters(_build_source(name, passage, document))},
            valid_from=passage.said_at,
        )


def _compute_passage_id(name: str, data: object) -> str:
    return f"{derive_document_id(name)}-{hashlib.sha256(encode_canonical(data)).hexdigest()[:12]}"


def strip_repeat_suffix(passage_id: str) -> str:
    """Return the ID of the document's first passage with the same data."""
    return "-".join(passage_id.split("-")[:2])


def is_edited(node_id: str, name: object, data: object) -> bool:
    """Return whether the node is a passage of the document `name`, with `data` changed since."""
    if not isinstance(name, str) or not node_id.startswith(f"{derive_document_id(name)}-"):
        return False
    return not node_id.startswith(_compute_passage_id(name, data))


def _assign_code_line_numbers(passage: Passage, source_lines: list[str]) -> Passage:
    """Give each line of a code block its line number. `passage.line` may be that of its fence."""
    if passage.kind != "code" or not passage.line:
        return passage
    lines = passage.text.split("\n")
    for index in range(passage.line - 1, min(passage.line + 20, len(source_lines))):
        source_line = source_lines[index].strip()
        is_fence = index < passage.line and source_line.startswith(("```", "~~~"))
        if not is_fence and source_line.endswith(lines[0].strip()):
            numbered = enumerate(lines, index + 1)
            return join_passages(
                [replace(passage, text=s, line=n, locations=()) for n, s in numbered], "\n"
            )
    return passage


def format_line_map(passage: Passage) -> str | None:
    """Return "offset:line:page" for each later line or page, with offsets into `data.text`."""
    entries, previous = [], (passage.line, passage.page)
    for mark in passage.locations:
        if (mark.line, mark.page) != previous:
            previous = mark.line, mark.page
            entries.append(f"{mark.offset}:{mark.line or ''}:{mark.page or ''}")
    return " ".join(entries) or None


def _build_data(passage: Passage, title: str) -> dict[str, str]:
    # A conversation's title is only its file name, so a turn's heading omits it.
    prefix = () if passage.speaker or title in passage.headings else (title,)
    heading = " > ".join((*prefix, *passage.headings))[-MAX_PASSAGE_LENGTH // 2 :]
    data = {"text": passage.text, "heading": heading, "speaker": passage.speaker}
    return {key: value for key, value in data.items() if value}


def _build_source(name: str, passage: Passage, document: Document) -> dict[str, object]:
    source = {
        "document": name,
        "heading": " > ".join(passage.headings)[-MAX_PASSAGE_LENGTH // 2 :] or None,
        "page": passage.page,
        "line": passage.line,
        "line_map": format_line_map(passage),
        "speaker": passage.speaker,
        "time": _format_timestamp(passage),
        "start_seconds": passage.start_seconds,
        "end_seconds": passage.end_seconds,
        "machine_read": any(x.page in document.ocr_pages for x in passage.get_locations()) or None,
    }
    return {key: value for key, value in source.items() if value is not None}


def _format_timestamp(passage: Passage) -> str | None:
    if said_at := passage.said_at:
        return format_timestamp(said_at if said_at.tzinfo else said_at.replace(tzinfo=UTC))
    if passage.start_seconds is None:
        return None
    minutes, seconds = divmod(int(passage.start_seconds), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
