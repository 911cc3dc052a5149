"""Base classes of the request and response models, from which REST, OpenAPI and MCP derive."""

import json
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self
from uuid import UUID

from django.core.files.uploadedfile import UploadedFile
from django.db.models import Manager
from pydantic import (
    MISSING,
    BaseModel,
    ConfigDict,
    Field,
    GetPydanticSchema,
    ModelWrapValidatorHandler,
    PlainValidator,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
    model_validator,
)
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from core.errors import InvalidRequest

type JsonObject = dict[str, object]

# The default of a field that may be absent. `model_dump` omits it, so a PATCH leaves it unchanged.
UNSET: Any = MISSING

MAX_REPORTED_ERRORS = 50
_ERROR_MESSAGES = {
    "missing": "This field is required.",
    "extra_forbidden": "Unknown field.",
    "dict_type": "Expected a JSON object.",
    "model_type": "Expected a JSON object.",
    "string_too_short": "This field may not be blank.",
    "string_pattern_mismatch": "This field may not contain control characters.",
}


class FieldError(ValueError):
    """Raised by a model validator to attribute an error to `field`."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class RequestModel(BaseModel):
    """Accepts only each field's own JSON type, and strips whitespace around strings."""

    model_config = ConfigDict(strict=True, str_strip_whitespace=True, defer_build=True)

    _unknown_fields: tuple[str, ...] = ()

    @property
    def unknown_fields(self) -> list[str]:
        """The ignored keys of the request, for an operation that reports them."""
        return list(self._unknown_fields)

    @classmethod
    def get_wire_names(cls) -> set[str]:
        return {field.alias or name for name, field in cls.model_fields.items()}

    @model_validator(mode="wrap")
    @classmethod
    def _record_unknown_fields(cls, data: object, handler: ModelWrapValidatorHandler[Self]) -> Self:
        request = handler(data)
        if isinstance(data, dict):
            request._unknown_fields = tuple(sorted(data.keys() - cls.get_wire_names()))
        return request

    @field_validator("*", mode="before")
    @classmethod
    def _check_value(cls, value: object, info: ValidationInfo) -> object:
        if isinstance(value, list):
            # pydantic validates the items before it reports the length.
            for constraint in cls.model_fields[str(info.field_name)].metadata:
                if len(value) > (
                    max_length := getattr(constraint, "max_length", None) or len(value)
                ):
                    raise ValueError(f"Expected at most {max_length} items, got {len(value)}.")
        items = value if isinstance(value, list) else [value]
        if any(isinstance(item, str) and "\0" in item for item in items):
            raise ValueError("This field may not contain NUL characters.")
        # JSON does not distinguish 5.0 from 5.
        return int(value) if isinstance(value, float) and value.is_integer() else value


class ResponseModel(BaseModel):
    """Validates from a dict, a dataclass or a Django model instance."""

    model_config = ConfigDict(from_attributes=True, validate_by_name=True, defer_build=True)

    @field_validator("*", mode="before")
    @classmethod
    def _convert_orm_value(cls, value: object) -> object:
        if isinstance(value, Manager):
            return list(value.all())
        return str(value) if isinstance(value, UUID) else value


def one_of(choices: Iterable[str]) -> GetPydanticSchema:
    """Restrict an `Annotated[str, ...]` to `choices`, such as a model field's."""
    return GetPydanticSchema(lambda *_: core_schema.literal_schema(list(choices)))


def omit_if_none(description: str | None = None) -> Any:
    """Declare a response field that is absent instead of null."""
    return Field(default=None, exclude_if=lambda value: value is None, description=description)


def _validate_file(value: object) -> UploadedFile:
    if not isinstance(value, UploadedFile):
        raise ValueError("Expected one file, sent as multipart/form-data.")
    if not value.size:
        raise ValueError("The file is empty.")
    return value


NonBlank = Annotated[str, Field(min_length=1)]
Unstripped = Annotated[str, StringConstraints(strip_whitespace=False)]
File = Annotated[
    UploadedFile,
    PlainValidator(_validate_file),
    WithJsonSchema({"type": "string", "format": "binary"}),
]


class PageQuery(RequestModel):
    limit: int = Field(default=50, ge=1, le=500)
    cursor: str = Field(default="", description="From the `next` URL of the previous page.")


class Page[T](ResponseModel):
    results: list[T]
    next: str | None = Field(description="The URL of the next page.")


class ErrorResponse(ResponseModel):
    error: str
    reason_code: str
    message: str = Field(description="The cause and the remedy.")
    fields: dict[str, list[str]] = UNSET


def validate_request[M: BaseModel](model: type[M], data: object, *, coerce: bool = False) -> M:
    """Return `data` as `model`, or raise InvalidRequest with the path of each invalid field.

    `coerce` converts strings to numbers and booleans, for query strings, forms and MCP arguments.
    """
    try:
        return model.model_validate(data, strict=False if coerce else None)
    except ValidationError as exception:
        fields: dict[str, list[str]] = {}
        for error in exception.errors(include_url=False, include_input=False)[:MAX_REPORTED_ERRORS]:
            cause = error.get("ctx", {}).get("error")
            path = [*error["loc"], *([cause.field] if isinstance(cause, FieldError) else [])]
            message = str(cause or _ERROR_MESSAGES.get(error["type"], error["msg"] + "."))
            fields.setdefault(".".join(map(str, path)) or "body", []).append(message)
        summary = " ".join(f"{path}: {messages[0]}" for path, messages in list(fields.items())[:3])
        raise InvalidRequest(summary, fields=fields) from None


def dump_response(response: BaseModel) -> JsonObject:
    return response.model_dump(mode="json", by_alias=True)


class JsonSchemaGenerator(GenerateJsonSchema):
    """Emits no `default` keyword, and states a request field's default in its description.

    A generated client sends every `default`, which would overwrite stored values in an update, and
    override options that another field implies.
    """

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        json_schema = super().model_schema(schema)
        properties: Mapping[str, JsonSchemaValue] = json_schema.get("properties", {})
        for name, field in schema["cls"].model_fields.items():
            if self.mode == "validation" and isinstance(field.default, int | str) and field.default:
                target = properties[field.alias or name]
                note = f"Default: {json.dumps(field.default)}."
                target["description"] = f"{target.get('description', '')} {note}".lstrip()
        return json_schema

    def field_title_should_be_set(self, schema: object) -> bool:
        return False
