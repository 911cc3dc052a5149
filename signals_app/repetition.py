"""Detecting interviewer prompts that may repeat unpublished text."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from core.nlp.words import get_stem, is_stopword, iter_words

Term = tuple[str, ...]


class Exchange(NamedTuple):
    """A fragment and its prompt."""

    prompt: str
    # The fragment's content if it is published, else empty.
    published_text: str
    # Its earlier versions, and its content if it is not published.
    unpublished_texts: Sequence[str]
    is_withdrawn: bool
    is_prompt_reviewed: bool = False


def find_repeating_prompts(exchanges: Sequence[Exchange], *, is_dialogue: bool) -> Iterator[int]:
    """Yield the index of each prompt that has a term introduced by earlier unpublished text.

    A term is a word trigram or, in a dialogue, a content word. In a dialogue the prompt after a
    withdrawn fragment is always yielded, because it may be a paraphrase.
    """

    @cache
    def extract_terms(text: str) -> frozenset[Term]:
        tokens = [(get_stem(word.text), is_stopword(word.text)) for word in iter_words(text)]
        trigrams = zip(tokens, tokens[1:], tokens[2:], strict=False)
        runs = [*trigrams, *((token,) for token in tokens if is_dialogue)]
        return frozenset(
            tuple(term for term, _ in run) for run in runs if not all(stop for _, stop in run)
        )

    public_terms: set[Term] = set()
    private_terms: set[Term] = set()
    previous = Exchange("", "", (), is_withdrawn=False)
    is_withheld = follows_withdrawal = False
    for index, exchange in enumerate(exchanges):
        terms = extract_terms(exchange.prompt)
        if exchange.prompt != previous.prompt:
            is_carried_over = is_withheld and exchange.prompt.startswith(previous.prompt)
            is_adjacent = is_dialogue and (follows_withdrawal or is_carried_over)
            is_withheld = bool(exchange.prompt) and (
                (is_adjacent and not exchange.is_prompt_reviewed)
                or bool((terms & private_terms) - public_terms)
            )
            follows_withdrawal = False
        follows_withdrawal |= exchange.is_withdrawn
        if is_withheld:
            yield index
        else:
            public_terms |= terms
        if is_dialogue or exchange.unpublished_texts:
            public_terms |= extract_terms(exchange.published_text)
        for text in exchange.unpublished_texts:
            private_terms |= extract_terms(text) - public_terms
        previous = exchange
