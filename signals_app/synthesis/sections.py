"""Traversing the `sections` of a synthesis, in either mode."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from core.nlp.quotations import QuotationIndex
from signals_app.synthesis.constellation import Fragment

Sections = dict[str, Any]

# These are references, and not prose.
REFERENCE_FIELDS = ("supporting_fragment_ids", "register_name")
# PostgreSQL does not keep the order of an object's keys.
READING_ORDER = {
    key: index
    for index, key in enumerate(
        (
            *("signal_description", "registers", "name", "description", "conditions", "condition"),
            *("non_resolution_clause", "hypothesis_framing", "interior_tension", "cost"),
            *("protects", "functional_consequence", "boundary_clause"),
        )
    )
}


@dataclass(frozen=True)
class Support:
    field: str
    fragment_id: str
    quotation: str


@dataclass(frozen=True)
class Draft:
    sections: Sections
    support: list[Support]
    # The fragments that the engine was given.
    shown: list[Fragment]


def iter_text_fields(sections: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Yield (path, text) in reading order. A path is like "registers.0.description"."""
    if isinstance(sections, str):
        yield path, sections
        return
    parts = sections.items() if isinstance(sections, dict) else enumerate(sections)
    for key, value in sorted(parts, key=lambda part: READING_ORDER.get(part[0], 0)):
        if key not in REFERENCE_FIELDS:
            yield from iter_text_fields(value, f"{path}.{key}" if path else str(key))


def hash_wording(sections: Sections) -> str:
    texts = json.dumps(dict(iter_text_fields(sections)), sort_keys=True)
    return hashlib.sha256(texts.encode()).hexdigest()


def replace_texts(sections: Any, texts: Mapping[str, str], path: str = "") -> Any:
    """Return a copy of `sections` with the text at each path of `texts` replaced."""
    if isinstance(sections, str):
        return texts.get(path.removeprefix("."), sections)
    if isinstance(sections, list):
        return [replace_texts(value, texts, f"{path}.{key}") for key, value in enumerate(sections)]
    return {key: replace_texts(value, texts, f"{path}.{key}") for key, value in sections.items()}


def index_sources(fragments: Iterable[Fragment]) -> QuotationIndex:
    return QuotationIndex({fragment.id: fragment.content for fragment in fragments})


def get_cited_ids(sections: Sections, field: str) -> list[str] | None:
    """Return the ids of the register or condition that contains `field`, or None."""
    section, *rest = field.split(".")
    if section not in ("registers", "conditions"):
        return None
    return list(sections[section][int(rest[0])]["supporting_fragment_ids"])


def append_complicating_ids(sections: Sections, complicating_ids: list[str]) -> Sections:
    """Return `sections` citing the complicating fragments that were too many to quote."""
    if not complicating_ids:
        return sections
    notice = "More recollections complicate the pattern than can be quoted here."
    if "registers" not in sections:
        framing = f"{sections['hypothesis_framing']} {notice} Each is listed among the sources."
        return sections | {"hypothesis_framing": framing}
    register = {
        "name": "Further accounts that differ",
        "description": f"{notice} Each of the others is cited with this entry.",
        "supporting_fragment_ids": complicating_ids,
    }
    return sections | {"registers": [*sections["registers"], register]}
