import io

import pytest
from django.core.management import CommandError, call_command

from core.llm import Failure, get_language_model, tokens
from core.llm.probes import ProbeResult
from core.models import AccountPolicy, ClaudeCall
from tests.llm.test_claude import Word, make_prompt
from tests.support.claude import FAILURES, MockResponse, make_message_response
from tests.support.forms import extract_form_data
from tests.support.openai_mock import (
    extract_data_block,
    get_prompt_text,
    make_completion_response,
    make_openai_error_response,
    make_validation_response,
)

TIDE = {"word": "tide"}


@pytest.mark.parametrize(
    "text", ['{"word": "tide"}', '<think>{hm}</think>\n```json\n{"word": "tide"}\n```']
)
def test_request_has_bounded_schema_and_no_openai_key(caller, own_model, monkeypatch, text):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai-alone")
    own_model.set_responses(make_completion_response(text))
    assert get_language_model(caller).ask(make_prompt()) == Word(**TIDE)
    [request] = own_model.requests
    schema = request["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["word"]["maxLength"] < 2000
    assert '"word"' in request["messages"][0]["content"]
    assert request["authorization"] == "Bearer none"
    assert ClaudeCall.objects.values_list("engine", "model").get() == ("custom", "our-model")


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        *(FAILURES[name] for name in ("HTML", "not a message", "401", "429", "trickle")),
        (MockResponse('{"choices": []}'), "malformed_reply"),
        (make_completion_response("I would say tide."), "malformed_reply"),
        (make_completion_response('{"word": "ti', "length"), "truncated"),
        (make_completion_response("", "content_filter"), "refusal"),
        (make_completion_response(TIDE, reads_at_most=5), "prompt_cut"),
        (make_openai_error_response(404, "model 'our-model' not found"), "unknown_model"),
        (
            make_openai_error_response(400, "This model's maximum context length is 4096 tokens."),
            "prompt_too_long",
        ),
        (make_openai_error_response(503, "Loading model"), "overloaded"),
    ],
)
def test_failure_maps_to_reason_without_claude_fallback(
    caller, own_model, claude, settings, response, reason
):
    settings.LLM_TIMEOUT = 1 if reason == "timeout" else 30
    own_model.set_responses(response)
    assert (get_language_model(caller).ask(make_prompt()), claude.requests) == (Failure(reason), [])


def test_private_address_bypasses_proxy(caller, own_model, claude, monkeypatch):
    monkeypatch.setenv("http_proxy", claude.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    own_model.set_responses(make_completion_response(TIDE))
    assert (get_language_model(caller).ask(make_prompt()), claude.requests) == (Word(**TIDE), [])


def test_is_truncated_detects_power_of_two_token_count():
    text = "She sat up at night before big decisions. " * 250
    assert [tokens.is_truncated(text, count) for count in (0, 1000, 2050, 2100, 2500)] == [
        *(False, True, True, False, False)
    ]


def test_claude_requires_explicit_engine_and_has_separate_cache(caller, own_model, claude):
    own_model.set_responses(make_completion_response(TIDE))
    claude.set_responses(make_message_response({"word": "ebb"}))
    words = [
        get_language_model(caller, engine).ask(make_prompt()).word
        for engine in (None, "claude", "custom")
    ]
    assert (words, len(own_model.requests)) == (["tide", "ebb", "tide"], 1)


def test_opt_out_holds_until_server_url_is_allowed(caller, own_model, claude, root, settings):
    AccountPolicy.objects.create(account=caller.account, allow_claude=False)
    own_model.set_responses(make_completion_response(TIDE))
    assert get_language_model(caller).ask(make_prompt()) == Failure("account_opted_out")

    page = f"/admin/auth/user/{caller.account.pk}/change/"
    saved = root.post(page, extract_form_data(root.get(page)) | {"policy-0-allow_custom": "on"})
    assert saved.status_code == 302
    assert get_language_model(caller).ask(make_prompt()) == Word(**TIDE)
    assert get_language_model(caller, "claude").ask(make_prompt()) == Failure("account_opted_out")
    settings.LLM_URL = f"{own_model.url}/another"
    assert get_language_model(caller).ask(make_prompt()) == Failure("account_opted_out")
    assert "policy-0-allow_custom" not in extract_form_data(root.get(page))


def test_a_prompt_that_cannot_fit_is_not_sent(caller, own_model):
    assert get_language_model(caller).ask(make_prompt("word " * 7000)) == Failure("prompt_too_long")
    assert own_model.requests == []


def test_statements_are_batched_to_fit_context(api, own_model, settings):
    settings.LLM_CONTEXT = 4096
    own_model.set_responses(make_validation_response)
    statements = [{"answer": f"Clerks file form {n} by noon. " * 12} for n in range(30)]
    response = api.post("/api/validate", {"statements": statements}).json()
    assert (response["engine"], len(response["validationResults"])) == ("custom", 30)
    assert "SOUNDINGS_LLM_CONTEXT" in response["notices"][0]
    for request in own_model.requests:
        assert tokens.estimate_token_count(get_prompt_text(request)) + request["max_tokens"] <= 4096
    assert (
        sum(bool(extract_data_block(r, "earlier")) for r in own_model.requests)
        == len(own_model.requests) - 1
    )


def test_long_epic_is_truncated_to_fit_context(api, own_model, settings):
    settings.LLM_CONTEXT = 4096
    own_model.set_responses(make_completion_response({"questions": []}))
    stories = (f"As a clerk, I want to file form {n}, so that it is kept." for n in range(250))
    epic = api.post("/api/epics", {"content": "\n".join(stories)}).json()
    assert api.post("/api/interrogate", {"epicId": epic["id"]}).json()["engine"] == "custom"
    (request,) = (request for request in own_model.requests if "<epic>" in str(request))
    assert "file form 1," in extract_data_block(request, "epic")["text"]


def run_check_model():
    out = io.StringIO()
    with pytest.raises(CommandError) as failure:
        call_command("check_model", stdout=out)
    return out.getvalue() + str(failure.value)


def test_check_model_reports_outcomes_and_advice(own_model):
    def response(request):
        return (
            make_validation_response(request)
            if "<new>" in get_prompt_text(request)
            else make_openai_error_response(404, "no such model")
        )

    own_model.set_responses(response)
    output = run_check_model()
    assert "Interrogation: judging answers (our-model): works." in output
    assert "Check SOUNDINGS_LLM_MODEL" in output and "no such model" in output
    assert f"{len(own_model.requests) - 1} of {len(own_model.requests)} jobs failed" in output


def test_check_model_reports_slow_model(monkeypatch, own_model):
    slow = ProbeResult("passed", seconds=1000)
    monkeypatch.setattr("core.management.commands.check_model.probe_provider", lambda *_: slow)
    output = run_check_model()
    assert "works, but too slowly" in output and "SOUNDINGS_LLM_TIMEOUT to 2000" in output


def test_check_model_reports_missing_configuration():
    assert "No language model is set up" in run_check_model()
