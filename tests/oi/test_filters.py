import json

import pytest

from tests.oi.asking import attempt, cited, note, store


@pytest.fixture(autouse=True)
def log(api):
    store(
        api,
        note("a", "tide", type="fact", valid_from="2020-03-01T09:00:00Z", valid_to="2021-01-01"),
        note("b", "tide", type="fact", valid_from="2022-03-01T09:00:00Z", metadata={"floor": 2}),
        note("c", "tide", metadata={"tags": ["sea", "moon"], "by": {"name": "Ann"}}),
    )


def ids(response):
    assert response.status_code == 200, response.content
    return [node["id"] for node in response.json()["results"]]


@pytest.mark.parametrize(
    ("node_filter", "expected"),
    [
        ({"type": "fact"}, ["b"]),
        ({"type": ["note", "fact"]}, ["b", "c"]),
        ({"since": "2023-01-01"}, ["c"]),
        ({"since": "2022-03-01", "until": "2022-03-01"}, ["b"]),
        ({"metadata": {"floor": 2}}, ["b"]),
        ({"metadata": {"tags": "moon", "by": {"name": "Ann"}}}, ["c"]),
        ({"metadata": {"tags": "moon", "floor": 2}}, []),
    ],
)
def test_one_filter_means_the_same_everywhere(api, node_filter, expected):
    query = {"filter": json.dumps(node_filter)}
    assert cited(api, "tide", filter=node_filter) == expected
    assert ids(api.get("/memory/search", query | {"q": "tide"})) == expected
    assert ids(api.get("/memory/nodes", query | {"as_of": "2999-01-01"})) == expected


def test_a_query_string_gives_its_parts_one_by_one(api):
    assert ids(api.get("/memory/nodes?type=fact")) == ["a", "b"]
    assert ids(api.get("/memory/nodes?until=2021-01-01&type=")) == ["a"]
    for spelling in ("metadata.floor", "filter.metadata.floor", "filter[metadata][floor]"):
        assert ids(api.get("/memory/nodes", {spelling: 2})) == ["b"]
    assert ids(api.get("/memory/nodes?type=fact&type=note")) == ["a", "b", "c"]
    assert ids(api.get("/memory/search?q=tide&metadata.by.name=Ann")) == ["c"]
    assert ids(api.get("/memory/search?q=tide&as_of=2020-06-01&type=fact")) == ["a"]


def test_a_filtered_list_is_paged_and_sees_new_writes(api):
    first = api.get("/memory/nodes?type=fact&limit=1")
    api.post("/memory/nodes/c", {"type": "fact"})
    second = api.get(first.json()["next"])
    assert ids(first) + ids(second) + ids(api.get(second.json()["next"])) == ["a", "b", "c"]


@pytest.mark.parametrize(
    "node_filter",
    [
        {"kind": "fact"},
        {"since": "soon"},
        {"since": "2022-01-01", "until": "2020-01-01"},
        {"metadata": {"floor": None}},
        {"metadata": 3},
        "fact",
    ],
)
def test_a_bad_filter_is_refused_and_not_ignored(api, node_filter):
    assert attempt(api, "tide", filter=node_filter).status_code == 400
    assert api.get("/memory/nodes", {"filter": json.dumps(node_filter)}).status_code == 400
