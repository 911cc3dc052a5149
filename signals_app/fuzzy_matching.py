"""Name normalization and typo-tolerant search."""

import unicodedata
from collections.abc import Iterable

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from core.nlp.words import WORD

MAX_MATCH_COUNT = 500
# The share of a query that must be found, and how far below the best match another may fall.
MIN_SCORE = 0.5
MIN_RELATIVE_SCORE = 0.7
DESCRIPTION_WEIGHT = 0.85
ASCII_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")


def normalize_typography(text: str) -> str:
    """Normalize whitespace, Unicode form, quotation marks and dashes."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(ASCII_PUNCTUATION).split())


def fold(name: str) -> str:
    """Normalize typography and case, and strip a trailing period."""
    return normalize_typography(name).casefold().removesuffix(".")


def _split_normalized_words(text: str) -> list[str]:
    """Return the case-folded words, without accents or punctuation."""
    # By category, since `\w` would split Indic words at their vowel signs.
    characters = (
        character if unicodedata.category(character)[0] in "LMNS" else " "
        for character in unicodedata.normalize("NFKD", text.casefold())
        if not unicodedata.combining(character)
    )
    return "".join(characters).split()


def find_closest[K](query: str, candidates: Iterable[tuple[K, str, str]]) -> list[K]:
    """Return the keys of the matching (key, name, description) tuples, best first."""
    terms = _split_normalized_words(query)
    if not terms:
        return []
    scored = [
        (_score(terms, _split_normalized_words(name), _split_normalized_words(rest)), key)
        for key, name, rest in candidates
    ]
    best = max((score for score, _ in scored), default=0)
    threshold = max(MIN_SCORE, min(best, 1) * MIN_RELATIVE_SCORE)
    matches = sorted((pair for pair in scored if pair[0] > threshold), key=lambda pair: -pair[0])
    return [key for _, key in matches[:MAX_MATCH_COUNT]]


def _score(terms: list[str], name: list[str], description: list[str]) -> float:
    # Weighted by length, so that "how" and "she" count for less than "decided".
    coverage = sum(
        len(term)
        * max(_score_term(term, name), DESCRIPTION_WEIGHT * _score_term(term, description))
        for term in terms
    ) / sum(map(len, terms))
    # The name taken whole forgives a missing space, and puts the exact name first.
    whole = fuzz.ratio("".join(terms), "".join(name)) / 100
    return max(coverage, whole if whole >= 0.85 else 0) + whole / 100


def _score_term(term: str, text: list[str]) -> float:
    """Return a similarity from 0 to 1, where 1 is an exact match."""
    if term in text:
        return 1
    if any(word["unspaced"] for word in WORD.finditer(term)):
        return fuzz.partial_ratio(term, "".join(text).ljust(len(term)), score_cutoff=60) / 100
    if any(word.startswith(term) or (len(term) > 3 and term in word) for word in text):
        return 0.9
    if len(term) < 4:
        # One wrong letter makes another short word, so only swapped letters are forgiven.
        return 0.8 * any(sorted(word) == sorted(term) for word in text if len(word) == len(term))
    max_distance = 1 if len(term) < 7 else 2
    # The start of a longer word may be mistyped too.
    starts = [word[: len(term)] for word in text] if len(term) > 5 else []
    nearest = process.extractOne(
        term, text + starts, scorer=OSA.distance, score_cutoff=max_distance
    )
    return 0.95 - 0.1 * nearest[1] if nearest else 0
