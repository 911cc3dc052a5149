from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InvalidRequest
from oi_app.models import Graph
from oi_app.retrieval.query_syntax import parse
from oi_app.schemas.requests import InterpretRequest
from oi_app.services.interpretation import build_interpretation
from tests.oi.asking import ask, attempt, cited, note, store


@pytest.fixture
def library(api):
    store(
        api,
        note("a", "", type="book", data={"title": "Neural networks", "by": {"name": "Ann Lee"}}),
        note("b", "", type="book", data={"title": "Networks of neural trade", "year": 1999}),
        note("c", "", type="short story", data={"tags": ["neural", "networks"], "by": "Lee"}),
        note("d", "To be or not to be. 人工智能"),
        edges=[("a", "cites", "d")],
    )
    return api


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"neural network"', "a"),
        ('"networks of neural"', "b"),
        ('"to be or not to be"', "d"),
        ('"工智能"', "d"),
        ('"智能人工"', ""),
        ("neural AND trade", "b"),
        ("trade OR lee", "abc"),
        ("trade lee", "abc"),
        ("neural NOT trade", "ac"),
        ("neural AND NOT (trade OR ann)", "c"),
        ("neural -trade", "ac"),
        ("trade OR lee NOT ann", "bc"),
        ("trade OR lee AND ann", "ab"),
        ("the AND trade", "b"),
        ("the", ""),
        ("NOT neural", "d"),
        ("type:book", "ab"),
        ("lee type:book", "a"),
        ("lee -type:book", "c"),
        ("type:book type:note", "abd"),
        ("type:note OR trade", "bd"),
        ('type:"short story"', "c"),
        ("data.title:neural", "ab"),
        ("data.title:(trade lee)", "b"),
        ('data.by.name:"ann lee"', "a"),
        ("data.by:lee", "c"),
        ("data.tags:networks", "c"),
        ("data.year:1999 data.title:neural", "b"),
        ("data.missing:neural", ""),
    ],
)
def test_query(library, query, expected):
    assert "".join(sorted(cited(library, query, syntax="query"))) == expected


def test_every_citation_satisfies_the_query_even_when_expanded(library):
    assert cited(library, "ann type:book", syntax="query", expand=1) == ["a"]


def test_excluded_words_and_operators_are_not_terms(library):
    reply = ask(library, "ann AND NOT trade type:book", syntax="query")
    assert (reply["unmatched_terms"], reply["confidence"]) == ([], 0.55)


def test_nothing_is_special_in_plain_syntax(library):
    assert cited(library, 'NOT (title:"trade') == ["b"]


@pytest.mark.parametrize(
    ("query", "problem"),
    [
        ('"neural networks', "quotation mark"),
        ("(neural", "closing bracket"),
        ("neural)", "')' is out of place at character 7"),
        ("neural AND", "ends too soon"),
        ("OR neural", "'OR' is out of place"),
        ("type:", "ends too soon"),
        ("title:neural", "no field 'title'"),
        ("NOT " * 100 + "x", "32 levels"),
        ("x " * 300, "256 parts"),
        ("(x " * 2000 + ")" * 2000, "256 parts"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_query_is_refused_with_its_fault(api, query, problem):
    response = attempt(api, query, syntax="query")
    assert (response.status_code, response.json()["error"]) == (400, "INVALID_REQUEST")
    assert problem in response.json()["fields"]["text"][0]


@given(st.lists(st.sampled_from([*'()":- x*\\', "AND", "OR", "NOT", "type:", "data.a:"])))
def test_parsing_fails_in_no_other_way(pieces):
    with suppress(InvalidRequest):
        assert parse("".join(pieces))


WORDS = ("red", "green", "blue")
EXPRESSIONS = st.recursive(
    st.sampled_from(WORDS),
    lambda part: (
        st.builds("(NOT {})".format, part)
        | st.builds("({} {} {})".format, part, st.sampled_from(["AND", "OR"]), part)
    ),
    max_leaves=8,
)


def test_any_expression_finds_the_nodes_of_which_it_is_true(api, account):
    sets = {f"n{n}": {word for at, word in enumerate(WORDS) if n >> at & 1} for n in range(8)}
    store(api, **{id: " ".join(["thing", *held]) for id, held in sets.items()})
    graph = Graph.objects.get(pk=account.pk)

    @given(EXPRESSIONS)
    def check(query):
        asked = InterpretRequest(text=query, syntax="query", limit=8)
        found = {each["node_id"] for each in build_interpretation(graph, asked).body["citations"]}
        # Python's own operators are the oracle.
        truths = {id: {word: word in held for word in WORDS} for id, held in sets.items()}
        assert found == {id for id in sets if eval(query.lower(), truths[id])}

    check()


def test_any_soup_of_its_parts_is_searched_or_plainly_refused(api, account):
    store(api, a="red 人工")
    graph = Graph.objects.get(pk=account.pk)
    parts = [
        *'()"- :.*\\',
        "AND",
        "OR",
        "NOT",
        "type:",
        "data.text:",
        "red",
        "the",
        "IT",
        "人工",
        "é",
    ]

    @given(st.lists(st.sampled_from(parts), min_size=1, max_size=12), st.sampled_from(["", " "]))
    def check(pieces, between):
        try:
            query = InterpretRequest(text=between.join(pieces), syntax="query")
            assert len(build_interpretation(graph, query).body["citations"]) <= 1
        except InvalidRequest as error:
            assert list(error.fields) == ["text"]

    check()
