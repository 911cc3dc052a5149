"""Look-ups in LemmInflect's English dictionary."""

from functools import lru_cache
from typing import Literal


@lru_cache(maxsize=20_000)
def is_dictionary_word(word: str, word_class: Literal["NOUN", "VERB", "ADV", ""] = "") -> bool:
    """Return whether the lower-case `word` is in the dictionary, as `word_class` if that is set."""
    import lemminflect

    lemmas = lemminflect.getAllLemmas(word.rpartition("-")[2])
    return word_class in lemmas if word_class else bool(lemmas)
