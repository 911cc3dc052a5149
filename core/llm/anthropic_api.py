"""The only module that imports `anthropic`."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Any

import anthropic
from anthropic.types import Message

from core.llm import calls
from core.llm.calls import CallResult
from core.llm.failures import Failure, Reason
from core.llm.prompts import Prompt

STOP_REASONS: dict[str | None, Reason] = {
    "refusal": "refusal",
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
}


def send_prompts(
    requests: Sequence[tuple[str, Prompt[Any]]], *, key: str, url: str, effort: str, timeout: float
) -> list[CallResult]:
    async def send_all() -> list[CallResult]:
        async with anthropic.AsyncAnthropic(
            api_key=key, base_url=url or None, max_retries=0, timeout=timeout
        ) as client:
            attempts = (partial(_send_request, client, *each, effort) for each in requests)
            return await calls.run_concurrently(attempts, timeout)

    return asyncio.run(send_all())


async def _send_request(
    client: anthropic.AsyncAnthropic, model: str, prompt: Prompt[Any], effort: str | None
) -> CallResult:
    schema = anthropic.transform_schema(prompt.schema)
    output_config: Any = {"format": {"type": "json_schema", "schema": schema}}
    try:
        # Not `parse()`, which ignores the stop reason and so accepts some failed responses.
        message = await client.messages.create(
            model=model,
            max_tokens=prompt.max_tokens,
            system=[
                {"type": "text", "text": prompt.system, "cache_control": {"type": "ephemeral"}}
            ],
            messages=[{"role": "user", "content": prompt.user}],
            output_config=output_config | {"effort": effort} if effort else output_config,
        )
        return _parse_response(message)
    except anthropic.APITimeoutError:
        return CallResult(Failure("timeout"))
    except anthropic.APIConnectionError:
        return calls.UNREACHABLE
    except anthropic.APIStatusError as error:
        # Older models reject the `effort` parameter with status 400.
        if effort and error.status_code == 400 and "effort" in error.response.text.lower():
            return await _send_request(client, model, prompt, None)
        return calls.classify_http_error(
            error.status_code, error.response.headers, error.response.text
        )
    except (anthropic.AnthropicError, *calls.RESPONSE_PARSE_ERRORS):
        return CallResult(Failure("malformed_reply"))


def _parse_response(message: Message) -> CallResult:
    usage = message.usage
    cached_tokens = (usage.cache_read_input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
    token_counts = (
        calls.clamp_token_count(usage.input_tokens + cached_tokens),
        calls.clamp_token_count(usage.output_tokens),
    )
    if message.stop_reason != "end_turn":
        return CallResult(
            Failure(STOP_REASONS.get(message.stop_reason, "malformed_reply")), *token_counts
        )
    return CallResult("".join(b.text for b in message.content if b.type == "text"), *token_counts)
