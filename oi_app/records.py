"""Nodes and edges as clients state them. REST, MCP and imports validate them alike."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    model_validator,
)

from core.schemas import FieldError
from oi_app.limits import CONTROL_CHARACTERS, MAX_ID_LENGTH, MAX_TYPE_LENGTH

NO_CONTROL = f"^[^{CONTROL_CHARACTERS}]*$"

# Other spellings of fields, run together in lower case. As metadata they would have no effect.
_FIELD_ALIASES = {
    "validfrom": "valid_from",
    "validto": "valid_to",
    "validuntil": "valid_to",
    "supercedes": "supersedes",
}


def _parse_timestamp(value: Any) -> datetime:
    try:
        moment = value if isinstance(value, datetime) else datetime.fromisoformat(value)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except TypeError, ValueError, OverflowError:
        raise ValueError("Give a time in ISO 8601, such as 2024-05-01T12:00:00Z.") from None


def _validate_data(value: object) -> object:
    if isinstance(value, int | float):
        raise ValueError("It must be a JSON object, a list or a string.")
    return {} if value is None else value


def format_timestamp(moment: datetime | None) -> str | None:
    return moment.isoformat().replace("+00:00", "Z") if moment else None


Id = Annotated[str, Field(min_length=1, max_length=MAX_ID_LENGTH, pattern=NO_CONTROL)]
Type = Annotated[str, Field(max_length=MAX_TYPE_LENGTH, pattern=NO_CONTROL)]
Timestamp = Annotated[datetime, BeforeValidator(_parse_timestamp)]
Object = Annotated[dict[str, Any], BeforeValidator(lambda value: {} if value is None else value)]
Data = dict[str, Any] | list[Any] | str
InputData = Annotated[Data, PlainValidator(_validate_data, json_schema_input_type=Data | None)]


class InputModel(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)


class _Extensible(InputModel):
    """A client's own fields move into `metadata`, so that they are neither refused nor lost."""

    model_config = ConfigDict(extra="allow")

    metadata: Object = Field(default_factory=dict)

    @model_validator(mode="after")
    def _move_extras_to_metadata(self) -> Self:
        if own := self.model_extra:
            for name in own:
                self._check_extra_field(name)
            self.metadata = self.metadata | own
            own.clear()
        return self

    def _check_extra_field(self, name: str) -> None:
        bare = name.lower().replace("_", "").replace("-", "")
        meant = _FIELD_ALIASES.get(bare, bare)
        # Beside `from`, an edge's `source` is the client's own.
        if meant != name and meant in type(self).model_fields:
            raise FieldError(name, f"There is no such field. Did you mean {meant}?")


class NodeFields(_Extensible):
    data: InputData = Field(default_factory=dict)
    valid_from: Timestamp | None = None
    valid_to: Timestamp | None = None
    supersedes: Id | None = None
    created_at: Timestamp | None = None
    updated_at: Timestamp | None = None

    def _check_extra_field(self, name: str) -> None:
        super()._check_extra_field(name)
        if "data" not in self.model_fields_set:
            # It is likely to be what the node says, and metadata is never searched.
            raise FieldError(name, "There is no such field. Put what the node says in data.")


class NodeRecord(NodeFields):
    id: Id | None = None
    type: Type

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.valid_from and self.valid_to and self.valid_to < self.valid_from:
            raise FieldError("valid_to", "It is earlier than valid_from.")
        if self.supersedes and self.supersedes == self.id:
            raise FieldError("supersedes", "A node cannot supersede itself.")
        return self


class EdgeRecord(_Extensible):
    id: Id | None = None
    source: Id = Field(validation_alias=AliasChoices("from", "source"), serialization_alias="from")
    target: Id = Field(validation_alias=AliasChoices("to", "target"), serialization_alias="to")
    type: Type
    created_at: Timestamp | None = None


# Maps a record's index to its location in the input, as a prefix for error messages.
LocationFormatter = Callable[[int], str]


def format_no_location(position: int) -> str:
    return ""
