"""The only module that imports `openai`."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

import openai
from openai.types.chat import ChatCompletion

from core.llm import calls, context_length, tokens
from core.llm.calls import CallResult
from core.llm.failures import Failure, Reason
from core.llm.prompts import Prompt, extract_json

# Without bounds a small model often never ends a string or a list. llama.cpp refuses 2,000.
MAX_STRING_LENGTH = 1000
MAX_LIST_LENGTH = 30
FINISH_REASONS: dict[str, Reason] = {"length": "truncated", "content_filter": "refusal"}


def send_prompts(
    requests: Sequence[tuple[str, Prompt[Any]]],
    *,
    key: str,
    url: str,
    context: int,
    effort: str,
    timeout: float,
) -> list[CallResult]:
    async def send_all() -> list[CallResult]:
        async with _create_client(key, url, timeout) as client:
            attempts = (partial(_send_request, client, *each, context, effort) for each in requests)
            return await calls.run_concurrently(attempts, timeout)

    return asyncio.run(send_all())


def fetch_context_length(model: str, *, key: str, url: str, timeout: float) -> int | None:
    """Return the context length that the server reports for `model` within `timeout` seconds."""
    bodies: dict[str, object] = {}

    async def fetch_body(client: openai.AsyncOpenAI, path: str) -> None:
        with suppress(openai.OpenAIError, TimeoutError, *calls.RESPONSE_PARSE_ERRORS):
            async with asyncio.timeout(timeout):
                bodies[path] = await client.get(path, cast_to=object)

    async def fetch_all() -> None:
        async with _create_client(key, url.removesuffix("/v1"), timeout) as client:
            await asyncio.gather(*(fetch_body(client, path) for path in context_length.PARSERS))

    asyncio.run(fetch_all())
    return context_length.parse_context_length(bodies, model)


def _create_client(key: str, url: str, timeout: float) -> openai.AsyncOpenAI:
    # Given none, the SDK would send this server the environment's credentials for OpenAI.
    omitted_headers: Any = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.Omit())
    return openai.AsyncOpenAI(
        api_key=key or "none",
        base_url=url,
        default_headers=omitted_headers | {"Authorization": f"Bearer {key or 'none'}"},
        # A proxy in the environment must not see requests to a private address.
        http_client=openai.DefaultAsyncHttpxClient(trust_env=not _is_local(url)),
        max_retries=0,
        timeout=timeout,
    )


def _is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ip_address(host).is_private
    return host == "localhost"


async def _send_request(
    client: openai.AsyncOpenAI, model: str, prompt: Prompt[Any], context: int, effort: Any
) -> CallResult:
    schema = _add_schema_bounds(prompt.schema.model_json_schema(), prompt)
    system = prompt.system_with_schema
    try:
        completion = await client.chat.completions.create(
            model=model,
            messages=[
                {"role": "system", "content": system},
                {"role": "user", "content": prompt.user},
            ],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": prompt.schema.__name__, "schema": schema, "strict": True},
            },
            # vLLM refuses a limit that passes the context, and the prompt's size is an estimate.
            max_tokens=min(prompt.max_tokens, max(context // 8, context - prompt.size * 9 // 8)),
            temperature=0,
            reasoning_effort=effort or openai.omit,
        )
        return _parse_response(completion, system + prompt.user)
    except openai.APITimeoutError:
        return CallResult(Failure("timeout"))
    except openai.APIConnectionError:
        return calls.UNREACHABLE
    except openai.APIStatusError as error:
        result = calls.classify_http_error(
            error.status_code, error.response.headers, error.response.text
        )
        # Servers reject `reasoning_effort` with 400, 422 or 500, and not always by name.
        if effort and result.outcome in (Failure("bad_request"), Failure("provider_error")):
            return await _send_request(client, model, prompt, context, None)
        return result
    except (openai.OpenAIError, *calls.RESPONSE_PARSE_ERRORS):
        return CallResult(Failure("malformed_reply"))


def _add_schema_bounds(
    schema: dict[str, Any], prompt: Prompt[Any], name: str = ""
) -> dict[str, Any]:
    """Return `schema` with no additional properties, and with bounded strings and arrays."""
    schema = dict(schema)
    for group in schema.keys() & {"properties", "$defs"}:
        schema[group] = {
            key: _add_schema_bounds(part, prompt, key) for key, part in schema[group].items()
        }
    match schema.get("type"):
        case "object":
            return schema | {"additionalProperties": False, "required": list(schema["properties"])}
        case "array":
            items = _add_schema_bounds(schema["items"], prompt, name)
            min_items, max_items = prompt.counts.get(name, (0, MAX_LIST_LENGTH))
            return {"minItems": min_items, "maxItems": max_items} | schema | {"items": items}
        case "string" if prompt.choices.get(name):
            return schema | {"enum": list(prompt.choices[name])}
        case "string" if "enum" not in schema:
            return schema | {"maxLength": min(schema.get("maxLength", 10**9), MAX_STRING_LENGTH)}
    return schema


def _parse_response(completion: ChatCompletion, prompt_text: str) -> CallResult:
    usage, choice = completion.usage, completion.choices[0]
    input_tokens = calls.clamp_token_count(usage.prompt_tokens if usage else 0)
    token_counts = input_tokens, calls.clamp_token_count(usage.completion_tokens if usage else 0)
    if tokens.is_truncated(prompt_text, input_tokens):
        estimate = tokens.estimate_token_count(prompt_text)
        message = f"Counted {input_tokens:,} tokens, of about {estimate:,}."
        return CallResult(Failure("prompt_cut", message=message), *token_counts)
    if choice.message.refusal:
        return CallResult(Failure("refusal"), *token_counts)
    if choice.finish_reason in FINISH_REASONS:
        return CallResult(Failure(FINISH_REASONS[choice.finish_reason]), *token_counts)
    # LM Studio returns some reasoning models' structured output in `reasoning_content`.
    text = (choice.message.content or "").strip() or getattr(
        choice.message, "reasoning_content", ""
    )
    return CallResult(extract_json(text or ""), *token_counts)
