"""A masked person's name leaves by no way but to staff and `write` keys."""

import asyncio
import json
import re

import pytest
from mcp import Client

from core.documents import read_document
from core.mcp import server as mcp_server
from signals_app import urls
from signals_app.masks import Mask, Person
from signals_app.mcp_tools import toolset
from tests.support.claude import make_message_response
from tests.support.forms import extract_form_data

ANN = Person("Ann Quibell", "Rose Marsh", ["Nan"])
REAL = re.compile(r"\b(ann|nan)\b|quibell", re.IGNORECASE)
TALK = """Q: Did Ann Quibell sing?
Ann Quibell: Yes. They said, Ann, you sing like your mother, at the annual fair.
Q: And you, Tom?
Tom: Ann's voice was never heard. NAN hated to sing, like every Quibell.
"""


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Ann's annual Anniversary, with Joann.", "Rose's annual Anniversary, with Joann."),
        ("ANN QUIBELL’S dog and Ann\nQuibell.", "Rose Marsh’S dog and Rose Marsh."),
        ("Mrs. Quibell—Ánn—was (Nan).", "Mrs. Marsh—Rose—was (Rose)."),
        ("The Quibells' dog had quibells.", "The Marshes' dog had [name]."),
        ("We called her ann.", "We called her Rose."),
    ],
)
def test_whole_names_and_possessives_only(text, shown):
    assert Mask([ANN])(text) == Mask([ANN])(shown) == shown


def test_dictionary_word_is_masked_only_if_capitalized():
    assert Mask([Person("Mark Hill", "Joe Day")])("Mark left a mark.") == "Joe left a mark."


@pytest.mark.parametrize(
    ("name", "pseudonym", "shown"),
    [
        ("Ann Lee", "the eldest daughter", "Aunt Sue met the eldest daughter."),
        ("Ann Lee", "Aunt Rose", "Aunt Sue met Aunt Rose."),
        ("Aunt Ann", "Rose", "Aunt Sue met Rose."),
    ],
)
def test_descriptive_pseudonym_is_not_split(name, pseudonym, shown):
    assert Mask([Person(name, pseudonym)])("Aunt Sue met Ann.") == shown


def test_shared_surname_is_redacted():
    mask = Mask([ANN, Person("Tom Quibell", "Joe Day")])
    assert mask("Quibell met Tom Quibell.") == "[name] met Joe Day."


@pytest.fixture
def masked_archive(api, archive):
    """Ann is in every field that holds words, and is masked only once syntheses are stored."""
    signal = archive.signal("Ann's singing", subject="Ann Quibell", definition="How Nan sang.")
    api.post("/api/sources", {"name": "AnnQuibell_1998.txt", "content": TALK, "interviewer": "Q"})
    tom, ann = (fragment["id"] for fragment in archive.list("fragments"))
    link = {"signal_id": signal, "rationale": "Ann said so."}
    api.patch(f"/api/fragments/{ann}", {"links": [link], "year": 1960})
    differs = {"links": [link | {"link_type": "complicates"}], "contributor_relation": "Ann's son"}
    api.patch(f"/api/fragments/{tom}", differs)
    for name in ("Joe", "Sue", "Bob"):
        archive.fragment(f"Ann Quibell grew dahlias for {name}.", contributor_name=name)
    stored = archive.ask(signal, query="Did Ann sing?", engine="quotes")["metadata"]["synthesis_id"]
    archive.list("fragments", q="Ann")
    person = {"name": ANN.name, "pseudonym": ANN.pseudonym, "other_names": "Nan"}
    assert api.post("/api/pseudonyms", person).status_code == 201
    return {"signals": signal, "fragments": tom, "syntheses": stored}


def test_read_routes_are_masked(client_for, masked_archive):
    reader, signal, shown = client_for("family", ["read"]), masked_archive["signals"], {}
    bodies = {
        "api/interact": [
            {"signal_id": signal, "mode": "ask_score", "query": "Did Ann sing?"},
            {"signal_id": signal, "mode": "ask_position"},
        ],
        "api/ask": [{"question": "Who grew dahlias?"}, {"question": "Did Rose sing?"}],
    }
    routes = [str(each.pattern) for each in urls.urlpatterns]
    for route in [*(r for r in routes if r.startswith("api/")), "api/jobs"]:
        path = "/" + re.sub("<.*?>", masked_archive.get(route.split("/")[1], signal), route)
        replies = [reader.get(path), reader.get(path, {"q": "sing"})]
        replies += [reader.post(path, body) for body in bodies.get(route, [{}])]
        shown[route] = " ".join(reply.text for reply in replies)
    assert {route: REAL.findall(text) for route, text in shown.items() if REAL.search(text)} == {}
    assert sum("Rose" in text for text in shown.values()) >= 10
    assert "RoseMarsh" not in shown["api/fragments"]
    assert all(each in shown["api/fragments"] for each in ("annual", "Source "))


def test_reader_cannot_search_by_masked_name(api, client_for, masked_archive):
    reader = client_for("family", ["read"])
    for path in ("fragments?q=Quibell", "fragments?contributor=Quibell", "signals?q=Quibell"):
        assert reader.get(f"/api/{path}").json()["results"] == []
        assert "Quibell" in api.get(f"/api/{path}").text
    assert reader.get("/api/fragments?contributor=Rose").json()["results"] != []
    assert reader.get("/api/fragments?Ann=1").json()["ignored"] == ["Ann"]
    guess = {"text": "She left because of Ann Quibell."}
    assert "Rose" not in reader.post("/api/interact/lint", guess).text


def test_response_does_not_confirm_guessed_name(client_for, masked_archive, local_models):
    reader = client_for("family", ["read"])
    right, wrong = (
        reader.post("/api/ask", {"question": f"What did {name} grow?"}).json()
        for name in ("Ann Quibell", "Jane Coxall")
    )
    assert right == wrong


def test_link_pages_are_masked(client, archive, masked_archive):
    reading = archive.share(masked_archive["signals"], "reader", label="Ann")
    pages = [client.get(reading).text, client.get(reading, {"mode": "ask_position"}).text]
    quoted = set(re.findall(r'href="([^"?]*/fragments/[^"?]*)', pages[0]))
    pages += [client.get(address).text for address in quoted]
    writing = archive.share(masked_archive["signals"], "contributor", label="Ann")
    pages += [client.get(writing).text, client.get(writing, {"sent": ""}).text]
    # A link's token is random letters.
    pages = [re.sub(r'(href|action|data-address)="[^"]*"', "", page) for page in pages]
    assert (len(quoted), [REAL.findall(page) for page in pages]) == (2, [[]] * 6)
    assert all("Rose" in page for page in pages)


@pytest.mark.django_db(transaction=True)
def test_mcp_read_tools_are_masked(caller, masked_archive):
    at = {"signal_id": masked_archive["signals"]}
    calls = {
        "find_signals": {},
        "read_fragments": at,
        "search_fragments": {"query": "sing"},
        "interact": at | {"query": "Did Ann sing?"},
        "ask_archive": {"question": "Who grew dahlias?"},
    }
    give_nothing_of_the_archive = {"add_signal", "add_fragment", "lint_synthesis"}

    async def call_all():
        async with Client(mcp_server.build_server(caller, tools=[toolset.name])) as client:
            offered = {tool.name for tool in (await client.list_tools()).tools}
            assert offered - give_nothing_of_the_archive == set(calls)
            return [(await client.call_tool(*call)).model_dump_json() for call in calls.items()]

    for reply in asyncio.run(call_all()):
        assert (REAL.findall(reply), "Rose" in reply) == ([], True)


@pytest.mark.parametrize("mode", ["ask_score", "ask_position"])
def test_model_requests_are_masked(claude, archive, masked_archive, mode):
    claude.set_responses(make_message_response({}))
    archive.ask(masked_archive["signals"], mode, query="Did Ann sing?")
    sent = json.dumps(claude.requests, ensure_ascii=False).replace("\\n", " ")
    assert (REAL.findall(sent), "Rose" in sent) == ([], True)


@pytest.mark.parametrize("name", ["book.html", "book.docx", "book.pdf"])
def test_book_is_masked(run, masked_archive, tmp_path, name):
    run("export_book", tmp_path / name, "--subject=Ann Quibell")
    book = read_document(name, (tmp_path / name).read_bytes())
    text = book.title + book.to_markdown()
    assert (REAL.findall(text), "Rose Marsh" in text) == ([], True)


def test_admin_creates_updates_and_deletes_pseudonym(api, archive, client_for, reviewer):
    archive.fragment("Ann sang.")
    reader, add = client_for("family", ["read"]), "/admin/signals_app/pseudonym/add/"
    form = extract_form_data(reviewer.get(add)) | {"name": "Ann Lee"}
    assert "would leave the name" in reviewer.post(add, form | {"pseudonym": "Ann Lee"}).text
    reviewer.post(add, form | {"pseudonym": "Rose"})
    path = f"/api/pseudonyms/{archive.list('pseudonyms')[0]['id']}"
    assert api.post("/api/pseudonyms", {"name": "Tom", "pseudonym": "Ann"}).status_code == 400
    for name, change in [
        ("Rose", lambda: api.patch(path, {"pseudonym": "Iris"})),
        ("Iris", lambda: api.delete(path)),
        ("Ann", lambda: None),
    ]:
        [found] = reader.get("/api/fragments", {"q": name}).json()["results"]
        assert found["content"] == f"{name} sang."
        change()
