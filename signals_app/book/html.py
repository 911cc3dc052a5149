"""The book as one page, which loads nothing else."""

from pathlib import Path

from django.template.loader import render_to_string

from signals_app.book.contents import Book


def write(book: Book, path: Path) -> list[str]:
    path.write_text(render_to_string("interact/book.html", {"book": book}), "utf-8")
    return []
