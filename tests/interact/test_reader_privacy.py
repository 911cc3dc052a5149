"""Readers get only what is published now, and cannot confirm a masked name."""

import asyncio
import json

import pytest
from mcp import Client

from core.mcp import server as mcp_server
from tests.support.claude import make_message_response
from tests.support.forms import extract_form_data

ANN = {"name": "Ann Lee", "pseudonym": "Rose Marsh"}
INTERVIEW = """Q: Where did you work?
Tom: I embezzled the payroll at the cannery.
Q: So you were a thief?
Tom: It was a hard winter.
Q: Where did you live?
Tom: We lived by the river.
Q: And who found out about the payroll?
Tom: My sister did.
"""
PROMPTS = [line.removeprefix("Q: ") for line in INTERVIEW.splitlines()[::2]]


@pytest.fixture
def reader(client_for):
    return client_for("family", ["read"])


def list_fragments(client):
    return client.get("/api/fragments").json()["results"][::-1]


def list_prompts(client):
    return [fragment["prompt"] for fragment in list_fragments(client)]


def import_interview(api, **fields):
    body = {"name": "tape.txt", "content": INTERVIEW, "interviewer": "Q"} | fields
    assert api.post("/api/sources", body).status_code in (200, 201)
    return [f"/api/fragments/{fragment['id']}" for fragment in list_fragments(api)]


@pytest.mark.parametrize(
    ("edit", "secret"),
    [({"content": "She sang."}, "555-0142"), ({"contributor_name": "Anonymous"}, "Quibell")],
)
def test_edited_out_text_is_hidden_from_readers(api, archive, reader, edit, secret):
    signal = archive.signal("her singing")
    fragment = archive.fragment("She sang. Call 555-0142.", signal, contributor_name="Jo Quibell")
    synthesis = archive.ask(signal, query=secret)["metadata"]["synthesis_id"]
    api.patch(f"/api/fragments/{fragment}", edit)
    versions = f"fragments/{fragment}/versions"
    for path in (versions, "syntheses", f"syntheses/{synthesis}"):
        response = reader.get(f"/api/{path}")
        assert (response.status_code, secret in response.text) == (200, False)
        assert secret in api.get(f"/api/{path}").text
    assert [row["version"] for row in reader.get(f"/api/{versions}").json()["results"]] == [2]


def test_current_synthesis_is_readable(archive, reader, cast):
    sections = archive.ask(cast.signal)["sections"]
    assert reader.get("/api/syntheses").json()["results"][0]["sections"] == sections


def test_source_named_after_anonymized_contributor_gets_neutral_label(api, reader):
    path = import_interview(api, name="tom-1998.txt")[0]
    api.patch(path, {"contributor_name": "Anonymous"})
    assert reader.get(path).json()["source"]["name"].startswith("Source ")


@pytest.mark.parametrize("pattern", ["Was it Mary, {} or Sue?", "did mrs {} sing", "{}"])
def test_correct_and_incorrect_guesses_get_equal_responses(api, archive, reader, claude, pattern):
    signal = archive.signal("her singing")
    archive.fragment("Ann Lee sang with Sue.", signal)
    api.post("/api/pseudonyms", ANN)
    claude.set_responses(make_message_response({}))
    request = {"signal_id": signal, "mode": "ask_score"}
    correct, incorrect = (
        reader.post("/api/interact", request | {"query": pattern.format(name)}).json()
        for name in ("Ann", "Edna")
    )
    assert correct == incorrect
    assert [row["query"] for row in reader.get("/api/syntheses").json()["results"]] == [""]
    prompts = json.dumps(claude.requests)
    assert "Rose Marsh" in prompts and "Ann" not in prompts and "Edna" not in prompts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We met at Anns house.", "We met at Rose's house."),
        ("I saw mrs lee in the lee of a wall.", "I saw mrs Marsh in the lee of a wall."),
        ("Write to annlee52@example.org.", "Write to [address]."),
        ("See https://example.org/ann_lee/1 or annlee52.", "See [address] or [name]."),
        ("That's A-n-n, L. E. E. I think.", "That's [name]. I think."),
        ("It is H-e-r-r-m-a-n-n.", "It is H-e-r-r-m-a-n-n."),
        ("I saw Lee Tuesday.", "I saw [name] Tuesday."),
        ("She is Ann M. Lee Kowalski.", "She is Rose M. [name] Kowalski."),
        ("Lee Harvey Oswald met Ann Lee.", "Lee Harvey Oswald met Rose Marsh."),
        ("I told Lee Marguerite was ill.", "I told [name] Marguerite was ill."),
        ("I gave Lee Marguerite's address.", "I gave [name] Marguerite's address."),
        ("Did Lee Oswald come? I met Lee Oswald.", "Did Lee Oswald come? I met Lee Oswald."),
        ("Lee left with Julian Lee.", "[name] left with Julian [name]."),
        ("Ann Kowalski and Maria Ann came.", "[name] Kowalski and Maria [name] came."),
        ("Mrs. Ann Lee married Mr. Lee.", "Mrs. Rose Marsh married Mr. [name]."),
        ("Joanne planned an annual trip to Leeds.", "Joanne planned an annual trip to Leeds."),
    ],
)
def test_mask_neither_leaks_nor_renames_another_person(api, archive, reader, text, expected):
    archive.fragment(text)
    api.post("/api/pseudonyms", ANN)
    assert list_fragments(reader)[0]["content"] == expected
    archive.fragment(expected)
    assert list_fragments(reader)[1]["content"] == expected


@pytest.mark.parametrize(
    ("source_name", "name"), [("tq1998.txt", "Tom Quibell"), ("vpeterman.txt", "Viola Peterman")]
)
def test_masked_source_gets_neutral_label(api, reader, run, tmp_path, source_name, name):
    import_interview(api, name=source_name)
    api.post("/api/pseudonyms", {"name": name, "pseudonym": "Joe Day"})
    source = list_fragments(reader)[0]["source"]
    assert source["name"] == f"Source {source['id'][:8]}"
    run("export_book", tmp_path / "book.html")
    book = (tmp_path / "book.html").read_text()
    assert source_name not in book and name not in book


def test_staff_search_by_surname_finds_titled_name(api, archive):
    archive.fragment("Mrs. Lee sang.")
    api.post("/api/pseudonyms", ANN)
    assert [row["content"] for row in archive.list("fragments", q="Lee")] == ["Mrs. Lee sang."]


def test_preview_and_exceptions_over_rest(api, archive, reader):
    archive.fragment("Lee left. Mrs. Lee stayed with Ann Lee.")
    preview = api.post("/api/pseudonyms", ANN | {"dry_run": True}).json()
    assert {match["text"]: match["shown_as"] for match in preview["matches"]} == {
        "Lee": "[name]",
        "Mrs. Lee": "Mrs. Marsh",
        "Ann Lee": "Rose Marsh",
    }
    assert (preview["id"], preview["match_count"], archive.list("pseudonyms")) == (None, 3, [])
    path = f"/api/pseudonyms/{api.post('/api/pseudonyms', ANN).json()['id']}"
    assert api.patch(path, {"exceptions": "Lee", "dry_run": True}).json()["match_count"] == 2
    assert list_fragments(reader)[0]["content"].startswith("[name] left.")
    api.patch(path, {"exceptions": "Lee"})
    assert list_fragments(reader)[0]["content"] == "Lee left. Mrs. Marsh stayed with Rose Marsh."
    assert api.patch(path, {"exceptions": "Ann Lee"}).status_code == 400
    unmatched = api.post("/api/pseudonyms", {"name": "Tom Quibel", "pseudonym": "Joe"}).json()
    assert unmatched["message"].startswith("No text in the archive matches")
    assert reader.post("/api/pseudonyms", ANN | {"dry_run": True}).status_code == 403


def test_admin_previews_before_saving(archive, reviewer):
    archive.fragment("Mrs. Lee sang.")
    path = "/admin/signals_app/pseudonym/add/"
    page = reviewer.get(path)
    assert 'name="_save"' not in page.text
    page = reviewer.post(path, extract_form_data(page) | ANN | {"_preview": "1"})
    assert "Mrs. Marsh" in page.text and "errornote" not in page.text
    assert archive.list("pseudonyms") == []
    assert "Matches masked: 1." in reviewer.post(path, extract_form_data(page), follow=True).text
    assert len(archive.list("pseudonyms")) == 1


@pytest.mark.parametrize("status", ["private", "pending", "deleted"])
def test_prompts_that_repeat_withdrawn_text_are_withheld(api, reader, run, tmp_path, status):
    paths = import_interview(api)
    assert reader.get("/api/fragments", {"q": "thief"}).json()["results"]
    if status == "deleted":
        api.delete(paths[0])
    else:
        api.patch(paths[0], {"status": status})
    api.patch(paths[2], {"year": 1950})
    import_interview(api)
    assert list_prompts(reader) == ["", "Where did you live?", ""]
    assert list_prompts(api)[-3:] == PROMPTS[1:]
    assert reader.get("/api/fragments", {"q": "thief"}).json()["results"] == []
    run("export_book", tmp_path / "book.html")
    book = (tmp_path / "book.html").read_text()
    assert "hard winter" in book and "thief" not in book and "payroll" not in book


def test_prompt_is_restored_by_republishing_or_rewriting(api, reader):
    paths = import_interview(api)
    api.patch(paths[0], {"status": "private"})
    api.patch(paths[1], {"prompt": "How was that year?"})
    assert list_prompts(reader) == ["How was that year?", PROMPTS[2], ""]
    api.patch(paths[0], {"status": "published"})
    assert list_prompts(reader)[2:] == PROMPTS[2:]


def test_prompt_that_repeats_edited_out_text_is_withheld(api, reader):
    api.patch(import_interview(api)[0], {"content": "I worked at the cannery."})
    assert list_prompts(reader) == [*PROMPTS[:3], ""]


def test_imported_prompt_that_repeats_private_row_is_withheld(load, reader):
    load("content,prompt,status\nI took the payroll.,,private\nYes.,You took the payroll?,\n")
    assert list_prompts(reader) == [""]


@pytest.mark.django_db(transaction=True)
def test_withheld_prompt_reaches_no_synthesis_model_or_tool(api, archive, reader, caller, claude):
    paths, signal = import_interview(api), archive.signal("that winter")
    api.patch(paths[1], {"links": [{"signal_id": signal}]})
    archive.ask(signal, engine="quotes")
    assert "thief" in reader.get("/api/syntheses").text
    api.patch(paths[0], {"status": "private"})
    claude.set_responses(make_message_response({}))
    archive.ask(signal)

    async def read_fragments():
        async with Client(mcp_server.build_server(caller, tools=["interact"])) as client:
            return await client.call_tool("read_fragments", {"signal_id": signal})

    for text in (
        reader.get("/api/syntheses").text,
        json.dumps(claude.requests),
        asyncio.run(read_fragments()).model_dump_json(),
    ):
        assert "hard winter" in text and "thief" not in text


def test_synthesis_composed_without_models_is_stale_once_they_load(archive, cast, request):
    response = archive.ask(cast.signal)
    assert not archive.stored(response)["stale"]
    request.getfixturevalue("local_models")
    assert [row["stale"] for row in archive.list("syntheses")] == [True]
    assert not archive.stored(archive.ask(cast.signal))["stale"]


def test_passage_suggestions_are_empty_without_candidates(archive, cast, reviewer, local_models):
    assert archive.list(f"signals/{cast.signal}/suggestions") == []
    assert reviewer.get(f"/admin/signals_app/signal/{cast.signal}/passages/").status_code == 200
