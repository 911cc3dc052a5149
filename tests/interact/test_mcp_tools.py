import asyncio
import json

import pytest
from mcp import Client

from core.mcp import server as mcp_server
from signals_app.mcp_tools import archive
from signals_app.schemas.requests import MAX_LIST_LENGTH

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def call(caller):
    """Calls a tool through the official client. Gives its reply, or the text of its error."""
    server = mcp_server.build_server(caller)

    async def ask(name, arguments):
        async with Client(server) as client:
            result = await client.call_tool(name, arguments)
        return result.content[0].text if result.is_error else result.structured_content

    return lambda name, **arguments: asyncio.run(ask(name, arguments))


def test_every_tool_is_described_without_its_indentation(caller):
    listed = asyncio.run(mcp_server.build_server(caller).list_tools())

    assert listed
    assert [tool.name for tool in listed if not tool.description or "\n " in tool.description] == []


def test_an_agent_goes_from_nothing_to_a_checked_synthesis(call):
    call("add_signal", label="her singing", subject="Ruth")
    [signal] = call("find_signals", query="ruth singign")["signals"]
    at = {"signal_id": signal["signal_id"]}
    call("add_fragment", **at, content="In the car she sang every word.", contributor_name="Ann")
    call("add_fragment", **at, content="Not yet for anyone.", status="pending")
    said = "At church she only moved her lips."
    differing = call("add_fragment", **at, content=said, link_type="complicates")["fragment_id"]

    reply = call("interact", **at)
    assert said in json.dumps(reply["sections"])
    assert reply["metadata"]["contradiction_detected"]
    assert call("read_fragments", **at)["total"] == 2
    [read] = call("read_fragments", **at, fragment_ids=[differing])["fragments"]
    assert (read["content"], read["link_types"]) == (said, ["complicates"])
    checked = call("lint_synthesis", text="Over time she became shy.", evidence=[said])
    assert {finding["category"] for finding in checked["findings"]} == {"arc"}


def test_refusals_name_their_cause(call, other_archive):
    theirs = other_archive.signal("theirs")
    closed = call("add_signal", label="closed", allow_position=False)["signal_id"]
    assert "POSITION_NOT_ALLOWED" in call("interact", signal_id=closed, mode="ask_position")
    assert "already has this label" in call("add_signal", label="Closed")
    assert "content:" in call("add_fragment", signal_id=closed, content="x" * 10_001)
    assert "NOT_FOUND" in call("read_fragments", signal_id=closed, fragment_ids=["nonsense"])
    for tool, more in {
        "interact": {},
        "read_fragments": {},
        "add_fragment": {"content": "x"},
    }.items():
        assert "NOT_FOUND" in call(tool, signal_id=theirs, **more)
    assert call("find_signals")["total"] == 1


def test_replies_stay_small_and_say_what_they_left_out(call, load):
    rows = [f"She counted to {n}. {'And on. ' * 200},counting,complicates" for n in range(150)]
    load("\n".join(["content,signal,link_type", *rows]))
    at = {"signal_id": call("find_signals")["signals"][0]["signal_id"]}
    metadata = call("interact", **at)["metadata"]
    assert (len(metadata["sources"]), metadata["sources_total"]) == (MAX_LIST_LENGTH, 150)

    offset, read = 0, []
    while offset is not None:
        page = call("read_fragments", **at, offset=offset)
        assert sum(len(f["content"]) for f in page["fragments"]) <= archive.MAX_PAGE_CHARACTERS
        offset, read = page["next_offset"], read + [f["fragment_id"] for f in page["fragments"]]
    assert len(read) == len(set(read)) == 150
