"""The data files, read on first use."""

from functools import cache

from signals_app.lint.phrases import PhraseMatcher, compile_slot
from signals_app.lint.tokens import Token, compute_stem, load_data_file

CATEGORIES = ("causal", "arc", "romanticizing", "averaging", "hedging")

load_phrase_matcher = cache(PhraseMatcher)


def is_in(token: Token, classes: str) -> bool:
    return not compile_slot(classes).single.isdisjoint(token.keys)


@cache
def _load_synonyms() -> dict[str, str | None]:
    sections = load_data_file("meanings")
    groups = [
        [compute_stem(word) for word in group.split("/")] for group in sections["alike"].split()
    ]
    meanings: dict[str, str | None] = {word: group[0] for group in groups for word in group}
    return meanings | dict.fromkeys(compute_stem(word) for word in sections["empty"].split())


@cache
def collect_class_concepts(word_class: str) -> set[str | None]:
    return {lookup_concept(word) for word in load_data_file("classes")[word_class].split()}


def lookup_concept(word: str) -> str | None:
    """One key for a word, its inflections and its near synonyms; None if it carries no content."""
    root = compute_stem(word)
    return _load_synonyms().get(root, root)
