"""Finding, reading and changing a memory in the admin."""

import re

import pytest
from django.contrib.admin.models import LogEntry

from oi_app.admin.graph_svg import MAX_NEIGHBORS_PER_DIRECTION
from oi_app.models import Edge, Node, Receipt
from tests.oi.asking import add_edge, add_node, cited
from tests.oi.staff import EDGES, NODES, last_receipt, page_of


def list_node_ids(client, **query):
    return [node.public_id for node in client.get(NODES, query).context["cl"].result_list]


def edit(client, id, **by_label):
    """Submit the edit form as a browser would, with these boxes changed."""
    form = client.get(page_of(id, "edit")).context["form"]
    typed = {field.name: by_label.pop(field.label, field.value()) or "" for field in form}
    assert not by_label
    return {name: str(value).replace("\n", "\r\n") for name, value in typed.items()}


def test_search_order_matches_api(api, reviewer):
    add_node(api, "best", "otters, otters and more otters")
    add_node(api, "none", "herons")
    add_node(api, "worst", "a long account of the river, its banks, its mills and one otter")
    add_node(api, "middle", "an otter swims")
    ranked = [node["id"] for node in api.get("/memory/search?q=otter").json()["results"]]
    assert list_node_ids(reviewer, q="otter") == ranked == ["best", "middle", "worst"]


def test_id_search_ranks_expired_node_first(api, reviewer):
    add_node(api, "people/ann", "gone", valid_to="2001-01-01")
    add_node(api, "other", "Ann")
    assert list_node_ids(reviewer, q="people/ann") == ["people/ann", "other"]
    assert "No longer valid" in reviewer.get(page_of("people/ann")).text


def test_list_keeps_selected_account(api, stranger, root):
    add_node(api, "ours")
    add_node(stranger, "theirs")
    assert list_node_ids(root) == []
    other = Node.objects.get(public_id="theirs").graph_id
    assert f'href="?account={other}"' in root.get(NODES).text
    assert list_node_ids(root, account=other) == list_node_ids(root) == ["theirs"]


def test_node_data_is_rendered_as_text(api, reviewer):
    add_node(api, "ann", data={"home_town": {"name": "Oban"}, "likes": ["tea"], "legs": 0})
    page = re.sub(r"</?span[^>]*>", "", reviewer.get(page_of("ann")).text)
    assert "<dt>Home town</dt><dd><dl><dt>Name</dt><dd>Oban</dd></dl></dd>" in page
    assert "<li>tea</li>" in page
    assert "<dt>Legs</dt><dd>0</dd>" in page


def test_hub_diagram_is_bounded_and_links_to_neighbors(api, reviewer):
    nodes = [{"id": str(number), "type": "note"} for number in range(41)]
    edges = [{"from": str(number), "to": "0", "type": "in"} for number in range(2, 41)]
    api.post("/memory/bulk", {"nodes": nodes, "edges": edges})
    add_edge(api, "0", "1")
    page = reviewer.get(page_of("0")).text
    links = re.findall(r'<a href="([^"]+)"', page[page.index('<svg class="neighbours"') :])
    assert links[: MAX_NEIGHBORS_PER_DIRECTION + 1] == [
        *(page_of(str(n)) for n in range(2, 8)),
        page_of("1"),
    ]
    assert "7 of its 40 edges" in page
    one = Node.objects.get(public_id="1").pk
    assert reviewer.get(EDGES, {"node": one}).context["cl"].result_count == 1


def test_added_node_has_receipt_and_is_indexed(api, root, account):
    form = {"account": account.pk, "type": "fact", "text": "Otters hold hands", "id": "otters"}
    assert root.post(f"{NODES}add/", form).url == page_of("otters")
    assert last_receipt() == ("memory_create_node", "allow")
    assert Receipt.objects.get().actor.startswith(f"staff:{root.user.pk}@")
    assert cited(api, "otter") == ["otters"]

    clash = root.post(f"{NODES}add/", form | {"text": "Kept as typed"}).text
    assert "exists with other content" in clash
    assert "Kept as typed" in clash


def test_edit_preserves_unchanged_values(api, root):
    data = {"z": " spaced\nout ", "age": 7, "tags": ["a", "b"], "old": "x", "none": None}
    data |= {"deep": [{"n": 1.5, "ok": False}, "two\nlines"], "empty": {}, "code": "007"}
    before = add_node(
        api, "n", data=data, metadata={"by": "me"}, valid_from="2020-01-01T00:00:00.5"
    )
    changes = {"Age": "8", "Tags": "a\notter", "Old": "", "Code": "8", "Deep, 1, Ok": "true"}
    changes |= {"Name of a new field": "place", "Its text": "Oban", "Valid until": "2999-01-01"}
    assert root.post(page_of("n", "edit"), edit(root, "n", **changes)).status_code == 302

    del data["old"]
    data |= {"age": 8, "tags": ["a", "otter"], "code": "8", "place": "Oban"}
    data["deep"][0]["ok"] = True
    after = api.get("/memory/nodes/n").json()
    assert after == before | {"data": data, "valid_to": "2999-01-01T00:00:00Z"}
    assert list(after["data"]) == list(data)
    assert last_receipt() == ("memory_update_node", "allow")
    assert cited(api, "otter") == ["n"]


def test_editing_a_superseded_node_leaves_its_end_to_its_successor(api, root):
    add_node(api, "old", "Leith")
    add_node(api, "new", "Oban", supersedes="old")
    root.post(page_of("old", "edit"), edit(root, "old", Text="Perth"))
    api.post("/memory/nodes/new", {"supersedes": None})
    assert cited(api, "Perth") == ["old"]


@pytest.mark.parametrize(("data", "edited"), [("Leith", "Oban"), (["Leith"], ["Oban"])])
def test_data_that_is_a_string_or_a_list_is_shown_and_edited(api, root, data, edited):
    add_node(api, "n", data=data)
    assert "Leith" in root.get(NODES).text and "Leith" in root.get(page_of("n")).text
    named = edit(root, "n", **{"Name of a new field": "place", "Its text": "Skye"})
    assert "no named fields" in root.post(page_of("n", "edit"), named).text
    root.post(page_of("n", "edit"), edit(root, "n", Text="Oban"))
    assert api.get("/memory/nodes/n").json()["data"] == edited


def test_stale_edit_is_rejected(api, root):
    add_node(api, "n", "first")
    form = edit(root, "n", Text="mine")
    api.post("/memory/nodes/n", {"data": {"text": "theirs"}})
    assert "changed while you were editing" in root.post(page_of("n", "edit"), form).text
    assert api.get("/memory/nodes/n").json()["data"] == {"text": "theirs"}


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"Valid from": "soon"}, "ISO 8601"),
        ({"Supersedes": "nobody"}, "no node with that id"),
        ({"Its text": "nameless"}, "both a name and a text"),
        ({"Name of a new field": "text", "Its text": "again"}, "already has a field"),
    ],
)
def test_invalid_edit_shows_error(api, root, change, problem):
    before = add_node(api, "n", "first")
    assert problem in root.post(page_of("n", "edit"), edit(root, "n", Text="new", **change)).text
    assert api.get("/memory/nodes/n").json() == before


def test_edges_are_added_and_removed(api, root, account):
    add_node(api, "a")
    add_node(api, "b")
    form = {"account": account.pk, "source": "a", "type": "knows", "target": "c"}
    assert "no node with that id" in root.post(f"{EDGES}add/", form).text
    root.post(f"{EDGES}add/", form | {"target": "b"})
    assert api.get("/memory/nodes/b/edges").json()["count"] == 1
    assert last_receipt() == ("memory_create_edge", "allow")
    root.post(f"{EDGES}{Edge.objects.get().pk}/delete/")
    assert (Edge.objects.count(), last_receipt()) == (0, ("memory_delete_edge", "allow"))


def test_admin_log_contains_no_erased_text(api, root, account):
    add_node(api, "other")
    node = {"account": account.pk, "id": "zebra-id", "type": "zebra", "text": "zebra"}
    root.post(f"{NODES}add/", node)
    root.post(page_of("zebra-id", "edit"), edit(root, "zebra-id", Text="zebras"))
    edge = {"account": account.pk, "source": "zebra-id", "type": "zebra", "target": "other"}
    root.post(f"{EDGES}add/", edge)
    erase = page_of("zebra-id", "delete")
    root.get(erase)
    assert cited(api, "zebra") == ["zebra-id"]

    after = root.post(erase, follow=True)
    assert last_receipt() == ("memory_erase_node", "allow")
    assert (cited(api, "zebra"), LogEntry.objects.count()) == ([], 4)
    assert "zebra" not in f"{list(LogEntry.objects.values())}{after.text}{root.get('/admin/').text}"


def test_an_interpretation_links_to_its_nodes_and_its_receipt(api, reviewer, account):
    add_node(api, "then", "Mairi lives in Leith", valid_to="2020-01-01")
    add_node(api, "now", "Mairi lives in Oban", valid_from="2020-01-01")
    form = {"account": account.pk, "text": "Mairi", "as_of": "2019-01-01", "expand": 1}
    page = reviewer.post(f"{NODES}interpret/", form).text
    assert page_of("then") in page
    assert page_of("now") not in page
    assert f"/receipt/{Receipt.objects.get(action='oi_interpret').pk}/" in page


def test_admin_interpretation_does_not_affect_client_conversation(api, reviewer, account):
    add_node(api, "n", "otters")
    form = {"account": account.pk, "text": "otters", "conversation_id": "c"}
    reviewer.post(f"{NODES}interpret/", form)
    assert page_of("n") in reviewer.post(f"{NODES}interpret/", form | {"text": "more"}).text
    assert cited(api, "more", conversation_id="c") == []
