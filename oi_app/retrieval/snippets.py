"""The passage of a node that a citation quotes, word for word."""

import math
import re
from collections.abc import Iterator, Mapping

from core.nlp.sentences import split_sentences
from oi_app.retrieval.fields import Fields
from oi_app.retrieval.terms import analyze_text

MAX_LENGTH = 300
# A sentence shorter than this, such as "Thanks, Mel!", is quoted with what follows it.
_SUFFICIENT_LENGTH = 60
# Code repeats the words of the sentence that explains it.
_CODE_WEIGHT = 0.4
_FENCED = re.compile(r"^[ \t]*(?:```|~~~).*?(?:^[ \t]*(?:```|~~~)[`~]*|\Z)", re.M | re.S)


def select_snippet(fields: Fields, weights: Mapping[str, float]) -> str:
    """Return the passage with the highest term weight, or else the first non-trivial one.

    A name is quoted only from a node that says nothing, and a title only if nothing else matches.
    """
    passages = [each for value in fields.body for each in _iter_weighted_passages(value.text)]
    titles = [
        each
        for key, text in fields.headings
        if key == "title"
        for each in _iter_weighted_passages(text)
    ]
    if len(passages) == 1 and not titles:
        return passages[0][0]

    def score_passage(passage: tuple[str, float]) -> tuple[float, float]:
        text, share = passage
        return share * score_text(text, weights), share * min(len(text), _SUFFICIENT_LENGTH)

    labels = [
        each for _, text in fields.names + fields.headings for each in _iter_weighted_passages(text)
    ]
    best = max(passages or labels, key=score_passage, default=("", 0))
    return (
        best
        if score_passage(best)[0]
        else max([best, *titles], key=lambda each: score_passage(each)[0])
    )[0]


def score_text(text: str, weights: Mapping[str, float]) -> float:
    return math.fsum(weights[term] for term in weights.keys() & analyze_text(text).terms)


def _iter_weighted_passages(value: str) -> Iterator[tuple[str, float]]:
    """Each passage, with the share of its terms' weight that counts."""
    done = 0
    for code in _FENCED.finditer(value):
        yield from ((text, 1) for text in _split_snippets(value[done : code.start()]))
        yield from ((text, _CODE_WEIGHT) for text in _split_snippets(code[0]))
        done = code.end()
    yield from ((text, 1) for text in _split_snippets(value[done:]))


def _split_snippets(text: str) -> Iterator[str]:
    if len(text) <= MAX_LENGTH:
        yield from filter(None, [text.strip()])
        return
    sentences = split_sentences(text, MAX_LENGTH)
    for index, (start, end, _) in enumerate(sentences):
        for following in sentences[index + 1 : index + 4]:
            if end - start < _SUFFICIENT_LENGTH and following.end - start <= MAX_LENGTH:
                end = following.end
        if (
            index
            and end - start < _SUFFICIENT_LENGTH
            and end - sentences[index - 1].start <= MAX_LENGTH
        ):
            start = sentences[index - 1].start
        yield text[start:end]
