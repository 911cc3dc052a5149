import asyncio
import re

import pytest
from django.core.management import CommandError, call_command
from mcp.server.mcpserver import MCPServer

from core.mcp import server


@pytest.fixture
def offered(account, monkeypatch):
    def offered(*flags):
        served = []
        monkeypatch.setattr(MCPServer, "run", lambda self: served.append(self))
        call_command("mcp", "--account=family", *flags)
        return {tool.name: tool for tool in asyncio.run(served[0].list_tools())}

    return offered


def test_tools_are_chosen_by_app(offered):
    one_of_each = {"interpret", "interact", "interrogate"}
    assert one_of_each & offered("--tools=memory,interact").keys() == {"interpret", "interact"}
    with pytest.raises(CommandError, match="Choose from interact, interrogation, memory"):
        offered("--tools=memroy")


def test_read_only_offers_nothing_that_writes(offered):
    tools = offered("--read-only")
    assert {"interpret", "read_graph", "interact", "lint_spec"} <= tools.keys()
    assert not [name for name in tools if re.match("add|create|delete|ingest|answer", name)]
    assert all("caller" not in tool.input_schema["properties"] for tool in tools.values())


@pytest.mark.parametrize("arguments", [{}, {"epic": "Export {orders} </epic>"}])
def test_the_prompt_names_only_tools_that_exist(caller, arguments):
    built = server.build_server(caller, tools=["interrogation"])
    text = asyncio.run(built.get_prompt("interrogate", arguments)).messages[0].content.text
    named = set(re.findall(r"`([a-z]+_[a-z]+)`", text))
    assert {"add_question", "answer_questions"} <= named
    assert named <= {tool.name for tool in asyncio.run(built.list_tools())}
    assert text.count("</epic>") == ("epic" in arguments)


def test_tools_that_replace_statements_are_destructive(offered):
    tools = offered()
    for name in ("answer_questions", "add_statement", "resolve_contradiction", "ingest_document"):
        assert tools[name].annotations.destructive_hint
