"""Parsing English dates, weekdays and times of day into intervals."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from core.nlp.spans import Span
from core.nlp.words import is_stopword

Scale = Literal["date", "clock", "weekday", "day of the month"]
Range = tuple[int, int]

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split())}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# Only the order of days matters, so every month is given the same length.
_DAYS_PER_MONTH = 31
_WHOLE_YEAR = (1, 12 * _DAYS_PER_MONTH)

_YEAR = r"1\d{3}|20\d\d"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?=st|nd|rd|th|\b)"
_ORDINAL = r"(?:st|nd|rd|th)?"
_MONTH_NAMES = "|".join([*_MONTHS.split(), *_MONTH_NUMBERS, "sept"])
_TIME_EXPRESSION = re.compile(
    rf"""(?<![\w$€£\#/])(?<!\d[.,:])(?:(?<![a-z]-)|(?<=mid-))(?a:
      (?P<iso>(?P<iso_year>{_YEAR})-(?P<iso_month>\d\d)-(?P<iso_day>\d\d))
    | (?:(?P<before>{_DAY}){_ORDINAL}\ (?:of\ )?)?(?P<month>{_MONTH_NAMES})\b
      (?:\.?\ (?P<after>{_DAY}){_ORDINAL}\b)?(?:(?:,|\ of)?\ (?P<month_year>{_YEAR}))?
    | q(?P<quarter>[1-4])(?:\ (?P<quarter_year>{_YEAR}))?
    | (?P<decade>(?:1\d|20)\d0)['’]?s
    | (?P<year>{_YEAR})(?:(?:\ ?[-–]\ ?|\ (?:to|and)\ (?=\d{{4}}))(?P<last_year>{_YEAR}|\d\d))?
    | (?P<hour>1[0-2]|0?[1-9])(?:[:.](?P<minute>[0-5]\d))?\ ?(?P<half>[ap])\.?m
    | (?P<hour24>2[0-3]|[01]?\d):(?P<minute24>[0-5]\d)(?::\d\d)?
    | (?P<weekday>{"|".join(_WEEKDAYS)})s?
    | (?<=on\ the\ )(?P<day>{_DAY})(?:st|nd|rd|th)(?=\ of\ |\ ?[^\w\ ]|$)
    )(?![\w%+]|[.,:]\d)""",
    re.I | re.X,
)
_TEMPORAL_PREFIX = re.compile(
    r"\b(?:(?P<unambiguous>in|since|during|year|circa|early|late|mid)"
    r"|by|of|until|till|before|after|from|between|around|is|for)[ -]$",
    re.I,
)
_NEXT_WORD = re.compile(r" ?([^\W\d_]+)")
_DEADLINE_MARKER = re.compile(r"\b(?:by|before|deadline|due|no later than)\b[^,;.]{0,24}$", re.I)


@dataclass(frozen=True)
class TimeExpression:
    span: Span
    scale: Scale
    # Inclusive bounds: day of the year, minute of the day, or day number, depending on `scale`.
    interval: Range
    years: Range | None = None
    is_deadline: bool = False

    def is_incompatible_with(self, other: TimeExpression) -> bool:
        """Whether one event cannot occur at both times. A time before a deadline is compatible."""
        if self.scale != other.scale:
            return False
        return any(
            late._is_after(early) and (early.is_deadline or not late.is_deadline)
            for late, early in ((self, other), (other, self))
        )

    def _is_after(self, other: TimeExpression) -> bool:
        if self.years and other.years:
            return (self.years[0], self.interval[0]) > (other.years[1], other.interval[1])
        return self.interval[0] > other.interval[1]


def extract_time_expressions(text: str) -> list[TimeExpression]:
    return list(_iter_time_expressions(text))


def _iter_time_expressions(text: str) -> Iterator[TimeExpression]:
    for match in _TIME_EXPRESSION.finditer(text):
        prefix = text[max(0, match.start() - 40) : match.start()]
        if match["year"] and not _is_year(match, prefix):
            continue
        if match["month"] == match[0] and not _is_month(match[0], prefix):
            continue
        scale, interval = _parse_interval(match)
        is_deadline = bool(_DEADLINE_MARKER.search(prefix))
        yield TimeExpression(
            Span.from_offsets(text, *match.span()),
            scale,
            interval,
            _parse_year_range(match),
            is_deadline,
        )


def _is_year(match: re.Match[str], prefix: str) -> bool:
    """True for "since 1952"; false for "1952 rows" or "a limit of 2000"."""
    preposition, number = _TEMPORAL_PREFIX.search(prefix), int(match["year"])
    following = _NEXT_WORD.match(match.string, match.end())
    noun = following[1] if following and not is_stopword(following[1]) else ""
    is_plausible = 1300 < number < 2040 and number % 100 != 0
    if preposition and preposition["unambiguous"]:
        return is_plausible or not noun
    return is_plausible and not (noun.endswith("s") or 0 < len(noun) <= 2)


def _is_month(name: str, prefix: str) -> bool:
    """Disambiguate "may", "march" and "Jan" when no day or year is adjacent."""
    is_ambiguous = len(name) <= 4 or name.lower() in {"march", "august"}
    if not is_ambiguous or name in {"June", "July"}:
        return True
    return name.istitle() and bool(_TEMPORAL_PREFIX.search(prefix))


def _parse_interval(match: re.Match[str]) -> tuple[Scale, Range]:
    if match["iso"]:
        value = (int(match["iso_month"]) - 1) * _DAYS_PER_MONTH + int(match["iso_day"])
        return "date", (value, value)
    if match["month"]:
        start = _MONTH_NUMBERS[match["month"][:3].casefold()] * _DAYS_PER_MONTH
        day = int(match["before"] or match["after"] or 0)
        return "date", (start + (day or 1), start + (day or _DAYS_PER_MONTH))
    if match["quarter"]:
        end = int(match["quarter"]) * 3 * _DAYS_PER_MONTH
        return "date", (end - 3 * _DAYS_PER_MONTH + 1, end)
    if match["hour"] or match["hour24"]:
        hour = int(match["hour24"] or int(match["hour"]) % 12 + 12 * (match["half"] in "pP"))
        value = hour * 60 + int(match["minute"] or match["minute24"] or 0)
        return "clock", (value, value)
    if match["weekday"]:
        return "weekday", (_WEEKDAYS.index(match["weekday"].casefold()),) * 2
    if match["day"]:
        return "day of the month", (int(match["day"]),) * 2
    return "date", _WHOLE_YEAR


def _parse_year_range(match: re.Match[str]) -> Range | None:
    if match["decade"]:
        return int(match["decade"]), int(match["decade"]) + 9
    first = match["year"] or match["iso_year"] or match["month_year"] or match["quarter_year"]
    if not first:
        return None
    last = match["last_year"] or first
    return int(first), max(int(first), int(first[: 4 - len(last)] + last))
