from oi_app.models import Node, Receipt
from tests.oi.asking import add_node, refusal

WRITE = {"type": "note", "data": {"text": "kelp"}, "idempotency_key": "k"}


def test_a_repeat_gets_the_first_reply_and_does_nothing(api):
    first = api.post("/memory/nodes", WRITE)
    api.post(f"/memory/nodes/{first.json()['node']['id']}", {"type": "fact"})

    again = api.post("/memory/nodes", dict(reversed(WRITE.items())))

    assert (again.status_code, again.content) == (201, first.content)
    assert again["X-Receipt-Id"] == first["X-Receipt-Id"]
    assert (Node.objects.count(), Receipt.objects.count()) == (1, 2)


def test_the_key_with_another_body_route_or_node_is_a_conflict(api):
    for id in "ab":
        add_node(api, id)
    api.post("/memory/nodes/a", WRITE)

    assert refusal(api.post("/memory/nodes/a", WRITE | {"type": "fact"})) == (409, "CONFLICT")
    assert api.post("/memory/nodes/b", WRITE).status_code == 409
    assert api.post("/memory/nodes", WRITE | {"id": "a"}).status_code == 409


def test_a_key_belongs_to_its_account_and_is_not_spent_by_a_failure(api, stranger):
    assert api.post("/memory/nodes", WRITE | {"type": ""}).status_code == 400

    ours, theirs = (client.post("/memory/nodes", WRITE).json() for client in (api, stranger))

    assert ours["node"]["id"] != theirs["node"]["id"]


def test_a_deletion_carries_its_key_in_a_header(api):
    add_node(api, "n")

    first, again = (api.delete("/memory/nodes/n", HTTP_IDEMPOTENCY_KEY="k") for _ in range(2))

    assert (again.status_code, again.content) == (200, first.content)


def test_a_deletion_carries_its_key_in_the_address(api):
    add_node(api, "n")

    first, again = (api.delete("/memory/nodes/n?idempotency_key=k") for _ in range(2))

    assert (again.status_code, again.content) == (200, first.content)


def test_a_stop_holds_back_a_stored_reply(api):
    api.post("/memory/nodes", WRITE)
    api.post("/oi/consent", {"signal": "stop"})

    assert api.post("/memory/nodes", WRITE).status_code == 403
