import pytest

from oi_app.retrieval.explanation import compute_confidence
from tests.oi.asking import ask, cited, note, store


def test_nothing_found(api):
    reply = ask(api, "nonexistent topic xyz")
    assert reply["interpretation"] == (
        'Query: "nonexistent topic xyz". No relevant context found in memory graph.'
    )
    assert (reply["confidence"], reply["grounding"], reply["citations"]) == (0.3, 0, [])
    assert reply["unmatched_terms"] == ["nonexistent", "topic", "xyz"]


def test_types_are_counted_in_order_of_first_citation(api):
    store(
        api,
        note("a", "tide tide", type="fact"),
        note("b", "tide pool", type="event"),
        note("c", "tide pool crab", type="event"),
    )
    reply = ask(api, "tides")
    assert reply["interpretation"] == (
        'Query: "tides". Found 3 relevant nodes in memory graph: 1 fact, 2 events. '
        "Top match: fact (a)."
    )
    assert reply["confidence"] == 0.75
    assert "Found 1 relevant node in" in ask(api, "tides", limit=1)["interpretation"]


@pytest.mark.parametrize(
    ("nodes", "matched", "terms", "expected"),
    [(2, 2, 2, 0.65), (1, 1, 3, 0.45), (2, 1, 2, 0.58), (7, 1, 1, 1), (0, 0, 0, 0.3)],
)
def test_confidence(nodes, matched, terms, expected):
    assert compute_confidence(nodes, matched, terms) == expected


def test_why_names_the_word_that_weighed_most_as_it_was_written(api):
    store(api, a="common lighthouse", b="common boat", c="common net")
    reply = ask(api, "common Lighthouses unicorn")
    assert [citation["why"] for citation in reply["citations"][:2]] == [
        'Matched search term: "Lighthouses"',
        'Matched search term: "common"',
    ]
    assert reply["unmatched_terms"] == ["unicorn"]


def test_grounding_tells_a_real_match_from_many_slight_ones(api):
    store(api, answer="The harbour froze in 1963", **{f"n{n}": "harbour fees" for n in range(5)})
    real, slight = ask(api, "harbour froze", limit=1), ask(api, "harbour quantum gravity")
    assert real["confidence"] < slight["confidence"]
    assert real["grounding"] > 0.8 > 0.3 > slight["grounding"]


@pytest.mark.parametrize("filler", ["Nothing happened that day. ", "and so on ", "没有事情。"])
def test_the_quote_is_the_matching_passage_word_for_word(api, filler):
    text = f"{filler * 200}The keeper lit the lamp. {filler * 200}"
    store(api, note("a", "", data={"title": "The keeper", "body": text}))
    quote = ask(api, "keeper lamp")["citations"][0]["quote"]
    assert "keeper lit the lamp" in quote and quote in text and len(quote) <= 300


def test_no_piece_of_a_secret_comes_back(api):
    lines = "\n".join(["MIIEvQIBADANBgkqhkiG9w0BAQEFAASC+needle/AgEAAoIBAQC7"] * 20)
    store(api, a=f"-----BEGIN PRIVATE KEY-----\n{lines}\n-----END PRIVATE KEY-----")
    reply = ask(api, "needle 4111 1111 1111 1111")
    assert (
        reply["citations"]
        and "MIIE" not in str(reply)
        and "4111" not in str(reply["unmatched_terms"])
    )


def test_only_nodes_that_are_valid_at_the_time_are_cited(api):
    store(
        api,
        note("always", "office"),
        note("old", "office", valid_from="2020-01-01T00:00:00Z"),
        note("new", "office", valid_from="2022-01-01T00:00:00Z", supersedes="old"),
        note("expired", "office", valid_to="1950-01-01T00:00:00Z"),
        note("planned", "office", valid_from="9000-01-01T00:00:00Z"),
    )
    assert cited(api, "office") == cited(api, "office", as_of="2022-01-01") == ["always", "new"]
    assert cited(api, "office", as_of="2021-12-31T23:59:59.999999Z") == ["always", "old"]
    assert cited(api, "office", as_of="0001-01-01") == ["always", "expired"]
    assert [n["id"] for n in api.get("/memory/search?q=office").json()["results"]] == [
        "always",
        "new",
    ]


ELI = {"name": "Eli", "observations": ["Has a cat", "Lives in Leeds"]}
CHAT = "Thanks, Melanie! " + "It was a long day at the fair with all of the children. " * 8
CODE = "Intro.\n\n```\nretry_limit = 3  # retry limit\n```\n\nThe retry limit is three attempts."


@pytest.mark.parametrize(
    ("data", "text", "start"),
    [
        (ELI, "Where does Eli live?", "Lives in Leeds"),
        (ELI, "Who is Eli?", "Lives in Leeds"),
        ({"name": "Eli"}, "Eli", "Eli"),
        ({"speaker": "Mel", "text": "I paint."}, "What does Mel do?", "I paint."),
        ({"text": CHAT}, "Melanie", "Thanks, Melanie! It was a long day"),
        ({"text": CODE}, "retry limit", "The retry limit is"),
        ({"text": CODE}, "3", "```"),
    ],
)
def test_the_quote_says_something(api, data, text, start):
    store(api, note("a", "", data=data))
    assert ask(api, text)["citations"][0]["quote"].startswith(start)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Who is Will?", ["will"]),
        ("who is will", ["will"]),
        ("What is Will's job?", ["will"]),
        ("IT", ["it"]),
        ("Who runs IT?", ["it"]),
        ("What does the WHO say?", ["who"]),
        ("What is it?", []),
        ("WHAT IS IT?", []),
        ("Will it rain?", ["rain"]),
    ],
)
def test_names_that_are_spelt_like_stopwords(api, text, expected):
    store(api, will="Will is a carpenter", it="Ann heads IT", who="WHO advice", rain="It will rain")
    assert cited(api, text) == expected


def test_a_citation_has_its_nodes_type_dates_and_source(api):
    source = {"document": "tides.pdf", "page": 4, "heading": "sk-ant-" + "a" * 30}
    store(api, note("a", "tide", valid_from="2020-01-01", metadata={"source": source}), b="tide b")
    first, second = ask(api, "tide")["citations"]

    assert (first["type"], first["valid_from"]) == ("note", "2020-01-01T00:00:00Z")
    assert first["source"] == source | {"heading": "[REDACTED]", "speaker": None, "time": None}
    assert (second["valid_from"], second["valid_to"], second["source"]) == (None, None, None)
