"""The limits on an interrogation's input, which hold for every way in."""

from collections.abc import Sequence

from core.accounts import Caller
from core.errors import InvalidRequest

EPIC_LENGTH = 100_000
TITLE_LENGTH = 200
ANSWER_LENGTH = 10_000
QUESTION_LENGTH = 2000
NAME_LENGTH = 100
ANSWERS_AT_ONCE = 200
ANSWERS_SIDE_BY_SIDE = 20
MAX_OPTION_COUNT = 20
# Statements and questions that people add to one session.
ADDITIONS = 500
CONFIG_RANGES = {
    "max_rounds": (1, 20),
    "escape_threshold": (0, 100),
    "questions_per_round": (1, 20),
}


def resolve_author(caller: Caller, field: str, name: str) -> str:
    """Return the validated `name`, or the account's name if it is empty."""
    check_text(field, name, NAME_LENGTH)
    return name or caller.account.username[:NAME_LENGTH]


def check_choice(field: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InvalidRequest.from_field(field, f"Choose one of: {', '.join(choices)}.")


def check_text(field: str, text: str, length: int, *, required: bool = False) -> None:
    if required and not text.strip():
        raise InvalidRequest.from_field(field, "This field may not be blank.")
    if len(text) > length:
        raise InvalidRequest.from_field(field, f"This is past the limit of {length:,} characters.")
    if "\0" in text or text.encode(errors="replace").decode() != text:
        raise InvalidRequest.from_field(
            field, "This holds a NUL or a lone surrogate, which is not text."
        )
