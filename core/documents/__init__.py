"""Parse files into passages with source locations. This package does not import Django."""

from core.documents.chunking import chunk_passages
from core.documents.decoding import decode
from core.documents.limits import MAX_BYTES, OcrRequired, UnreadableDocument
from core.documents.passages import Document, Passage
from core.documents.readers import SUFFIXES, read_document

__all__ = [
    "MAX_BYTES",
    "SUFFIXES",
    "Document",
    "OcrRequired",
    "Passage",
    "UnreadableDocument",
    "chunk_passages",
    "decode",
    "read_document",
]
