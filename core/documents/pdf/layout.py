"""Group PDF lines into headings, paragraphs, table rows and footnotes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from core.documents.dehyphenation import Dehyphenator
from core.documents.passages import Passage
from core.documents.pdf.headers_footers import estimate_body_font_size
from core.documents.pdf.lines import Line, Page
from core.documents.plain_text import BULLET
from core.documents.tables import Row, parse_table
from core.nlp.sentences import has_sentence_terminator

_FOOTNOTE_MARKER = re.compile(r"[⁰¹²³⁴-⁹*†‡]+ ?|\d{1,3}\.? (?=[A-Z“\"])")

# A block is vertically adjacent lines. A band is horizontally adjacent blocks.
Block = list[Line]
Band = list[Block]


class LayoutAnalyzer:
    def __init__(self, pages: list[Page]) -> None:
        self.pages = pages
        self.body_size = estimate_body_font_size(pages)
        lines = [line for page in pages for line in page.lines]
        self.dehyphenator = Dehyphenator([line.text for line in lines])
        spacings: dict[float, Counter[int]] = defaultdict(Counter)
        for a, b in pairwise(lines):
            # Measured inside sentences, so that the space between paragraphs does not count.
            initial = b.text[0]
            is_caseless = initial.isalpha() and not initial.isupper() and not _is_sentence_end(a)
            if a.size == b.size and _is_below(a, b) and (initial.islower() or is_caseless):
                spacings[a.size][round(b.baseline - a.baseline)] += 1
        self.leading = {size: counts.most_common(1)[0][0] for size, counts in spacings.items()}
        self.is_body_bold = sum(line.bold for line in lines) > len(lines) / 2

    def iter_passages(self) -> Iterator[Passage]:
        bands: list[Band] = []
        footnotes: list[Block] = []
        for page in self.pages:
            body, page_footnotes = self._split_footnotes(page)
            footnotes += page_footnotes
            bands += self._group_into_bands(self._group_into_blocks(body), page)
        bands = list(self._merge_continuations(bands))
        styles = {_get_font_style(band[0]) for band in bands if self._is_heading(band)}
        levels = {style: level for level, style in enumerate(sorted(styles, reverse=True), 1)}
        for is_table, group in groupby(bands, lambda band: len(band) > 1):
            if is_table:
                yield from self._build_table(list(group))
            else:
                yield from (self._build_passage(band, levels) for band in group)
        for footnote in footnotes:
            passage = self._join_lines(footnote)
            marker = _FOOTNOTE_MARKER.match(passage.text)
            yield replace(passage.slice(marker.end() if marker else 0), kind="footnote")

    def _split_footnotes(self, page: Page) -> tuple[list[Line], list[Block]]:
        """Return (body, footnotes). A footnote is small, has a marker and is below the body."""
        body: list[Line] = []
        footnotes: list[Block] = []
        body_lines = [line for line in page.lines if line.size > 0.93 * self.body_size]
        lowest = sorted(body_lines, key=lambda line: -line.baseline)[:200]
        in_footnote = False
        for line in page.lines:
            is_small = bool(body_lines) and line.size <= 0.93 * self.body_size
            is_footer = is_small and not any(_is_below(line, other) for other in lowest)
            marker = _FOOTNOTE_MARKER.match(line.text) if is_footer else None
            previous = footnotes[-1][-1] if in_footnote else body[-1] if body else None
            if marker and marker[0][0].isdecimal() and previous and previous.size == line.size:
                marker = marker if _is_sentence_end(previous) else None
            if marker:
                footnotes.append([line])
            elif is_footer and in_footnote:
                footnotes[-1].append(line)
            else:
                body.append(line)
            in_footnote = is_footer and (in_footnote or bool(marker))
        return body, footnotes

    def _group_into_blocks(self, lines: list[Line]) -> list[Block]:
        blocks: list[Block] = []
        for index, line in enumerate(lines):
            neighbors = lines[max(index - 8, 0) : index + 8]
            if blocks and self._is_same_paragraph(blocks[-1][-1], line, neighbors):
                blocks[-1].append(line)
            else:
                blocks.append([line])
        return blocks

    def _is_same_paragraph(self, last: Line, line: Line, neighbors: list[Line]) -> bool:
        leading = self.leading.get(last.size, 1.3 * last.size)
        if not _is_below(last, line) or line.baseline - last.baseline > 1.2 * leading + 0.5:
            return False
        if line.text[0].islower() and not _is_sentence_end(last):
            return True
        if abs(line.size - last.size) > 0.1 * last.size or line.bold != last.bold:
            return False
        margin = max(
            other.right for other in neighbors if abs(other.left - last.left) < 3 * last.size
        )
        word_width = (line.right - line.left) * (len(line.text.split()[0]) + 1) / len(line.text)
        has_room = last.right + word_width + last.size < margin
        if BULLET.match(line.text):
            return not (has_room or _is_sentence_end(last) or line.text[0] not in "-–0123456789")
        is_indented = line.left > last.left + 0.7 * last.size and not BULLET.match(last.text)
        return not (_is_sentence_end(last) and (has_room or is_indented))

    def _group_into_bands(self, blocks: list[Block], page: Page) -> list[Band]:
        bands: list[Band] = []
        for block in blocks:
            if bands and _is_same_table_row(bands[-1][-1], block, page.height):
                bands[-1].append(block)
            else:
                bands.append([block])
        # An isolated multi-block band is a line with a wide gap, not a table.
        is_multi = [False, *(len(band) > 1 for band in bands), False]
        return [
            band if is_multi[n] or is_multi[n + 2] else [_merge_band_lines(band)]
            for n, band in enumerate(bands)
        ]

    def _merge_continuations(self, bands: list[Band]) -> Iterator[Band]:
        """Merge paragraphs that continue in the next column or on the next page."""
        pending: Band = []
        for band in bands:
            if len(pending) == len(band) == 1 and self._is_continuation(pending, band):
                pending[0] += band[0]
            else:
                yield from [pending] if pending else []
                pending = band
        yield from [pending] if pending else []

    def _is_continuation(self, previous: Band, current: Band) -> bool:
        last, line = previous[0][-1], current[0][0]
        if _is_sentence_end(last) or BULLET.match(line.text) or self._is_heading(current):
            return False
        if abs(line.size - last.size) > 0.15 * last.size or self._is_heading(previous):
            return False
        is_new_column = line.page != last.page or line.baseline < last.baseline
        return line.text[0].islower() or (is_new_column and len(last.text) > 25)

    def _is_heading(self, band: Band) -> bool:
        block = band[0]
        if len(band) > 1 or len(block) > 3 or sum(len(line.text) for line in block) > 150:
            return False
        size, bold = _get_font_style(block)
        # With a colon and a time, or nothing after the colon, it is a speaker's label.
        if re.search(r":(?:\d\d\)?:?)?$", block[-1].text) or not re.search(r"\w", block[0].text):
            return False
        is_bold = bold and not self.is_body_bold and size > 0.85 * self.body_size
        return size > 1.15 * self.body_size or (is_bold and not _is_sentence_end(block[-1]))

    def _join_lines(self, block: Block) -> Passage:
        return self.dehyphenator.join_lines([Passage(line.text, page=line.page) for line in block])

    def _build_passage(self, band: Band, levels: dict[tuple[float, bool], int]) -> Passage:
        passage = self._join_lines(band[0])
        if self._is_heading(band):
            return replace(passage, kind="heading", level=levels[_get_font_style(band[0])])
        if bullet := BULLET.match(passage.text):
            return replace(passage.slice(bullet.end()), kind="item", level=1)
        return passage

    def _build_table(self, bands: list[Band]) -> Iterator[Passage]:
        rows = [Row(self._align_cells(band, bands[0]), page=band[0][0].page) for band in bands]
        if len(widest := max(bands[:3], key=len)) > len(bands[0]):
            aligned = [Row(self._align_cells(band, widest), page=band[0][0].page) for band in bands]
            if groups := _align_group_names(aligned[0].cells, aligned[1].cells):
                rows = [aligned[0]._replace(cells=groups), *aligned[1:]]
        # Without every cell under a name, the names could be given to the wrong cells.
        if all(len(row.cells) == len(rows[0].cells) for row in rows):
            return parse_table(rows, has_header=all(block[0].bold for block in bands[0]))
        return (passage for row in rows for passage in parse_table([row]))

    def _align_cells(self, band: Band, reference: Band) -> list[str]:
        """Return the cell texts of `band` aligned to `reference`, with "" for missing cells."""
        texts = [self._join_lines(block).text for block in band]
        if len(band) >= len(reference) or len(reference) > 30:
            return texts
        columns = [
            min(
                range(len(reference)),
                key=lambda n: _compute_alignment_distance(reference[n][0], block[0]),
            )
            for block in band
        ]
        by_column = dict(zip(columns, texts, strict=True))
        return (
            [by_column.get(n, "") for n in range(len(reference))]
            if len(by_column) == len(band)
            else texts
        )


def _align_group_names(groups: Sequence[str], names: Sequence[str]) -> list[str] | None:
    """Repeat each group name over its columns, if every group has the same column `names`."""
    labels = list(filter(None, groups[1:]))
    span = (len(names) - 1) // max(len(labels), 1)
    if len(labels) < 2 or span < 2 or [*names[1 : span + 1]] * len(labels) != [*names[1:]]:
        return None
    return [groups[0], *(label for label in labels for _ in range(span))]


def _is_sentence_end(line: Line) -> bool:
    return has_sentence_terminator(line.text) or line.text.endswith(":")


def _get_font_style(block: Block) -> tuple[float, bool]:
    return round(block[0].size), all(line.bold for line in block)


def _compute_alignment_distance(a: Line, b: Line) -> float:
    """Return the smallest offset between the left edges, right edges or centers."""
    left, right = a.left - b.left, a.right - b.right
    return min(abs(left), abs(right), abs(left + right) / 2)


def _is_below(a: Line, b: Line) -> bool:
    overlap = b.left < a.right + a.size and a.left < b.right + a.size
    return overlap and a.page == b.page and b.baseline > a.baseline + a.size / 2


def _is_same_table_row(a: Block, b: Block, page_height: float) -> bool:
    top, bottom = min(a[0].baseline, b[0].baseline), max(a[-1].baseline, b[-1].baseline)
    is_aligned = b[0].baseline < a[-1].baseline + a[0].size and a[0].baseline < b[-1].baseline + 5
    is_beside = min(line.left for line in b) > max(line.right for line in a)
    # Text that continues in `b` indicates page columns, not table cells.
    is_wrapped = len(a) > 1 and len(a[-1].text) > 25
    is_continued = is_wrapped and not _is_sentence_end(a[-1]) and b[0].text[0].islower()
    return is_aligned and is_beside and not is_continued and bottom - top < page_height / 3


def _merge_band_lines(band: Band) -> Block:
    lines = band[0]
    for block in band[1:]:
        joined = replace(lines[-1], text=f"{lines[-1].text} {block[0].text}", right=block[0].right)
        lines = [*lines[:-1], joined, *block[1:]] if len(lines) == 1 else lines + block
    return lines
