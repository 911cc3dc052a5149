from urllib.parse import quote

import pytest

from oi_app.models import Edge, Graph, Node
from tests.oi.asking import add_edge, add_node, cited, refusal

MISSPELT = ("valid_until", "validFrom", "validTo", "supercedes", "meta_data", "ID")


def test_a_node_is_created_once_and_its_id_is_not_taken_over(api):
    stated = {"id": "n", "type": "note", "data": {"a": 1, "b": True}}

    first = api.post("/memory/nodes", stated)
    again = api.post("/memory/nodes", stated | {"data": {"b": True, "a": 1}})
    other = api.post("/memory/nodes", stated | {"data": {"a": 1, "b": 1}})

    assert (first.status_code, first.json()["created"]) == (201, True)
    assert first.json()["receipt"]["id"] == first["X-Receipt-Id"]
    assert (again.status_code, again.json()["created"]) == (200, False)
    assert refusal(other) == (409, "CONFLICT")
    assert Graph.objects.get().revision == 1


def test_json_comes_back_as_it_was_sent(api):
    data = '{"z":1.0,"a":1e+20,"big":123456789012345678901234567890,"語":[{"b":null,"a":-0.0}]}'
    body = f'{{"type":"note","data":{data}}}'

    id = api.post("/memory/nodes", body, content_type="application/json").json()["node"]["id"]

    assert data in api.get(f"/memory/nodes/{id}").content.decode()


@pytest.mark.parametrize(
    "id", ["a/b/", "/a", " a b ", "urn:x:1", "東京", "50%?#", "a\nb", "edges", "😀" * 512], ids=len
)
def test_any_text_is_an_id(api, id):
    address = f"/memory/nodes/{quote(id, safe='')}"
    add_node(api, id)
    add_edge(api, id, id)

    assert api.get(address).json()["id"] == id
    assert api.get(f"{address}/edges").json()["edges"][0]["source"] == id
    assert api.post(address, {"type": "fact"}).json()["node"]["id"] == id
    assert api.delete(address).status_code == 200
    assert api.get(address).status_code == 404


def test_an_id_may_end_like_the_edges_route(api):
    add_node(api, "a")
    add_node(api, "a/edges")
    address = "/memory/nodes/a%2Fedges"

    assert api.get(address, RAW_URI=address).json()["id"] == "a/edges"
    assert api.get("/memory/nodes/a/edges").json()["node_id"] == "a"
    assert api.delete(address).status_code == 200
    assert [node.public_id for node in Node.objects.all()] == ["a"]


def test_an_update_replaces_the_given_fields_alone(api):
    add_node(api, "n", "lighthouse", metadata={"by": "me"})

    body = api.post("/memory/nodes/n", {"data": {"words": "foghorn"}}).json()

    assert body["updated"] is True
    assert (body["node"]["data"], body["node"]["metadata"]) == ({"words": "foghorn"}, {"by": "me"})
    assert (cited(api, "lighthouse"), cited(api, "foghorn")) == ([], ["n"])
    assert api.post("/memory/nodes/n", body["node"]).json()["node"] == body["node"]
    assert "id" in api.post("/memory/nodes/n", {"id": "m"}).json()["fields"]
    assert "type" in api.post("/memory/nodes/n", {"type": None}).json()["fields"]


@pytest.mark.parametrize(
    ("field", "stated"),
    [
        *(("type", {"type": value}) for value in (None, "", 5, "x" * 256)),
        *(("id", {"id": value}) for value in ("", 5, "x" * 513)),
        ("data", {"data": 5}),
        ("text", {"text": "What it says, outside data"}),
        ("metadata", {"metadata": "a"}),
        ("valid_from", {"valid_from": "01/02/2024"}),
        ("valid_to", {"valid_from": "2024-01-02", "valid_to": "2024-01-01"}),
        *((name, {"data": {}, name: "2024-01-01"}) for name in MISSPELT),
        ("supersedes", {"id": "n", "supersedes": "n"}),
        ("idempotency_key", {"idempotency_key": 5}),
    ],
)
def test_a_bad_field_is_named_and_nothing_is_written(api, field, stated):
    reply = api.post("/memory/nodes", {"type": "note"} | stated)

    assert refusal(reply) == (400, "INVALID_REQUEST")
    assert list(reply.json()["fields"]) == [field]
    assert not Node.objects.exists()


@pytest.mark.parametrize("data", ["Kelp grows fast", ["Kelp", {"grows": "fast"}]])
def test_data_may_be_a_string_or_a_list(api, data):
    stated = {"id": "n", "type": "note", "data": data, "metadata": None}

    assert [api.post("/memory/nodes", stated).status_code for _ in range(2)] == [201, 200]
    assert api.get("/memory/nodes/n").json()["data"] == data
    assert cited(api, "fast kelp") == ["n"]


def test_fields_of_the_clients_own_are_kept_in_metadata(api):
    own = {"date": "May", "label": "x", "tags": ["a"], "source": "chat", "validated": True}
    stated = {"id": "n", "type": "note", "data": {}, "metadata": {"by": "me"}} | own

    created, again = (api.post("/memory/nodes", stated) for _ in range(2))
    updated = api.post("/memory/nodes/n", {"data": {}, "label": "y"}).json()["node"]

    assert created.json()["node"]["metadata"] == {"by": "me"} | own
    assert again.status_code == 200
    assert updated["metadata"] == {"by": "me"} | own | {"label": "y"}
    edge = api.post("/memory/edges", {"from": "n", "to": "n", "type": "x"} | own).json()["edge"]
    assert (edge["source"], edge["metadata"]) == ("n", own)
    assert "text" in api.post("/memory/nodes/n", {"text": "outside data"}).json()["fields"]


def test_a_bulk_write_takes_null_for_a_list_but_no_unknown_list(api):
    nodes = [{"type": "note"}]

    assert api.post("/memory/bulk", {"nodes": nodes, "edges": None}).json()["nodes_created"] == 1
    assert "node" in api.post("/memory/bulk", {"node": nodes}).json()["fields"]


def test_nodes_are_listed_in_pages(api):
    api.post("/memory/bulk", {"nodes": [{"id": id, "type": "note"} for id in "cab"]})

    first = api.get("/memory/nodes?limit=2").json()
    second = api.get(first["next"]).json()

    assert [node["id"] for node in first["results"] + second["results"]] == list("cab")
    assert second["next"] is None


def test_edges_are_made_once_listed_both_ways_and_removed(api):
    for id in "abc":
        add_node(api, id)
    out, into = add_edge(api, "a", "b", metadata={"w": 1}), add_edge(api, "c", "a")
    stated = {"from": "a", "to": "b", "type": "cites"}

    again = api.post("/memory/edges", stated)
    assert (again.status_code, again.json()["created"], again.json()["edge"]) == (200, False, out)
    assert api.post("/memory/edges", stated | {"metadata": {"w": 2}}).status_code == 409
    assert list(api.post("/memory/edges", stated | {"to": "z"}).json()["fields"]) == ["to"]
    assert api.post("/memory/edges", stated | {"from": "z"}).status_code == 404
    listed = api.get("/memory/nodes/a/edges").json()
    assert listed == {"node_id": "a", "count": 2, "edges": [out, into]}
    assert api.get(f"/memory/edges/{out['id']}").json() == out
    assert api.delete(f"/memory/edges/{out['id']}").status_code == 200
    assert api.get("/memory/nodes/a/edges").json()["edges"] == [into]


def test_another_account_finds_nothing_and_may_use_the_same_ids(api, stranger):
    add_node(api, "a", "mine")
    edge = f"/memory/edges/{add_edge(api, 'a', 'a')['id']}"
    receipt = api.get("/oi/receipts").json()["results"][0]["id"]

    replies = [
        *map(stranger.get, ["/memory/nodes/a", "/memory/nodes/a/edges", edge]),
        *map(stranger.delete, ["/memory/nodes/a", edge]),
        stranger.get(f"/oi/receipts/{receipt}"),
        stranger.post("/memory/nodes/a", {"type": "taken"}),
        stranger.post("/memory/nodes", {"type": "note", "supersedes": "a"}),
        stranger.post("/memory/edges", {"from": "a", "to": "a", "type": "x"}),
    ]

    assert {reply.status_code for reply in replies} == {404}
    add_node(stranger, "a", "theirs")
    assert api.get("/memory/nodes/a").json()["data"] == {"text": "mine"}


def test_a_bulk_write_is_one_revision_and_can_be_repeated(api):
    nodes = [{"id": "a", "type": "note", "data": {"text": "kelp"}}, {"id": "b", "type": "note"}]
    bulk = {"nodes": nodes, "edges": [{"from": "a", "to": "b", "type": "cites"}] * 2}

    first = api.post("/memory/bulk", bulk | {"nodes": [*nodes, {"type": "note"}]})
    again = api.post("/memory/bulk", bulk).json()

    assert first.status_code == 201
    assert (first.json()["nodes_created"], first.json()["edges_created"]) == (3, 1)
    assert api.get(f"/memory/nodes/{first.json()['generated_ids'][0]}").status_code == 200
    assert (again["nodes_created"], again["unchanged"]) == (0, 4)
    assert (Graph.objects.get().revision, cited(api, "kelp")) == (1, ["a"])


@pytest.mark.parametrize(
    ("nodes", "edges", "status", "named"),
    [
        ([{"id": "b"}], [], 400, "nodes.1.type"),
        ([{"id": "a", "type": "other"}], [], 409, "nodes.1"),
        ([{"type": "note", "supersedes": "z"}], [], 404, "nodes.1: supersedes"),
        ([], [{"from": "a", "to": "z", "type": "x"}], 404, "edges.0: to"),
        ([{"type": "note"}] * 10_000, [], 400, "10,000"),
    ],
    ids=["invalid", "conflict", "predecessor", "end", "size"],
)
def test_a_bulk_write_is_all_or_nothing(api, nodes, edges, status, named):
    bulk = {"nodes": [{"id": "a", "type": "note"}, *nodes], "edges": edges}

    reply = api.post("/memory/bulk", bulk)

    assert reply.status_code == status
    assert named in reply.json()["message"]
    assert not Node.objects.exists()
    assert not Edge.objects.exists()


def test_a_full_bulk_write_makes_no_query_for_each_record(api, django_assert_max_num_queries):
    nodes = [{"id": str(n), "type": "note", "data": {"text": "x" * 250}} for n in range(5000)]
    edges = [{"from": str(n), "to": "0", "type": "cites"} for n in range(5000)]

    with django_assert_max_num_queries(100):
        assert api.post("/memory/bulk", {"nodes": nodes, "edges": edges}).status_code == 201
    assert api.get("/memory/nodes/0/edges").json()["count"] == 5000
