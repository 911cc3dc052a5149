"""Classification of a node's values as names, headings or body text."""

from typing import NamedTuple

from oi_app.governance.cif import mask_secrets
from oi_app.retrieval.terms import iter_values

# Keys whose values identify a node's subject or speaker.
NAME_KEYS = ("speaker", "name", "author", "role")
HEADING_KEYS = ("title", "heading")
# A longer value is classified as body text.
_MAX_NAME_LENGTH = 60


class Value(NamedTuple):
    key: str
    text: str


class Fields(NamedTuple):
    names: list[Value]
    headings: list[Value]
    body: list[Value]


def classify_fields(data: object) -> Fields:
    """Secrets are masked here, while each value is whole: half of one cannot be recognised."""
    fields = Fields([], [], [])
    for path, text in iter_values(data):
        value = Value(path[-1] if path else "", mask_secrets(text))
        if len(path) == 1 and value.key in NAME_KEYS and len(text) <= _MAX_NAME_LENGTH:
            fields.names.append(value)
        elif len(path) == 1 and value.key in HEADING_KEYS:
            fields.headings.append(value)
        elif text.strip():
            fields.body.append(value)
    fields.names.sort(key=lambda value: NAME_KEYS.index(value.key))
    return fields
