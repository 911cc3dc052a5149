"""Failure reasons of model calls, and the operator's remedy for each."""

from dataclasses import dataclass, field
from typing import Literal

Reason = Literal[
    "account_opted_out",
    "rate_limited",
    "busy",
    "timeout",
    "unreachable",
    "authentication_failed",
    "no_credit",
    "unknown_model",
    "prompt_too_long",
    "prompt_cut",
    "bad_request",
    "provider_rate_limited",
    "overloaded",
    "provider_error",
    "refusal",
    "truncated",
    "malformed_reply",
]

# These persist until a setting changes, so the admin's home page counts them.
PERSISTENT_REASONS: tuple[Reason, ...] = (
    "unreachable",
    "authentication_failed",
    "no_credit",
    "unknown_model",
    "prompt_too_long",
    "prompt_cut",
    "bad_request",
)

_ADVICE = {
    "timeout": "The request timed out. Raise SOUNDINGS_LLM_TIMEOUT, or use a faster model.",
    "unreachable": "The server could not be reached. Check the network and ANTHROPIC_BASE_URL.",
    "authentication_failed": "The key was refused. Check ANTHROPIC_API_KEY.",
    "no_credit": "The provider's account has no credit left. Add some, or raise its spend limit.",
    "unknown_model": "There is no model of this name. Check SOUNDINGS_GENERATION_MODEL and "
    "SOUNDINGS_VALIDATION_MODEL.",
    "prompt_too_long": "The prompt is too long for this model. Choose one with a larger context.",
    "bad_request": "The request was refused. `soundings check_model` shows the server's message.",
    "provider_rate_limited": "The provider's rate limit was reached. Lower SOUNDINGS_LLM_RATE.",
    "overloaded": "The server is overloaded, or still loading its model. Try again shortly.",
    "provider_error": "The server failed. `soundings check_model` shows its message.",
    "refusal": "The model declined to answer.",
    "truncated": "The response exceeded max_tokens.",
    "malformed_reply": "The response does not match the JSON schema.",
}
_CONTEXT_SIZE_ADVICE = "Raise the server's context length, and SOUNDINGS_LLM_CONTEXT to match"
_CUSTOM_ADVICE = _ADVICE | {
    "unreachable": "The server could not be reached. Start it, or correct SOUNDINGS_LLM_URL.",
    "authentication_failed": "The key was refused. Check SOUNDINGS_LLM_KEY.",
    "unknown_model": "The server has no such model or address. Check SOUNDINGS_LLM_MODEL, and "
    "that SOUNDINGS_LLM_URL ends in /v1.",
    "prompt_too_long": f"The prompt is too long. {_CONTEXT_SIZE_ADVICE}.",
    "prompt_cut": f"The server read only part of the prompt. {_CONTEXT_SIZE_ADVICE} "
    "(in Ollama, with OLLAMA_CONTEXT_LENGTH).",
    "truncated": f"The response was truncated. {_CONTEXT_SIZE_ADVICE}, or use a larger model.",
    "malformed_reply": "The response does not match the JSON schema. Check that "
    "SOUNDINGS_LLM_URL is the server's API and that it obeys JSON schemas, or use a larger model.",
}


@dataclass(frozen=True)
class Failure:
    """A failed call. `reason` is returned to the client as the fallback reason."""

    reason: Reason
    status: int | None = field(default=None, compare=False)
    # The server's error message. It may repeat the prompt, so it is neither stored nor logged.
    message: str = field(default="", compare=False, repr=False)


def get_advice(engine: str, reason: str) -> str:
    return (_CUSTOM_ADVICE if engine == "custom" else _ADVICE).get(reason, "")
