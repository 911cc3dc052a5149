"""Answers from conversations and observations in which a fact changes."""

import json

import pytest

from core.nlp.question_answering import MIN_SUPPORT
from oi_app.schemas.requests import DocumentWrite
from oi_app.services import documents, entities, indexing
from tests.oi.asking import ask, note, store

pytestmark = pytest.mark.usefixtures("local_models")

TURNS = [
    (
        "user",
        "2026-02-01",
        "Hello, my name is Owen. I drive a Skoda Octavia and I rent a flat in Cardiff.",
    ),
    ("assistant", "2026-02-01", "Hi Owen. What can I help with?"),
    (
        "user",
        "2026-02-01",
        "The wedding is on 14 June and the budget is 9,000 pounds. My doctor is Dr Patel.",
    ),
    ("assistant", "2026-02-01", "Noted. You could use Trello for the planning."),
    (
        "user",
        "2026-02-01",
        "I use Notion for my notes. My brother Gareth lives in Swansea and he is a vet.",
    ),
    ("assistant", "2026-02-01", "Good to know."),
    ("user", "2026-02-01", "My gym is PureGym. I play the cello."),
    ("assistant", "2026-05-01", "How is the car?"),
    ("user", "2026-05-01", "Sold it, and bought a Kia Niro instead."),
    ("assistant", "2026-05-01", "And the wedding plans?"),
    (
        "user",
        "2026-05-01",
        "We pushed it back to 6 September. We raised the budget to 12,000 pounds.",
    ),
    ("assistant", "2026-05-01", "Are you still happy with Notion?"),
    ("user", "2026-05-01", "No, I keep everything in Obsidian these days."),
    ("assistant", "2026-05-01", "Anything else?"),
    (
        "user",
        "2026-05-01",
        "I visited Paris. My friend Nia plays the violin. Gareth bought a Volvo.",
    ),
]


@pytest.fixture
def chat(caller):
    turns = [{"role": role, "time": f"{day}T09:00Z", "content": text} for role, day, text in TURNS]
    documents.ingest_text(caller, DocumentWrite(name="chat.json", content=json.dumps(turns)))
    list(indexing.prepare_embedding(caller.account.pk)[1])


def list_values(response):
    return [each["text"] for each in (response["answer"], *response["conflicting"])]


def test_latest_value_is_the_answer_and_unchanged_facts_have_no_conflict(api, chat):
    expected = {
        "What car do I drive?": ["Kia Niro", "Skoda Octavia"],
        "What car does Owen drive?": ["Kia Niro", "Skoda Octavia"],
        "When is the wedding?": ["6 September", "14 June"],
        "What instrument do I play?": ["cello"],
        "Where does Gareth live?": ["Swansea"],
    }
    assert {text: list_values(ask(api, text, answer=True)) for text in expected} == expected
    earlier = ask(api, "What car do I drive?", answer=True, as_of="2026-03-01")
    assert list_values(earlier) == ["Skoda Octavia"]


def test_appended_turn_changes_a_fact_again(api, caller):
    contents = [
        "I live in Leeds.",
        "I moved to Bristol.",
        "Update: I have moved again, to Glasgow.",
    ]
    for month, content in enumerate(contents, 1):
        turns = [
            {"role": role, "time": f"2026-0{month}-01T09:00Z", "content": text}
            for role, text in [("user", content), ("assistant", "Got it.")]
        ]
        request = DocumentWrite(name="chat.json", content=json.dumps(turns), append=month > 1)
        documents.ingest_text(caller, request)
    list(indexing.prepare_embedding(caller.account.pk)[1])

    values = list_values(ask(api, "Where do I live?", answer=True))
    assert values == ["Glasgow", "I moved to Bristol.", "Leeds"]


def test_additional_value_is_not_an_update(api, chat, caller):
    turns = [{"role": "user", "content": "I also play the piano."}]
    request = DocumentWrite(name="chat.json", content=json.dumps(turns), append=True)
    documents.ingest_text(caller, request)
    list(indexing.prepare_embedding(caller.account.pk)[1])

    assert ask(api, "What instrument do I play?", answer=True)["conflicting"] == []


def test_update_has_its_own_support(api, chat):
    response = ask(api, "What car do I drive?", answer=True)
    [previous] = response["conflicting"]
    assert MIN_SUPPORT <= response["answer"]["support"] < previous["support"]


def test_tied_turns_lower_the_support_to_the_minimum(api):
    def get_support():
        return ask(api, "What instrument does Mel play?", answer=True)["answer"]["support"]

    turn = {"speaker": "Mel", "text": "I play the clarinet."}
    store(api, note("first", "", data=turn))
    assert get_support() > 0.8
    store(api, note("second", "", data=turn | {"text": "I play the oboe."}))
    assert MIN_SUPPORT <= get_support() < 0.7


def test_follow_up_resolves_a_pronoun_to_the_previous_answer(api, chat):
    ask(api, "Who is my brother?", answer=True, conversation_id="family")
    response = ask(api, "Where does he live?", answer=True, conversation_id="family")
    assert response["resolved_question"] == "Where does Gareth live?"
    assert list_values(response) == ["Swansea"]


def test_later_observation_is_dated_and_reported(api, caller):
    entity = {"name": "Dana", "entityType": "person", "observations": ["Lives in Leeds"]}
    entities.create_entities(caller, {"entities": [entity]})
    addition = {"entityName": "Dana", "contents": ["Likes hiking", "Moved to Bristol"]}
    entities.add_observations(caller, {"observations": [addition]})

    response = ask(api, "Where does Dana live?", answer=True)
    versions = {v["quote"]: v["date"] for v in (response["answer"], *response["conflicting"])}
    assert len(versions) == 2 and versions["Moved to Bristol"]

    deletion = {"entityName": "Dana", "observations": ["Moved to Bristol"]}
    entities.delete_observations(caller, {"deletions": [deletion]})
    assert len(api.get("/memory/nodes/Dana").json()["metadata"]["observed_at"]) == 1


def test_abstention_names_a_pending_upload(api):
    api.post("/memory/documents", {"name": "gate.md", "content": "The gate code is 4417."})
    assert "still being read" in ask(api, "What is the gate code?", answer=True)["abstained"]


def test_abstention_names_another_language(api):
    store(api, note="Die Heizung wird jedes Jahr im März gewartet.")
    for question in ("Wo wohnt meine Schwester heute?", "Who installed the Heizung?"):
        assert "not in English" in ask(api, question, answer=True)["abstained"]
