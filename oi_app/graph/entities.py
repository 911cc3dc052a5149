"""The reference MCP memory server's entities and relations, as nodes and edges.

An entity is the node with its name as id, its entityType as type, and the data
`{"name": ..., "observations": [...]}`. Any other node reads as an entity too: each further field of
its data is one observation, "key: value", and data that is a string or a list is its observations.
"""

import hashlib
from collections.abc import Collection, Iterable
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from core.schemas import UNSET, JsonObject, validate_request
from oi_app.json_encoding import encode_compact
from oi_app.records import Data, EdgeRecord, Id, NodeRecord, Type

Fields = dict[str, Any]

# In a node's metadata: when each observation was added, by `hash_observation`.
OBSERVATION_DATES_KEY = "observed_at"
_FIELD_ALIASES = {"validFrom": "valid_from", "validTo": "valid_to"}


class _Lenient(BaseModel):
    # That server takes no offence at fields which it does not know. An import keeps them.
    model_config = ConfigDict(strict=True, extra="allow", defer_build=True)

    @property
    def extras(self) -> Fields:
        return self.model_extra or {}


class Entity(_Lenient):
    name: Id = Field(description="Its unique, case-sensitive name.")
    entityType: Type = Field(description="What kind of thing it is, such as person or project.")
    observations: list[str] = Field(description="Facts about it, one per string.")

    def to_record(self) -> NodeRecord:
        data = {"name": self.name, "observations": self.observations}
        return NodeRecord(id=self.name, type=self.entityType, data=data, metadata=self.extras)


class DatedEntity(Entity):
    """As an agent may state one. In that server's file, these fields would be only metadata."""

    valid_from: str | None = Field(default=UNSET, description="When it became true, in ISO 8601.")
    valid_to: str | None = Field(default=UNSET, description="When it stops being true.")
    supersedes: str | None = Field(
        default=UNSET, description="The name of an entity that it replaces, which then ends."
    )
    source: str | JsonObject | None = Field(default=UNSET, description="Such as a file or URL.")
    metadata: JsonObject | None = UNSET

    @property
    def extras(self) -> Fields:
        return self.model_dump(exclude=set(Entity.model_fields))

    def to_record(self) -> NodeRecord:
        own = {
            _FIELD_ALIASES.get(key, key): each
            for key, each in self.extras.items()
            if each is not None
        }
        data = {"name": self.name, "observations": self.observations}
        return validate_request(
            NodeRecord, own | {"id": self.name, "type": self.entityType, "data": data}
        )


class Relation(_Lenient):
    source: Id = Field(alias="from", description="The name of the entity where it starts.")
    to: Id = Field(description="The name of the entity where it ends.")
    relationType: Type = Field(description="A verb in the active voice, such as works_at.")

    def to_record(self) -> EdgeRecord:
        return EdgeRecord(
            source=self.source, target=self.to, type=self.relationType, metadata=self.extras
        )


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else encode_compact(value)


def _to_fields(data: Data) -> Fields:
    return data if isinstance(data, dict) else {"observations": data}


def _list_raw_observations(data: Data) -> list[Any]:
    listed = _to_fields(data).get("observations", [])
    return listed if isinstance(listed, list) else [listed]


def _format_extra_fields(id: str, data: Data) -> dict[str, str]:
    return {
        key: f"{key}: {_as_text(value)}"
        for key, value in _to_fields(data).items()
        if key != "observations" and (key, value) != ("name", id)
    }


def hash_observation(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def list_observations(id: str, data: Data) -> list[str]:
    return [*_format_extra_fields(id, data).values(), *map(_as_text, _list_raw_observations(data))]


def build_entity(id: str, type: str, data: Data) -> Fields:
    return {"name": id, "entityType": type, "observations": list_observations(id, data)}


def build_relation(source: str, target: str, type: str) -> Fields:
    return {"from": source, "to": target, "relationType": type}


def merge_observations(id: str, data: Data, contents: Iterable[str]) -> tuple[Data, list[str]]:
    """Return `data` with the missing observations appended, and those observations."""
    known = set(list_observations(id, data))
    added = [content for content in dict.fromkeys(contents) if content not in known]
    return _to_fields(data) | {"observations": _list_raw_observations(data) + added}, added


def remove_observations(id: str, data: Data, unwanted: Collection[str]) -> Data:
    if not any(each in unwanted for each in list_observations(id, data)):
        return data
    fields = _format_extra_fields(id, data)
    kept = {
        key: value for key, value in _to_fields(data).items() if fields.get(key) not in unwanted
    }
    listed = [each for each in _list_raw_observations(data) if _as_text(each) not in unwanted]
    return kept | {"observations": listed} if listed != _list_raw_observations(data) else kept


def contains_substring(entity: Fields, folded: str) -> bool:
    """Match a case-insensitive substring, as the reference server does."""
    texts = (entity["name"], entity["entityType"], *entity["observations"])
    return any(folded in text.casefold() for text in texts)
