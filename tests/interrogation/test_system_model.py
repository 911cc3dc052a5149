"""`/system`: the model that a language model extracts, through the real SDK."""

import pytest

from interrogation_app.models import Session
from interrogation_app.services.system_models import erase_elements
from tests.interrogation.test_enhancer import replying, shown
from tests.support.claude import FAILURES

EPIC = "Tenants report repairs.\n\nInvoices are synced to Xero."
LISTS = "actors", "things", "actions", "events", "outsideSystems"


def make_element(kind, name, statement_id="0", **fields):
    defaults = {"owner": "", "is_main": False, "missing": []}
    return {"kind": kind, "name": name, "statement_id": statement_id} | defaults | fields


ELEMENTS = [
    make_element("actor", "tenant"),
    make_element("thing", "repair"),
    make_element("action", "report a repair", owner="tenant", is_main=True, missing=["outcome"]),
    make_element("outside_system", "Xero", "1"),
]


def get_system(talk):
    return talk.api.get(f"{talk.url}/system").json()


def test_without_model_lists_are_empty_and_notice_names_remedy(start):
    system = get_system(start(EPIC))
    assert [system[name] for name in LISTS] == [[]] * 5
    assert system["engine"] == "local"
    assert "ANTHROPIC_API_KEY" in system["notices"][0]


def test_elements_cite_their_statements(start, claude):
    claude.set_responses(replying(elements=ELEMENTS))
    system = get_system(start(EPIC))
    (action,), (outside,) = system["actions"], system["outsideSystems"]
    assert (action["actor"], action["isMain"], action["missing"]) == ("tenant", True, ["outcome"])
    assert (outside["line"], outside["quote"]) == (3, "Invoices are synced to Xero.")
    assert (system["engine"], system["notices"]) == ("claude", [])


@pytest.mark.parametrize(
    "element",
    [
        make_element("actor", "landlord"),
        make_element("actor", "tenant", "1"),
        make_element("actor", "tenant", "-1"),
        make_element("actor", "3 tenants"),
        make_element("actor", ""),
    ],
    ids=["invented", "wrong statement", "unknown statement", "invented figure", "empty"],
)
def test_unsupported_element_is_dropped(start, claude, element):
    action = make_element("action", "report a repair", owner=element["name"])
    claude.set_responses(replying(elements=[element, action]))
    system = get_system(start(EPIC))
    assert (system["actors"], system["actions"][0]["actor"]) == ([], None)


def test_element_is_deleted_with_its_epic_line(start, claude, api):
    claude.set_responses(replying(elements=ELEMENTS))
    talk = start(EPIC)
    api.patch(f"/api/epics/{talk.epic['id']}", {"content": "Tenants report repairs."})
    assert [len(get_system(talk)[name]) for name in LISTS] == [1, 1, 1, 0, 0]
    assert "Xero" not in str(Session.objects.get().system_model)


@pytest.mark.parametrize("max_rounds", [1, 10])
def test_element_from_answer_is_stored_and_erased_with_it(start, claude, max_rounds):
    claude.set_responses(replying(elements=ELEMENTS))
    talk = start(EPIC, config={"questionsPerRound": 1, "maxRounds": max_rounds})
    field = make_element("field", "photo", "2", owner="repair")
    claude.set_responses(replying(elements=[*ELEMENTS, field]))
    talk.answer_all("Each repair has a photo.")
    answer_id = talk.session["answers"][0]["id"]
    request = [r for r in claude.requests if "<statements>" in str(r["messages"])][-1]
    assert shown(request, "statements")[2]["text"] == "Each repair has a photo."
    (served,) = get_system(talk)["things"][0]["fields"]
    assert (served["name"], served["answerId"]) == ("photo", answer_id)
    erase_elements(Session.objects.get(), {answer_id})
    assert "photo" not in str(Session.objects.get().system_model)


def test_failed_extraction_keeps_earlier_model_and_gives_reason(start, claude):
    claude.set_responses(replying(elements=ELEMENTS))
    talk = start(EPIC, config={"questionsPerRound": 1})
    response, reason = FAILURES["broken JSON"]
    claude.set_responses(response)
    talk.answer_all("Each repair has a room, a photo and a date.")
    system = get_system(talk)
    assert (system["actors"][0]["name"], system["fallbackReason"]) == ("tenant", reason)
