import hashlib
import json
from dataclasses import replace
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.utils.html import strip_tags

from core.errors import Conflict
from core.models import CachedReply
from core.nlp.quotations import normalize_quotation
from signals_app.api.fragments import read_fragment
from signals_app.models import Exclusion, Fragment, Signal, Synthesis
from signals_app.services import syntheses
from signals_app.services.rejections import set_excluded
from tests.interact.constellations import join_texts
from tests.interact.test_claude_synthesis import MODES, make_valid_draft
from tests.support.claude import FAILURES, make_message_response

LONG_ANSWER = " ".join(f"In week {n} a man followed me down the street." for n in range(40))


@pytest.fixture
def review(caller, curator):
    def review(action, response):
        id = response["metadata"]["synthesis_id"]
        return action(caller=caller, synthesis_id=id, reviewer=curator, note="Unfair.")

    return review


@pytest.fixture
def split_answer(api, archive):
    """A signal linked to the middle chunk of one long answer."""
    content = f"Dan: Were you safe?\nAnn: {LONG_ANSWER}\nDan: And then?\nAnn: We moved away."
    api.post("/api/sources", {"name": "ann.txt", "content": content, "interviewers": ["Dan"]})
    chunks = Fragment.objects.filter(content__contains="week")
    first, middle, last = sorted(chunks, key=lambda chunk: LONG_ANSWER.index(chunk.content))
    signal = archive.signal("the street")
    api.patch(f"/api/fragments/{middle.pk}", {"links": [{"signal_id": signal}]})
    return SimpleNamespace(signal=signal, first=first, middle=middle, last=last)


def test_split_answer_is_rejoined_with_its_question(archive, client, split_answer):
    response = archive.ask(split_answer.signal)
    url = archive.share(split_answer.signal, "reader")

    assert response["sections"]["registers"][0]["description"] == (
        f"The interviewer asked: Were you safe? Ann answered: “{LONG_ANSWER}”"
    )
    assert response["metadata"]["sources"] == [str(split_answer.middle.pk)]
    assert f"“{LONG_ANSWER}”" in strip_tags(client.get(url).text)
    assert LONG_ANSWER in client.get(f"{url}/fragments/{split_answer.middle.pk}").text


@pytest.mark.parametrize("change", [{"status": "private"}, {"content": "It was long ago."}])
def test_change_to_unlinked_chunk_invalidates_synthesis(
    api, archive, account, split_answer, change
):
    response = archive.ask(split_answer.signal)
    CachedReply.objects.create(account=account, topic=f"signal:{split_answer.signal}")
    api.patch(f"/api/fragments/{split_answer.last.pk}", change)
    stored = archive.stored(response)

    assert stored["stale"] and stored["withdrawn"] == ("status" in change)
    assert "week 39" not in json.dumps(archive.ask(split_answer.signal))
    assert not CachedReply.objects.exists()


def test_excluded_fragment_is_absent_after_edit_and_merge(api, archive, caller, client, cast):
    set_excluded(caller=caller, signal_id=cast.signal, fragment_ids=[cast.at_3am], is_excluded=True)
    api.patch(f"/api/fragments/{cast.at_3am}", {"content": "Up at 3am. Before big decisions."})
    target = archive.signal("her choices")
    api.post(f"/api/signals/{cast.signal}/merge", {"into": target})
    url = archive.share(target, "reader")

    for mode in MODES:
        text = json.dumps(archive.ask(target, mode)) + client.get(url, {"mode": mode}).text
        assert "the opposite" in text and "big decisions" not in text and cast.at_3am not in text
    assert client.get(f"{url}/fragments/{cast.at_3am}").status_code == 404
    assert len(syntheses.load_signal_content(Signal.objects.get(pk=target))[0].fragments) == 3


def test_excluded_fragment_reaches_no_prompt_and_stays_in_other_signals(archive, caller, claude):
    claude.set_responses(FAILURES["refusal"][0])
    signal, other = archive.signal("her money"), archive.signal("her ring")
    archive.fragment("She saved string.", signal)
    id = archive.fragment("She pawned the ring.", signal, other)
    set_excluded(caller=caller, signal_id=signal, fragment_ids=[id], is_excluded=True)
    archive.ask(signal)
    assert "string" in str(claude.requests) and "pawned" not in str(claude.requests)
    assert archive.ask(other)["metadata"]["sources"] == [id]


@pytest.mark.parametrize("rejected_mode", MODES)
def test_rejection_leaves_only_passages_in_both_modes(archive, cast, review, rejected_mode):
    before = {mode: archive.ask(cast.signal, mode) for mode in MODES}
    review(syntheses.reject_synthesis, before[rejected_mode])
    assert "sitting" not in json.dumps(archive.stored(before[rejected_mode]))
    assert all(archive.stored(response)["stale"] for response in before.values())
    archive.fragment("She tossed a coin.", cast.signal)

    for mode in MODES:
        response = archive.ask(cast.signal, mode)
        text = join_texts(response["sections"])
        assert response["metadata"]["fallback_reason"] == "rejected"
        assert "3am" in text and "coin" in text and "marked as differing" not in text
        assert not response["sections"].get("conditions")
    with pytest.raises(Conflict, match="Exclude a recollection"):
        review(syntheses.reject_synthesis, response)


def test_rejection_blocks_model_until_regeneration(archive, cast, claude, review):
    draft = make_valid_draft(cast, "ask_score")
    claude.set_responses(make_message_response(draft))
    rejected = archive.ask(cast.signal)
    review(syntheses.reject_synthesis, rejected)
    assert {archive.ask(cast.signal, mode)["metadata"]["engine"] for mode in MODES} == {"quotes"}
    assert len(claude.requests) == 1

    assert review(syntheses.regenerate_synthesis, rejected).engine == "quotes"
    claude.set_responses(make_message_response(draft | {"signal_description": "Accounts differ."}))
    regenerated = review(syntheses.regenerate_synthesis, rejected)
    assert archive.ask(cast.signal)["metadata"]["synthesis_id"] == str(regenerated.pk)
    assert regenerated.engine == "claude"


def test_signal_content_has_only_a_current_approved_synthesis(archive, cast, review):
    signal, response = Signal.objects.get(), archive.ask(cast.signal)
    assert syntheses.load_signal_content(signal)[1] is None
    approved = review(syntheses.approve_synthesis, response)
    assert syntheses.load_signal_content(signal)[1] == approved
    review(syntheses.reject_synthesis, archive.ask(cast.signal, "ask_position"))
    assert syntheses.load_signal_content(signal)[1] is None


@pytest.mark.parametrize(
    "quotation", ["Before big decisions.", "I’d find her up at 3am sometimes, just sitting."]
)
def test_migration_excludes_fragment_of_rejected_quotation(archive, cast, monkeypatch, quotation):
    archive.ask(cast.signal)
    # As a withdrawal leaves it: only the digest remains.
    Synthesis.objects.update(review_state="rejected", sections={}, metadata={})
    digest = hashlib.sha256(f"“{normalize_quotation(quotation)}”".encode()).hexdigest()[:20]
    monkeypatch.setattr(Synthesis, "rejected_sentences", ["0" * 20, digest], raising=False)
    import_module("signals_app.migrations.0009_convert_rejections").convert_rejections(apps, None)
    assert [str(each) for each in Exclusion.objects.all()] == [cast.at_3am]


def test_rationale_is_hidden_from_read_key(archive, caller):
    link = {"signal_id": archive.signal("her money"), "rationale": "She pawned the ring."}
    id = archive.fragment("She managed.", link)
    assert read_fragment(caller, id).links[0].rationale == link["rationale"]
    assert read_fragment(replace(caller, scopes=frozenset({"read"})), id).links[0].rationale == ""
