"""A diagnostic call that bypasses accounts, the cache and rate limits."""

import time
from dataclasses import dataclass
from typing import Any

from core.llm.failures import Failure, get_advice
from core.llm.prompts import Prompt
from core.llm.providers import Provider


@dataclass(frozen=True)
class ProbeResult:
    # "passed", "checks_failed" or a fallback reason.
    outcome: str
    seconds: float = 0
    tokens: tuple[int, int] = (0, 0)
    advice: str = ""
    server_said: str = ""


def probe_provider(provider: Provider, prompt: Prompt[Any], timeout: float) -> ProbeResult:
    if not provider.can_accept(prompt):
        requirement = f"This small example needs a context of {prompt.size * 3 // 2:,} tokens."
        return ProbeResult(
            "prompt_too_long",
            advice=f"{requirement} {get_advice(provider.engine, 'prompt_too_long')}",
        )
    # With nothing to send, this only loads the SDK, which is no part of a call's time.
    provider.send([], timeout)
    started = time.monotonic()
    [result] = provider.send([prompt], timeout)
    usage = time.monotonic() - started, (result.input_tokens, result.output_tokens)
    response = result.parse_as(prompt)
    if isinstance(response, Failure):
        message = f"{response.status or ''} {response.message}".strip()
        return ProbeResult(
            response.reason, *usage, get_advice(provider.engine, response.reason), message
        )
    if prompt.worth_keeping(response):
        return ProbeResult("passed", *usage)
    advice = "The response matched the schema but failed verification. Try a larger model."
    return ProbeResult("checks_failed", *usage, advice)
