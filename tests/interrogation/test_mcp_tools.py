"""The official client drives the tools, on the current protocol revision and the one before."""

import json
import re

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters, types

from core.mcp import server as mcp_server
from core.models import AccountPolicy
from interrogation_app import mcp_tools
from interrogation_app.models import Answer, Session
from tests.support.claude import make_error_response

REVISIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}
EPIC = "# Uploads\n\nLet customers upload files. Files must be at most 10 MB."
HOSTS_QUESTION = "Which antivirus product scans a customer's upload before anyone opens it?"
SUGGESTION = {
    "question": HOSTS_QUESTION,
    "context": "An upload can carry malware.",
    "topic": "Scanning uploads",
    "type": "risk",
    "priority": "important",
    "target_audience": "dev",
    "area": "details",
    "given": "",
    "when": "",
    "suggested_answers": [],
    "follows_answer": "",
    "confidence": 0.9,
}


class Host:
    """A client's model. By default it answers as a real one might, with a fence round its JSON."""

    def __init__(self, reply=None):
        self.reply, self.requests = reply, []

    async def __call__(self, context, params):
        self.requests.append(params)
        if self.reply == "refuse":
            return types.ErrorData(code=-1, message="User rejected sampling request")
        if self.reply == "silence":
            await anyio.sleep_forever()
        text = self.reply or f"```json\n{json.dumps(sound_reply(params))}\n```"
        return types.CreateMessageResult(
            role="assistant", content=types.TextContent(text=text), model="host"
        )


def sound_reply(params):
    if new := re.search(r"<new>(.*)</new>", params.messages[0].content.text, re.S):
        verdict = {"is_vague": True, "vagueness_score": 1, "is_complete": True, "is_coherent": True}
        verdict |= {"problem": "The host finds it vague.", "follow_up": "Which files, exactly?"}
        judged = [{"id": statement["id"]} | verdict for statement in json.loads(new[1])]
        return {"validations": judged, "contradictions": []}
    return {"questions": [SUGGESTION], "elements": []}


async def call(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    assert not result.is_error, result.content
    return json.loads(result.content[0].text)


async def start(client, content=EPIC, **arguments):
    epic = await call(client, "create_epic", content=content)
    return await call(client, "interrogate", epicId=epic["epicId"], **arguments)


async def answer(client, state, text="Customers upload PDF invoices from the billing page."):
    answers = [{"questionId": q["id"], "answer": text} for q in state["nextQuestions"]]
    return await call(client, "answer_questions", sessionId=state["sessionId"], answers=answers)


def drive(server, script, **options):
    async def connected():
        async with Client(server, **options) as client:
            return await script(client)

    return anyio.run(connected)


@pytest.fixture
def server(transactional_db, caller, settings):
    (settings.HOME / "elenchus.config.json").write_text('{"mcpFallback": true}')
    return mcp_server.build_server(caller)


@pytest.mark.parametrize("mode", REVISIONS)
@pytest.mark.parametrize("sampling", [True, False])
def test_a_whole_interrogation_over_stdio(instance, mode, sampling):
    (instance.home.parent / "elenchus.config.json").write_text('{"mcpFallback": true}')
    program, *arguments = [*instance.program, "mcp", "--account=agent"]
    command = StdioServerParameters(
        command=program, args=arguments, env=instance.env, cwd=instance.home.parent
    )

    async def script(client):
        assert client.protocol_version == REVISIONS[mode]
        states = [await start(client, maxRounds=2)]
        while not states[-1]["readyForSpec"]:
            states.append(await answer(client, states[-1]))
        spec = await call(client, "generate_spec", sessionId=states[0]["sessionId"])
        kiro = await call(client, "export_spec", specId=spec["specId"], format="kiro")
        return states, spec, kiro, await call(client, "list_sessions")

    host = Host() if sampling else None
    states, spec, kiro, listed = drive(command, script, mode=mode, sampling_callback=host)
    expected = ("host", None) if sampling else ("local", "sampling_unsupported")
    assert {(state["engine"], state.get("fallbackReason")) for state in states} == {expected}
    assert (HOSTS_QUESTION in json.dumps(states[0]["nextQuestions"])) == sampling
    assert ("The host finds it vague." in json.dumps(states[1]["validationResults"])) == sampling
    assert "at most 10 MB" in spec["files"][0]["text"]
    assert kiro["files"][0]["path"] == ".kiro/specs/uploads/requirements.md"
    assert [session["status"] for session in listed["sessions"]] == ["complete"]


@pytest.mark.parametrize(
    ("mode", "reply", "reason"),
    [
        ("auto", "I would rather not.", "malformed_reply"),
        ("legacy", '{"questions": 3}', "malformed_reply"),
        ("legacy", "refuse", "refusal"),
        ("legacy", "silence", "timeout"),
    ],
)
def test_a_host_that_fails_gets_the_local_engine(server, settings, mode, reply, reason):
    settings.LLM_TIMEOUT = 0.3 if reply == "silence" else 30

    async def script(client):
        return await answer(client, await start(client), "stuff")

    state = drive(server, script, mode=mode, sampling_callback=Host(reply))
    assert (state["engine"], state["fallbackReason"], state["round"]) == ("local", reason, 2)
    assert state["validationResults"][0]["isVague"]


def test_a_refusal_that_the_server_never_hears_loses_no_answer(server):
    host = Host()

    async def script(client):
        first = await start(client)
        host.reply = "refuse"
        with pytest.raises(MCPError):
            await answer(client, first)
        assert await anyio.to_thread.run_sync(count_answers) == len(first["nextQuestions"])
        second = await answer(client, first)
        return second, await answer(client, second)

    for state in drive(server, script, sampling_callback=host):
        assert (state["engine"], state["fallbackReason"]) == ("local", "refusal")
    assert Session.objects.count() == 1


count_answers = mcp_server.wrap_tool_errors(lambda: Answer.objects.count())


def test_the_host_is_not_asked_against_the_accounts_policy(server, account):
    AccountPolicy.objects.create(account=account, allow_claude=False)
    host = Host()
    state = drive(server, start, sampling_callback=host)
    assert (state["fallbackReason"], host.requests) == ("account_opted_out", [])


def test_the_host_is_not_asked_unless_the_fallback_is_on(server, settings):
    (settings.HOME / "elenchus.config.json").unlink()
    host = Host()
    state = drive(server, start, sampling_callback=host)
    assert (state["engine"], state.get("fallbackReason"), host.requests) == ("local", None, [])


def test_a_key_comes_before_the_host(server, claude):
    claude.set_responses(make_error_response(401))
    host = Host()
    state = drive(server, start, sampling_callback=host)
    assert (state["fallbackReason"], host.requests) == ("authentication_failed", [])


def test_a_contradiction_is_resolved(server):
    async def script(client):
        state = await start(client)
        state["nextQuestions"] = state["nextQuestions"][:1]
        (found,) = (await answer(client, state, "Files must be at least 50 MB."))["contradictions"]
        ruling = {"contradictionId": found["id"], "resolution": "keep_first"}
        return await call(client, "resolve_contradiction", sessionId=state["sessionId"], **ruling)

    state = drive(server, script)
    assert (state["contradictions"], state["blockers"]) == ([], [])


def test_refusals_name_their_cause(server, stranger, tmp_path):
    theirs = stranger.post("/api/epics", {"content": EPIC}).json()["id"]

    async def script(client):
        session = (await start(client))["sessionId"]
        for name, arguments, code in [
            ("interrogate", {"epicId": theirs}, "NOT_FOUND"),
            ("generate_spec", {"sessionId": session}, "NOT_READY"),
            ("create_epic", {"content": EPIC, "codebasePath": str(tmp_path)}, "PATH_NOT_ALLOWED"),
        ]:
            result = await client.call_tool(name, arguments)
            assert result.is_error
            assert code in result.content[0].text

    drive(server, script)


def test_long_replies_are_cut_or_paged(server, api):
    stories = "\n".join(
        f"As a clerk, I want to file form {n}, so that it is kept." for n in range(150)
    )

    async def script(client):
        epic = await call(client, "create_epic", content=stories)
        assert epic["extractedGoalsLeftOff"] == 150 - mcp_tools.MAX_ITEMS
        state = await call(client, "interrogate", epicId=epic["epicId"], maxRounds=1)
        await answer(client, state)
        pages = [await call(client, "generate_spec", sessionId=state["sessionId"])]
        for page in range(2, pages[0]["pages"] + 1):
            pages.append(await call(client, "export_spec", specId=pages[0]["specId"], page=page))
        return pages

    pages = drive(server, script)
    texts = [file["text"] for page in pages for file in page["files"]]
    assert len(texts) > 1
    assert max(map(len, texts)) <= mcp_tools.PAGE_LENGTH
    whole = api.get(f"/api/specs/{pages[0]['specId']}/export/markdown")
    assert "".join(texts) == whole.getvalue().decode()


def test_generate_spec_verifies_the_agents_draft(server):
    async def script(client):
        session = {"sessionId": (await start(client, escapeThreshold=0))["sessionId"]}
        added = await call(client, "add_statement", text="Keep uploads for 30 days.", **session)
        await call(client, "interrogate", forceReady=True, **session)
        sources = [{"statementId": added["id"], "quote": "30 days"}]
        texts = ["Uploads must be kept for 30 days.", "Uploads must be under 5 MB."]
        draft = {"requirements": [{"text": text, "sources": sources} for text in texts]}
        return await call(client, "generate_spec", draft=draft, **session)

    result = drive(server, script)
    assert (result["engine"], result["draftIssues"][0]["path"]) == ("client", "requirements.1")
    markdown = result["files"][0]["text"]
    assert "Uploads must be kept for 30 days." in markdown and "5 MB" not in markdown


def test_lint_spec(server):
    report = drive(
        server, lambda client: call(client, "lint_spec", content="\nIt should be user-friendly.")
    )
    assert [(f["line"], f["type"]) for f in report["findings"]] == [(2, "vague")]


def test_an_agent_adds_a_question_and_a_statement_and_remembers_the_result(server):
    async def script(client):
        own = {"sessionId": (await start(client, escapeThreshold=0))["sessionId"]}
        asked = await call(client, "add_question", question=HOSTS_QUESTION, **own)
        assert asked["nextQuestions"][-1]["id"] == asked["id"]
        await call(client, "add_statement", text="Uploads must be kept for 30 days.", **own)
        await call(client, "interrogate", forceReady=True, **own)
        spec = await call(client, "generate_spec", **own)
        assert (await call(client, "remember_spec", specId=spec["specId"]))["added"]
        return await start(client, "Uploads must be kept for 7 years.", useMemory=True)

    [cited] = [q["citations"] for q in drive(server, script)["nextQuestions"] if q["citations"]]
    assert "30 days" in cited[0]["quote"]


def test_list_statements_is_paged(server):
    epic = "\n".join(f"- The clerk in branch {number} can print a sale." for number in range(60))

    async def script(client):
        session_id = (await start(client, epic))["sessionId"]
        return await call(client, "list_statements", sessionId=session_id, page=2)

    page = drive(server, script)
    assert (page["pages"], len(page["statements"])) == (2, 10)
    assert page["statements"][0]["statedBy"] == "the epic (line 51)"
