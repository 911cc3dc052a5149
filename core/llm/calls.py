"""The deadline, retry policy and error classification of HTTP providers."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from pydantic import BaseModel

from core.llm.failures import Failure, Reason
from core.llm.prompts import Prompt

RETRY_DELAY_SECONDS = 0.5
MAX_TOKEN_COUNT = 10**9
STATUS_REASONS: dict[int, Reason] = {
    400: "bad_request",
    401: "authentication_failed",
    402: "no_credit",
    403: "authentication_failed",
    404: "unknown_model",
    413: "prompt_too_long",
    422: "bad_request",
    429: "provider_rate_limited",
    529: "overloaded",
}
# Several causes share a status, and differ only in the response body.
REASON_PATTERNS: dict[Reason, re.Pattern[str]] = {
    "no_credit": re.compile(r"credit balance|insufficient_quota|spend_limit"),
    "prompt_too_long": re.compile(r"prompt is too long|context[ _](size|length|window|limit)"),
    "overloaded": re.compile(r"loading model"),
}


@dataclass(frozen=True)
class CallResult:
    outcome: str | Failure
    input_tokens: int = 0
    output_tokens: int = 0
    # Seconds after which the same call may succeed.
    retry_in: float | None = None

    def parse_as[T: BaseModel](self, prompt: Prompt[T]) -> T | Failure:
        return (
            self.outcome
            if isinstance(self.outcome, Failure)
            else prompt.parse_response(self.outcome)
        )


Attempt = Callable[[], Awaitable[CallResult]]

UNREACHABLE = CallResult(Failure("unreachable"), retry_in=RETRY_DELAY_SECONDS)
# The SDKs do not validate a 200: HTML arrives as a `str`, and any field may be missing.
RESPONSE_PARSE_ERRORS = (
    ValueError,
    TypeError,
    AttributeError,
    LookupError,
    OverflowError,
    RecursionError,
)


def clamp_token_count(tokens: int | None) -> int:
    return min(max(0, int(tokens or 0)), MAX_TOKEN_COUNT)


def classify_http_error(status: int, headers: Mapping[str, str], body: str) -> CallResult:
    """Map an HTTP error response to a failure reason and a retry delay."""
    message = " ".join(body[:500].split())
    matched_reasons = (
        reason for reason, pattern in REASON_PATTERNS.items() if pattern.search(message.lower())
    )
    reason = next(matched_reasons, STATUS_REASONS.get(status, "provider_error"))
    is_retryable = reason in ("provider_rate_limited", "overloaded") or status >= 500
    return CallResult(
        Failure(reason, status, message),
        retry_in=_get_retry_delay(headers) if is_retryable else None,
    )


def _get_retry_delay(headers: Mapping[str, str]) -> float:
    retry_after = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return RETRY_DELAY_SECONDS


async def run_concurrently(attempts: Iterable[Attempt], timeout: float) -> list[CallResult]:
    """Run `attempts` concurrently, and cancel them after `timeout` seconds.

    An SDK's timeout applies to each read, so a slowly streamed response can exceed it.
    """
    deadline = asyncio.get_running_loop().time() + timeout
    return await asyncio.gather(*(_retry_until_deadline(deadline, attempt) for attempt in attempts))


async def _retry_until_deadline(deadline: float, attempt: Attempt) -> CallResult:
    result = CallResult(Failure("timeout"))
    # If a retry times out, report the preceding failure, which is more specific.
    with suppress(TimeoutError):
        async with asyncio.timeout_at(deadline):
            result = await attempt()
            for _ in range(2 if result.outcome == Failure("provider_rate_limited") else 1):
                remaining_seconds = deadline - asyncio.get_running_loop().time()
                if result.retry_in is None or result.retry_in >= remaining_seconds:
                    break
                await asyncio.sleep(result.retry_in)
                result = await attempt()
    return result
