import pytest
from django.apps import apps
from django.db import connection

from core.operations.account_data import erase_account
from oi_app.models import Node, Receipt
from oi_app.services import entities
from tests.oi.asking import add_edge, add_node, attempt, cited, refusal

# Its own stem, so that an index or a conversation would hold it as it is.
WORD = "zanzibar"


def dump_all_rows():
    models = apps.get_models(include_auto_created=True)
    return repr([list(model._base_manager.values()) for model in models]).lower()


def test_neither_the_text_nor_the_id_of_an_erased_node_is_left_anywhere(api, command, tmp_path):
    id = f"{WORD}-trip"
    add_node(api, "other", "a trip", idempotency_key="other")
    add_node(api, id, f"a trip to {WORD}", idempotency_key=WORD)
    api.post(f"/memory/nodes/{id}", {"metadata": {"where": WORD}, "idempotency_key": "update"})
    add_edge(api, "other", id, metadata={"why": WORD}, idempotency_key="edge")
    add_node(api, "later", supersedes=id, valid_from="2999-01-01", idempotency_key="later")
    api.post("/memory/bulk", {"nodes": [{"id": WORD, "type": "x"}], "idempotency_key": "bulk"})
    assert cited(api, WORD, conversation_id="c") == [id]
    assert WORD in dump_all_rows()

    replies = [
        api.delete(f"/memory/nodes/{each}", {"idempotency_key": f"erase {each}"})
        for each in (id, WORD)
    ]

    replies += [attempt(api, "trip", conversation_id="c", expand=1), api.get("/memory/nodes")]
    command("export_memory", tmp_path / "out", "--account=family")
    assert [reply.status_code for reply in replies] == [200] * 4
    assert WORD not in dump_all_rows() + (tmp_path / "out").read_text()
    assert not any(WORD.encode() in reply.content for reply in replies)
    assert "family: 11 receipts verified" in command("verify_receipts")


def test_a_late_retry_does_not_bring_an_erased_node_back(api):
    write = {"id": "n", "type": "note", "idempotency_key": "k"}
    api.post("/memory/nodes", write)
    api.delete("/memory/nodes/n")

    assert refusal(api.post("/memory/nodes", write)) == (410, "GONE")
    assert not Node.objects.exists()


def test_erasure_works_during_a_stop(api):
    add_node(api, "n")
    api.post("/oi/consent", {"signal": "stop"})

    assert api.delete("/memory/nodes/n").json()["deleted"] is True


def test_a_placeholder_goes_with_the_last_edge_that_needs_it(api, caller):
    for id in "ab":
        add_node(api, id)
    relations = [{"from": id, "to": WORD, "relationType": "visited"} for id in "ab"]
    entities.create_relations(caller, {"relations": relations})

    api.delete("/memory/nodes/a")
    assert api.get("/memory/nodes/b/edges").json()["edges"][0]["target"] == WORD

    api.delete("/memory/nodes/b")
    assert WORD not in dump_all_rows()


def test_erasing_an_account_takes_all_of_its_memory_and_none_of_another(api, stranger, account):
    for client, text in ((api, WORD), (stranger, "kelp")):
        add_node(client, "a", text, idempotency_key="k")
        add_node(client, "b", text, supersedes="a")
        add_edge(client, "a", "b")
        attempt(client, text, conversation_id="c")

    erase_account(account)

    connection.check_constraints()
    assert WORD not in dump_all_rows()
    assert (cited(stranger, "kelp"), Receipt.objects.count()) == (["b"], 5)


@pytest.mark.django_db
def test_compact_clears_erased_text_from_every_file_of_a_running_instance(instance):
    def holders():
        files = [file for file in instance.home.rglob("*") if file.is_file()]
        return [file.name for file in files if WORD.encode() in file.read_bytes()]

    client = instance.create_client(instance.create_key("family"))
    instance.serve(workers=1)
    nodes = [{"id": str(n), "type": "note", "data": {"text": "kelp"}} for n in range(3000)]
    nodes.append({"id": WORD, "type": "note", "data": {"text": WORD}})
    client.post("/memory/bulk", json={"nodes": nodes})
    assert client.get(f"/memory/search?q={WORD}").json()["count"] == 1
    client.delete(f"/memory/nodes/{WORD}")
    assert holders()

    instance.run("compact")

    assert holders() == []
    assert client.get("/memory/search?q=kelp").json()["count"] == 10
