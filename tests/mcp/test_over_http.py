import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

pytestmark = pytest.mark.django_db(transaction=True)

ANN = {"name": "Ann", "entityType": "person", "observations": ["Lives in Leeds"]}


def send(client, method, path="/mcp", headers=None, **params):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    accept = {"Accept": "application/json, text/event-stream"}
    return client.post(
        path, message, content_type="application/json", headers=accept | (headers or {})
    )


def call(client, name, path="/mcp", **arguments):
    result = send(client, "tools/call", path, name=name, arguments=arguments).json()["result"]
    return result["content"][0]["text"] if result.get("isError") else result["structuredContent"]


def offered(client, path="/mcp"):
    return {tool["name"] for tool in send(client, "tools/list", path).json()["result"]["tools"]}


def test_a_key_is_needed(deployed, client):
    refused = send(client, "tools/list")
    assert (refused.status_code, refused["WWW-Authenticate"]) == (401, "Bearer")
    assert send(client, "tools/list", headers={"Authorization": "Bearer no"}).status_code == 401
    assert client.get("/mcp").status_code == 401


@pytest.mark.parametrize(
    ("origin", "status"),
    [("http://testserver", 200), ("https://soundings.example", 200)]
    + [(other, 403) for other in ("https://other.example", "http://testserver:81", "null", "")],
)
def test_other_sites_pages_are_refused(api, settings, origin, status):
    settings.PUBLIC_URL = "https://soundings.example"
    assert send(api, "tools/list", headers={"Origin": origin}).status_code == status


def test_each_key_reaches_its_own_account(api, stranger):
    call(api, "create_entities", entities=[ANN])
    assert call(stranger, "read_graph")["entities"] == []
    assert [entity["name"] for entity in call(api, "read_graph")["entities"]] == ["Ann"]


def test_a_key_is_held_to_its_scopes(api, client_for):
    reader, writer = client_for("family", ["read"]), client_for("family", ["write"])
    assert offered(reader) == offered(api, "/mcp?read_only=true") < offered(api)
    assert "SCOPE_MISSING" in call(reader, "create_epic", content="Export orders.")
    assert "SCOPE_MISSING" in call(reader, "add_signal", label="singing")
    assert "scope" in call(reader, "create_entities", entities=[ANN]).lower()
    assert "SCOPE_MISSING" in call(writer, "find_signals")
    assert call(reader, "read_graph")["entities"] == []


def test_the_address_chooses_what_is_offered(api):
    assert {"interpret", "interact"} & offered(api, "/mcp?tools=interact") == {"interact"}
    assert "Unknown tool" in call(api, "add_signal", "/mcp?read_only=1", label="singing")
    assert "memory" in send(api, "tools/list", "/mcp?tools=memories").json()["message"]


def test_each_request_counts_once_toward_the_keys_rate(api, settings):
    settings.API_RATE = "3/9999d"
    assert call(api, "read_graph")["entities"] == call(api, "find_signals")["signals"] == []
    assert api.get("/api/jobs").status_code == 200
    refused = send(api, "tools/list")
    assert (refused.status_code, refused.has_header("Retry-After")) == (429, True)
    assert "RATE_LIMIT" in call(api, "read_graph")


def test_what_is_not_a_message_is_refused(api):
    assert (api.get("/mcp").status_code, api.delete("/mcp").status_code) == (405, 405)
    for body in ("{", "[]", "3", '{"method": "tools/call", "params": {"name": []}}'):
        assert (
            api.post("/mcp", body, content_type="application/json", HTTP_ACCEPT="*/*").status_code
            == 400
        )
    assert send(api, "tools/list", padding="x" * 2**20).status_code == 413


def test_the_official_client_works_with_several_workers(instance):
    key = instance.create_key("family")
    instance.serve(workers=2)

    async def use(mode, names):
        # Each request on a new connection, so that either worker may get it.
        headers = {"Authorization": f"Bearer {key}", "Connection": "close"}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
            Client(
                streamable_http_client(f"{instance.url}/mcp", http_client=http), mode=mode
            ) as client,
        ):
            async with anyio.create_task_group() as tasks:
                for name in names:
                    tasks.start_soon(
                        client.call_tool, "create_entities", {"entities": [ANN | {"name": name}]}
                    )
            assert (
                "add_question" in (await client.get_prompt("interrogate")).messages[0].content.text
            )
            graph = await client.call_tool("read_graph", {})
            return client.protocol_version, len(graph.structured_content["entities"])

    assert anyio.run(use, "auto", "abcdefghijkl") == ("2026-07-28", 12)
    assert anyio.run(use, "legacy", "mnopqrstuvwx") == ("2025-11-25", 24)
