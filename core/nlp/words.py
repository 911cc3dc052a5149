"""Tokenization and stemming in any script, for lexical comparison."""

import threading
import unicodedata
from collections.abc import Iterator
from importlib.resources import files

import regex
import Stemmer

from core.nlp.spans import Span

STOPWORDS = frozenset(
    word
    for line in files("core.nlp").joinpath("stopwords.txt").read_text("utf-8").splitlines()
    for word in line.partition("#")[0].split()
)
NEGATIONS = frozenset(
    {"no", "not", "never", "none", "nobody", "nothing", "nowhere", "neither", "nor", "cannot"}
)
MAX_WORD_LENGTH = 100

# Scripts without spaces between words (Korean attaches its particles). They are matched by
# character bigrams, which needs no dictionary.
_UNSPACED_SCRIPTS = [
    r"[\p{Han}〆]",
    r"\p{Hiragana}",
    r"[\p{Katakana}ーｰﾞﾟ]",
    r"\p{Hangul}",
    r"[[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&\p{L}]",
]
_UNSPACED_RUN = "|".join(rf"{script}[{script}\p{{M}}]*+" for script in _UNSPACED_SCRIPTS)
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{''.join(_UNSPACED_SCRIPTS)}]]"
# Soft hyphens and zero-width joiners, which can occur inside a word.
_INVISIBLE = r"\u00ad\u200c\u200d\u2060"
WORD = regex.compile(
    rf"""
    (?P<unspaced> {_UNSPACED_RUN} )
    | [A-Za-z] (?: \+\+ | \# ) (?!{_LETTER})                       # C++ and C#
    | (?i: (?:to|how)-(?:dos?|tos?) ) (?!{_LETTER})                # nouns made of stopwords
    | {_LETTER} (?: [{_LETTER}\p{{M}}{_INVISIBLE}]++ | (?<=\d)\.(?=\d) )*+
      (?i: ['’] (?:s|t|d|m|ll|re|ve) (?!{_LETTER}) )?
    """,
    regex.VERBOSE | regex.V1,
)
GRAPHEME = regex.compile(r"\X")
# Optional diacritics only. In Indic scripts, kana and Thai, combining marks distinguish words.
_ACCENTS = regex.compile(
    rf"[[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\ufe00-\ufe0f]&&\p{{M}}]|[\s\u0640{_INVISIBLE}]",
    regex.V1,
)
_ASCII_FOLDING_TABLE = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"}
)


class _ThreadLocalStemmer(threading.local):
    """Stemmer instances are not thread-safe."""

    def __init__(self) -> None:
        self.stemmer = Stemmer.Stemmer("english", 0)


_thread_local = _ThreadLocalStemmer()


def iter_words(text: str) -> Iterator[Span]:
    """Yield each word unchanged. In a script without spaces, yield each grapheme."""
    for match in WORD.finditer(text):
        parts = GRAPHEME.finditer(text, *match.span()) if match["unspaced"] else [match]
        yield from (Span(part.start(), part.end(), part[0]) for part in parts)


def fold_word(word: str) -> str:
    """Return `word` case-folded and without diacritics."""
    # Truncate first: normalizing a long run of combining marks takes quadratic time.
    word = word[:MAX_WORD_LENGTH]
    if word.isascii():
        return word.lower()
    unaccented = _ACCENTS.sub("", unicodedata.normalize("NFKD", word)).casefold()
    return unicodedata.normalize("NFC", unaccented.translate(_ASCII_FOLDING_TABLE))[
        :MAX_WORD_LENGTH
    ]


def get_stem(word: str) -> str:
    """Return the folded stem, which is equal for "Cafés", "cafe" and "café's"."""
    return _thread_local.stemmer.stemWord(fold_word(word).partition("'")[0])


def is_stopword(word: str) -> bool:
    folded = fold_word(word)
    return folded.partition("'")[0] in STOPWORDS or folded.endswith("n't")


def is_negation(word: str) -> bool:
    folded = fold_word(word)
    return folded in NEGATIONS or folded.endswith("n't")


def extract_stems(text: str) -> list[str]:
    return [get_stem(word.text) for word in iter_words(text)]


def extract_content_stems(text: str) -> list[str]:
    """Return the stems of the words that are not stopwords."""
    return [get_stem(word.text) for word in iter_words(text) if not is_stopword(word.text)]
