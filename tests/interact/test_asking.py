import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from signals_app.models import Synthesis
from signals_app.schemas import responses

SECTIONS = {
    "ask_score": responses.ScoreSections,
    "ask_position": responses.PositionSections,
}


def hats(numbers):
    return "content,signal\n" + "".join(f"She chose {n} hats.,how she decided\n" for n in numbers)


@pytest.mark.parametrize("mode", SECTIONS)
def test_the_reply_is_as_the_schema_says_and_is_stored(archive, cast, mode):
    reply = archive.ask(cast.signal, mode)
    assert SECTIONS[mode](**reply["sections"]).model_dump() == reply["sections"]
    assert responses.SynthesisMetadata(**reply["metadata"]).model_dump() == reply["metadata"]
    assert reply["metadata"]["link_stats"] == {
        "expresses": 2,
        "amplifies": 1,
        "complicates": 1,
        "legibility_effects": {"clarifies": 1, "fragments": 1},
    }
    stored = archive.stored(reply)
    assert {name: stored[name] for name in reply} == reply
    assert stored["fragment_versions"] == dict.fromkeys(cast.ids, 1)


def test_a_signal_closed_to_interpretation_still_gives_its_score(api, archive, cast):
    api.patch(f"/api/signals/{cast.signal}", {"allow_position": False})
    reply = api.post("/api/interact", {"signal_id": cast.signal, "mode": "ask_position"})
    assert (reply.status_code, reply.json()["error"]) == (403, "POSITION_NOT_ALLOWED")
    assert archive.ask(cast.signal)["sections"]["registers"]


@pytest.mark.parametrize("fields", [{"mode": "chat"}, {"engine": "gpt"}, {"query": ["a"]}])
def test_a_bad_request_names_its_field(api, cast, fields):
    reply = api.post("/api/interact", {"signal_id": cast.signal, "mode": "ask_score"} | fields)
    assert (reply.status_code, list(reply.json()["fields"])) == (400, list(fields))


def test_asking_again_stores_nothing_new(archive, cast):
    assert archive.ask(cast.signal) == archive.ask(cast.signal)
    assert Synthesis.objects.count() == 1


def test_an_edit_marks_a_synthesis_stale_and_the_next_uses_the_new_version(api, archive, cast):
    before = archive.ask(cast.signal)
    api.patch(f"/api/fragments/{cast.friend}", {"content": "She asked me twice."})
    after = archive.stored(archive.ask(cast.signal))
    assert archive.stored(before)["stale"]
    assert archive.stored(before)["sections"] == before["sections"]
    assert (after["stale"], after["fragment_versions"][cast.friend]) == (False, 2)


def test_only_a_change_that_readers_could_see_marks_it_stale(api, archive, cast):
    reply = archive.ask(cast.signal)
    archive.fragment("Unheard.", cast.signal, status="pending")
    unchanged = api.get(f"/api/fragments/{cast.friend}").json()
    assert api.put(f"/api/fragments/{cast.friend}", unchanged).json() == unchanged
    assert not archive.stored(reply)["stale"]
    archive.fragment("Heard.", cast.signal)
    assert archive.stored(reply)["stale"]


def test_queries_do_not_grow_with_the_archive(api, archive, cast, load):
    def queries():
        with CaptureQueriesContext(connection) as made:
            archive.ask(cast.signal)
            for path in ("signals", "signals/emerging", "fragments"):
                archive.list(path)
            archive.list(f"fragments/{cast.friend}/suggestions")
        return sum("ratecounter" not in query["sql"] for query in made)

    load(hats(range(150)))
    few = queries()
    load(hats(range(150, 450)))
    assert queries() == few


def test_a_long_list_of_omitted_fragments_is_returned_but_not_stored(archive, cast, load):
    load(hats(range(150)))
    reply = archive.ask(cast.signal)
    omitted = reply["metadata"]["omitted_fragment_ids"]
    assert len({*omitted, *reply["metadata"]["sources"]}) == 154
    assert omitted[0] not in str(Synthesis.objects.values().get())
    archive.fragment("She chose a scarf.", cast.signal)
    assert archive.stored(reply)["metadata"]["omitted_fragment_ids"] == omitted


def test_the_lint_route_gives_spans_in_the_text_as_sent(api):
    text = "  🙂 She sat up because of the weight of responsibility."
    report = api.post("/api/interact/lint", {"text": text}).json()
    finding = report["findings"][0]
    assert (report["needs_review"], finding["category"]) == (True, "causal")
    assert text[finding["start"] : finding["end"]] == finding["text"]
    stated = api.post("/api/interact/lint", {"text": text, "evidence": [text]}).json()
    assert stated == {"needs_review": False, "findings": []}
