import pytest

from tests.oi.asking import add_node, cited, note

MOVED = "2024-06-01T00:00:00Z"


def get_end_time(api, id):
    return api.get(f"/memory/nodes/{id}").json()["valid_to"]


def test_a_successor_ends_its_predecessor_where_it_begins(api):
    add_node(api, "old", "lives in Leith", valid_from="2020-01-01")
    assert cited(api, "lives") == ["old"]

    add_node(api, "new", "lives in Oban", valid_from="2024-06-01T02:00:00+02:00", supersedes="old")

    assert get_end_time(api, "old") == MOVED
    assert cited(api, "lives") == cited(api, "lives", as_of=MOVED) == ["new"]
    assert cited(api, "lives", as_of="2022-01-01") == ["old"]


def test_a_successor_with_no_start_begins_now_and_both_can_be_stated_again(api):
    old, new = {"id": "old", "type": "note"}, {"id": "new", "type": "note", "supersedes": "old"}
    api.post("/memory/bulk", {"nodes": [new, old]})

    assert get_end_time(api, "old") == api.get("/memory/nodes/new").json()["valid_from"] is not None
    assert [api.post("/memory/nodes", node).status_code for node in (old, new)] == [200, 200]


def test_supersession_never_lengthens_validity(api):
    add_node(api, "old", valid_to="2021-01-01T00:00:00Z")
    add_node(api, "new", valid_from=MOVED, supersedes="old")

    assert get_end_time(api, "old") == "2021-01-01T00:00:00Z"


def test_it_outlasts_an_edit_of_the_old_node_and_is_undone_by_taking_it_back(api):
    add_node(api, "old", "lives in Leith")
    add_node(api, "new", valid_from=MOVED, supersedes="old")

    assert api.post("/memory/nodes/old", {"type": "fact"}).json()["node"]["valid_to"] == MOVED

    api.post("/memory/nodes/new", {"supersedes": None})
    assert (get_end_time(api, "old"), cited(api, "Leith")) == (None, ["old"])


def test_erasing_a_successor_revives_nothing(api):
    add_node(api, "old")
    add_node(api, "new", valid_from=MOVED, supersedes="old")

    api.delete("/memory/nodes/new")

    assert api.post("/memory/nodes/old", {"type": "fact"}).json()["node"]["valid_to"] == MOVED


def test_a_circle_is_refused(api):
    add_node(api, "a")
    add_node(api, "b", supersedes="a")
    add_node(api, "c", supersedes="b")
    pair = [{"id": id, "type": "note", "supersedes": other} for id, other in ("xy", "yx")]

    assert "circle" in api.post("/memory/nodes/a", {"supersedes": "c"}).json()["message"]
    assert "circle" in api.post("/memory/bulk", {"nodes": pair}).json()["message"]
    assert get_end_time(api, "c") is None


def test_sending_back_a_node_as_it_was_read_states_no_end(api):
    add_node(api, "old")
    add_node(api, "new", valid_from=MOVED, supersedes="old")

    assert api.post("/memory/nodes/old", api.get("/memory/nodes/old").json()).status_code == 200
    api.post("/memory/nodes/new", {"supersedes": None})

    assert get_end_time(api, "old") is None


def holders(api, *years):
    return [cited(api, "lives", as_of=f"{year}-07-01") for year in years]


def write(api, id, year, supersedes=None):
    fields = {"valid_from": f"{year}-01-01", "supersedes": supersedes}
    return api.post("/memory/nodes", note(id, "lives here", **fields)).json().get("warnings", [])


def history(api, id):
    return [each["id"] for each in api.get(f"/memory/nodes/{id}/history").json()["history"]]


def test_history_walks_both_ways_from_any_node(api, stranger):
    assert write(api, "a", 2020) == write(api, "b", 2021, "a") == write(api, "c", 2022, "b") == []

    assert history(api, "a") == history(api, "b") == history(api, "c") == ["a", "b", "c"]
    versions = api.get("/memory/nodes/b/history").json()["history"]
    assert [(each["superseded_by"], each["current"]) for each in versions] == [
        (["b"], False),
        (["c"], False),
        ([], True),
    ]
    assert stranger.get("/memory/nodes/b/history").status_code == 404


def test_a_node_whose_id_ends_in_history_is_still_read(api):
    add_node(api, "art/history")
    assert api.get("/memory/nodes/art/history").json()["id"] == "art/history"


def test_a_backdated_successor_is_a_correction_with_a_warning(api):
    write(api, "a", 2018)
    write(api, "b", 2024, "a")

    [warning] = write(api, "c", 2021, "b")

    assert "begins after" in warning
    assert holders(api, 2019, 2022, 2025) == [["a"], ["c"], ["c"]]
    assert history(api, "a") == ["a", "b", "c"]


@pytest.mark.parametrize("order", ["bc", "cb"])
def test_of_two_successors_the_later_ends_the_earlier_with_a_warning(api, order):
    write(api, "a", 2018)
    warnings = [write(api, id, {"b": 2021, "c": 2024}[id], "a") for id in order]

    assert warnings[0] == [] and "another successor" in warnings[1][0]
    assert holders(api, 2019, 2022, 2025) == [["a"], ["b"], ["c"]]
    assert history(api, "b") == ["a", "b", "c"]

    api.delete("/memory/nodes/c")
    api.post("/memory/nodes/b", {"type": "fact"})
    assert holders(api, 2025) == [[]]
