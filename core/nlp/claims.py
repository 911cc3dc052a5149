"""A sentence with the features that contradiction detection compares, each computed once."""

import re
from dataclasses import dataclass
from functools import cached_property

from core.nlp import words
from core.nlp.dates import TimeExpression, extract_time_expressions
from core.nlp.quantities import Quantity, extract_quantities
from core.nlp.spans import Span

# Two sentences that differ only in these words are equivalent or opposite.
_FUNCTION_WORDS = frozenset(
    """a an the any is are be been being do does don doesn isn aren can cannot must mustn shall
    should shouldn will won may ever to of for that""".split()  # noqa: SIM905
)
_CONDITION = re.compile(
    r"\b(?:if|when|whenever|unless|while|where|given|which|who)\b"
    r"(?:(?!\b(?:then|must|shall|should)\b)[^,;])*",
    re.I,
)
_CLOSED_LIST = re.compile(
    r"\b(?:(?:(?:exactly|only|the) (?:\d+|two|three|four|five|six)|valid|allowed|possible) "
    r"|(?=\w+ (?:(?:is|are|be|must|can|may|always|only) )+(?:one of|either))"
    r"|(?=\w+ (?:must|can only) be .* or ))"
    r"(?P<noun>\w+)(?:(?: (?:is|are|be|must|can|may|always|only|one of|either)\b)++:?|:) "
    r"(?P<values>(?:[^,.;: ]+(?: [^,.;: ]+)??(?:,? or|,? and|,) ){1,20}+[^,.;: ]+(?: \w+)?)\.?$",
    re.I,
)
_REAL_TIME = re.compile(r"\b(?:in )?real[- ]time\b", re.I)


@dataclass(frozen=True)
class Claim:
    text: str
    # The question that `text` answers, if `text` is not self-contained.
    question: str = ""

    @property
    def full_text(self) -> str:
        return f"{self.question} {self.text}".strip()

    @cached_property
    def unlabelled_text(self) -> str:
        """`full_text` without a leading requirement ID such as "R-110"."""
        return re.sub(r"^[A-Z]+-\d+\b", "", self.full_text)

    @cached_property
    def closed_list(self) -> tuple[str, str] | None:
        """A noun and all its values, as in "The status is one of draft, sent or paid"."""
        match = _CLOSED_LIST.search(self.text)
        return match and (match["noun"], match["values"])

    @cached_property
    def quantities(self) -> list[Quantity]:
        spans = [Span.from_offsets(self.text, *m.span()) for m in _REAL_TIME.finditer(self.text)]
        return extract_quantities(self.text) + [Quantity(s, s, "interval", 0, 0) for s in spans]

    @cached_property
    def times(self) -> list[TimeExpression]:
        return extract_time_expressions(self.text)

    @cached_property
    def terms(self) -> frozenset[str]:
        """The content stems, excluding figures."""
        return frozenset(words.extract_content_stems(f"{self.question} {self._masked_text}"))

    @cached_property
    def skeleton(self) -> frozenset[str]:
        """All stems except figures, negations and function words. "Before" and "only" are kept."""
        question = re.sub(r"(?i)^(?:how \w+|what|which|when)\b", "", self.question)
        tokens = (word.text for word in words.iter_words(f"{question} {self._masked_text}"))
        return frozenset(
            words.get_stem(token)
            for token in tokens
            if not words.is_negation(token) and words.fold_word(token) not in _FUNCTION_WORDS
        )

    @cached_property
    def negation_count(self) -> int:
        return _count_negations(self._masked_text)

    @cached_property
    def conditions(self) -> tuple[int, list[float]]:
        """The negation count and figures of the conditional clauses, which identify the case."""
        clauses = ", ".join(_CONDITION.findall(self.text))
        figures = [quantity.high for quantity in extract_quantities(clauses)]
        return _count_negations(clauses), figures

    @cached_property
    def _masked_text(self) -> str:
        """`text` with each figure replaced by spaces."""
        text = self.text
        for start, end, _ in [*(q.phrase for q in self.quantities), *(t.span for t in self.times)]:
            text = f"{text[:start]}{' ' * (end - start)}{text[end:]}"
        return text


def _count_negations(text: str) -> int:
    text = re.sub(r"(?i)\bno later than\b|\bnot only\b", "", text)
    return sum(words.is_negation(word.text) for word in words.iter_words(text))
