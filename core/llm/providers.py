"""Providers, selected by the settings. Each SDK is slow to load, so it is imported on use."""

import time
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, Literal

from django.conf import settings

from core.database import release_connection
from core.llm.calls import CallResult
from core.llm.context_length import DEFAULT_CONTEXT_LENGTH
from core.llm.prompts import Prompt
from core.models import AccountPolicy
from core.operations import config_file

Engine = Literal["claude", "custom", "host"]

CURRENT_MODELS = {"sonnet": "claude-sonnet-5-6", "haiku": "claude-haiku-5-5"}
# Fractions of the context length. A fitted prompt can still grow a little, as for a repair.
TARGET_CONTEXT_FRACTION = 2 / 3
MAX_CONTEXT_FRACTION = 3 / 4
CONTEXT_CACHE_SECONDS = 30
CONTEXT_TIMEOUT_SECONDS = 2


class Provider:
    engine: Engine
    is_rated = True

    @cached_property
    def context(self) -> int | None:
        """The context length in tokens, or None if it exceeds any prompt that we build."""
        return None

    def get_model_name(self, prompt: Prompt[Any]) -> str:
        raise NotImplementedError

    def send(self, prompts: Sequence[Prompt[Any]], timeout: float) -> list[CallResult]:
        """Send `prompts` concurrently within `timeout` seconds, with no database access."""
        raise NotImplementedError

    def get_cache_identity(self, prompt: Prompt[Any]) -> str:
        """Return the model's identifier in cache keys."""
        return self.get_model_name(prompt)

    def is_allowed_by(self, policy: AccountPolicy) -> bool:
        return policy.allow_claude

    def count_remaining_tokens(self, prompt: Prompt[Any]) -> float:
        """Return the tokens that `prompt` may add while reserving context for the response."""
        return (
            self.context * TARGET_CONTEXT_FRACTION - prompt.size if self.context else float("inf")
        )

    def can_accept(self, prompt: Prompt[Any]) -> bool:
        return not self.context or prompt.size <= self.context * MAX_CONTEXT_FRACTION


class AnthropicProvider(Provider):
    engine = "claude"

    def __init__(self) -> None:
        self.file = config_file.load_config()
        self.key = settings.ANTHROPIC_API_KEY or (self.file.anthropic_api_key or "").strip()

    def get_model_name(self, prompt: Prompt[Any]) -> str:
        if prompt.role == "generation":
            name = settings.GENERATION_MODEL or self.file.models.generation
        else:
            name = settings.VALIDATION_MODEL or self.file.models.validation
        return CURRENT_MODELS.get(name.lower(), name)

    def send(self, prompts: Sequence[Prompt[Any]], timeout: float) -> list[CallResult]:
        from core.llm import anthropic_api

        return anthropic_api.send_prompts(
            [(self.get_model_name(prompt), prompt) for prompt in prompts],
            key=self.key,
            url=settings.ANTHROPIC_BASE_URL,
            effort="low" if settings.LLM_EFFORT == "none" else settings.LLM_EFFORT,
            timeout=timeout,
        )


class OpenAiCompatibleProvider(Provider):
    """Any server that speaks OpenAI's chat completions."""

    engine = "custom"

    def __init__(self) -> None:
        # A server with one model, such as llama.cpp's, takes any name.
        self.model = settings.LLM_MODEL or "default"

    @cached_property
    def context(self) -> int:
        """The smaller of the server's context length and SOUNDINGS_LLM_CONTEXT, where known."""
        period = int(time.monotonic() // CONTEXT_CACHE_SECONDS)
        reported = _fetch_context_length(settings.LLM_URL, self.model, period)
        return min(filter(None, [reported, settings.LLM_CONTEXT]), default=DEFAULT_CONTEXT_LENGTH)

    def get_model_name(self, prompt: Prompt[Any]) -> str:
        return self.model

    def get_cache_identity(self, prompt: Prompt[Any]) -> str:
        return f"{settings.LLM_URL} {self.get_model_name(prompt)}"

    def is_allowed_by(self, policy: AccountPolicy) -> bool:
        return policy.allow_claude or policy.allowed_server == settings.LLM_URL

    def send(self, prompts: Sequence[Prompt[Any]], timeout: float) -> list[CallResult]:
        from core.llm import openai_api

        return openai_api.send_prompts(
            [(self.get_model_name(prompt), prompt) for prompt in prompts],
            key=settings.LLM_KEY,
            url=settings.LLM_URL,
            context=self.context,
            effort=settings.LLM_EFFORT,
            timeout=timeout,
        )


@lru_cache(maxsize=1)
def _fetch_context_length(url: str, model: str, period: int) -> int | None:
    """`period` only expires the cached result: a server may reload a model with another length."""
    release_connection()
    from core.llm import openai_api

    timeout = min(CONTEXT_TIMEOUT_SECONDS, settings.LLM_TIMEOUT)
    return openai_api.fetch_context_length(model, key=settings.LLM_KEY, url=url, timeout=timeout)


def get_configured_provider(engine: str | None = None) -> Provider | None:
    """Return the provider for `engine`. With SOUNDINGS_LLM_URL set, the default is "custom"."""
    if settings.LLM_URL and engine in (None, "custom"):
        return OpenAiCompatibleProvider()
    if engine in (None, "claude") and (claude := AnthropicProvider()).key:
        return claude
    return None


def is_configured() -> bool:
    return get_configured_provider() is not None
