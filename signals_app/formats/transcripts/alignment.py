"""Aligning the turns of a corrected file with those of its previous version."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence

from rapidfuzz import fuzz, process, utils
from rapidfuzz.distance import Levenshtein

from core.nlp.words import fold_word, iter_words
from signals_app.formats.transcripts.turns import Turn

# Unrelated English passages score up to about 50.
MIN_SIMILARITY = 65
SEARCH_WINDOW = 30
NGRAM_SIZE = 6
MIN_NGRAM_OVERLAP = 0.4

# The earlier turn's position, by the new one's.
Pairs = dict[int, int]


def align_turns(old: Sequence[Turn], new: Sequence[Turn]) -> Pairs:
    """Pair identical turns in order, then moved turns, then similar ones.

    Order has priority because short turns such as "Yes." recur.
    """
    pairs: Pairs = {}
    expected: list[int] = []
    for step in Levenshtein.opcodes([t.digest for t in old], [t.digest for t in new]):
        before, after = range(step.src_start, step.src_end), range(step.dest_start, step.dest_end)
        expected += after if len(before) == len(after) else [step.dest_start] * len(before)
        if step.tag == "equal":
            pairs.update(zip(after, before, strict=True))
    moved: dict[str, deque[int]] = defaultdict(deque)
    for index in _list_unaligned(old, pairs.values()):
        moved[old[index].digest].append(index)
    for index in _list_unaligned(new, pairs):
        if moved[new[index].digest]:
            pairs[index] = moved[new[index].digest].popleft()
    used_indexes = set()
    for _, index, old_index in sorted(
        _iter_fuzzy_matches(old, new, pairs, expected), key=lambda r: -r[0]
    ):
        if index not in pairs and old_index not in used_indexes:
            pairs[index] = old_index
            used_indexes.add(old_index)
    return pairs


def _list_unaligned(turns: Sequence[Turn], used_indexes: Collection[int]) -> list[int]:
    return sorted(set(range(len(turns))) - set(used_indexes))


def _iter_fuzzy_matches(
    old: Sequence[Turn], new: Sequence[Turn], pairs: Pairs, expected: Sequence[int]
) -> Iterator[tuple[float, int, int]]:
    unaligned = _list_unaligned(new, pairs)
    texts = {index: utils.default_process(new[index].text) for index in unaligned}
    for old_index in _list_unaligned(old, pairs.values()):
        center = bisect_left(unaligned, expected[old_index])
        window = unaligned[max(center - SEARCH_WINDOW, 0) : center + SEARCH_WINDOW]
        if text := utils.default_process(old[old_index].text):
            choices = {index: texts[index] for index in window}
            best = process.extract(text, choices, scorer=fuzz.ratio, score_cutoff=MIN_SIMILARITY)
            yield from ((score, index, old_index) for _, score, index in best)


def find_withdrawn_overlaps(
    old: Sequence[Turn], new: Sequence[Turn], pairs: Pairs, withdrawn: Collection[int]
) -> dict[int, int]:
    """Map each new or changed turn that may repeat a withdrawn turn to that turn's index.

    A correction can move the chunk boundaries of a long turn. A deleted turn has no text to
    compare, so any new text at its position matches.
    """
    changed = [
        index
        for index, t in enumerate(new)
        if index not in pairs or t.digest != old[pairs[index]].digest
    ]
    if not withdrawn or not changed:
        return {}
    source_terms = {
        ngram: old_index
        for old_index in withdrawn
        for ngram in _extract_ngrams(old[old_index].text)
    }
    unaligned_withdrawn = sorted(set(withdrawn) - set(pairs.values()))
    anchors = sorted(pairs)
    overlaps = {}
    for index in changed:
        added_ngrams = _extract_ngrams(new[index].text) - (
            _extract_ngrams(old[pairs[index]].text) if index in pairs else set()
        )
        if shared := added_ngrams & source_terms.keys():
            overlaps[index] = source_terms[min(shared)]
        # One corrected word makes as many new runs as a run has words.
        elif index not in pairs or len(added_ngrams) > NGRAM_SIZE:
            before, after = bisect_left(anchors, index) - 1, bisect_left(anchors, index + 1)
            start = pairs[anchors[before]] if before >= 0 else -1
            end = pairs[anchors[after]] if after < len(anchors) else len(old)
            for old_index in unaligned_withdrawn[bisect_left(unaligned_withdrawn, start) :][
                :SEARCH_WINDOW
            ]:
                if (
                    old_index < end
                    and old[old_index].speaker.casefold() == new[index].speaker.casefold()
                ):
                    overlaps[index] = old_index
    return overlaps


def find_omitted_turns(old: Sequence[Turn], new: Sequence[Turn]) -> list[Turn]:
    """Return the `old` turns whose text occurs nowhere in `new`."""
    if not old:
        return []
    source_terms = " ".join(turn.text for turn in new)
    new_ngrams = {length: _extract_ngrams(source_terms, length) for length in (1, 2, 3)}

    def is_omitted(text: str) -> bool:
        length = max(1, min(3, len(list(iter_words(text)))))
        ngrams = _extract_ngrams(text, length)
        return len(ngrams & new_ngrams[length]) < MIN_NGRAM_OVERLAP * len(ngrams)

    return [turn for turn in old if is_omitted(turn.text)]


def _extract_ngrams(text: str, length: int = NGRAM_SIZE) -> set[tuple[str, ...]]:
    source_terms = [fold_word(word.text) for word in iter_words(text)]
    return {
        tuple(source_terms[index : index + length])
        for index in range(len(source_terms) - length + 1)
    }
