"""`core.memory`, through which other apps remember and recall."""

import pytest

from core.errors import Forbidden
from core.hooks import AppHooks
from core.memory import Decision, get_memory
from oi_app.schemas.requests import DocumentWrite
from oi_app.services import documents
from tests.oi.asking import cited
from tests.oi.staff import last_receipt

SIZE = Decision("size", "An upload may be at most 10 MB.")
LOGIN = Decision("login", "People sign in with a password.")


def store_decisions(caller, *decisions):
    return get_memory().store_decisions(caller, "session:1", "Uploads", decisions)


def test_a_new_version_supersedes_retires_and_keeps(api, caller):
    first = store_decisions(caller, SIZE, LOGIN, Decision("scan", "Every upload is scanned."))
    larger, renumbered = Decision("size", "An upload may be 25 MB."), Decision("9", LOGIN.text)

    second = store_decisions(caller, larger, renumbered)

    assert (second.added, second.superseded, second.retired, second.unchanged) == (0, 1, 1, 1)
    assert second.node_ids[1] == first.node_ids[1]
    assert cited(api, "upload") == second.node_ids[:1]
    assert api.get(f"/memory/nodes/{second.node_ids[0]}").json()["supersedes"] == first.node_ids[0]
    assert store_decisions(caller, larger, renumbered).unchanged == 2


def test_recall_is_redacted_cited_and_can_skip_an_origin(caller):
    store_decisions(caller, SIZE)
    record = "# Storage\n\nAn upload goes to S3 with the key AKIAABCDEFGHIJKLMNOP."
    documents.ingest_text(caller, DocumentWrite(name="adr-7.md", content=record))

    found, nothing = get_memory().retrieve_nodes(caller, ["upload of 10 MB", "zebra"])
    assert [(each.source, each.origin) for each in found] == [
        ("Uploads", "session:1"),
        ("adr-7.md, line 3, Storage", ""),
    ]
    assert found[1].quote.endswith("[REDACTED].") and nothing == []
    assert get_memory().retrieve_nodes(caller, ["upload"], skip_origin="session:1") == [found[1:]]
    assert last_receipt() == ("oi_interpret", "allow")


def test_memory_answers_only_what_it_has_settled(caller, local_models):
    store_decisions(caller, SIZE, LOGIN)
    questions = ["How large may an upload be?", "Which regions are supported?"]

    size, regions = get_memory().answer_questions(caller, questions)

    assert "10 MB" in size.answer and size.quote == SIZE.text and regions is None
    assert get_memory().answer_questions(caller, questions[:1], skip_origin="session:1") == [None]


def test_consent_governs_both(api, caller):
    api.post("/oi/consent", {"signal": "stop"})
    for use in (
        lambda: store_decisions(caller, SIZE),
        lambda: get_memory().retrieve_nodes(caller, ["upload"]),
    ):
        with pytest.raises(Forbidden, match="stopped"):
            use()
        assert last_receipt()[1] == "deny"


def test_other_apps_are_notified_of_an_erasure(api, caller, monkeypatch):
    notifications = set()
    monkeypatch.setattr(
        AppHooks, "on_nodes_erased", lambda _, account, ids: notifications.update(ids)
    )
    [id] = store_decisions(caller, SIZE).node_ids

    api.delete(f"/memory/nodes/{id}")

    assert notifications == {id}
