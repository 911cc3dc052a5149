from oi_app.services.retrieval import MAX_FAN_OUT
from tests.oi.asking import ask, cited, note, store

PEOPLE = {"ada": "Ada Lovelace", "engine": "Analytical Engine", "babbage": "Charles Babbage"}
EDGES = [("ada", "programmed", "engine"), ("babbage", "built", "engine")]


def test_neighbours_gain_score_and_why_gives_the_path(api):
    store(api, edges=EDGES, **PEOPLE)
    assert cited(api, "Lovelace") == ["ada"]
    assert cited(api, "Lovelace", expand=1) == ["ada", "engine"]
    citations = ask(api, "Lovelace", expand=2)["citations"]
    assert [each["why"] for each in citations] == [
        'Matched search term: "Lovelace"',
        "Reached by path: ada -[programmed]-> engine",
        "Reached by path: ada -[programmed]-> engine <-[built]- babbage",
    ]
    assert citations[2]["quote"] == "Charles Babbage"


def test_a_match_beside_a_better_one_moves_up(api):
    store(api, a="tea", b="tea", best="green tea", edges=[("b", "next", "best")])
    assert cited(api, "green tea") == ["best", "a", "b"]
    assert cited(api, "green tea", expand=1) == ["best", "b", "a"]


def test_score_does_not_return_to_its_source(api):
    store(api, edges=[*EDGES, ("ada", "is", "ada"), ("engine", "by", "ada")], **PEOPLE)
    assert ask(api, "Lovelace", expand=2)["citations"][0] == ask(api, "Lovelace")["citations"][0]


def test_an_invalid_node_is_neither_cited_nor_crossed(api):
    store(api, note("engine", "", valid_to="1900-01-01"), ada="Ada", babbage="", edges=EDGES)
    assert cited(api, "Ada", expand=2) == ["ada"]
    assert cited(api, "Ada", expand=2, as_of="1843-01-01") == ["ada", "engine", "babbage"]


def test_a_hub_reaches_other_matches_and_then_its_first_neighbours_by_id(api):
    spokes = {f"{'aB'[n % 2]}{n:04}": "spoke" for n in reversed(range(MAX_FAN_OUT * 3))}
    spokes["z"] = "rim"
    store(api, hub="wheel", edges=[("hub", "has", id) for id in spokes], **spokes)
    citations = ask(api, "wheel wheel rim", expand=2, limit=4)["citations"]
    assert [each["node_id"] for each in citations] == ["hub", "z", "B0001", "B0003"]
    assert "hub -[has]-> z" in citations[1]["why"]
