"""Splitting a typed answer into its chosen options, its addition and its reason."""

import re
from collections.abc import Iterable, Sequence
from string import ascii_lowercase
from typing import NamedTuple

from core.nlp.sentences import has_sentence_terminator

# What may follow a choice. Without punctuation or a conjunction, "A" is an article.
_TAIL = r"(?:[.)!]?|(?:(?:[.,:;)!]{1,2}| ?[-–—+])\s+| (?=(?:and|but|because) ))(?P<rest>\S.*))"


class AnswerParts(NamedTuple):
    options: tuple[str, ...] = ()
    # The free text, which is the whole answer if `options` is empty.
    addition: str = ""
    reason: str = ""

    @property
    def text(self) -> str:
        """The options and the addition as one text, for display."""
        if self.options and self.addition[:1].islower():
            return f"{join_sentences(self.options).rstrip('.')}, {self.addition}"
        return join_sentences([*self.options, self.addition])


def parse_answer(text: str, options: Sequence[str]) -> AnswerParts:
    """Parse "B", "(b)", "A and C", "B, but ..." or an option's full text against `options`."""
    text = text.strip()
    for option in sorted(options, key=len, reverse=True):
        if match := re.fullmatch(re.escape(option.rstrip(".")) + _TAIL, text, re.S):
            return split_reason((option,), match["rest"] or "")
    if options:
        letter = rf"[{ascii_lowercase[: len(options)]}]\b"
        choice = rf"(?:option )?\(?({letter}(?:(?:, ?| and | ?[&+] ?){letter}){{0,5}})"
        if match := re.fullmatch(choice + _TAIL, text, re.I | re.S):
            letters = dict.fromkeys(re.findall(r"\b[a-z]\b", match[1].lower()))
            chosen = tuple(options[ascii_lowercase.index(each)] for each in letters)
            return split_reason(chosen, match["rest"] or "")
    return AnswerParts(addition=text)


def split_reason(options: tuple[str, ...], text: str) -> AnswerParts:
    """Classify the `text` beside `options`. One because-clause is a reason, not an addition."""
    if re.fullmatch(r"because\b[^.!?\n]*[.!]?", text, re.I):
        return AnswerParts(options, reason=text)
    return AnswerParts(options, addition=text)


def join_sentences(texts: Iterable[str]) -> str:
    """Join the non-empty `texts`, ending each but the last with a sentence terminator."""
    *leading, last = [text for text in texts if text] or [""]
    return " ".join([*(t if has_sentence_terminator(t) else f"{t}." for t in leading), last])
