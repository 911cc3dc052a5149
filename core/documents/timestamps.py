"""Parse the timestamp formats of transcripts."""

import re

TIMESTAMP = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_LOOSE_TIMESTAMP = re.compile(r"[\[(]?(?:(\d{1,3}):)?(\d{1,4}):(\d{1,2}(?:[.,]\d{1,9})?)[\])]?")
_NUMBER = re.compile(r"\d{1,6}(?:\.\d+)?")


def parse_timestamp(text: str) -> float | None:
    """Convert `1:02:03`, `[02:03]`, `00:02:03,500` or a number to seconds, else None."""
    text = text.strip()
    if match := _LOOSE_TIMESTAMP.fullmatch(text):
        hours, minutes, seconds = match.groups("0")
        return round(int(hours) * 3600 + int(minutes) * 60 + float(seconds.replace(",", ".")), 3)
    return float(text) if _NUMBER.fullmatch(text) else None
