"""Counting tokens without the model's tokenizer, which a server does not share."""

import re

# Short runs of letters, single digits, and less of anything rarer. It overestimates.
_UPPER_BOUND_TOKEN = re.compile(r"[A-Za-z]{1,7}|[!-/:-@\[-`{-~]{1,2}|[\x80-\u07ff]{1,2}|\S|\n")
# Tokenizers split at least this finely before they look anything up.
_LOWER_BOUND_TOKEN = re.compile(r"[^\w\s]?[^\W\d]+|\d{1,3}|[^\w\s]+")
_CHARACTERS_PER_TOKEN = 4
_TRUNCATION_RATIO = 0.7


def estimate_token_count(text: str) -> int:
    return len(_UPPER_BOUND_TOKEN.findall(text))


def is_truncated(text: str, token_count: int) -> bool:
    """Return whether the server's `token_count` is too low for the whole of `text`."""
    if token_count <= 0:
        return False
    min_token_count = min(len(_LOWER_BOUND_TOKEN.findall(text)), len(text) // _CHARACTERS_PER_TOKEN)
    # Truncation leaves the server's context or half of it, which is nearly always a power of two.
    is_power_of_two = any(abs(token_count - 2**power) <= 2 for power in range(8, 21))
    return token_count < (
        min_token_count if is_power_of_two else min_token_count * _TRUNCATION_RATIO
    )
