"""Input limits and their errors. The values are documented in docs/documents.md."""

from core.errors import InvalidRequest, TooLarge

MAX_BYTES = 50 * 2**20
MAX_CHARACTERS = 10_000_000
MAX_LINES = 250_000
MAX_PAGES = 2_000
MAX_UNPACKED_BYTES = 50 * 2**20
MAX_TAGS = 1_500_000
MAX_COLUMNS = 200
MAX_OCR_PAGES = 100
MAX_PIXELS = 80_000_000
# lxml stores a line number in 16 bits.
MAX_TREE_LINES = 50_000
MAX_RST_BLOCK_CHARACTERS = 100_000


class UnreadableDocument(InvalidRequest):
    code = "UNREADABLE_DOCUMENT"


class OcrRequired(UnreadableDocument):
    """The file can be read with `use_ocr=True`, which is too slow for a request."""


def enforce_limit(limit: int, count: int, unit: str) -> None:
    if count > limit:
        raise TooLarge(f"The file has more than {limit:,} {unit}. Split it into smaller files.")
