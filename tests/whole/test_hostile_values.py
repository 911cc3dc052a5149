"""Valid requests on real records, with each value in turn replaced by an edge case.

Schemathesis rarely generates existing IDs for these paths, and cannot encode some values.
"""

import json
import re

import pytest
from django.urls import resolve
from drf_spectacular.generators import SchemaGenerator
from jsonschema import Draft202012Validator

from tests.support import workflows

# JSON source text, because Python's encoder rejects some of these values.
BODY_VALUES = [
    *['"a\\u0000b"', '"\\udc00"', '""', '" "', '"9999-12-31T23:59:59-23:59"', '"0001-01-01+23:00"'],
    *["NaN", "1e400", "1e308", "-1", "9" * 30, "true", "null", "[]", '{"\\u0000": [null]}'],
    "[" * 40 + "]" * 40,
]
URL_VALUES = ["%00", "%ED%B0%80", "9" * 30, "-1", "NaN", "%20", "x" * 3000]
PLACEHOLDER = "<<hostile>>"


def iter_mutations(value):
    yield PLACEHOLDER
    if isinstance(value, dict):
        for name, child in value.items():
            yield from (value | {name: mutation} for mutation in iter_mutations(child))
    elif isinstance(value, list):
        yield from ([mutation] for mutation in iter_mutations(value[0]))


def build_interact_requests(api):
    signal = api.post("/api/signals", {"label": "first"}).json()["id"]
    other_signal = api.post("/api/signals", {"label": "second"}).json()["id"]
    link = {"signal_id": signal, "link_type": "expresses", "legibility_effect": None}
    fragment = {"content": "She sang.", "contributor_name": "Ann", "year": 1990, "links": [link]}
    fragment_id = api.post("/api/fragments", fragment).json()["id"]
    return [
        ("post", "/api/signals", {"label": "third", "subject": "Ruth", "allow_position": True}),
        ("patch", f"/api/signals/{signal}", {"definition": "Songs.", "status": "active"}),
        ("post", "/api/fragments", fragment),
        ("patch", f"/api/fragments/{fragment_id}", {"kind": "quote", "status": "published"}),
        ("post", "/api/interact", {"signal_id": signal, "mode": "ask_score", "query": "song"}),
        ("post", "/api/interact/lint", {"text": "Perhaps.", "evidence": ["She sang."]}),
        ("post", f"/api/signals/{signal}/links", {"role": "reader", "expires_in_days": 1}),
        ("post", f"/api/signals/{other_signal}/merge", {"into": signal}),
    ]


def build_oi_requests(api):
    api.post(
        "/memory/bulk",
        {"nodes": [workflows.make_node("a", "tide"), workflows.make_node("b", "tide table")]},
    )
    node = {
        "type": "t",
        "data": {"k": "tide"},
        "valid_from": "2020-01-01",
        "valid_to": "2999-01-01",
    }
    edge = {"from": "a", "to": "b", "type": "next", "metadata": {"k": 1}}
    options = {"limit": 3, "expand": 1, "as_of": "2030-01-01", "conversation_id": "c"}
    return [
        ("post", "/memory/nodes", node),
        ("post", "/memory/nodes/a", {"data": {"k": "tide"}, "supersedes": None}),
        ("post", "/memory/edges", edge | {"idempotency_key": "k"}),
        ("post", "/memory/bulk", {"nodes": [workflows.make_node("c", "ebb")], "edges": [edge]}),
        ("post", "/oi/interpret", {"text": "tide", "syntax": "query"} | options),
        ("post", "/oi/consent", {"signal": "resume"}),
    ]


def build_interrogation_requests(api):
    epic = api.post("/api/epics", {"content": workflows.EPIC}).json()["id"]
    result = api.post("/api/interrogate", {"epicId": epic}).json()
    session, question = result["session"]["id"], result["nextQuestions"][0]["id"]
    config = {"maxRounds": 5, "escapeThreshold": 0, "questionsPerRound": 2}
    answer = {"questionId": question, "answer": "Within 2 seconds.", "notes": "n"}
    return [
        ("post", "/api/epics", {"content": workflows.EPIC, "title": "Invoices"}),
        ("post", f"/api/sessions/{session}/answers", {"answers": [answer], "answeredBy": "Ann"}),
        ("post", "/api/interrogate", {"sessionId": session, "forceReady": True, "config": config}),
        ("post", f"/api/questions/{question}/rating", {"useful": True}),
        ("post", f"/api/sessions/{session}/links", {"role": "pm", "expiresInDays": 1}),
        ("post", "/api/validate", {"statements": [{"question": "Why?", "answer": "No."}]}),
        ("patch", f"/api/epics/{epic}", {"title": "Bills"}),
    ]


@pytest.fixture(scope="module")
def schema():
    return SchemaGenerator().get_schema(public=True)


@pytest.fixture
def send(api, schema, settings):
    """Sends JSON source, checks the reply against the schema, and returns its status."""
    settings.API_RATE = settings.OI_RATE = "1000000/m"

    def send(method, url, source=""):
        response = api.generic(method.upper(), url, source, "application/json")
        assert response.status_code < 500, (url, source)
        route = "/" + resolve(url.partition("?")[0]).route
        path = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route)
        responses = schema["paths"][path][method]["responses"]
        response_spec = responses[
            "4XX" if response.status_code >= 400 else str(response.status_code)
        ]
        response_schema = response_spec["content"]["application/json"]["schema"]
        Draft202012Validator(response_schema | {"components": schema["components"]}).validate(
            response.json()
        )
        return response.status_code

    return send


@pytest.mark.parametrize(
    "build_requests", [build_interact_requests, build_oi_requests, build_interrogation_requests]
)
def test_edge_case_body_values_cause_no_server_error(api, send, build_requests):
    for method, url, body in build_requests(api):
        assert send(method, url, json.dumps(body)) < 300, url
        for template in iter_mutations(body):
            for value in BODY_VALUES:
                send(method, url, json.dumps(template).replace(f'"{PLACEHOLDER}"', value))


def test_edge_case_url_values_cause_no_server_error(api, send, schema):
    build_interact_requests(api), build_oi_requests(api)
    for path, methods in schema["paths"].items():
        parameters = methods.get("get", {}).get("parameters", [])
        for value in URL_VALUES:
            url = re.sub(r"{\w+}", value, path)
            if "get" in methods and url != path:
                assert send("get", url) in {400, 404}, url
            for name in (p["name"] for p in parameters if p["in"] == "query"):
                send("get", f"{url}?q=tide&{name}={value}")
