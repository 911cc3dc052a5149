"""Against a real llama.cpp. Its model is too small to judge by: it only speaks the protocol."""

import os
import shutil
from dataclasses import replace

import httpx
import pytest

from core.hooks import iter_app_hooks
from core.llm import Failure, get_language_model, tokens
from core.models import ClaudeCall
from tests.llm.test_claude import Word, make_prompt

pytestmark = pytest.mark.llama

CONTEXT = 2048


@pytest.fixture(scope="module")
def url():
    if not shutil.which("llama-server") and not os.environ.get("CI"):
        pytest.skip("There is no llama-server on the PATH.")
    from benchmarks import llama

    options = ("--ctx-size", str(CONTEXT), "--parallel", "1", "--threads", "1", "--api-key", "ours")
    with llama.serve_model("SmolLM2-135M-Instruct", *options) as url:
        yield url


@pytest.fixture(autouse=True)
def own_server(settings, url):
    settings.LLM_URL, settings.LLM_KEY, settings.LLM_TIMEOUT = url, "ours", 240


def list_sample_prompts():
    return [each for app in iter_app_hooks() for each in app.get_sample_prompts().values()]


def test_response_matches_schema_and_tokens_are_recorded(caller):
    response = get_language_model(caller).ask(make_prompt(choices={"word": ["ebb", "flood"]}))
    assert response in (Word(word="ebb"), Word(word="flood"))
    call = ClaudeCall.objects.get()
    assert call.engine == "custom" and call.input_tokens > call.output_tokens > 0


def test_server_accepts_every_sample_schema(caller):
    prompts = [
        replace(each, system="", user="Begin.", max_tokens=2) for each in list_sample_prompts()
    ]
    assert get_language_model(caller).ask_all(prompts) == [Failure("truncated")] * len(prompts)


def test_token_estimates_bound_server_token_count(url):
    for text in (each.system_with_schema + each.user for each in list_sample_prompts()):
        counted = httpx.post(
            url.replace("/v1", "/tokenize"),
            json={"content": text},
            headers={"Authorization": "Bearer ours"},
            trust_env=False,
        ).json()["tokens"]
        assert len(counted) <= tokens.estimate_token_count(text)
        assert not tokens.is_truncated(text, len(counted))


def test_a_prompt_past_its_context_falls_back_to_the_local_engine(api, monkeypatch):
    # Overstate the context length, or the statements would be split into prompts that fit.
    monkeypatch.setattr(
        "core.llm.providers._fetch_context_length", lambda *args, **kwargs: 4 * CONTEXT
    )
    statements = [{"answer": f"Clerks file form {n} by noon. " * 30} for n in range(10)]
    response = api.post("/api/validate", {"statements": statements}).json()
    assert (response["engine"], response["fallbackReason"]) == ("local", "prompt_too_long")


def test_wrong_key_and_wrong_url_have_distinct_reasons(caller, settings, url):
    settings.LLM_URL = f"{url}/api"
    assert get_language_model(caller).ask(make_prompt()) == Failure("unknown_model")
    settings.LLM_URL, settings.LLM_KEY = url, "theirs"
    assert get_language_model(caller).ask(make_prompt()) == Failure("authentication_failed")
