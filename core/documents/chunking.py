"""Split and merge passages into chunks for search and quotation."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from core.documents.passages import Passage, join_passages
from core.nlp.sentences import split_sentences

# A longer lead-in is not repeated in each chunk of its list, table or code sample.
_MAX_LEAD_IN_LENGTH = 200


def chunk_passages(
    passages: Iterable[Passage], *, max_length: int = 800, min_length: int = 0
) -> list[Passage]:
    """Split each passage longer than `max_length` characters at sentence boundaries.

    A chunk shorter than `min_length` is joined to the next with a newline, if both have the same
    speaker and headings and the result fits. Heading passages are omitted.
    """
    return [
        join_passages(chunk, "\n")
        for section in _split_sections(passages, max_length)
        for chunk in _merge_chunks(([each] for each in section), min_length, max_length, 1)
    ]


def chunk_sections(
    passages: Iterable[Passage], *, max_length: int, min_length: int
) -> Iterator[Passage]:
    """Like `chunk_passages`, but keep a list, table row or code sample with its lead-in.

    List items get a "- " marker, and passages are joined by a blank line.
    """
    for section in _split_sections(passages, max_length):
        blocks = _iter_blocks(section, max_length)
        chunks = _merge_chunks(blocks, min_length, max_length, 2)
        # A short closing remark, such as "This should work.", is meaningless on its own.
        if len(chunks) > 1 and _sum_lengths(chunks[-1], 2) < min_length // 4:
            chunks[-2:] = _merge_chunks(chunks[-2:], max_length, max_length, 2)
        for chunk in chunks:
            yield join_passages(chunk, "\n\n")


def _split_sections(passages: Iterable[Passage], max_length: int) -> Iterator[list[Passage]]:
    body = (passage for passage in passages if passage.kind != "heading")
    for _, section in groupby(body, lambda each: (each.headings, each.speaker, each.said_at)):
        yield [chunk for passage in section for chunk in _split_passage(passage, max_length)]


def _iter_blocks(section: list[Passage], max_length: int) -> Iterator[list[Passage]]:
    block: list[Passage] = []
    lead_in: list[Passage] = []
    for passage in map(_add_list_marker, section):
        is_attached = passage.kind in ("item", "code", "row")
        is_full = _sum_lengths([*block, passage], 2) > max_length
        if block and (not is_attached or is_full or block[-1].kind == "row"):
            yield from [block] if block != lead_in or not is_attached else []
            block = [*lead_in] if is_attached else []
        if not is_attached:
            is_lead_in = passage.text.endswith(":") and len(passage.text) <= _MAX_LEAD_IN_LENGTH
            lead_in = [passage] if is_lead_in else []
        block.append(passage)
    yield from [block] if block else []


def _add_list_marker(passage: Passage) -> Passage:
    if passage.kind != "item":
        return passage
    marker = replace(passage.slice(0, 1), text=f"{'  ' * (passage.level - 1)}-")
    return join_passages([marker, passage])


def _merge_chunks(
    chunks: Iterable[list[Passage]], min_length: int, max_length: int, separator_length: int
) -> list[list[Passage]]:
    merged: list[list[Passage]] = []
    for chunk in chunks:
        previous = merged[-1] if merged else []
        is_short = 0 < _sum_lengths(previous, separator_length) < min_length
        fits = _sum_lengths(previous + chunk, separator_length) <= max_length
        if is_short and fits and "row" not in (previous[-1].kind, chunk[-1].kind):
            previous += chunk
        else:
            merged.append(chunk)
    return merged


def _sum_lengths(passages: list[Passage], separator_length: int) -> int:
    return sum(len(passage.text) + separator_length for passage in passages)


def _split_passage(passage: Passage, max_length: int) -> Iterator[Passage]:
    if len(passage.text) <= max_length:
        yield passage
        return
    if passage.kind == "row":
        passage = replace(passage, cells=(), columns=())
    # Target equal lengths, so that the last chunk is not a single short sentence.
    target_length = len(passage.text) / -(-len(passage.text) // max_length)
    start = end = 0
    for sentence in split_sentences(passage.text, max_length):
        if end > start and (sentence.end - start > max_length or end - start >= target_length):
            yield passage.slice(start, end)
            start = end
        if start == end:
            start = sentence.start
        end = sentence.end
    if end > start:
        yield passage.slice(start, end)
