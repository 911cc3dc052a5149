"""Statements, corrections and questions that people add unasked."""

import pytest

from interrogation_app.models import Answer, Question
from tests.interrogation.pages import ADMIN, text_of

EPIC = "Customers must be able to export their orders. Exports must be kept for 30 days."
AUDIT = "Every export must be written to the audit log."


@pytest.fixture
def talk(start):
    return start(EPIC, config={"escapeThreshold": 0})


def state(talk, status=201, **body):
    return talk.post(f"{talk.url}/statements", body, status)


def specified(talk):
    talk.resume(forceReady=True)
    return talk.specify()


def texts(items):
    return [item["text"] for item in items]


def test_a_volunteered_requirement_is_traced_to_its_author_and_stored_once(talk):
    ids = {state(talk, text=AUDIT, statedBy="Ana")["id"] for _ in range(2)}
    [source] = [r["source"] for r in specified(talk)["requirements"] if r["text"] == AUDIT]
    assert ({source["answerId"]}, source["answeredBy"]) == (ids, "Ana")


def test_a_statement_is_checked_like_an_answer(talk):
    assert state(talk, text="It should be nice and fast.")["validationResults"][0]["isVague"]
    [found] = state(talk, text="Exports must be kept for 2 years.")["contradictions"]
    assert "30 days" in found["description"]


def test_a_correction_keeps_the_requirements_id_and_drops_the_old_words(talk):
    [old] = [r for r in specified(talk)["requirements"] if "30 days" in r["text"]]
    new = "Exports must be kept for 2 years."
    assert state(talk, text=new, replaces=old["id"])["contradictions"] == []
    after = {each["id"]: each["text"] for each in specified(talk)["requirements"]}
    assert after[old["id"]] == new and "30 days" not in str(after)


def test_a_statement_can_be_filed_elsewhere(talk):
    state(talk, replaces="kept for 30 days", kind="assumption")
    spec = specified(talk)
    assert texts(spec["assumptions"]) == ["Exports must be kept for 30 days."]
    assert "30 days" not in str(texts(spec["requirements"]))


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "text"),
        ({"text": AUDIT, "kind": "wish"}, "kind"),
        ({"text": AUDIT, "replaces": "REQ-009"}, "replaces"),
        ({"text": AUDIT, "replaces": "must be"}, "replaces"),
    ],
)
def test_a_bad_statement_writes_nothing(talk, body, field):
    assert field in state(talk, 400, **body)["fields"]
    assert not Answer.objects.exists() and not Question.objects.filter(source="volunteered")


def test_an_added_question_reopens_a_ready_session_and_is_asked_once(talk):
    talk.resume(forceReady=True)
    body = {"question": "Which separator?", "suggestedAnswers": ["A comma is the separator."]}
    first, again = (talk.post(f"{talk.url}/questions", body, 201) for _ in range(2))
    assert (first["readyForSpec"], first["id"]) == (False, again["id"])
    assert "asked already" in again["notices"][0]
    talk.send([{"questionId": first["id"], "answer": "A"}])
    assert "comma" in str(texts(specified(talk)["requirements"]))


def test_another_account_can_add_nothing(talk, stranger):
    assert stranger.post(f"{talk.url}/statements", {"text": AUDIT}).status_code == 404
    assert stranger.post(f"{talk.url}/questions", {"question": "Why?"}).status_code == 404


def test_staff_add_both_and_correct_from_the_specification(talk, reviewer):
    page = f"{ADMIN}/session/{talk.id}"
    [old] = [r for r in specified(talk)["requirements"] if "30 days" in r["text"]]
    form = reviewer.get(f"{page}/statement/?replaces={old['id']}").context["form"]
    assert form.initial["text"] == old["text"]
    fields = form.initial | {"text": "Exports must be kept for 7 days."}
    assert "It corrects" in text_of(reviewer.post(f"{page}/statement/", fields, follow=True))
    asked = {"question": "Is it zipped?", "target_audience": "dev", "priority": "critical"}
    shown = reviewer.post(f"{page}/question/", asked | {"asked_by": "Ana"}, follow=True)
    assert "Ana asks this." in text_of(shown)
