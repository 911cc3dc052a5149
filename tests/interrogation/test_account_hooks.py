"""Seeding, exporting and erasing an account's interrogations."""

import json

import pytest

from interrogation_app.hooks import InterrogationHooks
from interrogation_app.services.examples import derive_example_id


@pytest.mark.parametrize("with_models", [False, True])
def test_seeding_gives_a_known_epic_and_an_open_contradiction_once(
    api, caller, claude, request, with_models
):
    if with_models:
        request.getfixturevalue("local_models")
    for _ in range(2):
        InterrogationHooks().seed(caller)
    (session,) = api.get("/api/sessions").json()["results"]
    assert any(
        c["severity"] != "potential" and not c["resolved"] for c in session["contradictions"]
    )
    assert (
        api.get(f"/api/epics/{derive_example_id('family', 'Order history export')}").status_code
        == 200
    )
    assert claude.requests == []


def test_an_account_is_exported_whole_and_erased_alone(start, api, stranger, account, tmp_path):
    talk = start()
    specification = talk.finish()
    stranger.post("/api/epics", {"content": "Add dark mode"})
    InterrogationHooks().export_account(account, tmp_path)
    directory = tmp_path / "interrogation"
    assert [file.read_text() for file in directory.glob("epics/*.md")] == [talk.epic["content"]]
    assert (
        json.loads((directory / f"sessions/{talk.id}.json").read_text()) == api.get(talk.url).json()
    )
    assert [json.loads(f.read_text()) for f in directory.glob("specifications/*")] == [
        specification
    ]
    InterrogationHooks().erase_account(account)
    assert api.get("/api/epics").json()["results"] == []
    assert len(stranger.get("/api/epics").json()["results"]) == 1
