"""Reading and linting requirements documents. Neither needs the database."""

import io
import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath
from typing import IO

from django.conf import settings

from core import documents
from core.documents import Document
from core.documents.discovery import discover_files
from core.documents.readers import IMAGE_SIGNATURES
from core.errors import InvalidRequest, ModelUnavailable, SoundingsError, TooLarge
from core.files import is_symlink, open_validated_zip
from core.limits import MIB
from interrogation_app.limits import EPIC_LENGTH
from interrogation_app.linting.lint import Linter, LintReport
from interrogation_app.validation.local_models import load_available_models, open_cached_models

DOCUMENT_BYTES = MIB
DIRECTORY_SUFFIXES = (".md", ".markdown", ".rst", ".docx")


def read_paths(paths: Sequence[Path]) -> tuple[dict[str, Document], list[str], list[str]]:
    """Return the documents under `paths`, notices of skipped files, and errors of unreadable ones.

    Raise InvalidRequest if no document can be read.
    """
    discovery = discover_files(paths, DIRECTORY_SUFFIXES)
    parsed, errors = {}, discovery.errors
    has_several = len(discovery.files) > 1
    for path in (each.path for each in discovery.files):
        try:
            with path.open("rb") as file:
                if has_several and not file.peek():
                    continue
                for name, document in read_documents(str(path), file, use_ocr=True).items():
                    # Two zips can have members with the same name.
                    parsed[f"{path}/{name}" if has_several and name != str(path) else name] = (
                        document
                    )
        except OSError as error:
            errors.append(f"{path}: {error.strerror}.")
        except SoundingsError as error:
            errors.append(str(error) if str(path) in str(error) else f"{path}: {error}")
    if not parsed:
        default = f"No documents found. Extensions read in a directory: {DIRECTORY_SUFFIXES}."
        raise InvalidRequest(" ".join(errors or [default, *discovery.describe_skipped()]))
    return parsed, discovery.describe_skipped(), errors


def read_documents(name: str, file: IO[bytes], *, use_ocr: bool = False) -> dict[str, Document]:
    """Parse a document, or each Markdown file in a zip. Keys are the names to report."""
    content = file.read(documents.MAX_BYTES + 1)
    if not content.strip():
        raise InvalidRequest(f"{name} is empty.")
    if not content.startswith(b"PK\x03\x04") or _has_supported_suffix(name):
        return {name: parse_document(name, content, use_ocr=use_ocr)}
    with open_validated_zip(io.BytesIO(content)) as archive:
        members = [
            member
            for member in archive.infolist()
            if member.filename.lower().endswith(".md")
            and not (is_symlink(member) or member.filename.startswith("__MACOSX/"))
        ]
        _check_size(name, sum(member.file_size for member in members))
        entries = ((each.filename, archive.read(each)) for each in members)
        parsed = {inner: parse_document(inner, data) for inner, data in entries if data.strip()}
    if not parsed:
        raise InvalidRequest(f"{name} holds no Markdown. Save it as Markdown or plain text.")
    return parsed


def parse_document(name: str, content: bytes, *, use_ocr: bool = False) -> Document:
    """Parse `content` as Markdown, unless the suffix of `name` identifies another format."""
    has_other_format = _has_supported_suffix(name) or content.startswith(IMAGE_SIGNATURES)
    if not has_other_format or name.lower().endswith((".md", ".markdown", ".txt")):
        _check_size(name, len(content))
        name = name if name.lower().endswith(".md") else f"{name}.md"
    # Encoding detection classifies UTF-8 with a control character (a pasted log) as binary.
    is_utf8 = b"\0" not in content and content.decode(errors="ignore").encode() == content
    document = documents.read_document(
        name, content, encoding="utf-8" if is_utf8 else None, use_ocr=use_ocr
    )
    _check_size(name, sum(len(passage.text) for passage in document.passages))
    return document


def read_epic_text(name: str, file: IO[bytes], *, use_ocr: bool = False) -> tuple[str, list[str]]:
    """Return the file as Markdown, and the parser's notes."""
    parsed = read_documents(name, file, use_ocr=use_ocr).values()
    text = "\n\n".join(document.to_markdown() for document in parsed)
    if len(text) > EPIC_LENGTH:
        raise InvalidRequest(f"{name} is past an epic's limit of {EPIC_LENGTH:,} characters.")
    return text, [note for document in parsed for note in document.notes]


def lint_documents(parsed: Mapping[str, str | Document]) -> LintReport:
    """Lint within a request's timeout, and store nothing."""
    return Linter(parsed).build_report(*load_available_models(has_timeout=True))


def lint_documents_with_cache(parsed: Mapping[str, str | Document]) -> LintReport:
    """Lint with no timeout, so that findings do not depend on the machine's speed."""
    linter, notices = Linter(parsed), []
    if settings.LOCAL_MODELS != "off":
        path = settings.HOME / "lint-cache.sqlite3"
        try:
            with open_cached_models(path) as models:
                return linter.build_report(models)
        except sqlite3.Error as error:
            notices.append(f"The cache {path} was not used: {error}.")
        except ModelUnavailable:
            pass  # `load_available_models` reports the cause.
    models, model_notices = load_available_models()
    return linter.build_report(models, notices + model_notices)


def _has_supported_suffix(name: str) -> bool:
    return PurePath(name).suffix.lower() in documents.SUFFIXES


def _check_size(name: str, size: int) -> None:
    if size > DOCUMENT_BYTES:
        raise TooLarge(f"{name} is past the limit of {DOCUMENT_BYTES // MIB} MiB. Split it up.")
