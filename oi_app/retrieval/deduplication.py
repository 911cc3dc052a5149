"""Duplicate detection for the `distinct` option."""

import hashlib

from core.nlp.words import is_negation, iter_words
from oi_app.retrieval.fields import HEADING_KEYS
from oi_app.retrieval.terms import analyze_text, iter_values

# Fewer words than this, as in "Timeout: 30 s", mean something else under another heading.
_MIN_SELF_CONTAINED_TOKENS = 8


def compute_fingerprint(data: object) -> str:
    """Hash the token sequence of `data`, ignoring case and punctuation."""
    return hash_tokens([(path, analyze_text(text).tokens) for path, text in iter_values(data)])


def hash_tokens(tokens: list[tuple[tuple[str, ...], list[str]]]) -> str:
    body_tokens = [each for each in tokens if not (each[0] and each[0][0] in HEADING_KEYS)]
    kept = (
        body_tokens
        if sum(len(words) for _, words in body_tokens) >= _MIN_SELF_CONTAINED_TOKENS
        else tokens
    )
    # A lone value is the same fact under any key, but "port" and "limit" tell two numbers apart.
    keyed = [" ".join((*path, *words) if len(words) < 3 else words) for path, words in kept]
    return hashlib.blake2b("|".join(keyed).encode(), digest_size=8).hexdigest()


def extract_numbers_and_negations(text: str) -> set[str]:
    """Return the numbers and negations in `text`, which paraphrases must share."""
    words = [word.text for word in iter_words(text)]
    figures = {word for word in words if any(each.isdigit() for each in word)}
    return figures | {"not" for word in words if is_negation(word)}
