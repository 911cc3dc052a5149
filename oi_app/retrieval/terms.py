"""Terms: the words of a text but its stopwords, stemmed, with case and accents folded."""

import json
import zlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex
import Stemmer

from core.nlp.words import (
    GRAPHEME,
    MAX_WORD_LENGTH,
    STOPWORDS,
    WORD,
    fold_word,
    get_stem,
    is_stopword,
)

# An index made by another version is rebuilt. Raise the number when `analyze_text` changes.
VERSION = f"2 {Stemmer.version()} {zlib.crc32(' '.join(sorted(STOPWORDS)).encode())}"

# The stopwords of Chinese and Japanese. Only a query is cut at them, since they also occur
# inside other words.
_UNSPACED_STOPWORDS = regex.compile(
    "为什么|為什麼|什么|什麼|怎么样|怎么|怎麼|如何|哪里|哪裡|哪些|请问|請問|解释一下|^何$|[是的吗嗎呢]"
    "|について|とは|ですか?|ますか?|でしょうか|ください|^(?:から|まで|には|では|どこ|いつ|なぜ)"
)
# Particles and pronouns, when they stand alone.
_LONE_STOPWORD = regex.compile(r"[\p{Hiragana}我你您他她它了在和与與有这這那谁誰]")
# With a capital, these stopwords are people's names. Any in capitals throughout is an acronym.
_NAMES = frozenset({"Will", "Can", "Per", "Ever"})
_OPERATORS = frozenset({"AND", "OR", "NOT"})
# A term can be a pair.
MAX_TERM_LENGTH = 2 * MAX_WORD_LENGTH
_MAX_CACHED_LENGTH = 40


class Word(NamedTuple):
    term: str
    written: str


class Analysis(NamedTuple):
    """The indexed form of a text. `tokens` includes stopwords, for phrase queries."""

    terms: list[str]
    tokens: list[str]


def tokenize_query(text: str) -> Iterator[Word]:
    """The words of a query that are terms, in order."""
    matches = list(WORD.finditer(text))
    names = _find_name_indexes(
        [match[0] for match in matches], is_question=text.rstrip().endswith("?")
    )
    for index, match in enumerate(matches):
        if match["unspaced"]:
            yield from _iter_query_bigrams(match[0])
        elif (stem := get_stem(match[0])) and (index in names or not is_stopword(match[0])):
            yield Word(stem, match[0])


def _find_name_indexes(words: list[str], is_question: bool) -> set[int]:
    """Return the indexes of stopwords that a query uses as names: "Who is Will?", "the IT desk"."""
    stops = {index: word for index, word in enumerate(words) if is_stopword(word)}
    if len(stops) == len(words) > 0 and words[-1].title() in _NAMES:
        return {len(words) - 1}
    # Capitals mean nothing in a text that has them everywhere.
    if len(words) > 2 and not any(word[0].islower() for word in words):
        return set()
    names = {index for index, word in stops.items() if _can_be_name(word)}
    opens_a_question = words[:1] and words[0] in _NAMES and (is_question or 1 in stops)
    return names - {0} if opens_a_question else names


def _can_be_name(stopword: str) -> bool:
    bare = stopword.removesuffix("'s").removesuffix("’s")
    is_acronym = len(bare) > 1 and bare.isalpha() and bare.isupper() and bare not in _OPERATORS
    return is_acronym or bare in _NAMES


def analyze_text(text: str) -> Analysis:
    terms: list[str] = []
    tokens: list[str] = []
    for piece in text.split():
        analysis = (_analyze_cached if len(piece) <= _MAX_CACHED_LENGTH else _analyze_chunk)(piece)
        terms += analysis[0]
        tokens += analysis[1]
    return Analysis(terms, tokens)


def iter_values(data: object, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each value in a node's `data`, at any depth, as text, with the keys that lead to it."""
    if isinstance(data, dict):
        # Sorted, as the order of keys is no part of what a node says.
        for key in sorted(data):
            yield from iter_values(data[key], (*path, key))
    elif isinstance(data, list):
        for item in data:
            yield from iter_values(item, path)
    elif data is not None:
        yield path, data if isinstance(data, str) else json.dumps(data)


def _analyze_chunk(piece: str) -> Analysis:
    terms: list[str] = []
    tokens: list[str] = []
    for match in WORD.finditer(piece):
        if match["unspaced"]:
            characters = [fold_word(each) for each in GRAPHEME.findall(match[0])]
            terms += characters + [first + second for first, second in pairwise(characters)]
            tokens += characters
        elif stem := get_stem(match[0]):
            tokens.append(stem)
            if not is_stopword(match[0]) or _can_be_name(match[0]):
                terms.append(stem)
    return Analysis(terms, tokens)


_analyze_cached = lru_cache(maxsize=50_000)(_analyze_chunk)


def _iter_query_bigrams(run: str) -> Iterator[Word]:
    """Overlapping pairs of characters. One that stands alone is a word by itself."""
    for part in _UNSPACED_STOPWORDS.split(run):
        characters = GRAPHEME.findall(part)
        if len(characters) == 1 and not _LONE_STOPWORD.match(part):
            yield Word(fold_word(part), part)
        for first, second in pairwise(characters):
            yield Word(fold_word(first) + fold_word(second), first + second)
