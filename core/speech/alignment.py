"""Align the passages of a transcript with the words recognized in its recording."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from core.nlp.words import fold_word, iter_words
from core.speech.transcription import Word

# Tolerances for omitted hesitations and for recognition errors.
_MIN_MATCH_RATIO = 0.5
_MAX_OMITTED_WORDS = 6
_MAX_OUTLIER_WORDS = 2


def align_transcript(
    texts: Sequence[str], recognized: Sequence[Word]
) -> list[tuple[float, float] | None]:
    """Return each text's (start, end) in seconds, or None if too few of its words match."""
    from rapidfuzz.distance import Levenshtein

    reference = [
        (fold_word(word.text), index)
        for index, text in enumerate(texts)
        for word in iter_words(text)
    ]
    hypothesis = [
        (fold_word(part.text), word) for word in recognized for part in iter_words(word.text)
    ]
    aligned: list[list[Word]] = [[] for _ in texts]
    lengths, match_counts = Counter(index for _, index in reference), Counter[int]()
    for opcode in Levenshtein.opcodes([w for w, _ in reference], [w for w, _ in hypothesis]):
        if opcode.tag in ("equal", "replace"):
            sources = reference[opcode.src_start : opcode.src_end]
            targets = hypothesis[opcode.dest_start : opcode.dest_end]
            for (_, index), (_, word) in zip(sources, targets, strict=False):
                aligned[index].append(word)
                match_counts[index] += opcode.tag == "equal"
    return [
        _compute_time_range(matched, recognized)
        if matched and match_counts[index] >= _MIN_MATCH_RATIO * lengths[index]
        else None
        for index, matched in enumerate(aligned)
    ]


def _compute_time_range(
    matched: Sequence[Word], recognized: Sequence[Word]
) -> tuple[float, float] | None:
    """Return the range of `matched`, or None if it spans words that the transcript omits.

    The omission may be a redaction, so that audio must not be played.
    """
    indexes = [bisect_left(recognized, word.start, key=lambda item: item.start) for word in matched]
    gaps = [current - previous for previous, current in pairwise(indexes)]
    # A first or last word can falsely match an omitted word next to the passage.
    edge_indexes = range(min(_MAX_OUTLIER_WORDS, len(gaps) // 2))
    first, trailing_count = (
        max((index + 1 for index in edge_indexes if side[index] > _MAX_OUTLIER_WORDS), default=0)
        for side in (gaps, gaps[::-1])
    )
    last = len(gaps) - trailing_count
    if any(gap > _MAX_OMITTED_WORDS for gap in gaps[first:last]):
        return None
    return matched[first].start, matched[last].end
