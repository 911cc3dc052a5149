"""An archive as a book, in people's own words. Nothing here uses the database."""

from collections.abc import Callable
from pathlib import Path

from core.errors import InvalidRequest
from signals_app.book import html, pdf, word
from signals_app.book.contents import Book

# Each returns what the person who asked should be told.
Writer = Callable[[Book, Path], list[str]]

WRITERS: dict[str, Writer] = {
    ".html": html.write,
    ".htm": html.write,
    ".docx": word.write,
    ".pdf": pdf.write,
}


def select_writer(path: Path) -> Writer:
    if writer := WRITERS.get(path.suffix.lower()):
        return writer
    raise InvalidRequest("The file's name must end in .html, .docx or .pdf, to say what to write.")
