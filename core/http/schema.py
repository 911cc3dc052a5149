"""Generates each OpenAPI operation from the models of its `Endpoint`."""

import re
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any, cast

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ComponentRegistry, ResolvedComponent
from pydantic import BaseModel, TypeAdapter
from pydantic.json_schema import JsonSchemaMode, JsonSchemaValue
from pydantic_core import core_schema

from core.http.api import JSON, ApiView, Endpoint
from core.schemas import ErrorResponse, JsonObject, JsonSchemaGenerator

TAGS = {"signals_app": "Interact", "oi_app": "OI", "interrogation_app": "Interrogation"}
ERROR_DESCRIPTIONS = {"4XX": "The request was rejected.", "503": "A dependency is unavailable."}


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = "core.http.authentication.KeyAuthentication"
    name = "key"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class _QuerySchemaGenerator(JsonSchemaGenerator):
    """A query string cannot express null."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])


class Schema(AutoSchema):
    def get_operation(
        self, path: str, path_regex: str, path_prefix: str, method: str, registry: ComponentRegistry
    ) -> JsonObject | None:
        self.registry, self.method = registry, method
        if self.is_excluded():
            return None
        endpoint = cast(ApiView, self.view).endpoints[method]
        operation: JsonObject = {
            "operationId": "_".join([method.lower(), *re.findall(r"\w+", path)]),
            "description": endpoint.description,
            "tags": [TAGS.get(endpoint.handler.__module__.partition(".")[0], "Core")],
            "security": self.get_auth(),
            "parameters": list(_describe_parameters(path, endpoint.query_model)),
            "requestBody": self._describe_body(endpoint),
            "responses": self._describe_responses(endpoint),
        }
        return {name: value for name, value in operation.items() if value}

    def _describe_body(self, endpoint: Endpoint) -> JsonObject:
        content = self._describe_content(dict(endpoint.body_models), "validation")
        fields = (f for model in endpoint.body_models.values() for f in model.model_fields.values())
        is_required = any(field.is_required() for field in fields)
        return {"content": content, "required": is_required} if content else {}

    def _describe_responses(self, endpoint: Endpoint) -> dict[str, JsonObject]:
        responses: dict[str, JsonObject] = {}
        headers = {name: {"schema": {"type": "string"}} for name in endpoint.response_headers}
        for status, annotation in endpoint.responses.items():
            response = responses[str(status)] = {"description": HTTPStatus(status).phrase}
            if annotation:
                response["content"] = self._describe_content(annotation, "serialization")
            if headers:
                response["headers"] = headers
        content = self._describe_content(ErrorResponse, "serialization")
        for code, description in ERROR_DESCRIPTIONS.items():
            responses[code] = {"description": description, "content": content}
        return responses

    def _describe_content(self, annotation: object, mode: JsonSchemaMode) -> JsonObject:
        """Describe a type, or a dict of types by media type, and register their components."""
        types: dict[str, Any] = annotation if isinstance(annotation, dict) else {JSON: annotation}
        schemas, definitions = TypeAdapter.json_schemas(
            [(media_type, mode, TypeAdapter(type_)) for media_type, type_ in types.items()],
            ref_template="#/components/schemas/{model}",
            schema_generator=JsonSchemaGenerator,
        )
        for name, schema in definitions.get("$defs", {}).items():
            component = ResolvedComponent(name, ResolvedComponent.SCHEMA, schema, name)
            self.registry.register_on_missing(component)
            if self.registry[component].schema != schema:
                raise TypeError(f"Two different models are named {name}.")
        return {media_type: {"schema": schema} for (media_type, _), schema in schemas.items()}


def _describe_parameters(path: str, query_model: type[BaseModel] | None) -> Iterator[JsonObject]:
    for name in re.findall(r"{(\w+)}", path):
        yield {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
    if query_model:
        query = query_model.model_json_schema(schema_generator=_QuerySchemaGenerator)
        for name, schema in query["properties"].items():
            yield {
                "name": name,
                "in": "query",
                "required": name in query.get("required", ()),
                "description": schema.pop("description", ""),
                "schema": schema,
            }
