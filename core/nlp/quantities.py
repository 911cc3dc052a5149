"""Parsing English numbers with their units, ranges and bounds.

A date, a version and an id such as R-110 are not quantities.
"""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from core.nlp.dates import extract_time_expressions
from core.nlp.spans import Span
from core.nlp.words import get_stem, is_stopword

Bound = Literal["exactly", "about", "at most", "at least"]

HOUR, DAY, YEAR = 3600, 86400, 365 * 86400


def _build_lookup(rows: dict[str, float]) -> dict[str, float]:
    return {name: value for names, value in rows.items() for name in names.split()}


# Singular unit names, with their size in seconds, bytes, metres or grams.
_UNITS: dict[str, dict[str, float]] = {
    "duration": _build_lookup(
        {"μs µs microsecond": 1e-6, "ms msec millisecond": 1e-3, "s sec second": 1}
        | {"min minute": 60, "h hr hour": HOUR, "day night": DAY, "week": 7 * DAY}
        | {"fortnight": 14 * DAY, "month": YEAR / 12, "yr year": YEAR, "decade": 10 * YEAR}
    ),
    "size": _build_lookup(
        {"byte": 1, "kb kib kilobyte": 1e3, "mb mib megabyte": 1e6, "gb gib gigabyte": 1e9}
        | {"tb tib terabyte": 1e12}
    ),
    "length": _build_lookup(
        {"mm": 1e-3, "cm": 0.01, "metre meter": 1, "km kilometre kilometer": 1e3, "mile": 1609.3}
        | {"inch inches": 0.0254, "ft foot feet": 0.3048, "yard": 0.9144}
    ),
    "mass": _build_lookup({"gram": 1, "kg kilo kilogram": 1e3, "tonne": 1e6, "lb": 453.6}),
    "percent": {"%": 1, "percent": 1, "per cent": 1},
    "$": _build_lookup({"$ usd dollar": 1}),
    "€": _build_lookup({"€ eur euro": 1}),
    "£": _build_lookup({"£ gbp pound": 1}),
}
_UNIT_NAMES = {name: (kind, size) for kind, units in _UNITS.items() for name, size in units.items()}
_SECONDS = _UNITS["duration"] | {"quarter": YEAR / 4, "annum": YEAR}
_PERIODS = _build_lookup(
    {"hourly": HOUR, "daily nightly": DAY, "weekly": 7 * DAY, "monthly": YEAR / 12}
    | {"quarterly": YEAR / 4, "yearly annually": YEAR}
)
_SMALL_NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: n for n, word in enumerate(_SMALL_NUMBER_WORDS.split())}
_NUMBERS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_SCALES = _build_lookup(
    {"dozen": 12, "hundred": 100, "k thousand": 1e3, "m million": 1e6, "billion": 1e9}
)


def _build_alternation(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


_SCALE = "dozen|hundred|thousand|million|billion"
_UNDER_100 = (
    rf"(?:(?:{_build_alternation(_TENS.split())})"
    rf"[ -](?:{_build_alternation(_SMALL_NUMBER_WORDS.split()[1:10])})"
    rf"|{_build_alternation(_NUMBERS)})\b"
)
_NUMBER = (
    r"(?:(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?:\.\d{1,6})?(?!\d|\.\d)"
    rf"(?:(?-i:[kKM])\b|\ (?:{_SCALE})\b)?"
    rf"|(?:an?(?=\ (?:{_SCALE}))|{_UNDER_100})"
    rf"(?:\ (?:{_SCALE})\b(?:\ (?:and\ )?{_UNDER_100})?){{0,3}})"
)
_TIME = _build_alternation(_SECONDS)
_QUANTITY = re.compile(
    rf"""(?<![\w\#§])(?<!\w[.:/])(?<!\w-)(?:
      (?P<every>(?:every|each)\ )?(?P<between>between\ )?(?P<sign>[$€£]\ ?)?
      (?:(?P<low>{_NUMBER})%?(?:(?<=[\d%])\ ?[-–]\ ?|\ to\ |(?(between)\ and\ |(?!)))[$€£]?)?
      (?P<number>{_NUMBER}|(?:half\ )?an?(?=\ (?:full\ |whole\ )?(?:{_TIME})\b))(?P<plus>\+)?
      (?:[ -]?(?:(?:business|working|calendar|full|whole)\ )?
        (?P<unit>{_build_alternation(_UNIT_NAMES)})s?)?
      (?P<half>\ and\ a\ half)?
    | (?:(?P<times>once|twice)\ (?:an?|per|every|each)|every|each)\ (?P<period>{_TIME})
    | (?P<regularly>{_build_alternation(_PERIODS)})
    | (?P<twice>twice) | (?P<endless>forever|indefinitely)
    )(?!\w)""",
    re.I | re.X,
)
_RATE = re.compile(
    r"(?: [a-z-]+){0,3}?"
    rf"(?:(?: (?:per|an?|each|every) | ?/ ?)({_TIME})| ({_build_alternation(_PERIODS)}))\b",
    re.I,
)
_NOUN = re.compile(r"(?:[ -][^\W\d_]+){1,3}")
_NAME_BEFORE = re.compile(r"(?:(?<=[\w,] )[A-Z]\w*|\b\w+[A-Z]\w*) $")
_NUMBERED = re.compile(r"\b(?:version|phase|tier|level|step|story|section) $", re.I)
# Every sentence-initial word is capitalized, so only a following verb marks "Ticket 12" as a name.
_SENTENCE_INITIAL_WORD = re.compile(r"(?:^|[.:;] )([A-Z][a-z]+)(?<!ly) $")
_VERB_AFTER = re.compile(r" (?:must|shall|should|will|may|can|is|was|has|[a-z]+s the)\b")
_PRONOUN_PREFIX = re.compile(
    r"\b(?:no|the|this|that|which(?:ever)?|each|another|first|second|last|next|other|new|old) $",
    re.I,
)
_BOUND_BEFORE = re.compile(
    r"(?:(?:(?P<denied>\bno|\bnever|not|n['’]t) (?:\w+ ){0,3}?)?"
    r"(?:(?P<over>\b(?:(?:more|longer|larger|greater|later|older) than|over|above|exceed\w*)|>)"
    r"|(?P<under>\b(?:(?:less|fewer|shorter|smaller|sooner) than|under|below)|<))=?"
    r"|(?P<most>\b(?:at most|up to|within)|≤)|(?P<least>\bat least|≥)"
    r"|(?P<about>\b(?:about|around|roughly|approximately|approx\.|some|nearly|almost)|~)) ?$",
    re.I,
)
_BOUND_AFTER = re.compile(
    r"(?: \w+){0,2}?,? (?:(?P<most>or (?:less|fewer|under)|at (?:the )?most|max(?:imum)?)"
    r"|or (?:more|longer|older|over|above)|and (?:up|over|above)|minimum|at least)\b",
    re.I,
)
_LIMIT_KEYWORD = re.compile(
    r"\b(?:(?P<most>max|maximum|limit(?:ed|s)?|cap(?:ped|s)?)|minimum)\b[^,;\d]*$", re.I
)


@dataclass(frozen=True)
class Quantity:
    # The figure and its unit, as written.
    span: Span
    # `span` extended with its bound and rate: "no more than 5 calls a day".
    phrase: Span
    # "duration", "interval", "size", "length", "mass", "percent", "count" or a currency's sign.
    dimension: str
    # In seconds, bytes, metres or grams. They differ only in a range, such as "0-100%".
    low: float
    high: float
    bound: Bound = "exactly"
    # The rate's period in seconds, as in "a month", or 0.
    period_seconds: float = 0
    # The stems of "registered users" in "500 registered users".
    noun_stems: frozenset[str] = frozenset()

    def is_comparable(self, other: Quantity) -> bool:
        is_other_noun = (
            self.noun_stems and other.noun_stems and self.noun_stems.isdisjoint(other.noun_stems)
        )
        is_same_dimension = (self.dimension, bool(self.period_seconds)) == (
            other.dimension,
            bool(other.period_seconds),
        )
        return is_same_dimension and not is_other_noun

    def is_equivalent(self, other: Quantity) -> bool:
        """Whether the values are equal after unit conversion: "an hour" and "60 minutes"."""
        tolerance = self._get_tolerance(other)
        return self.is_comparable(other) and all(
            math.isclose(value, other_value, rel_tol=tolerance)
            for value, other_value in zip(
                self._get_normalized_range(), other._get_normalized_range(), strict=True
            )
        )

    def is_incompatible_with(self, other: Quantity) -> bool:
        """Whether both cannot hold, assuming that they measure the same thing.

        Two bounds of one kind, or two ranges, must be equal. A plain value need only satisfy them.
        """
        if not self.is_comparable(other) or self.is_equivalent(other):
            return False
        if self._get_bound_kind() == other._get_bound_kind():
            return True
        (low, high), (other_low, other_high) = self._get_allowed_range(), other._get_allowed_range()
        return max(low, other_low) > min(high, other_high) * (1 + self._get_tolerance(other))

    def _get_bound_kind(self) -> str:
        if self.low != self.high:
            return "range"
        return "exactly" if self.bound == "about" else self.bound

    def _get_normalized_range(self) -> tuple[float, float]:
        return self.low / (self.period_seconds or 1), self.high / (self.period_seconds or 1)

    def _get_allowed_range(self) -> tuple[float, float]:
        low, high = self._get_normalized_range()
        return 0 if self.bound == "at most" else low, math.inf if self.bound == "at least" else high

    def _get_tolerance(self, other: Quantity) -> float:
        if "about" in (self.bound, other.bound):
            return 0.2
        # A month is 30 days or 31, and a megabyte 1,000 kilobytes or 1,024.
        units = {each.span.text.lower().rstrip("s")[-2:] for each in (self, other)}
        is_converted = self.period_seconds != other.period_seconds or (
            self.dimension != "count" and len(units) > 1
        )
        return 0.025 if is_converted and self.dimension not in {"percent", *"$€£"} else 1e-9


def extract_quantities(text: str) -> list[Quantity]:
    return list(_iter_quantities(text))


def _iter_quantities(text: str) -> Iterator[Quantity]:
    date_offsets = {
        offset
        for time in extract_time_expressions(text)
        for offset in range(time.span.start, time.span.end)
    }
    parsed_end = 0
    for match in _QUANTITY.finditer(text):
        if match.start() >= parsed_end and match.start() not in date_offsets:
            prefix = text[max(parsed_end, match.start() - 60) : match.start()]
            if quantity := _parse_quantity(match, prefix):
                parsed_end = quantity.phrase.end
                yield quantity


def _parse_quantity(match: re.Match[str], prefix: str) -> Quantity | None:
    text, end = match.string, match.end()
    dimension, low, high = _parse_unit(match)
    nouns = _extract_counted_noun(text, end) if dimension == "count" else []
    if _is_non_quantity(match, prefix, nouns):
        return None
    rate = None if dimension == "interval" else _RATE.match(text, end)
    period_seconds = 0.0
    if rate and rate[0].casefold().split()[0] not in {"and", "or"}:
        end, period_seconds = rate.end(), (_SECONDS | _PERIODS).get((rate[1] or rate[2]).lower(), 0)
    leading, trailing = _BOUND_BEFORE.search(prefix), _BOUND_AFTER.match(text, end)
    start = match.start() - (len(leading[0]) if leading else 0)
    return Quantity(
        span=Span.from_offsets(text, *match.span()),
        phrase=Span.from_offsets(text, start, trailing.end() if trailing else end),
        dimension=dimension,
        low=low,
        high=high,
        bound="at least" if match["plus"] else _parse_bound(prefix, leading, trailing),
        period_seconds=period_seconds,
        noun_stems=frozenset(map(get_stem, nouns)),
    )


def _parse_unit(match: re.Match[str]) -> tuple[str, float, float]:
    if period := match["period"] or match["regularly"]:
        seconds = (_SECONDS | _PERIODS).get(period.lower(), 0)
        seconds /= 2 if (match["times"] or "").lower() == "twice" else 1
        return "interval", seconds, seconds
    if not match["number"]:
        return ("count", 2, 2) if match["twice"] else ("duration", math.inf, math.inf)
    unit = (match["sign"] or match["unit"] or "").strip().lower()
    dimension, size = _UNIT_NAMES.get(unit, ("count", 1))
    high = (_parse_number(match["number"]) + 0.5 * bool(match["half"])) * size
    low = min(high, _parse_number(match["low"]) * size) if match["low"] else high
    return "interval" if match["every"] and dimension == "duration" else dimension, low, high


def _parse_number(number: str) -> float:
    total = group = 0.0
    for part in re.findall(r"[\d.]+|[a-z]+", number.casefold().replace(",", "")):
        if part == "half":
            return 0.5
        if part in _SCALES:
            group = (group or 1) * _SCALES[part]
            if _SCALES[part] >= 1000:
                total, group = total + group, 0
        else:
            group += float(part) if part[0].isdigit() else _NUMBERS.get(part, part in {"a", "an"})
    return total + group


def _extract_counted_noun(text: str, offset: int) -> list[str]:
    """Return the words from `offset` to the first stopword, as in "500 registered users will"."""
    tokens: list[str] = []
    following = _NOUN.match(text, offset)
    for word in re.split("[ -]", following[0][1:]) if following else ():
        if is_stopword(word):
            break
        tokens.append(word)
    return tokens


def _is_non_quantity(match: re.Match[str], prefix: str, nouns: list[str]) -> bool:
    """True for "no one", "a second opinion", "PostgreSQL 16" and "step 3"."""
    number = (match["number"] or "").lower()
    if number in {"a", "an"}:
        unit = (match["unit"] or "").lower()
        return not unit or (
            unit == "second" and bool(_extract_counted_noun(match.string, match.end()))
        )
    if not number or match["unit"] or match["sign"]:
        return False
    if number == "one":
        return not nouns or bool(_PRONOUN_PREFIX.search(prefix))
    if not number[0].isdigit():
        return False
    opening = _SENTENCE_INITIAL_WORD.search(prefix)
    if opening and _VERB_AFTER.match(match.string, match.end()):
        is_bound = _BOUND_BEFORE.search(prefix) or _LIMIT_KEYWORD.search(prefix)
        return not (is_bound or is_stopword(opening[1]))
    is_plural = any(word.endswith("s") for word in nouns[:2])
    return bool(_NUMBERED.search(prefix) or (not is_plural and _NAME_BEFORE.search(prefix)))


def _parse_bound(
    prefix: str, leading: re.Match[str] | None, trailing: re.Match[str] | None
) -> Bound:
    if leading and leading["about"]:
        return "about"
    if leading and (leading["over"] or leading["under"]):
        return "at most" if bool(leading["over"]) == bool(leading["denied"]) else "at least"
    if marker := leading or trailing or _LIMIT_KEYWORD.search(prefix):
        return "at most" if marker["most"] else "at least"
    return "exactly"
