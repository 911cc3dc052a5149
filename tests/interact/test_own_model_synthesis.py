import pytest
from django.db import connection

from core.llm import tokens
from core.models import CachedReply
from signals_app.services.syntheses import regenerate_synthesis
from tests.interact.test_claude_synthesis import MODES, make_valid_draft, replace_path
from tests.support.openai_mock import (
    extract_data_block,
    get_prompt_text,
    make_completion_response,
    make_openai_error_response,
)


def get_provenance(response):
    return response["metadata"]["engine"], response["metadata"].get("fallback_reason")


@pytest.mark.parametrize("mode", MODES)
def test_reply_is_checked_repaired_and_named_custom(archive, cast, own_model, claude, mode):
    good = make_valid_draft(cast, mode)
    field = "signal_description" if mode == "ask_score" else "functional_consequence"
    own_model.set_responses(
        make_completion_response(replace_path(good, field, 'She said "never again".')),
        make_completion_response({"items": []}),
    )
    assert get_provenance(archive.ask(cast.signal, mode)) == ("custom", None)
    assert extract_data_block(own_model.requests[1], "failed_items")[0]["path"] == field
    assert claude.requests == []


def test_without_a_server_asking_for_it_does_not_reach_claude(archive, cast, claude):
    assert get_provenance(archive.ask(cast.signal, engine="custom")) == ("quotes", "not_configured")
    assert claude.requests == []


def test_regenerating_its_synthesis_does_not_reach_claude(
    archive, cast, own_model, claude, settings, caller, curator
):
    own_model.set_responses(make_completion_response(make_valid_draft(cast, "ask_score")))
    written = archive.ask(cast.signal)["metadata"]["synthesis_id"]
    settings.LLM_URL = ""
    again = regenerate_synthesis(caller=caller, synthesis_id=written, reviewer=curator, note="")
    assert (again.engine, claude.requests) == ("quotes", [])


def test_small_context_holds_the_dissenting_accounts_first(archive, own_model, settings):
    settings.LLM_CONTEXT = 4096
    own_model.set_responses(make_openai_error_response(401, "No."))
    signal = archive.signal("his boat")
    for n in range(25):
        archive.fragment(f"He was at the harbour by dawn, checking rope {n}. " * 4, signal)
    against = {"signal_id": signal, "link_type": "complicates"}
    dissent = {archive.fragment(f"In winter {n} he stayed in bed.", against) for n in range(3)}

    archive.ask(signal)
    [request] = own_model.requests
    sent = [fragment["id"] for fragment in extract_data_block(request, "fragments")]
    assert set(sent[:3]) == dissent and 3 < len(sent) < 28
    assert tokens.estimate_token_count(get_prompt_text(request)) + request["max_tokens"] <= 4096

    for n in range(15):
        archive.fragment(f"He sold boat {n} and never went down again. " * 4, against)
    assert get_provenance(archive.ask(signal)) == ("quotes", "prompt_too_long")
    assert len(own_model.requests) == 1


@pytest.mark.django_db(transaction=True)
def test_reply_in_flight_during_a_withdrawal_is_not_cached(archive, cast, own_model):
    def withdrawn_meanwhile(request):
        archive.client.delete(f"/api/fragments/{cast.friend}")
        connection.close()
        return make_completion_response(make_valid_draft(cast, "ask_position"))(request)

    own_model.set_responses(withdrawn_meanwhile, make_openai_error_response(401, "No."))
    assert "She asked me" not in str(archive.ask(cast.signal, "ask_position"))
    assert not CachedReply.objects.exists()
