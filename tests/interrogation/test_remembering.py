"""Decisions in the account's memory, and the later sessions that meet them."""

import pytest
from django.apps import apps

from core.jobs.worker import run_ready_jobs
from interrogation_app.services import memory
from tests.interrogation.pages import ADMIN, Stakeholder, text_of

DECIDED = "Quokka exports must be kept for 30 days."
LATER = "Auditors must be able to list old exports. Quokka exports must be kept for 7 years."
QUICK = {"escapeThreshold": 0}


def specified(talk):
    talk.resume(forceReady=True)
    return talk.specify()


def remember(talk, spec, status=201):
    return talk.post(f"/api/specs/{spec['id']}/remember", status=status)


def from_memory(talk):
    return [question for question in talk.questions if question["citations"]]


def everything_stored():
    models = apps.get_app_config("interrogation_app").get_models()
    return str([list(model.objects.values()) for model in models])


@pytest.fixture
def first(start):
    talk = start(f"# Exports\n\nCustomers must be able to export orders. {DECIDED}", config=QUICK)
    talk.spec = specified(talk)
    talk.remembered = remember(talk, talk.spec)
    return talk


@pytest.fixture
def later(first, start):
    return start(LATER, useMemory=True, config=QUICK)


def test_a_new_version_supersedes_the_old(first, start):
    assert remember(first, first.spec)["unchanged"] == first.remembered["added"] == 2
    change = {"replaces": DECIDED, "text": DECIDED.replace("30 days", "7 years")}
    first.post(f"{first.url}/statements", change, 201)
    assert remember(first, specified(first))["superseded"] == 1
    assert remember(first, first.spec, 409)["error"] == "SUPERSEDED"
    assert from_memory(start(LATER, useMemory=True)) == []


def test_a_conflicting_epic_gets_a_critical_question_only_if_it_opts_in(later, start):
    [question] = from_memory(later)
    assert (question["priority"], question["source"]) == ("critical", "memory")
    assert all(words in question["question"] for words in (DECIDED, "7 years", "Exports"))
    assert from_memory(start(LATER)) == []
    later.resume()
    assert from_memory(later) == [question]


def test_a_conflicting_answer_reopens_a_ready_session(first, start):
    talk = start("Auditors must be able to list old files.", useMemory=True, config=QUICK)
    talk.resume(forceReady=True)
    talk.result = talk.post(f"{talk.url}/statements", {"text": LATER, "statedBy": "Ana"}, 201)
    assert "Ana says" in from_memory(talk)[0]["question"]
    assert not talk.result["readyForSpec"]


@pytest.mark.parametrize(("letter", "kept"), [("A", "30 days"), ("B", "7 years")])
def test_the_answer_decides_which_is_specified(later, letter, kept):
    later.send([{"questionId": from_memory(later)[0]["id"], "answer": letter}])
    [text] = [each["text"] for each in specified(later)["requirements"] if "Quokka" in each["text"]]
    assert kept in text and later.result["contradictions"] == []


def test_link_holders_see_the_memory_only_when_staff_allow(later):
    priya, question = Stakeholder(later, "pm", label="Priya"), from_memory(later)[0]
    assert "30 days" not in text_of(priya.read())
    assert priya.answer(question, "A").status_code == 403
    later.resume(shareMemory=True)
    assert DECIDED in text_of(priya.read())


def test_erasing_a_node_erases_its_quotations(api, first, later):
    question = from_memory(later)[0]
    later.send([{"questionId": question["id"], "answer": "A"}])
    spec = specified(later)
    api.delete(f"/api/epics/{first.epic['id']}")
    assert "30 days" in everything_stored()
    assert api.delete(f"/memory/nodes/{question['citations'][0]['nodeId']}").status_code < 300
    assert "30 days" not in everything_stored()
    assert api.get(f"/api/specs/{spec['id']}").json()["outOfDate"]
    assert api.get(f"/api/specs/{spec['id']}/export/speckit").status_code == 200


def test_erasure_reaches_a_draft_that_paraphrases_the_quotation(api, first, later):
    later.send([{"questionId": (question := from_memory(later)[0])["id"], "answer": "A"}])
    later.resume(forceReady=True)
    answer_id = later.session["answers"][-1]["id"]
    listing = later.specify()["requirements"][0]["source"]
    sources = [
        {"statementId": listing["statementId"], "quote": "old exports"},
        {"statementId": answer_id, "quote": "30 days"},
    ]
    item = {"text": "Exports must be listed for 30 days.", "sources": sources}
    criteria = [{"given": "an export", "when": "30 days pass", "then": "it expires"}]
    draft = {
        "title": item,
        "requirements": [item | {"criteria": criteria}],
        "risks": [item | {"text": "30 days may become 45 days."}, item],
    }
    spec = later.post(f"{later.url}/spec", {"draft": draft}, 201)
    assert spec["title"] == spec["requirements"][0]["text"] == item["text"]
    api.delete(f"/api/epics/{first.epic['id']}")
    api.delete(f"/memory/nodes/{question['citations'][0]['nodeId']}")
    assert "30 days" not in everything_stored()
    assert api.get(f"/api/specs/{spec['id']}/export/openspec").status_code == 200


def test_what_the_memory_answers_comes_as_a_cited_suggestion(local_models, api, later):
    body = {"question": "How long must quokka exports be kept?"}
    later.result = later.post(f"{later.url}/questions", body, 201)
    question = later.question("How long must quokka")
    [citation] = question["citations"]
    assert question["suggestedAnswers"] == [citation["quote"]] == [DECIDED]
    api.delete(f"/memory/nodes/{citation['nodeId']}")
    later.resume()
    assert later.question("How long must quokka")["suggestedAnswers"] == []


def test_a_stopped_memory_is_neither_written_nor_read(api, first, start):
    api.post("/oi/consent", {"signal": "stop"})
    assert api.post(f"/api/specs/{first.spec['id']}/remember").status_code == 403
    talk = start(LATER, useMemory=True)
    assert from_memory(talk) == [] and "memory was not consulted" in str(talk.result["notices"])


def test_another_account_reaches_neither(first, stranger):
    assert stranger.post(f"/api/specs/{first.spec['id']}/remember").status_code == 404
    assert from_memory(type(first)(stranger, LATER, useMemory=True)) == []


def test_staff_remember_with_a_button(first, reviewer):
    page = reviewer.post(f"{ADMIN}/specification/{first.spec['id']}/remember/", follow=True)
    assert "2 decisions are in the memory" in text_of(page)


def test_a_changed_answer_that_still_conflicts_is_asked_about_again(first, start):
    talk = start("Auditors must be able to list old files.", useMemory=True, config=QUICK)
    talk.result = talk.post(f"{talk.url}/questions", {"question": "What of retention?"}, 201)
    for period in ("7 years", "5 years"):
        talk.answer("What of retention?", DECIDED.replace("30 days", period))
        [question] = from_memory(talk)
        assert period in question["question"]


def test_a_node_erased_during_a_look_up_is_not_quoted(api, first, start, monkeypatch):
    api.delete(f"/api/epics/{first.epic['id']}")

    def erase_meanwhile(*_):
        for id in first.remembered["nodeIds"]:
            assert api.delete(f"/memory/nodes/{id}").status_code < 300
        return []

    monkeypatch.setattr(memory, "_find_suggestions", erase_meanwhile)
    assert from_memory(start(LATER, useMemory=True)) == []
    assert "30 days" not in everything_stored()


def test_a_design_record_is_quoted_without_its_secrets_and_erased_whole(api, start):
    card = "4111 1111 1111 1111"
    record = f"# ADR 7\n\n## Decision\n\nQuokka exports of card {card} must be kept for 30 days.\n"
    api.post("/memory/documents", {"name": "adr-7.md", "content": record})
    run_ready_jobs()
    [question] = from_memory(start(LATER, useMemory=True))
    assert "card [REDACTED] must be kept for 30 days.” (adr-7.md, line 5" in question["question"]
    assert card not in everything_stored()
    assert api.delete("/memory/documents/adr-7.md").status_code == 200
    assert "30 days" not in everything_stored() and "adr-7" not in everything_stored()


def test_each_decision_of_a_record_stands_alone_and_its_history_binds_nobody(api, start):
    decided = [DECIDED, "Invoices must be paid within 14 days."]
    record = (
        "# ADR 8\n\n## Context\n\nReports take 20 minutes.\n\n## Considered options\n\n"
        f"- Backups are kept for 2 days.\n\n## Decision\n\n{' '.join(decided)}\n"
    )
    api.post("/memory/documents", {"name": "adr-8.md", "content": record})
    run_ready_jobs()
    epic = f"{LATER} Invoices must be paid within 60 days. Reports take 5 seconds."
    talk = start(f"{epic} Backups are kept for 9 days.", useMemory=True)
    assert [question["suggestedAnswers"][0] for question in from_memory(talk)] == decided
