"""Finding the roles of people that a text names, from the nouns in `data/people.txt`."""

from itertools import pairwise
from pathlib import Path

from core.nlp.words import fold_word, iter_words

ROLE_NOUNS = frozenset((Path(__file__).parents[1] / "data/people.txt").read_text("utf-8").split())
DETERMINERS = frozenset({"a", "an", "the", "each", "every", "any"})


def get_singular(noun: str) -> str:
    folded = fold_word(noun)
    return f"{folded[:-3]}man" if folded.endswith("men") else folded.removesuffix("s")


def find_role_nouns(text: str) -> list[str]:
    """Return the role nouns of `text`. A singular needs a determiner: not "package manager"."""
    words = ["the", *(word.text for word in iter_words(text))]
    return [
        word
        for previous, word in pairwise(words)
        if get_singular(word) in ROLE_NOUNS
        if fold_word(previous) in DETERMINERS or get_singular(word) != fold_word(word)
    ]
