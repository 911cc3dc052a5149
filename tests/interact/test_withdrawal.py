import itertools
import json
import re

import pytest
from django.core import serializers

from core.models import CachedReply
from signals_app.models import FragmentVersion, Synthesis
from signals_app.services import interaction
from signals_app.services.syntheses import approve_synthesis, reject_synthesis
from tests.support.claude import make_error_response, make_message_response

WAYS_OUT = {
    "private": lambda api, path: api.patch(path, {"status": "private"}),
    "pending": lambda api, path: api.patch(path, {"status": "pending"}),
    "deleted": lambda api, path: api.delete(path),
}


def dump_derived_data():
    return serializers.serialize("json", [*Synthesis.objects.all(), *CachedReply.objects.all()])


def cache_a_reply(account, signal):
    CachedReply.objects.create(account=account, topic=f"signal:{signal}", reply="just sitting")


@pytest.mark.parametrize("status", ["pending", "private"])
def test_an_unpublished_fragment_reaches_no_prompt_count_or_reply(archive, cast, claude, status):
    claude.set_responses(make_error_response(401))
    link = {"signal_id": cast.signal, "link_type": "complicates"}
    hidden = archive.fragment("She hid the zeppelin.", link, cast.signal, status=status)
    reply = archive.ask(cast.signal, query="what she hid")
    seen = json.dumps([reply, claude.requests, archive.list("signals/emerging")])
    assert "just sitting" in json.dumps(claude.requests)
    assert "zeppelin" not in seen and hidden not in seen
    assert reply["metadata"]["link_stats"]["complicates"] == 1
    assert archive.list("signals")[0]["fragment_count"] == 4


@pytest.mark.parametrize("way", WAYS_OUT)
def test_withdrawn_words_leave_every_synthesis_and_the_cache(
    api, archive, caller, curator, cast, way
):
    replies = [archive.ask(cast.signal, "ask_position"), archive.ask(cast.signal, query="sitting")]
    first = replies[0]["metadata"]["synthesis_id"]
    approve_synthesis(caller=caller, synthesis_id=first, reviewer=curator, note="'sitting' is apt")
    cache_a_reply(caller.account, cast.signal)
    other = archive.signal("her laugh")
    archive.fragment("She roared.", other)
    unrelated = archive.ask(other)

    WAYS_OUT[way](api, f"/api/fragments/{cast.at_3am}")

    for words in ("sitting", "3am", "big decisions", cast.at_3am):
        assert words not in dump_derived_data()
    for reply in replies:
        stored = archive.stored(reply)
        assert stored["withdrawn"]
        assert stored["sections"].keys() == reply["sections"].keys()
    assert archive.stored(unrelated)["sections"] == unrelated["sections"]
    assert "sitting" not in json.dumps(archive.ask(cast.signal))


@pytest.mark.parametrize("history", ["edited", "unlinked", "merged"])
def test_withdrawal_reaches_what_was_written_before_a_change(api, archive, account, cast, history):
    path = f"/api/fragments/{cast.at_3am}"
    archive.ask(cast.signal)
    cache_a_reply(account, cast.signal)
    if history == "merged":
        api.post(f"/api/signals/{cast.signal}/merge", {"into": archive.signal("choices")})
    else:
        api.patch(path, {"content": "She slept."} if history == "edited" else {"links": []})
    assert "sitting" in dump_derived_data()
    api.delete(path)
    assert "sitting" not in dump_derived_data()
    assert not FragmentVersion.objects.exists()


def test_a_fragment_published_again_gives_a_whole_synthesis(api, archive, cast):
    before = archive.ask(cast.signal)
    for status in ("private", "published"):
        api.patch(f"/api/fragments/{cast.at_3am}", {"status": status})
    assert archive.ask(cast.signal)["sections"] == before["sections"]


@pytest.fixture
def by_claude(archive, claude):
    """A signal of one fragment, and a synthesis of it that Claude wrote and that is cached."""
    signal = archive.signal("her laugh")
    fragment = archive.fragment("She roared at puns.", signal)
    quoted = {"fragment_id": fragment, "quotation": "roared at puns"}
    register = {
        "name": "wordplay",
        "description": "One account has her laughing at wordplay.",
        "supporting_fragment_ids": [fragment],
        "support": quoted,
    }
    reply = {
        "signal_description": "She is remembered laughing at wordplay.",
        "registers": [register],
        "conditions": [],
        "non_resolution_clause": "This is left as it was told.",
        "support": {"signal_description": quoted, "non_resolution_clause": quoted},
    }
    claude.set_responses(make_message_response(reply))
    served = archive.ask(signal)
    assert (served["metadata"]["engine"], CachedReply.objects.count()) == ("claude", 1)
    return signal, fragment, served["metadata"]["synthesis_id"]


def test_claudes_paraphrase_goes_with_the_words_it_was_made_from(api, by_claude):
    _, fragment, _ = by_claude
    api.delete(f"/api/fragments/{fragment}")
    assert "wordplay" not in dump_derived_data() and "puns" not in dump_derived_data()


def test_claude_cannot_bring_back_what_staff_rejected(archive, caller, curator, by_claude):
    signal, _, synthesis_id = by_claude
    reject_synthesis(caller=caller, synthesis_id=synthesis_id, reviewer=curator, note="Glib.")
    again = archive.ask(signal)
    assert again["metadata"]["fallback_reason"] == "rejected"
    assert "wordplay" not in json.dumps(again)


@pytest.mark.parametrize("mode", ["ask_score", "ask_position"])
def test_a_sampled_synthesis_holds_no_word_that_withdrawal_would_miss(archive, load, mode):
    codes = [f"zq{a}{b}x" for a, b in itertools.product("abcdefghijklmno", repeat=2)]
    things = itertools.cycle(["sang hymns", "baked bread", "drove fast", "grew roses", "read late"])
    load("content,signal\n" + "".join(f"She {next(things)} at {code}.,days\n" for code in codes))
    stored = archive.stored(archive.ask(archive.list("signals")[0]["id"], mode))
    fragments = archive.list("fragments", limit=500)
    used = "".join(f["content"] for f in fragments if f["id"] in stored["fragment_versions"])
    held = re.findall(r"zq..x", json.dumps(stored))
    assert held and stored["metadata"]["omitted_fragment_ids"]
    assert [code for code in held if code not in used] == []


@pytest.fixture
def inject_concurrent_action(monkeypatch, account, cast):
    """Runs an action while a synthesis is being written, before Claude's reply is cached."""

    def inject_concurrent_action(action):
        compose = interaction.compose

        def run_with_action(**request):
            monkeypatch.setattr(interaction, "compose", compose)
            action()
            cache_a_reply(account, cast.signal)
            return compose(**request)

        monkeypatch.setattr(interaction, "compose", run_with_action)

    return inject_concurrent_action


@pytest.mark.parametrize("way", WAYS_OUT)
def test_a_withdrawal_during_the_writing_wins(api, archive, cast, inject_concurrent_action, way):
    inject_concurrent_action(lambda: WAYS_OUT[way](api, f"/api/fragments/{cast.at_3am}"))
    reply = archive.ask(cast.signal)
    assert set(reply["metadata"]["sources"]) == set(cast.ids) - {cast.at_3am}
    assert "sitting" not in json.dumps(reply) + dump_derived_data()


def test_an_edit_during_the_writing_makes_it_stale(api, archive, cast, inject_concurrent_action):
    inject_concurrent_action(lambda: api.patch(f"/api/fragments/{cast.friend}", {"year": 1990}))
    assert archive.stored(archive.ask(cast.signal))["stale"]


def test_a_signal_deleted_during_the_writing_leaves_nothing(api, cast, inject_concurrent_action):
    inject_concurrent_action(lambda: api.delete(f"/api/signals/{cast.signal}"))
    reply = api.post("/api/interact", {"signal_id": cast.signal, "mode": "ask_score"})
    assert (reply.status_code, json.loads(dump_derived_data())) == (404, [])
