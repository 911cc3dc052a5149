"""Comparing two versions of a passage's text."""

import re
from difflib import SequenceMatcher

from core.nlp.words import fold_word, is_stopword, iter_words

# Removing this many consecutive words is a redaction. Removing fewer may be a correction.
MIN_REMOVED_WORDS = 4
# A replacement with a lower character similarity is a redaction, not a correction.
MIN_CORRECTION_SIMILARITY = 0.5
_TOKEN = re.compile(r"\s*(?:\w+|\S)")


def has_redaction(before: str, after: str) -> bool:
    if before == after:
        return False
    old, new = ([fold_word(word.text) for word in iter_words(text)] for text in (before, after))
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return any(_is_redaction(old[a:b], new[c:d]) for tag, a, b, c, d in steps if tag != "equal")


def _is_redaction(removed: list[str], inserted: list[str]) -> bool:
    if len(removed) - len(inserted) >= MIN_REMOVED_WORDS:
        return True
    if all(map(is_stopword, removed)):
        return False
    old, new = "".join(removed), "".join(inserted)
    is_similar = SequenceMatcher(None, old, new).ratio() >= MIN_CORRECTION_SIMILARITY
    return any(map(str.isdigit, old)) or not is_similar


def slice_version(text: str, reference: str, start: int, end: int) -> str:
    """Return the part of `text` that corresponds to `reference[start:end]`.

    A difference at either boundary is included whole, so that no slice misses a redaction.
    """
    first, last = (len(_TOKEN.findall(reference[:offset].rstrip())) for offset in (start, end))
    tokens = _TOKEN.findall(text)
    old, new = ([token.strip() for token in each] for each in (_TOKEN.findall(reference), tokens))
    selected = []
    for tag, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "equal":
            selected += tokens[c:d][max(first - a, 0) : max(last - a, 0)]
        elif (a < last and b > first) or first <= a == b <= last:
            selected += tokens[c:d]
    return "".join(selected).strip()
