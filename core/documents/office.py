"""Parse PowerPoint, Excel and OpenDocument text files."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from core.documents import html, limits, word
from core.documents.decoding import strip_unprintable
from core.documents.limits import UnreadableDocument
from core.documents.notation import mark_script, resolve_scripts
from core.documents.passages import Document, Passage
from core.documents.safe_xml import Element, get_attribute, get_local_name, parse_xml
from core.documents.tables import Row, is_adjacent, parse_table, split_tables
from core.errors import SoundingsError

if TYPE_CHECKING:
    from openpyxl.cell import Cell, MergedCell

_HTML_TAGS = {"p": "p", "list-item": "li", "line-break": "br", "table": "table", "table-row": "tr"}
_HTML_TAGS |= {"table-cell": "td", "table-header-rows": "thead", "note-body": "aside"}
_IGNORED_TAGS = (
    "tracked-changes",
    "annotation",
    "table-of-content",
    "note-citation",
    "binary-data",
)
_BOILERPLATE_PLACEHOLDERS = ("sldNum", "dt", "ftr", "hdr")


def parse_document(data: bytes) -> Document:
    """Select the parser by the members of the zip archive `data`."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = archive.namelist()
            if any(name.startswith("word/") for name in names):
                return word.parse_document(archive)
            size = sum(member.file_size for member in archive.infolist())
            limits.enforce_limit(2 * limits.MAX_UNPACKED_BYTES, size, "bytes once unpacked")
            parts = (i for i in archive.infolist() if i.filename.endswith((".xml", ".rels")))
            tag_count = sum(archive.open(i).read(i.file_size).count(b"<") for i in parts)
            limits.enforce_limit(limits.MAX_TAGS, tag_count, "tags")
            if "ppt/presentation.xml" in names:
                return Document("", tuple(_parse_slides(data)))
            if "xl/workbook.xml" in names:
                return Document("", tuple(_parse_sheets(data)))
            return _parse_opendocument(parse_xml(archive.read("content.xml")))
    except SoundingsError:
        raise
    # zipfile, python-pptx and openpyxl raise almost any exception type on damaged input.
    except Exception as error:
        message = "The file is damaged or is not a .docx, .pptx, .xlsx or .odt archive."
        raise UnreadableDocument(message) from error


def _parse_slides(data: bytes) -> Iterator[Passage]:
    from pptx import Presentation

    slides = Presentation(io.BytesIO(data)).slides
    limits.enforce_limit(limits.MAX_PAGES, len(slides), "slides")
    for number, slide in enumerate(slides, 1):
        if slide.element.get("show") in ("0", "false"):
            continue
        title = slide.shapes.title
        heading = _extract_text(title.element) if title else ""
        yield Passage(heading or f"Slide {number}", "heading", page=number, level=1)
        shapes = sorted(slide.shapes, key=lambda shape: (shape.top or 0, shape.left or 0))
        for shape in [*shapes, *(slide.notes_slide.shapes if slide.has_notes_slide else ())]:
            if shape != title:
                yield from (replace(p, page=number) for p in _parse_shape(shape.element))


def _parse_shape(shape: Element) -> Iterator[Passage]:
    placeholder = shape.find("*/*/{*}ph")
    if placeholder is not None and placeholder.get("type") in _BOILERPLATE_PLACEHOLDERS:
        return
    for block in word.iter_descendants(shape, "p", "tbl"):
        if get_local_name(block) == "p":
            yield Passage(_extract_text(block))
            continue
        rows: list[Row] = []
        for row in block.iter("{*}tr"):
            cells = list(enumerate(row.iter("{*}tc")))
            texts = [
                rows[-1].cells[i][:200] if c.get("vMerge") else _extract_text(c) for i, c in cells
            ]
            rows.append(Row(texts, spanned=[index for index, cell in cells if cell.get("hMerge")]))
        yield from parse_table(rows, has_header=block.find("{*}tblPr[@firstRow='1']") is not None)


def _extract_text(element: Element) -> str:
    parts = []
    for child in element.iter("{*}t", "{*}br", "{*}p"):
        text = strip_unprintable(child.text or "") if get_local_name(child) == "t" else " "
        shift = child.xpath("string(../*[local-name()='rPr']/@baseline)")
        parts.append(mark_script(text, _get_script_position(shift)))
    return resolve_scripts("".join(parts))


def _get_script_position(shift: str) -> str | None:
    """Return "sup", "sub" or None for a baseline shift such as `30000`, `-33%` or `super 58%`."""
    return "sub" if shift.startswith(("-", "sub")) else "sup" if shift[:1].strip("0") else None


def _parse_sheets(data: bytes) -> Iterator[Passage]:
    from openpyxl import load_workbook

    size = 0
    for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
        # Some programs record wrong dimensions, which would truncate the sheet.
        sheet.reset_dimensions()
        rows = []
        for number, row in enumerate(sheet.rows if sheet.sheet_state == "visible" else (), 1):
            cells = [_format_cell(cell) for cell in row]
            size += 1 + len(cells) + sum(map(len, cells))
            limits.enforce_limit(limits.MAX_CHARACTERS, size, "cells and characters")
            rows += [Row(cells, number)] if any(cells) else []
        if rows:
            yield Passage(strip_unprintable(sheet.title), "heading", level=1)
            yield from (passage for table in split_tables(rows) for passage in _parse_rows(table))


def _parse_rows(rows: list[Row]) -> Iterator[Passage]:
    """Parse one table of a sheet. Titles and notes above its header become paragraphs."""
    counts = [sum(map(bool, row.cells)) for row in rows]
    max_count = max(counts)
    start = next(index for index, count in enumerate(counts) if 2 * count > max_count)
    while start and counts[start - 1] > 1 and is_adjacent(rows[start - 1], rows[start]):
        start -= 1
    yield from (Passage(" ".join(filter(None, row.cells)), line=row.line) for row in rows[:start])
    used = sorted({index for row in rows[start:] for index, cell in enumerate(row.cells) if cell})
    limits.enforce_limit(limits.MAX_COLUMNS, len(used), "columns")
    rows = [r._replace(cells=["".join(r.cells[i : i + 1]) for i in used]) for r in rows[start:]]
    yield from parse_table(rows, has_header=True)


def _format_cell(cell: Cell | MergedCell) -> str:
    value, number_format = cell.value, cell.number_format or ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        if number_format.endswith("0%"):
            return f"{value * 100:.12g}%"
        # The format of a postal code or an ID, such as `00000`, adds leading zeros.
        width = 0 if number_format.strip("0") else len(number_format)
        currency = re.search(r"[$€£¥]", number_format.replace("[$", ""))
        return f"{currency[0] if currency else ''}{value:.15g}".zfill(width)
    text = "" if value is None else str(value)
    return " ".join(strip_unprintable(text.removesuffix(" 00:00:00")).split())


def _parse_opendocument(root: Element) -> Document:
    """Rename the elements of `content.xml` to their HTML equivalents, and parse that."""
    tags_by_style = {
        get_attribute(style.getparent(), "name"): "del"
        if get_attribute(style, "display") == "none"
        else _get_script_position(get_attribute(style, "text-position"))
        for style in root.iter("{*}text-properties")
    }
    body, line = root.find("{*}body/{*}text"), 0
    for element in list(body.iter("{*}*")):
        name, style = get_local_name(element), get_attribute(element, "style-name")
        line += name in ("p", "h")
        limits.enforce_limit(limits.MAX_TREE_LINES, line, "paragraphs")
        element.sourceline = line + (name == "table-row")
        element.text = " " if name in ("s", "tab") else element.text
        element.set("colspan", get_attribute(element, "number-columns-spanned"))
        element.set("rowspan", get_attribute(element, "number-rows-spanned"))
        if name == "h" or style == "Title":
            element.tag = f"h{min(int(get_attribute(element, 'outline-level') or 1), 6)}"
        elif name in _IGNORED_TAGS:
            element.tag = "del"
        else:
            element.tag = (
                _HTML_TAGS.get(name) or (name == "span" and tags_by_style.get(style)) or "a"
            )
    # A footnote would split its sentence, so it moves to the end.
    body.extend(body.xpath(".//aside[not(ancestor::del)]"))
    return Document("", html.parse_element(body))
