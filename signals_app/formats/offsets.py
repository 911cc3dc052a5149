"""Converting REFI-QDA selection positions, whose unit depends on the exporting program."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple
from xml.etree.ElementTree import Element

SELECTION_SAMPLE_SIZE = 200
# Some programs name a selection by its first words. Fewer than these could match by chance.
COMPARED_NAME_LENGTHS = range(8, 31)


class OffsetConvention(NamedTuple):
    emoji: int
    crlf: int


STANDARD_CONVENTION = OffsetConvention(emoji=1, crlf=2)
# By a word of the project's `origin`. Where there are two, it is not known what an emoji counts.
CONVENTIONS_BY_ORIGIN = {
    "nvivo": [OffsetConvention(2, 2)],
    "atlas": [OffsetConvention(1, 1), OffsetConvention(2, 1)],
    "maxqda": [OffsetConvention(1, 1), OffsetConvention(2, 1)],
}
ALL_CONVENTIONS = [
    STANDARD_CONVENTION,
    OffsetConvention(2, 2),
    OffsetConvention(1, 1),
    OffsetConvention(2, 1),
]


class OffsetConverter:
    """Converts a program's positions to Python string offsets."""

    def __init__(self, text: str, convention: OffsetConvention) -> None:
        adjustments = [
            (match.end(), 2 - convention.crlf if match[0] == "\r\n" else 1 - convention.emoji)
            for match in re.finditer(r"\r\n|[\U00010000-\U0010ffff]", text)
        ]
        self._shifts = [0, *accumulate(shift for _, shift in adjustments)]
        self._ends = [
            end - shift for (end, _), shift in zip(adjustments, self._shifts[1:], strict=True)
        ]

    def convert_selection(self, selection: Element) -> tuple[int, int]:
        """Return zero-based (start, end) offsets, with `end` exclusive."""
        try:
            positions = [int(selection.get(name, "")) for name in ("startPosition", "endPosition")]
        except ValueError:
            raise ValueError("its positions are not numbers") from None
        start, end = (index + self._shifts[bisect_right(self._ends, index)] for index in positions)
        return start, end


def detect_offsets(text: str, origin: str, selections: Sequence[Element]) -> OffsetConverter:
    """Return the converter for `origin`, unless another matches more selection names."""
    expected = next(
        (
            converters
            for word, converters in CONVENTIONS_BY_ORIGIN.items()
            if word in origin.lower()
        ),
        [STANDARD_CONVENTION],
    )
    converters = {
        convention: OffsetConverter(text, convention)
        for convention in dict.fromkeys([*expected, *ALL_CONVENTIONS])
    }

    def score_convention(convention: OffsetConvention) -> tuple[int, bool, int]:
        name_match_count = boundary_count = 0
        for selection in selections[:SELECTION_SAMPLE_SIZE]:
            with suppress(ValueError):
                start, end = converters[convention].convert_selection(selection)
                name = selection.get("name", "").removesuffix("…")[: COMPARED_NAME_LENGTHS[-1]]
                name_match_count += len(name) in COMPARED_NAME_LENGTHS and text.startswith(
                    name, start
                )
                boundary_count += _is_between_words(text, start) + _is_between_words(text, end)
        return name_match_count, convention in expected, boundary_count

    return converters[max(converters, key=score_convention)]


def _is_between_words(text: str, index: int) -> bool:
    return index in (0, len(text)) or (
        0 < index < len(text) and not text[index - 1 : index + 1].isalnum()
    )
