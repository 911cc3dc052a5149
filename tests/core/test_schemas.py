"""Request validation, and the schemas that REST and MCP derive from the models."""

import asyncio
import json
from typing import Annotated

import pytest
from drf_spectacular.generators import SchemaGenerator
from mcp import Client
from pydantic import AfterValidator, Field

from core.errors import InvalidRequest
from core.mcp import server
from core.schemas import UNSET, RequestModel, validate_request


class Options(RequestModel):
    name: str = UNSET
    count: int = UNSET
    enabled: bool = UNSET
    tags: list[str] = UNSET


@pytest.fixture(scope="module")
def openapi():
    return SchemaGenerator().get_schema(public=True)


def find_defaults(value, path=""):
    """Yield the path of every `default` keyword in a JSON document."""
    children = enumerate(value) if isinstance(value, list) else ()
    for key, child in value.items() if isinstance(value, dict) else children:
        if key == "default":
            yield path
        yield from find_defaults(child, f"{path}/{key}")


@pytest.mark.parametrize(
    "data",
    [
        *[{"name": 5}, {"name": None}, {"count": "5"}, {"count": True}, {"count": 1.5}],
        *[{"enabled": "yes"}, {"enabled": 1}, {"tags": "a"}, {"name": "a\0"}, {"tags": ["\0"]}],
    ],
)
def test_validate_request_rejects_wrong_json_type_and_nul(data):
    with pytest.raises(InvalidRequest) as raised:
        validate_request(Options, data)
    assert raised.value.fields.keys() == data.keys()


def test_validate_request_omits_unset_fields_and_records_unknown_fields():
    request = validate_request(Options, {"name": " a ", "count": 5.0, "top_k": 3})
    assert (request.model_dump(), request.unknown_fields) == ({"name": "a", "count": 5}, ["top_k"])


def test_validate_request_checks_list_length_before_items():
    validated_items = []

    class Child(RequestModel):
        notes: list[Annotated[str, AfterValidator(validated_items.append)]] = Field(max_length=2)

    class Parent(RequestModel):
        children: list[Child]

    with pytest.raises(InvalidRequest) as raised:
        validate_request(Parent, {"children": [{"notes": []}, {"notes": ["a", "b", "c"]}]})
    assert raised.value.fields == {"children.1.notes": ["Expected at most 2 items, got 3."]}
    assert validated_items == []


def test_no_operation_or_tool_schema_has_a_default(openapi, caller):
    tools = asyncio.run(server.build_server(caller).list_tools())
    assert list(find_defaults([{"limit": {"default": 5}}])) == ["/0/limit"]
    assert list(find_defaults(openapi)) == []
    assert list(find_defaults({tool.name: tool.input_schema for tool in tools})) == []
    parameters = {each["name"]: each for each in openapi["paths"]["/api/jobs"]["get"]["parameters"]}
    assert parameters["limit"]["description"] == "Default: 50."


def test_empty_update_changes_nothing_on_every_update_route(api, openapi):
    def create(path, **body):
        response = api.post(path, body).json()
        return f"{path}/{response.get('node', response)['id']}"

    signal = create("/api/signals", label="a", subject="B", definition="c", allow_position=False)
    link = {"signal_id": signal.rpartition("/")[2], "link_type": "complicates"}
    dates = {"valid_from": "2020-01-01", "valid_to": "2999-01-01"}
    paths = [
        signal,
        create("/api/fragments", content="a", kind="quote", year=9, status="pending", links=[link]),
        create("/api/sources", name="a.txt", content="Q: Why?\nAnn: She sang.", interviewer="Q"),
        create("/api/pseudonyms", name="Tom Quibell", pseudonym="Joe Marsh", other_names="Tommy"),
        create("/api/epics", content="Export invoices.", title="Invoices"),
        create("/memory/nodes", id="a", type="note", data="a", metadata={"k": 1}, **dates),
    ]
    patch_routes = {route for route, methods in openapi["paths"].items() if "patch" in methods}
    assert patch_routes <= {path.rpartition("/")[0] + "/{id}" for path in paths}
    for path in paths:
        is_node = path.startswith("/memory")
        is_listed_only = "pseudonyms" in path
        before = api.get("/api/pseudonyms" if is_listed_only else path).json()
        response = api.post(path, {}) if is_node else api.patch(path, {})
        after = api.get("/api/pseudonyms" if is_listed_only else path).json()
        assert response.status_code == 200, path
        assert after | {"updatedAt": None} == before | {"updatedAt": None}


@pytest.mark.django_db(transaction=True)
def test_tools_coerce_string_arguments_and_report_errors_like_rest(api, caller):
    entity = {"name": "Mairi", "entityType": "person", "observations": ["Keeps bees"]}

    async def call_tools():
        async with Client(server.build_server(caller)) as client:
            await client.call_tool("create_entities", {"entities": json.dumps([entity])})
            arguments = {"text": "bees", "limit": "1", "expand": None, "compose": True}
            result = await client.call_tool("interpret", arguments)
            return result.structured_content, await client.call_tool("add_signal", {"label": " "})

    interpretation, rejection = asyncio.run(call_tools())
    assert [citation["node_id"] for citation in interpretation["citations"]] == ["Mairi"]
    assert "composed" not in interpretation
    assert api.post("/api/signals", {"label": " "}).json()["message"] in rejection.content[0].text
