"""Splitting a text into sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise

import regex
import sentencex

from core.nlp.spans import Span
from core.nlp.words import is_stopword

# sentencex treats a single newline as wrapping. Before a list marker, it is a boundary.
_LIST_ITEM = re.compile(r"\n(?=[ \t]{0,8}(?:[-*•]|\d{1,3}[.)])[ \t])")
# sentencex can miss a terminator inside closing quotation marks.
_QUOTATION_END = re.compile(r"[.!?][”\"’']{1,2}\s+(?=[“\"‘']?[A-ZÀ-Þ])")
# sentencex wrongly splits ".NET", and after "approx." before a figure.
_FALSE_BOUNDARY = re.compile(r"(?<= \.)\w|(?:(?<=approx\. )|(?<=\b[ie][nx]cl\. ))[\d$€£a-z]")
# Matches the word after a dotted abbreviation such as "a.m." or "U.S.", in the same paragraph.
_WORD_AFTER_INITIALISM = regex.compile(r"(?<=\b(?:\p{L}\. ?){2}[ \t]*\n?[ \t]*)\W?(\w+)( \d)?")
# sentencex takes quadratic time in the number of unclosed quotation marks per call.
_WINDOW_SIZE = 4000
# Split points for a sentence longer than `max_length`, in order of preference.
_SPLIT_PATTERNS = tuple(
    map(re.compile, (r"(?<!\b\w\.\w)[.!?。！？]\s|\n", r"[;；:]\s?", r",\s|[，、]", r"\s"))
)


def split_sentences(text: str, max_length: int | None = None) -> list[Span]:
    """Return each sentence with its offsets. A multi-sentence quotation is not split.

    A sentence longer than `max_length` characters is split at punctuation or whitespace.
    """
    spans = (
        Span.from_offsets(text, start, end)
        for bounds in _iter_sentence_bounds(text)
        for start, end in (
            _split_long_sentence(text, *bounds, max_length) if max_length else [bounds]
        )
    )
    return [span for span in spans if span.text]


def has_sentence_terminator(text: str) -> bool:
    return text.rstrip().rstrip("\"”’'»)]」』").endswith(tuple(".!?…。！？؟।"))


def _iter_sentence_bounds(text: str) -> Iterator[tuple[int, int]]:
    items = [0, *(match.end() for match in _LIST_ITEM.finditer(text)), len(text)]
    for item in pairwise(items):
        for start, end in pairwise(_iter_sentence_starts(text, *item)):
            quote_ends = [match.end() for match in _QUOTATION_END.finditer(text, start, end)]
            yield from pairwise([start, *quote_ends, end])


def _iter_sentence_starts(text: str, start: int, end: int) -> Iterator[int]:
    """Yield each sentence's start offset, then `end`."""
    yield start
    while start < end:
        stop = min(end, start + _WINDOW_SIZE)
        boundaries = sentencex.get_sentence_boundaries("en", text[start:stop])
        starts = [start + each["start_index"] for each in boundaries if each["start_index"]]
        starts = [offset for offset in starts if not _is_false_boundary(text, offset)]
        yield from starts
        # The last sentence may extend past the window, so the next window starts with it.
        start = starts[-1] if starts and stop < end else stop
    yield end


def _is_false_boundary(text: str, offset: int) -> bool:
    """After a dotted abbreviation, only a capitalized function word starts a sentence.

    A name, a date or a number would be capitalized in the middle of a sentence too.
    """
    if match := _WORD_AFTER_INITIALISM.match(text, offset):
        word, number = match.groups()
        return bool(number) or word.islower() or not is_stopword(word)
    return bool(_FALSE_BOUNDARY.match(text, offset))


def _split_long_sentence(
    text: str, start: int, end: int, max_length: int
) -> Iterator[tuple[int, int]]:
    while end - start > max_length:
        earliest, limit = start + max_length // 5, start + max_length
        offsets = (
            m.end()
            for pattern in _SPLIT_PATTERNS
            for m in [*pattern.finditer(text, earliest, limit)][-1:]
        )
        boundary = next(offsets, limit)
        yield start, boundary
        start = boundary
    yield start, end
