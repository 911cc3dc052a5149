import pytest

from oi_app.models.retrieval import ConversationTerm
from oi_app.services import conversations, entities
from tests.oi.asking import add_edge, ask, cited, note, store


def test_earlier_terms_carry_over_with_less_weight(api):
    store(api, a="Oslo weather", b="Lisbon weather", c="Lisbon trams")
    assert ask(api, "Tell me about Lisbon", conversation_id="trip")["carried_terms"] == []
    reply = ask(api, "And the weather?", conversation_id="trip")
    assert [citation["node_id"] for citation in reply["citations"]] == ["b", "a", "c"]
    assert reply["carried_terms"] == ["Lisbon"]
    assert cited(api, "And the weather?") == ["a", "b"]


def test_only_the_last_three_turns_are_kept(api):
    for word in ("one", "two", "three", "four"):
        ask(api, word, conversation_id="count")
    assert ask(api, "five", conversation_id="count")["carried_terms"] == ["four", "three", "two"]


def test_conversations_and_accounts_are_apart(api, stranger):
    ask(api, "Lisbon", conversation_id="trip")
    assert ask(api, "weather", conversation_id="other")["carried_terms"] == []
    assert ask(stranger, "weather", conversation_id="trip")["carried_terms"] == []


def test_erasing_a_node_takes_its_words_out_of_conversations(api):
    store(api, secret="Diagnosed with porphyria")
    ask(api, "Porphyria diagnosis appointment", conversation_id="health")
    assert api.delete("/memory/nodes/secret").status_code < 300
    assert "porphyria" not in str(list(ConversationTerm.objects.values())).lower()
    carried = ask(api, "when", conversation_id="health")["carried_terms"]
    assert "appointment" in carried and "Porphyria" not in carried


def test_erasing_a_node_takes_its_id_out_too(api):
    store(api, Mairi="Keeps bees")
    ask(api, "Mairi's birthday", conversation_id="c")
    api.delete("/memory/nodes/Mairi")
    assert ask(api, "when", conversation_id="c")["carried_terms"] == ["birthday"]


def test_a_pause_carries_earlier_turns_and_records_none(api):
    ask(api, "Lisbon", conversation_id="trip")
    api.post("/oi/consent", {"signal": "pause"})
    assert ask(api, "weather", conversation_id="trip")["carried_terms"] == ["Lisbon"]
    assert [each.written for each in ConversationTerm.objects.all()] == ["Lisbon"]


def test_the_conversation_used_longest_ago_is_forgotten(api, stranger, monkeypatch):
    monkeypatch.setattr(conversations, "MAX_CONVERSATION_COUNT", 2)
    ask(stranger, "Oslo", conversation_id="b")
    for id, text in zip("abac", ["Lisbon", "Bergen", "trams", "Skye"], strict=True):
        ask(api, text, conversation_id=id)
    kept = {each.written for each in ConversationTerm.objects.all()}
    assert kept == {"Oslo", "Lisbon", "trams", "Skye"}


@pytest.mark.parametrize(
    "fields",
    [{"type": "porphyria"}, {"data": {"porphyria": 1}}, {"metadata": {"a": ["porphyria"]}}],
)
def test_erasure_reaches_every_part_of_a_node(api, fields):
    store(api, note("a", "x", **fields))
    ask(api, "porphyria", conversation_id="c")
    api.delete("/memory/nodes/a")
    assert not ConversationTerm.objects.exists()


@pytest.mark.parametrize("by_erasing_its_node", [True, False])
def test_an_edges_words_go_with_it(api, by_erasing_its_node):
    store(api, a="x", b="y")
    edge = add_edge(api, "a", "b", type="diagnosed", metadata={"with": "porphyria"})
    ask(api, "diagnosed porphyria", conversation_id="c")
    api.delete("/memory/nodes/b" if by_erasing_its_node else f"/memory/edges/{edge['id']}")
    assert not ConversationTerm.objects.exists()


def test_words_that_an_edit_removes_go_too(api, caller):
    store(api, note("a", "", data={"text": "porphyria clinic", "observations": ["gout"]}))
    ask(api, "porphyria gout clinic", conversation_id="c")
    deletion = {"entityName": "a", "observations": ["gout"]}
    entities.delete_observations(caller, {"deletions": [deletion]})
    assert ConversationTerm.objects.count() == 2
    api.post("/memory/nodes/a", {"data": {"text": "clinic"}})
    assert [each.written for each in ConversationTerm.objects.all()] == ["clinic"]
