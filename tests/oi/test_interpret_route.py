import pytest

from oi_app.models import Node
from oi_app.services.examples import seed_examples
from tests.oi.asking import attempt, refusal


@pytest.mark.parametrize(
    ("text", "confidence", "found"),
    [
        (
            "What is artificial intelligence?",
            0.75,
            "Found 3 relevant nodes in memory graph: 2 concepts, 1 definition. "
            "Top match: concept (concept-ai-001).",
        ),
        (
            "Explain neural networks",
            0.65,
            "Found 2 relevant nodes in memory graph: 1 concept, 1 definition. "
            "Top match: concept (nn-concept-001).",
        ),
        ("nonexistent topic xyz", 0.3, "No relevant context found in memory graph."),
    ],
)
def test_the_examples_give_the_documented_replies(api, examples, text, confidence, found):
    body = attempt(api, text).json()

    assert body["interpretation"] == f'Query: "{text}". {found}'
    assert body["confidence"] == confidence
    assert body["genome"] == {"id": api.get("/genome").json()["id"], "version": "1.0.0"}


def test_the_body_repeats_and_the_receipt_travels_beside_it(api, examples):
    first, second = attempt(api, "Explain neural networks"), attempt(api, "Explain neural networks")

    assert first.json()["citations"][0]["why"] == 'Matched search term: "neural"'
    assert first.content == second.content
    assert first["X-Receipt-Id"] != second["X-Receipt-Id"]


def test_seeding_again_adds_nothing_and_keeps_changes(api, examples, caller):
    api.post("/memory/nodes/concept-ai-001", {"data": {"text": "mine"}})

    seed_examples(caller)

    assert Node.objects.count() == 5
    assert api.get("/memory/nodes/concept-ai-001").json()["data"] == {"text": "mine"}


@pytest.mark.parametrize("body", [{}, {"text": None}, {"text": ""}, {"text": " \n\0"}])
def test_absent_or_blank_text_is_named(api, body):
    reply = api.post("/oi/interpret", body)

    assert refusal(reply) == (400, "INVALID_REQUEST")
    assert reply.json()["message"] == "Missing required field: text"


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("limit", value) for value in (0, 101, 2.5, "5", True, 10**30)),
        *(("as_of", value) for value in ("yesterday", 5, "0001-01-01T00:00:00+23:00")),
        ("text", 5),
        ("expand", 3),
        ("retrieval", "magic"),
        ("syntax", ["plain"]),
        ("conversation_id", 5),
    ],
)
def test_a_bad_field_is_named(api, field, value):
    reply = api.post("/oi/interpret", {"text": "tide", field: value})

    assert refusal(reply) == (400, "INVALID_REQUEST")
    assert list(reply.json()["fields"]) == [field]


def test_an_option_that_is_null_is_left_out(api, examples):
    nulls = dict.fromkeys(["limit", "retrieval", "expand", "as_of", "syntax", "conversation_id"])

    assert attempt(api, "neural", **nulls).content == attempt(api, "neural").content


def test_search_gives_whole_nodes_best_first(api, examples):
    body = api.get("/memory/search", {"q": "neural networks"}).json()

    assert (body["query"], body["limit"], body["count"]) == ("neural networks", 10, 2)
    assert body["results"][0] == api.get("/memory/nodes/nn-concept-001").json()
    assert api.get("/memory/search?q=neural&limit=1").json()["count"] == 1
    assert api.get("/memory/search").json()["message"] == "Missing required field: q"
    assert "limit" in api.get("/memory/search?q=a&limit=many").json()["fields"]
