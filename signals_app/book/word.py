"""The book as a Word document, in named styles so that a family can restyle it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from signals_app.book.contents import Book, Chapter, Quotation

# Size in points, whether grey, whether italic, and the space after.
STYLES = {
    "Normal": (11, False, False, 6),
    "Title": (30, False, False, 18),
    "Heading 1": (22, False, False, 12),
    "Heading 2": (12, True, False, 8),
    "Introduction": (11, True, True, 14),
    "Question": (10, True, True, 3),
    "Recollection": (11, False, False, 3),
    "Credit": (9, True, False, 14),
    "Difference": (9, True, False, 6),
}


def write(book: Book, path: Path) -> list[str]:
    import docx

    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments = book.title[:255], "", ""
    _apply_styles(document)
    document.add_paragraph(book.title, "Title")
    document.add_paragraph(book.preface, "Introduction")
    for chapter in book.chapters:
        _write_chapter(document, chapter)
    if book.timeline:
        document.add_heading("Timeline")
    for before, event in zip([None, *book.timeline], book.timeline, strict=False):
        if not before or before.when != event.when:
            document.add_heading(event.when, 2)
        _write_quotations(document, [event.account])
    document.add_heading("Contributors")
    for entry in book.contributors:
        document.add_paragraph(f"{entry.name}  ").add_run(entry.detail).italic = True
    document.save(str(path))
    return []


def _apply_styles(document: Any) -> None:
    from docx.enum.style import WD_STYLE_TYPE
    from docx.shared import Pt, RGBColor

    styles = document.styles
    for name, (size, is_grey, is_italic, after) in STYLES.items():
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        # A heading's theme font would outweigh the one named here.
        for fonts in style.element.xpath("w:rPr/w:rFonts"):
            fonts.attrib.clear()
        font, spacing = style.font, style.paragraph_format
        font.name, font.size, font.italic, font.bold = "Georgia", Pt(size), is_italic, False
        font.color.rgb = RGBColor(*[90 * is_grey] * 3)
        spacing.space_after = Pt(after)
        spacing.keep_with_next = name not in ("Normal", "Introduction", "Credit")
    styles["Heading 1"].paragraph_format.page_break_before = True


def _write_chapter(document: Any, chapter: Chapter) -> None:
    document.add_heading(chapter.title)
    if chapter.subtitle:
        document.add_paragraph(chapter.subtitle, "Introduction")
    for paragraph in chapter.introduction:
        document.add_paragraph(paragraph.text, "Heading 2" if paragraph.is_heading else "Normal")
    if chapter.differences:
        document.add_heading("Where accounts differ", 2)
    for difference in chapter.differences:
        document.add_paragraph(difference.caption, "Difference")
        cells = document.add_table(rows=1, cols=2).rows[0].cells
        for cell, side in zip(cells, (difference.left, difference.right), strict=True):
            _write_quotations(cell, [side], blank=cell.paragraphs[0])
    if chapter.differences and chapter.accounts:
        document.add_heading("The accounts", 2)
    _write_quotations(document, chapter.accounts)


def _write_quotations(holder: Any, accounts: Sequence[Quotation], blank: Any = None) -> None:
    """A new cell comes with one `blank` paragraph, which is used first."""
    for account in accounts:
        question = account.question and f"Asked: {account.question}"
        lines = {
            "Question": question,
            "Recollection": account.text,
            "Credit": f"— {account.credit}",
        }
        for style, text in lines.items():
            if text:
                paragraph, blank = blank or holder.add_paragraph(), None
                paragraph.text, paragraph.style = text, style
