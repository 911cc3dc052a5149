"""Finding the figures of a text that its sources do not give, comparing them by value."""

import re
from collections.abc import Iterable, Iterator

from core.nlp.dates import TimeExpression, extract_time_expressions
from core.nlp.quantities import Quantity, extract_quantities
from core.nlp.spans import Span

_NUMERAL = re.compile(r"\d+(?:[.,]\d+)*")

# A dimension, and a value in its base unit to nine significant digits.
type Value = tuple[str, str]


class Figures:
    """The quantities, times and other numerals (versions, identifiers) of some texts."""

    def __init__(self, texts: Iterable[str]) -> None:
        text = "\n;\n".join(texts)
        self.quantities = extract_quantities(text)
        self.times = extract_time_expressions(text)
        offsets = {i for q in self.quantities for i in range(q.span.start, q.span.end)}
        self.numerals = [
            Span(*match.span(), match[0])
            for match in _NUMERAL.finditer(text)
            if match.start() not in offsets
        ]
        self.is_empty = not (self.quantities or self.times or self.numerals)
        self._values = {value for quantity in self.quantities for value in _get_values(quantity)}
        self._values |= {("count", numeral.text.replace(",", "")) for numeral in self.numerals}
        self._unitless = {q.span.text.casefold() for q in self.quantities if q.dimension == "count"}

    def iter_missing(self, claimed: Figures) -> Iterator[Quantity | Span]:
        """Yield each figure of `claimed` that has no equal here."""
        yield from (q for q in claimed.quantities if not self._has_quantity(q))
        matched_offsets: set[int] = set()
        for time in claimed.times:
            comparable = [known for known in self.times if known.scale == time.scale]
            # With none to compare, its numerals are checked: "3am" for "three in the morning".
            if comparable:
                matched_offsets.update(range(time.span.start, time.span.end))
                if not any(_includes_time(time, known) for known in comparable):
                    yield time.span
        for numeral in claimed.numerals:
            value = ("count", numeral.text.replace(",", ""))
            if numeral.start not in matched_offsets and value not in self._values:
                yield numeral

    def _has_quantity(self, quantity: Quantity) -> bool:
        # A source may leave the unit to its context: "How many hours?" "48".
        number = quantity.span.text.casefold().rpartition(" ")[0]
        is_unit_implied = quantity.dimension != "count" and number in self._unitless
        return is_unit_implied or _get_values(quantity) <= self._values


def _get_values(quantity: Quantity) -> set[Value]:
    dimension = "duration" if quantity.dimension == "interval" else quantity.dimension
    values = {(dimension, f"{end:.9g}") for end in (quantity.low, quantity.high)}
    return (
        values | {("duration", f"{quantity.period_seconds:.9g}")}
        if quantity.period_seconds
        else values
    )


def _includes_time(claimed: TimeExpression, known: TimeExpression) -> bool:
    """Return whether `claimed` equals `known` or is less specific: "1952" for "June 1952"."""
    ranges = [(claimed.interval, known.interval)]
    if claimed.years:
        ranges.append((claimed.years, known.years or (0, 0)))
    return all(outer[0] <= inner[0] and inner[1] <= outer[1] for outer, inner in ranges)
