from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils.timezone import now

from core.errors import Conflict, InvalidRequest
from signals_app.hooks import InteractHooks
from signals_app.models import Synthesis
from signals_app.services.syntheses import (
    approve_synthesis,
    regenerate_synthesis,
    reject_synthesis,
    restore_synthesis,
)


@pytest.fixture
def decide(caller, curator):
    def decide(decision, response, note="Too tidy."):
        synthesis_id = response["metadata"]["synthesis_id"]
        return decision(caller=caller, synthesis_id=synthesis_id, reviewer=curator, note=note)

    return decide


def test_approval_records_who_and_when_and_leaves_the_queue(archive, caller, decide):
    InteractHooks().seed(caller)
    flagged = archive.list("syntheses", needs_review="true")[0]
    decide(approve_synthesis, flagged, note="Fair.")
    (stored,) = archive.list("syntheses", needs_review="false")
    assert (stored["id"], stored["review_state"]) == (flagged["id"], "approved")
    assert (stored["reviewer"], stored["review_note"]) == ("curator", "Fair.")
    assert stored["reviewed_at"] > stored["created_at"]
    assert stored["metadata"]["needs_review"] is False


def test_rejection_covers_the_same_words_under_another_query(archive, decide):
    signal = archive.signal("her laugh")
    archive.fragment("She roared.", signal)
    one, other = (archive.ask(signal, query=query) for query in ("roared", "Roared"))
    assert one["sections"] == other["sections"]
    decide(reject_synthesis, one)
    assert archive.stored(other)["review_state"] == "rejected"


def test_rejection_needs_a_note_and_can_be_undone(archive, cast, decide):
    response = archive.ask(cast.signal)
    with pytest.raises(InvalidRequest, match="note"):
        decide(reject_synthesis, response, note=" ")
    decide(reject_synthesis, response)
    with pytest.raises(Conflict, match="Undo"):
        decide(approve_synthesis, response)
    decide(restore_synthesis, response)
    assert archive.ask(cast.signal) == response


def test_withdrawal_reaches_notes_and_queries_on_other_syntheses(api, archive, cast, decide):
    other = archive.signal("her laugh")
    archive.fragment("She roared.", other)
    asked = archive.ask(other, "ask_position", query="Did she laugh when just sitting?")
    quoting, plain = archive.ask(other), archive.ask(other, query="roaring")
    decide(approve_synthesis, quoting, note="Unlike “up at 3am sometimes”.")
    decide(approve_synthesis, asked, note="Fair to her.")
    api.patch(f"/api/fragments/{cast.at_3am}", {"status": "private"})
    assert "3am" not in archive.stored(quoting)["review_note"]
    assert [archive.stored(asked)[name] for name in ("query", "review_note")] == [
        "",
        "Fair to her.",
    ]
    assert archive.stored(plain)["query"] == "roaring"


def test_pruning_keeps_what_was_reviewed_or_waits_for_review(archive, caller, cast, decide):
    queries = ("kids", "opposite", "sitting")
    approved, *_ = (archive.ask(cast.signal, query=query) for query in queries)
    decide(approve_synthesis, approved)
    Synthesis.objects.filter(query="opposite").update(needs_review=True)
    accounts, hooks = User.objects.all(), InteractHooks()
    assert hooks.prune(accounts, now() - timedelta(days=1))["unreviewed syntheses"] == 0
    assert hooks.prune(accounts, now())["unreviewed syntheses"] == 1
    assert {row["query"] for row in archive.list("syntheses")} == {"kids", "opposite"}


def test_regenerating_one_that_is_only_stale_does_not_reject_it(archive, cast, decide):
    old = archive.ask(cast.signal)
    added = archive.fragment("She tossed a coin.", cast.signal)
    assert added in decide(regenerate_synthesis, old).fragment_versions
    assert archive.stored(old)["review_state"] == "unreviewed"
