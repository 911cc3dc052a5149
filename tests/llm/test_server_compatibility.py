"""Mocks of Ollama, LM Studio and others, reached from the REST API through the real openai SDK."""

import io
import json
from contextlib import suppress

import pytest
from django.core.management import CommandError, call_command

from core.llm import tokens
from tests.support.claude import MockResponse
from tests.support.openai_mock import (
    get_prompt_text,
    make_openai_error_response,
    make_validation_response,
)

STATEMENTS = [{"answer": f"Clerks file form {number} by noon. " * 25} for number in range(30)]


def build_ollama_replies(length, name="our-model:latest"):
    models = [{"name": "other:latest", "context_length": 512}]
    models.append({"name": name, "context_length": length})
    return {"/api/ps": MockResponse(json.dumps({"models": models}))}


def build_lm_studio_replies(length):
    models = [{"id": "embedder", "state": "not-loaded", "max_context_length": 512}]
    models.append(
        {"id": "our-model", "max_context_length": 131072, "loaded_context_length": length}
    )
    # LM Studio answers an unknown path with 200.
    unknown = MockResponse('{"error": "Unexpected endpoint or method."}')
    return {"/api/v0/models": MockResponse(json.dumps({"data": models})), "/api/ps": unknown}


def validate(api, statements=STATEMENTS[:1]):
    return api.post("/api/validate", {"statements": statements}).json()


@pytest.mark.parametrize(
    ("replies", "setting", "expected"),
    [
        (build_ollama_replies(32768), 0, 32768),
        (build_ollama_replies(32768), 8192, 8192),
        (build_ollama_replies(4096), 8192, 4096),
        (build_ollama_replies(32768, name="our-model:70b"), 0, 4096),
        (build_ollama_replies("many"), 0, 4096),
        (build_lm_studio_replies(16384), 0, 16384),
        ({"/props": MockResponse('{"default_generation_settings": {"n_ctx": 6000}}')}, 0, 6000),
        (
            {"/v1/models": MockResponse('{"data": [{"id": "our-model", "max_model_len": 9000}]}')},
            0,
            9000,
        ),
        (
            {"/props": MockResponse("<html>"), "/api/ps": MockResponse(" " * 10_000, trickle=True)},
            0,
            4096,
        ),
        ({}, 8192, 8192),
    ],
)
def test_check_model_reports_context_length(own_model, settings, replies, setting, expected):
    own_model.get_replies, settings.LLM_CONTEXT = replies, setting
    own_model.set_responses(make_openai_error_response(401, "no"))
    output = io.StringIO()
    with suppress(CommandError):
        call_command("check_model", stdout=output)
    assert f"a context of {expected:,} tokens" in output.getvalue()


@pytest.mark.parametrize(
    ("replies", "length"),
    [({"/api/ps": MockResponse('{"models": []}')}, 4096), (build_ollama_replies(3000), 3000)],
    ids=["not loaded", "loaded"],
)
def test_prompts_fit_ollama_context_by_default(api, own_model, replies, length):
    own_model.get_replies = replies
    own_model.set_responses(make_validation_response)
    assert validate(api, STATEMENTS)["engine"] == "custom"
    for request in own_model.requests:
        assert (
            tokens.estimate_token_count(get_prompt_text(request)) + request["max_tokens"] <= length
        )


@pytest.mark.parametrize("is_content_empty", [True, False])
def test_reasoning_content_is_read_only_if_content_is_empty(api, own_model, is_content_empty):
    def respond(request):
        body = json.loads(make_validation_response(request).body)
        message = body["choices"][0]["message"]
        if is_content_empty:
            message |= {"content": "\n", "reasoning_content": message["content"]}
        else:
            message["reasoning_content"] = '{"validations": "draft"}'
        return MockResponse(json.dumps(body))

    own_model.set_responses(respond)
    assert validate(api)["engine"] == "custom"
    assert [request["reasoning_effort"] for request in own_model.requests] == ["low"]


@pytest.mark.parametrize(
    "rejection",
    [
        make_openai_error_response(400, '"our-model" does not support thinking'),
        make_openai_error_response(422, "Extra inputs are not permitted"),
        make_openai_error_response(500, 'think value "low" is not supported for this model'),
    ],
)
def test_request_is_repeated_without_rejected_reasoning_effort(api, own_model, rejection):
    own_model.set_responses(
        lambda body: rejection if "reasoning_effort" in body else make_validation_response(body)
    )
    assert validate(api)["engine"] == "custom"
    assert ["reasoning_effort" in request for request in own_model.requests] == [True, False]


def test_other_bad_request_is_reported_after_one_retry(api, own_model):
    own_model.set_responses(make_openai_error_response(400, "invalid schema"))
    assert (validate(api)["fallbackReason"], len(own_model.requests)) == ("bad_request", 2)
