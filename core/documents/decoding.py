"""Decode bytes to text, and normalize the text."""

import html
import re
from typing import NamedTuple

from core.documents.limits import UnreadableDocument

# Unrestricted, chardet misreads many short Western files.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1255", "cp1256", "cp932"),
)
_LONG_REFERENCE = re.compile(r"&#(\d{9,});?")
_UNPRINTABLE = re.compile(r"\x1b\[[\d;]{0,20}m|[\x00-\x08\x0e-\x1f\ud800-\udfff]")


class DecodedText(NamedTuple):
    text: str
    encoding: str


def decode(data: bytes, encoding: str | None = None) -> DecodedText:
    """Decode `data` as `encoding`, detected if None. Strip the BOM and keep line endings."""
    import chardet

    if not encoding and data.isascii() and b"\0" not in data:
        # chardet reports ASCII as Windows-1252.
        encoding = "utf-8"
    encoding = (
        encoding
        or chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data))["encoding"]
    )
    if encoding is None:
        raise UnreadableDocument("The file is not text. Save it as UTF-8 text.")
    try:
        return DecodedText(data.decode(encoding).removeprefix("\ufeff"), encoding.lower())
    except UnicodeError:
        raise UnreadableDocument(f"The file is not {encoding} text. Save it as UTF-8.") from None
    except LookupError, ValueError:
        raise UnreadableDocument(f"Unknown encoding {encoding!r}.") from None


def strip_unprintable(text: str) -> str:
    """Remove ANSI color codes, control characters and lone surrogates."""
    return _UNPRINTABLE.sub("", text)


def normalize_text(text: str) -> str:
    """Convert line endings to LF, and remove unprintable characters."""
    return strip_unprintable(text.replace("\r\n", "\n").replace("\r", "\n"))


def unescape(text: str) -> str:
    """`html.unescape`, which raises ValueError for a reference past `int`'s digit limit."""
    # Eight significant digits are already outside Unicode, and give U+FFFD.
    return html.unescape(_LONG_REFERENCE.sub(lambda m: f"&#0{m[1].lstrip('0')[:8]};", text))
