"""A substring with its offsets."""

from typing import NamedTuple, Self


class Span(NamedTuple):
    start: int
    end: int
    text: str

    @classmethod
    def from_offsets(cls, source: str, start: int, end: int) -> Self:
        """Return `source[start:end]` with surrounding whitespace stripped."""
        substring = source[start:end]
        start += len(substring) - len(substring.lstrip())
        text = substring.strip()
        return cls(start, start + len(text), text)
