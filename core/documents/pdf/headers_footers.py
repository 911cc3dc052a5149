"""Remove running headers and footers, page numbers and line numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import median

from core.documents.pdf.lines import Line, Page
from core.nlp.sentences import has_sentence_terminator

_PAGE_NUMBER = re.compile(
    r"(?i)[-–—\[( ]*(?:page |p\. ?)?(?:\d{1,5}|[ivx]{1,5})(?: ?(?:/|of) ?\d{1,5})?[-–—\]) ]*"
)
_LINE_NUMBER = re.compile(r"(\d{1,4})(?: |$)")
_DIGITS = re.compile(r"\d+")


def remove_headers_and_footers(pages: list[Page]) -> list[Page]:
    pages = [replace(page, lines=_strip_line_numbers(page.lines)) for page in pages]
    size = estimate_body_font_size(pages)
    groups: dict[tuple[str, bool], list[Line]] = defaultdict(list)
    removed_ids = set()
    for page in pages:
        for line in _iter_margin_lines(page, size):
            if _PAGE_NUMBER.fullmatch(line.text):
                removed_ids.add(id(line))
            # Ignore digits, which vary by page, except in complete sentences.
            text = line.text if has_sentence_terminator(line.text) else _DIGITS.sub("", line.text)
            groups[text.strip(), line.baseline < page.height / 2].append(line)
    for lines in groups.values():
        median_baseline = median(line.baseline for line in lines)
        aligned = [line for line in lines if abs(line.baseline - median_baseline) < size]
        page_count = len({line.page for line in aligned})
        varies = len({line.text for line in aligned}) > 1
        is_heading = varies and aligned[0].size > 1.15 * size
        if page_count >= (2 if len(pages) < 6 else 3) and not is_heading:
            removed_ids.update(map(id, aligned))
    filtered = [
        replace(page, lines=[x for x in page.lines if id(x) not in removed_ids]) for page in pages
    ]
    return filtered if any(page.lines for page in filtered) else pages


def estimate_body_font_size(pages: list[Page]) -> float:
    character_counts: dict[float, int] = defaultdict(int)
    for page in pages:
        for line in page.lines:
            character_counts[line.size] += len(line.text)
    return max(character_counts, key=character_counts.__getitem__, default=10)


def _iter_margin_lines(page: Page, size: float) -> Iterator[Line]:
    """Yield the top and bottom lines that a vertical gap separates from the body."""
    sorted_lines = sorted(page.lines, key=lambda line: line.baseline)
    gaps = [b.baseline - a.baseline for a, b in pairwise(sorted_lines)]
    line_gaps = [gap for gap in gaps if gap > size / 2]
    min_gap = 1.25 * min(median(line_gaps), 2.4 * size) if len(line_gaps) > 4 else 2 * size
    for lines, edge in ((sorted_lines, 0.0), (sorted_lines[::-1], page.height)):
        line_count = 0
        for position, line in enumerate(lines[:8], 1):
            distance = abs(line.baseline - edge)
            if distance > 0.15 * page.height:
                break
            is_last = position == len(lines)
            if is_last or distance < 40 or abs(lines[position].baseline - line.baseline) > min_gap:
                line_count = position
        yield from lines[:line_count]


def _strip_line_numbers(lines: list[Line]) -> list[Line]:
    """Remove the margin line numbers of legal and research transcripts."""
    text_lines = [line for line in lines if not line.text.isdecimal()]
    if len(text_lines) < 3:
        return lines
    left, right = min(line.left for line in text_lines), max(line.right for line in text_lines)
    lines = [line for line in lines if left < line.right and line.left < right + 30]
    numbered = [
        (line, match)
        for line in lines
        if (match := _LINE_NUMBER.match(line.text)) and line.left <= left + line.size
    ]
    increments = [int(b[1]) - int(a[1]) for (_, a), (_, b) in pairwise(numbered)]
    row_count = len({round(line.baseline) for line in text_lines})
    if increments.count(1) < max(0.7 * row_count, 5):
        return lines
    # Row numbers in a table have a column header above them.
    first = numbered[0][0]
    if any(
        x.left < first.right and 0 < first.baseline - x.baseline < 2 * x.size for x in text_lines
    ):
        return lines
    stripped = {id(line): line.text[match.end() :] for line, match in numbered}
    return [replace(x, text=text) for x in lines if (text := stripped.get(id(x), x.text))]
