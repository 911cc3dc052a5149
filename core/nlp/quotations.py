"""Finding the quotations in a text, and the sources that they come from.

Marks cannot be paired by counting: a source brings its own quotations, inches and apostrophes.
So an opening mark is closed by the furthest mark whose enclosed text is in a source.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import regex

from core.nlp.sentences import has_sentence_terminator
from core.nlp.words import fold_word, iter_words

OPENING_QUOTE = re.compile(r"""[“„«‹「『"]|(?<![\w.,!?”"])(?:'(?=\w)|‘)""")
SINGLE_QUOTES = "'‘"
CLOSING_QUOTES = {
    **dict.fromkeys('“"', '[”"]'),
    **dict.fromkeys(SINGLE_QUOTES, r"['’](?!\w)"),
    **{"„": "[“”]", "«": "»", "‹": "›", "「": "」", "『": "』"},
}
SYMBOL = regex.compile(r"(\p{S})")
ELISION = re.compile(r"\.\s?\.\s?\.|…|\[[^\[\]]{0,60}\]")
# A quotation of at least this many characters may start or end inside a word.
LONG_QUOTATION_LENGTH = 60


@dataclass(frozen=True)
class Quotation:
    # With its marks.
    start: int
    end: int
    # Without them.
    text: str
    # Empty when the words are in no source.
    source_ids: tuple[str, ...]


def normalize_quotation(text: str) -> str:
    """Return the words and symbols of `text`, without case, accents or punctuation."""
    tokens: list[str] = []
    for index, piece in enumerate(SYMBOL.split(text)):
        tokens += [piece] if index % 2 else [fold_word(word.text) for word in iter_words(piece)]
    return " ".join(tokens).replace("'", "")


class QuotationIndex:
    """Texts by id. With `elisions`, a quotation may skip words at "…" and add some in brackets."""

    def __init__(self, texts: Mapping[str, str], *, elisions: bool = False) -> None:
        self._texts = texts
        self._elisions = elisions

    @cached_property
    def _normalized_texts(self) -> dict[str, str]:
        return {id: f" {normalize_quotation(text)} " for id, text in self._texts.items()}

    @cached_property
    def _inverted_index(self) -> dict[tuple[str, ...], list[str]]:
        """The ids under each word and pair of words, so that a look-up reads few texts."""
        index = defaultdict(list)
        for id, normalized_text in self._normalized_texts.items():
            tokens = normalized_text.split()
            for key in {*zip(tokens), *pairwise(tokens)}:
                index[key].append(id)
        return index

    def find_sources(self, quoted: str, among: Collection[str] | None = None) -> tuple[str, ...]:
        """Return ids of sources with these whole words: "uncertain" does not match "certain"."""
        pieces = ELISION.split(quoted) if self._elisions else [quoted]
        segments = list(filter(None, map(normalize_quotation, pieces)))
        tokens = segments[0].split() if segments else []
        keys: list[tuple[str, ...]] = [*pairwise(tokens)] or [tuple(tokens)]
        candidate_ids = min((self._inverted_index.get(key, []) for key in keys), key=len)
        matching_ids = [
            id
            for id in candidate_ids
            if all(f" {piece} " in self._normalized_texts[id] for piece in segments)
        ]
        if not matching_ids and quoted and (not segments or len(quoted) >= LONG_QUOTATION_LENGTH):
            matching_ids = [id for id, text in self._texts.items() if quoted in text]
        return tuple(id for id in matching_ids if among is None or id in among)

    def iter_quotations(
        self, text: str, among: Collection[str] | None = None
    ) -> Iterator[Quotation]:
        """Yield every quotation in `text`, whether or not a source contains it."""
        return self._scan(text, among, verified_only=False)

    def iter_verified_quotations(self, text: str) -> Iterator[Quotation]:
        """Yield only quotations that a source contains, skipping unmatched opening marks."""
        return self._scan(text, None, verified_only=True)

    def _scan(
        self, text: str, among: Collection[str] | None, verified_only: bool
    ) -> Iterator[Quotation]:
        closing_offsets: dict[str, list[int]] = {}
        position = 0
        while opener := OPENING_QUOTE.search(text, position):
            pattern, position = CLOSING_QUOTES[opener[0]], opener.end()
            if pattern not in closing_offsets:
                closing_offsets[pattern] = [match.start() for match in re.finditer(pattern, text)]
            ends = closing_offsets[pattern]
            first = bisect_left(ends, position)
            if first < len(ends):
                end = self._find_closing_quote(text, position, ends, first, among)
            elif verified_only or opener[0] in SINGLE_QUOTES:
                continue
            else:
                # Never closed: a reader will take all the rest for someone's words.
                end = len(text)
            quoted = text[position:end]
            ids = self.find_sources(quoted, among)
            if ids or not verified_only:
                yield Quotation(opener.start(), min(end + 1, len(text)), quoted, ids)
                end += 1
            position = end

    def _find_closing_quote(
        self, text: str, start: int, ends: list[int], first: int, among: Collection[str] | None
    ) -> int:
        """Return the last of `ends[first:]` whose quotation is in a source, or `ends[first]`."""

        def is_unmatched(index: int) -> bool:
            quoted = text[start : ends[index]]
            return bool(normalize_quotation(quoted)) and not self.find_sources(quoted, among)

        # Exponential search, so that a quotation with many marks is not scanned once for each.
        last_match, step = first - 1, 1
        while last_match + step < len(ends) and not is_unmatched(last_match + step):
            last_match, step = last_match + step, step * 2
        search_range = range(last_match + 1, min(last_match + step, len(ends)))
        last_match += bisect_left(search_range, True, key=is_unmatched)
        # Marks and punctuation alone prove nothing, unless a source has them exactly.
        for index in range(last_match, max(first, last_match - 8), -1):
            if self.find_sources(text[start : ends[index]], among):
                return ends[index]
        return ends[first]


def mask_quotations(text: str, quotations: Iterable[Quotation]) -> str:
    """Return `text` with quotations blanked, preserving offsets and sentence terminators."""
    pieces, position = [], 0
    for quotation in quotations:
        terminator = "." if has_sentence_terminator(quotation.text) else " "
        pieces += [
            text[position : quotation.start],
            terminator.rjust(quotation.end - quotation.start),
        ]
        position = quotation.end
    return "".join([*pieces, text[position:]])
