"""Finding names that no cited source gives, and quotations attributed to the wrong speaker."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from core.nlp.dictionary import is_dictionary_word
from core.nlp.quantities import extract_quantities
from core.nlp.quotations import Quotation
from core.nlp.sentences import has_sentence_terminator, split_sentences
from core.nlp.words import (
    extract_content_stems,
    fold_word,
    get_stem,
    is_negation,
    is_stopword,
    iter_words,
)

# A title or an initial, which alone identifies no speaker.
_ABBREVIATION = re.compile(r"\w+\.(?= )")


def iter_unknown_names(
    text: str, known_stems: Collection[str], speaker_stems: Collection[str], is_heading: bool
) -> Iterator[str]:
    """Yield each name in `text` whose stem is not in `known_stems`.

    A capitalized word is a name. Where position or style explains the capital, it must also be
    absent from the dictionary, or be in `speaker_stems`.
    """
    offsets = {i for q in extract_quantities(text) for i in range(q.span.start, q.span.end)}
    for word in iter_words(text):
        stem = get_stem(word.text)
        if not word.text[0].isupper() or stem in known_stems or word.start in offsets:
            continue
        if is_stopword(word.text) or is_negation(word.text):
            continue
        prefix = text[max(0, word.start - 8) : word.start].rstrip(" ")
        is_mid_sentence = prefix[-1:].isalnum() and not is_heading and not word.text.isupper()
        if is_mid_sentence or stem in speaker_stems or not _is_dictionary_word(word.text):
            yield word.text


def _is_dictionary_word(word: str) -> bool:
    folded = fold_word(word).partition("'")[0]
    # The dictionary has no numbers.
    return is_dictionary_word(folded) or bool(extract_quantities(f"{folded} items"))


def iter_attribution_contexts(masked_text: str, quotations: Sequence[Quotation]) -> Iterator[str]:
    """Yield, for each quotation, the words of its sentence that can name its speaker.

    These are the words since the previous quotation and, for the last of a sentence, those after.
    """
    bounds = [0, *(end for q in quotations for end in (q.start, q.end)), len(masked_text)]
    gaps = [masked_text[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True)]
    for quotation, (before, after) in zip(quotations, pairwise(gaps), strict=True):
        context = split_sentences(f"{before} _")[-1].text
        is_final = has_sentence_terminator(quotation.text) and not after.lstrip()[:1].islower()
        following = split_sentences(f"_{after}")
        is_last = quotation is quotations[-1] or len(following) > 1
        yield f"{context} {following[0].text}" if is_last and not is_final else context


def is_misattributed(context: str, actual: Collection[str], speakers: Collection[str]) -> bool:
    """Return whether `context` names one of `speakers` more exactly than any `actual` speaker."""
    stems = set(extract_content_stems(context))
    matches = {speaker: stems.intersection(extract_content_stems(speaker)) for speaker in speakers}
    named = [
        matches[speaker]
        for speaker in speakers
        if not stems.isdisjoint(extract_content_stems(_ABBREVIATION.sub("", speaker)))
    ]
    return all(any(matches[speaker] < other for other in named) for speaker in actual)
