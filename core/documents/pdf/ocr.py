"""Recognize the text of scanned PDF pages and of images. Needs the `ocr` extra."""

import io
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageOps, ImageSequence

from core.documents import limits
from core.documents.pdf.lines import PDFIUM_LOCK, Line, Page

if TYPE_CHECKING:
    from rapidocr import RapidOCR

# RapidOCR scales a larger image down to this many pixels.
_MAX_SIDE = 2000
# Inverted or illegible text still gives characters, with a lower mean confidence.
_MIN_CONFIDENCE = 0.85
_MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}


def convert_image_to_pdf(data: bytes) -> bytes:
    """Return a PDF with one page for each frame of the image `data`."""
    frames, output = [], io.BytesIO()
    try:
        image = Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "TIFF"])
        # The other frames of a JPEG or PNG are previews or animation.
        for frame in ImageSequence.Iterator(image) if image.format == "TIFF" else [image]:
            limits.enforce_limit(
                limits.MAX_OCR_PAGES, getattr(image, "n_frames", 1), "scanned pages"
            )
            limits.enforce_limit(limits.MAX_PIXELS, frame.width * frame.height, "pixels")
            page = ImageOps.exif_transpose(frame).convert("LA")
            page.thumbnail((_MAX_SIDE, _MAX_SIDE))
            frames.append(
                Image.composite(page, Image.new("LA", page.size, "white"), page).convert("L")
            )
    except Image.DecompressionBombError, Image.DecompressionBombWarning:
        limits.enforce_limit(limits.MAX_PIXELS, limits.MAX_PIXELS + 1, "pixels")
    except OSError, ValueError, SyntaxError, TypeError:
        raise limits.UnreadableDocument("The image is damaged.") from None
    frames[0].save(output, "PDF", append_images=frames[1:], quality=95)
    return output.getvalue()


def recognize_page(data: bytes, number: int, font_size: float) -> Page:
    """Return page `number` of the PDF `data`, scaled so that its text has `font_size`."""
    with PDFIUM_LOCK, closing(pdfium.PdfDocument(data)) as document:
        page = document[number - 1]
        sizes = (item.get_px_size() for item in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
        limits.enforce_limit(limits.MAX_PIXELS, sum(x * y for x, y in sizes), "pixels on a page")
        image = page.render(scale=_MAX_SIDE / max(page.get_size())).to_numpy().copy()
    for quarter_turns in (0, 2, 1, 3):
        result = _load_engine()(np.rot90(image, quarter_turns).copy())
        if not result.txts:
            continue
        # Corners as complex numbers, clockwise from the top left. Multiplying removes the skew.
        corners = result.boxes @ [1, 1j]
        widths, heights = (abs(corners[:, index] - corners[:, 0]) for index in (1, 3))
        confidence = np.average(result.scores, weights=widths * heights)
        if confidence >= _MIN_CONFIDENCE and widths.sum() > heights.sum():
            break
    else:
        return Page(number, _MAX_SIDE, [], is_image_only=True)
    corners *= np.exp(-1j * np.angle(np.sum(corners[:, 1] - corners[:, 0])))
    scale = 1.2 * font_size / np.median(heights)
    lines = [
        Line(text, number, box[0].real, box[1].real, box.mean().imag, font_size, bold=False)
        for text, box in zip(map(str.strip, result.txts), corners * scale, strict=True)
        if text
    ]
    return Page(number, image.shape[quarter_turns % 2] * scale, lines, is_image_only=not lines)


@cache
def _load_engine() -> RapidOCR:
    import rapidocr

    # With explicit paths, RapidOCR never downloads a model.
    directory = Path(rapidocr.__file__).with_name("models")
    paths = {f"{task}.model_path": str(directory / name) for task, name in _MODELS.items()}
    options = {"Global.use_cls": False, "Global.text_score": 0, "Global.log_level": "error"}
    return rapidocr.RapidOCR(params=paths | options)
