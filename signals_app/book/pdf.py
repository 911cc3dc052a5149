"""The book as PDF. People's words reach Typst as data, so none is read as markup."""

import json
from dataclasses import asdict
from functools import partial
from importlib.resources import files
from pathlib import Path

from signals_app.book.contents import Book

MISSING_FONT_WARNING = (
    "Some characters have no font on this machine, and are printed as boxes. Install the Noto "
    "fonts, or make the book as Word or HTML."
)


def write(book: Book, path: Path) -> list[str]:
    import typst

    layout = files("signals_app.book").joinpath("book.typ").read_bytes()
    data = {"book": json.dumps(asdict(book), ensure_ascii=False)}
    typeset = partial(typst.compile, layout, path, format="pdf", sys_inputs=data)
    try:
        # The archival standard is the one setting under which a missing glyph is not silent.
        typeset(pdf_standards=["a-2b"])
    except typst.TypstError:
        typeset()
        return [MISSING_FONT_WARNING]
    return []
