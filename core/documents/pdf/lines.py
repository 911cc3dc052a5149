"""Extract positioned text lines from each page with PDFium."""

import ctypes
import math
import re
import threading
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from core.documents import limits
from core.documents.decoding import strip_unprintable
from core.documents.limits import UnreadableDocument
from core.documents.notation import mark_script, resolve_scripts
from core.documents.pdf import bidi

# PDFium is not thread-safe, even across documents.
PDFIUM_LOCK = threading.Lock()
# PDFium returns an end-of-line hyphen as U+0002, with no line break after it.
_WORD = re.compile(r"[^\s\x00\x02\ufffe]+[\x02\ufffe]?|[\x02\ufffe]")
_LIGATURES = dict(zip("ﬀﬁﬂﬃﬄ\x02\ufffe", ("ff", "fi", "fl", "ffi", "ffl", "-", "-"), strict=True))
_LIGATURE_TABLE = str.maketrans(_LIGATURES)
_DOT_LEADER = re.compile(r"(?:\. ?){6,}")
_TOC_ENTRY = re.compile(r"(?:\. ?){6}\s?\d{1,4}\s*$")
# A hanging prefix at any distance from its paragraph: a bullet, number or speaker.
_LIST_MARKER = re.compile(r"[^\w\s]|o|\(?\w{1,3}[.)]|\d+(?:\.\d+)+\.?|.{1,40}:")


@dataclass(slots=True)
class Line:
    """A horizontal run of words. Coordinates are points from the page's top left corner."""

    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float
    bold: bool


# A word, and whether the file has a space character before it.
type Word = tuple[Line, bool]


@dataclass
class Page:
    number: int
    height: float
    lines: list[Line]
    is_image_only: bool


def extract_pages(data: bytes) -> list[Page]:
    pages, character_count = [], 0
    try:
        with PDFIUM_LOCK, closing(pdfium.PdfDocument(data)) as document:
            limits.enforce_limit(limits.MAX_PAGES, len(document), "pages")
            for number, page in enumerate(document, 1):
                with closing(page), closing(page.get_textpage()) as text:
                    character_count += text.count_chars()
                    limits.enforce_limit(limits.MAX_CHARACTERS, character_count, "characters")
                    parser = _PageParser(text, number, page.get_bbox())
                    lines = parser.extract_lines()
                    images = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
                    is_image_only = not lines and next(images, None) is not None
                    pages.append(Page(number, parser.height, lines, is_image_only))
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise UnreadableDocument("The PDF has a password. Save a copy without one.") from None
        raise UnreadableDocument("The file is damaged or is not a PDF.") from None
    return pages


class _PageParser:
    def __init__(self, text: pdfium.PdfTextPage, number: int, box: tuple[float, ...]) -> None:
        self.page, self.handle, self.number = text, text.raw, number
        codes = (raw.FPDFText_GetUnicode(self.handle, n) for n in range(text.count_chars()))
        raw_text = "".join(chr(code) if code < 0x110000 else " " for code in codes)
        self.text = "\n".join(map(_strip_dot_leaders, raw_text.split("\n")))
        self.matrix, self.box = raw.FS_MATRIX(), raw.FS_RECTF()
        self.x, self.y = ctypes.c_double(), ctypes.c_double()
        self.font = ctypes.create_string_buffer(128)
        # PDFium's index of each character of `text`, or -1 for an inserted space.
        self.indexes = list(range(len(self.text)))
        words = [word.start() for word in _WORD.finditer(self.text)]
        sample = words[:: len(words) // 15 + 1]
        angles = [self._get_angle(n) for n in sample] or [0]
        # The most frequent angle is the page orientation. Other text is a stamp or watermark.
        self.angle = max(angles, key=angles.count)
        self.cos, self.sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        y_bounds = [self._rotate_point(*corner)[1] for corner in (box[:2], box[2:])]
        self.top, self.height = max(y_bounds), abs(y_bounds[0] - y_bounds[1])
        if bidi.RTL_CHARACTER.search(self.text):
            self._sort_rtl_lines()

    def _sort_rtl_lines(self) -> None:
        order: list[int] = []
        for line in re.finditer(r"[^\r\n]+|[\r\n]+", self.text):
            indexes = range(*line.span())
            if bidi.RTL_CHARACTER.search(line[0]):
                edges = {
                    n: sorted(self._get_horizontal_bounds(n))
                    for n in indexes
                    if not self.text[n].isspace()
                }
                order += bidi.sort_visually(self.text, edges)
            else:
                order += indexes
        self.indexes, self.text = order, "".join(self.text[n] if n >= 0 else " " for n in order)

    def extract_lines(self) -> list[Line]:
        matches = _WORD.finditer(self.text)
        words = [
            (w, self._is_source_character(m.start() - 1))
            for m in matches
            if (w := self._extract_word(m))
        ]
        is_rtl = bidi.is_right_to_left(self.text)
        has_spaces = 3 * sum(has_space for _, has_space in words) > len(words)
        lines: list[Line] = []
        for row in _group_words(_merge_fractions(words), max_shift=0.6):
            cells = _split_into_cells(row, has_spaces)
            for line in reversed(cells) if is_rtl else cells:
                line.text = bidi.to_logical_order(resolve_scripts(line.text), is_rtl)
                if is_rtl:
                    # Mirrored, so that the layout rules hold for either direction.
                    line.left, line.right = -line.right, -line.left
                lines += [line] if line.text else []
        return lines

    def _extract_word(self, match: re.Match[str]) -> Line | None:
        text, first, last = match[0], match.start(), match.end() - 1
        if abs((self._get_angle(first) - self.angle + 180) % 360 - 180) > 10:
            return None
        word = self._get_character_box((first + last) // 2)
        if not 0 <= word.baseline <= self.height:
            return None
        if any(map(str.isdecimal, text)):
            ends = self._get_character_box(first), self._get_character_box(last)
            word = max(word, *ends, key=lambda character: character.size)
            positions = [self._get_script_position(n, word) for n in range(first, last + 1)]
        else:
            positions = [None] * len(text)
        word.left = min(self._get_horizontal_bounds(first))
        word.right = max(self._get_horizontal_bounds(last))
        raw.FPDFText_GetFontInfo(self.handle, self.indexes[first], self.font, len(self.font), None)
        word.bold = b"bold" in self.font.value.lower()
        for position, group in groupby(zip(text, positions, strict=True), lambda pair: pair[1]):
            # A character beyond U+FFFF comes as two surrogates.
            run = "".join(character for character, _ in group).translate(_LIGATURE_TABLE)
            run = run.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
            word.text += mark_script(strip_unprintable(run), position)
        return word if word.text else None

    def _get_script_position(self, index: int, word: Line) -> str | None:
        position = _get_script_position(self._get_character_box(index), word)
        is_sign = self.text[index] in "+-−" and self.text[index + 1 : index + 2].isdecimal()
        if position or not (is_sign or self.text[index].isdecimal()):
            return position
        # A font's own superscript and subscript digits differ only in their outlines.
        box = self.page.get_charbox(self.indexes[index])
        baseline = self.top - word.baseline
        bottom, top = sorted(self._rotate_point(*xy)[1] - baseline for xy in (box[:2], box[2:]))
        if bottom > (0.4 if is_sign else 0.2) * word.size:
            return "sup"
        return "sub" if bottom < -0.05 * word.size and top < 0.35 * word.size else None

    def _is_source_character(self, index: int) -> bool:
        """Return False for a space or line break that PDFium generated at a gap."""
        return raw.FPDFText_IsGenerated(self.handle, self.indexes[index]) == 0

    def _rotate_point(self, x: float, y: float) -> tuple[float, float]:
        return x * self.cos + y * self.sin, y * self.cos - x * self.sin

    def _get_angle(self, index: int) -> int:
        raw.FPDFText_GetMatrix(self.handle, self.indexes[index], self.matrix)
        return round(math.degrees(math.atan2(self.matrix.b, self.matrix.a)))

    def _get_horizontal_bounds(self, index: int) -> tuple[float, float]:
        box = self.box
        raw.FPDFText_GetLooseCharBox(self.handle, self.indexes[index], box)
        left, _ = self._rotate_point(box.left, box.top)
        return left, self._rotate_point(box.right, box.bottom)[0]

    def _get_character_box(self, index: int) -> Line:
        raw.FPDFText_GetMatrix(self.handle, self.indexes[index], self.matrix)
        raw.FPDFText_GetCharOrigin(self.handle, self.indexes[index], self.x, self.y)
        scale = math.hypot(self.matrix.c, self.matrix.d)
        font_size = abs(raw.FPDFText_GetFontSize(self.handle, self.indexes[index]))
        size = max(round(font_size * scale, 1), 0.1)
        x, y = self._rotate_point(self.x.value, self.y.value)
        return Line("", self.number, x, x, self.top - y, size, False)


def _strip_dot_leaders(line: str) -> str:
    """Blank the dots that lead to a table's next cell, and any entry in a table of contents."""
    if _TOC_ENTRY.search(line[-30:]):
        return " " * len(line)
    return _DOT_LEADER.sub(lambda dots: " " * len(dots[0]), line)


def _group_words(words: list[Word], max_shift: float) -> list[list[Word]]:
    """Group consecutive words whose baselines differ by less than `max_shift` font sizes."""
    rows: list[list[Word]] = []
    for word, has_space in words:
        previous = rows[-1][-1][0] if rows else word
        size = max(previous.size, word.size)
        is_aligned = abs(word.baseline - previous.baseline) < max_shift * size
        if not (rows and is_aligned and word.left > previous.right - size):
            rows.append([])
        rows[-1].append((word, has_space))
    return rows


def _merge_fractions(words: list[Word]) -> list[Word]:
    """Merge two runs centered above and below an adjacent word's baseline into one word."""
    runs = _group_words(words, max_shift=0.1)
    for index, (upper, lower) in enumerate(pairwise(runs)):
        if not upper:
            continue
        top, bottom = upper[0][0], lower[0][0]
        left, right = min(top.left, bottom.left), max(upper[-1][0].right, lower[-1][0].right)
        offset = top.left + upper[-1][0].right - bottom.left - lower[-1][0].right
        if abs(offset) > 0.2 * top.size or not 0 < bottom.baseline - top.baseline < 2 * top.size:
            continue
        neighbors = [run[-1] for run in runs[max(index - 1, 0) : index] if run]
        for word, _ in neighbors + [run[0] for run in runs[index + 2 : index + 3]]:
            gap, margin = max(left - word.right, word.left - right), 0.15 * word.size
            is_between = top.baseline + margin < word.baseline < bottom.baseline - margin
            # A superscript over a subscript touches its base letter.
            if word.text[-1].isalpha() and abs(left - word.right) < 0.06 * word.size:
                break
            if is_between and -margin < gap < 0.7 * word.size:
                numerator, denominator = (
                    " ".join(w.text for w, _ in run) for run in (upper, lower)
                )
                numerator, denominator = resolve_scripts(numerator), resolve_scripts(denominator)
                text = f"{mark_script(numerator, 'sup')}/{mark_script(denominator, 'sub')}"
                upper[:] = [(replace(word, text=text, left=left, right=right), True)]
                lower.clear()
                break
    return [word for run in runs for word in run]


def _split_into_cells(row: list[Word], page_has_spaces: bool) -> list[Line]:
    """Join the words of `row` into lines, split at gaps wide enough to separate cells."""
    gaps = [(b.left - a.right) / max(a.size, b.size) for (a, _), (b, _) in pairwise(row)]
    spaces = sorted(gap for gap in gaps if gap > 0.1) or [0]
    # Justified text also has wide gaps, but they are uniform.
    is_justified = len(spaces) > 2 and spaces[len(spaces) * 3 // 4] < min(1.15 * spaces[0], 3)
    is_justified &= not page_has_spaces or any(has_space for _, has_space in row[1:])
    space = spaces[0] if is_justified or spaces[0] < 0.65 else 0
    lines = [row[0][0]]
    for gap, (word, has_space) in zip(gaps, row[1:], strict=True):
        line = lines[-1]
        character_width = (word.right - word.left) / len(word.text) / word.size
        min_gap = 2 if has_space else 1.1 * (line.text[-1] in ".,;?!")
        is_boundary = gap > max(2.2 * space, 1.3 * character_width, 0.55, min_gap)
        if is_boundary and not _LIST_MARKER.fullmatch(line.text):
            lines.append(word)
            continue
        position = _get_script_position(word, line)
        if position and (word.text.isdecimal() or gap < 0.2):
            line.text += mark_script(word.text, position)
        elif line.text.isdecimal() and _get_script_position(line, word) == "sup":
            text = mark_script(line.text, "sup") + word.text
            lines[-1] = replace(word, left=line.left, text=text)
        else:
            follows_script = not line.text[-1].isprintable() and gap < 0.15
            line.text += word.text if follows_script else " " + word.text
            line.bold &= word.bold
            is_dominant = len(word.text) * 2 > len(line.text)
            line.size = (
                word.size if is_dominant else max(line.size, word.size * word.text.isalpha())
            )
        lines[-1].right = word.right
    return lines


def _get_script_position(script: Line, base: Line) -> str | None:
    shift = base.baseline - script.baseline
    if script.size >= 0.85 * base.size or abs(shift) <= 0.07 * base.size:
        return None
    return "sup" if shift > 0 else "sub"
