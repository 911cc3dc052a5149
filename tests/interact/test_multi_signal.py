"""Syntheses of several signals, and the sources that a synthesis cites."""

import json

import pytest

from signals_app.models import Pseudonym


def test_synthesis_and_reader_pages_are_masked_and_cite_sources(
    api, archive, client, account, eyes
):
    Pseudonym.objects.create(account=account, name="Ruth", pseudonym="Mabel")
    signal = archive.signal("her eyes", subject="Ruth")
    api.patch(f"/api/fragments/{eyes[0]}", {"links": [{"signal_id": signal}]})
    reply, url = archive.ask(signal, query="Ruth"), archive.share(signal, "reader")

    assert "Ruth" not in json.dumps(archive.stored(reply))
    assert reply["metadata"]["support"][0]["source"]["name"] == "Ann's interview"
    for page in (client.get(url).text, client.get(f"{url}/fragments/{eyes[0]}").text):
        assert ("Ruth" in page, "page 3" in page, "And her looks?" in page) == (False, True, True)


def test_signal_ids_return_one_synthesis_each_and_shared_fragments(api, archive, cast):
    nights = archive.signal("her nights")
    both = archive.fragment("She decided things at night.", cast.signal, nights)
    archive.fragment("A secret.", cast.signal, nights, status="private")
    body = {"signal_ids": [cast.signal, nights], "mode": "ask_score"}
    reply = api.post("/api/interact", body).json()

    assert [one["sections"] for one in reply["syntheses"]] == [
        archive.ask(signal)["sections"] for signal in body["signal_ids"]
    ]
    assert [(f["fragment_id"], f["signal_ids"]) for f in reply["shared_fragments"]] == [
        (both, body["signal_ids"])
    ]
    api.patch(f"/api/signals/{nights}", {"allow_position": False})
    assert api.post("/api/interact", body | {"mode": "ask_position"}).status_code == 403


@pytest.mark.parametrize(("times", "also_one"), [(1, False), (2, False), (6, False), (2, True)])
def test_signal_ids_are_two_to_five_different_signals(api, cast, times, also_one):
    body = {"signal_ids": [cast.signal] * times} | ({"signal_id": cast.signal} if also_one else {})
    assert api.post("/api/interact", body | {"mode": "ask_score"}).status_code == 400
