"""Pagination of entity reads, so that each page fits an agent's context window.

Entities are taken 200 at a time, with their relations. A group that is too long for one page takes
several, so a cursor names a group and an offset in it.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from core.errors import InvalidRequest

ENTITY_GROUP_SIZE = 200
# Of indented JSON, as the tool result shows it.
MAX_PAGE_CHARACTERS = 45_000

Item = dict[str, Any]


@dataclass(frozen=True)
class Cursor:
    start: int = 0
    skip: int = 0

    @classmethod
    def parse(cls, text: str | None) -> Self:
        if not text:
            return cls()
        if not (match := re.fullmatch(r"(\d{1,9})\.(\d{1,9})", text)):
            raise InvalidRequest.from_field(
                "cursor", "Give the `nextCursor` of the page before, as it is."
            )
        return cls(int(match[1]), int(match[2]))

    def __str__(self) -> str:
        return f"{self.start}.{self.skip}"


def _measure_indented(value: object) -> int:
    """Return the length of `value` as an element of one of the result's lists."""
    text = json.dumps(value, ensure_ascii=False, indent=2)
    return len(text) + 4 * text.count("\n") + 6


def _split_entity(entity: Item) -> Iterator[Item]:
    """The entity, or parts of it if its observations would overflow a page."""
    held: list[str] = []
    size = 0
    for observation in entity["observations"]:
        if held and size + _measure_indented(observation) > MAX_PAGE_CHARACTERS:
            yield entity | {"observations": held}
            held, size = [], 0
        held.append(observation)
        size += _measure_indented(observation) + 4
    yield entity | {"observations": held}


def build_page(entities: list[Item], relations: list[Item], cursor: Cursor, total: int) -> Item:
    """Return the page at `cursor`. A single-page result has no pagination fields."""
    items = [("entities", piece) for entity in entities for piece in _split_entity(entity)]
    items += [("relations", relation) for relation in relations]
    shown: Item = {"entities": [], "relations": []}
    size, following = 0, None
    for index, (kind, item) in enumerate(items[cursor.skip :], cursor.skip):
        size += _measure_indented(item)
        if size > MAX_PAGE_CHARACTERS and index > cursor.skip:
            following = Cursor(cursor.start, index)
            break
        shown[kind].append(item)
    if not following and cursor.start + ENTITY_GROUP_SIZE < total:
        following = Cursor(cursor.start + ENTITY_GROUP_SIZE)
    if not following:
        return shown
    note = (
        f"This is one page: {len(shown['entities'])} of {total} entities. More entities, "
        f'observations or relations follow. Call again with cursor "{following}" for them.'
    )
    return shown | {"totalEntities": total, "nextCursor": str(following), "note": note}
