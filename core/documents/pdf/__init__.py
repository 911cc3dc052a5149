"""Parse PDF: extract positioned lines, remove headers and footers, and build paragraphs."""

from importlib.util import find_spec

from core.documents import limits
from core.documents.limits import OcrRequired, UnreadableDocument
from core.documents.passages import Document
from core.documents.pdf import headers_footers, layout, lines, ocr

_OCR_NOTE = "Read by OCR, which can misread names and figures. Check them against the original."


def _find_ocr_error(use_ocr: bool) -> UnreadableDocument | None:
    if not find_spec("rapidocr"):
        return UnreadableDocument('A scan needs the `ocr` extra: run `pip install ".[ocr]"`.')
    commands = "`ingest`, `import_sources` or `lint_spec`"
    return None if use_ocr else OcrRequired(f"A scan needs OCR: use a command such as {commands}.")


def parse_image(data: bytes, *, use_ocr: bool) -> Document:
    if error := _find_ocr_error(use_ocr):
        raise error
    return parse_document(ocr.convert_image_to_pdf(data), use_ocr=True)


def parse_document(data: bytes, *, use_ocr: bool) -> Document:
    pages, error = lines.extract_pages(data), _find_ocr_error(use_ocr)
    has_text = any(page.lines for page in pages)
    # A PDF without text may also draw its letters as outlines.
    scanned_pages = [page.number for page in pages if page.is_image_only or not has_text]
    if not has_text:
        limits.enforce_limit(limits.MAX_OCR_PAGES, len(scanned_pages), "scanned pages")
        if error:
            raise error
    font_size = headers_footers.estimate_body_font_size(pages) if has_text else 10
    for number in () if error else scanned_pages[: limits.MAX_OCR_PAGES]:
        pages[number - 1] = ocr.recognize_page(data, number, font_size)
    remedy = error.message if error else f"OCR reads at most {limits.MAX_OCR_PAGES} legible pages."
    ocr_pages = frozenset(number for number in scanned_pages if pages[number - 1].lines)
    unread_pages = [str(page.number) for page in pages if page.is_image_only]
    listing = ", ".join(unread_pages[:20]) + (" and more" if unread_pages[20:] else "")
    notes = [f"These pages have no text, and may be scans: {listing}. {remedy}"] * bool(listing)
    analyzer = layout.LayoutAnalyzer(headers_footers.remove_headers_and_footers(pages))
    notes += [_OCR_NOTE] * bool(ocr_pages)
    return Document("", tuple(analyzer.iter_passages()), tuple(notes), ocr_pages=ocr_pages)
