"""Appending turns, reporting unknown fields, and the limits of local and MCP clients."""

import asyncio
import json
from itertools import cycle

import pytest
from mcp import Client

from core.accounts import Caller
from core.jobs.worker import run_ready_jobs
from core.mcp.server import build_server
from core.mcp.toolsets import MAX_RESULT_CHARACTERS
from oi_app.services import memory
from tests.oi.asking import ask, store

ROLES = ("user", "assistant")


def build_chat(*texts, **fields):
    return json.dumps(
        [{"role": role, "content": text, **fields} for role, text in zip(cycle(ROLES), texts)]
    )


def post_chat(api, content, **flags):
    response = api.post("/memory/documents", {"name": "chat.json", "content": content, **flags})
    run_ready_jobs()
    return api.get(f"/api/jobs/{response.json()['id']}").json()


def list_turns_in_order(api):
    nodes = {node["id"]: node for node in api.get("/memory/nodes").json()["results"]}
    successors = {e["source"]: e["target"] for e in api.get("/memory/edges").json()["results"]}
    [node_id], turns = successors.keys() - successors.values(), []
    while node_id:
        turns.append(nodes[node_id])
        node_id = successors.get(node_id)
    return turns


def call_tool(account, name, arguments):
    async def call():
        async with Client(build_server(Caller.create_local(account, "mcp"))) as client:
            return await client.call_tool(name, arguments)

    return asyncio.run(call())


def test_append_keeps_stored_turns_and_dates_new_ones(api):
    post_chat(api, build_chat("I live in Leeds.", "Yes.", time="2020-01-01T10:00:00Z"))
    assert post_chat(api, build_chat("Unrelated words."))["error"]["error"] == "DOCUMENT_DIFFERS"
    post_chat(api, build_chat("I moved to Bristol."), append=True)
    job = post_chat(api, build_chat("Yes."), append=True)

    assert [job["result"][name] for name in ("passages", "added", "removed")] == [4, 1, 0]
    turns = list_turns_in_order(api)
    texts = [turn["data"]["text"] for turn in turns]
    assert texts == ["I live in Leeds.", "Yes.", "I moved to Bristol.", "Yes."]
    assert turns[2]["valid_from"] > turns[1]["valid_from"]


def test_retried_append_adds_nothing(api):
    content = build_chat("I adopted a cat.", time="2020-01-01T10:00:00Z")
    assert [post_chat(api, content, append=True)["result"]["added"] for _ in range(2)] == [1, 0]


def test_append_excludes_replace(api):
    body = {"name": "chat.json", "content": build_chat("Hi."), "append": True, "replace": True}
    assert list(api.post("/memory/documents", body).json()["fields"]) == ["append"]


def test_unknown_fields_are_reported(api):
    assert ask(api, "tide", top_k=3, answers=True)["ignored"] == ["answers", "top_k"]
    assert ask(api, "tide", since="2020-01-01", limit=2)["ignored"] == []


def test_patch_updates_a_node(api):
    store(api, tide="High tide is at six.")
    response = api.patch("/memory/nodes/tide", {"metadata": {"port": "Oban"}}).json()
    assert response["node"]["metadata"] == {"port": "Oban"}
    assert "six" in str(response["node"]["data"])


@pytest.mark.parametrize("channel", ["cli", "mcp"])
def test_local_processes_are_not_rate_limited(account, api, settings, channel):
    settings.OI_RATE = "1/1000d"
    caller = Caller.create_local(account, channel)
    assert {memory.run_interpretation(caller, {"text": "tide"}).status for _ in range(3)} == {200}
    statuses = [api.post("/oi/interpret", {"text": "tide"}).status_code for _ in range(2)]
    assert statuses == [200, 429]


@pytest.mark.django_db(transaction=True)
def test_mcp_appends_reports_unknown_arguments_and_bounds_results(account, api):
    for text in ("I live in Leeds.", "I moved to Bristol."):
        arguments = {"name": "chat.json", "content": build_chat(text), "append": True}
        result = call_tool(account, "ingest_document", arguments)
    assert result.structured_content["passages"] == 2

    store(api, **{f"n{n}": f"The tide table {n} is " + "very " * 80 for n in range(100)})
    result = call_tool(account, "interpret", {"text": "tide", "limit": 100, "top_k": 1})
    assert result.structured_content["ignored"] == ["top_k"]
    assert sum(len(block.text) for block in result.content) < MAX_RESULT_CHARACTERS
    assert "truncated" in result.content[-1].text
