"""Provider-independent call handling: consent, caching, rate limits, timeout and usage records."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from pydantic import BaseModel

from core.accounts import Caller
from core.database import release_connection
from core.errors import RateLimited
from core.http import rate_limits
from core.limits import MAX_CONCURRENT_LLM_REQUESTS
from core.llm import cache, providers, tokens
from core.llm.calls import CallResult
from core.llm.failures import Failure, get_advice
from core.llm.prompts import Prompt
from core.models import AccountPolicy, ClaudeCall
from core.observability import metrics

log = logging.getLogger("soundings.llm")

_request_semaphore = threading.BoundedSemaphore(MAX_CONCURRENT_LLM_REQUESTS)


def get_language_model(caller: Caller, engine: str | None = None) -> LanguageModel | None:
    """Return the model for `engine` (None for the default), or None if it is not configured."""
    provider = providers.get_configured_provider(engine)
    return LanguageModel(caller, provider) if provider else None


class LanguageModel:
    """One request's use of a model. All its calls share SOUNDINGS_LLM_TIMEOUT."""

    def __init__(self, caller: Caller, provider: providers.Provider) -> None:
        self.caller, self.provider = caller, provider
        self.engine = provider.engine
        self.remaining_seconds = settings.LLM_TIMEOUT
        # Topics erased during this request. Its later responses for them are not cached.
        self._erased_topics: set[str] = set()

    def get_model_name(self, prompt: Prompt[Any]) -> str:
        return self.provider.get_model_name(prompt)

    def can_fit(self, prompt: Prompt[Any]) -> bool:
        return self.provider.count_remaining_tokens(prompt) >= 0

    def fit[Item](
        self, build: Callable[[list[Item]], Prompt[Any]], items: Sequence[Item], keep: int = 0
    ) -> list[Item]:
        """Return the first `keep` items, and each later one that fits the context."""
        if self.can_fit(build(list(items))):
            return list(items)
        selected = list(items[:keep])
        remaining_tokens, base_tokens = (
            self.provider.count_remaining_tokens(build(selected)),
            tokens.estimate_token_count(build([]).user),
        )
        for item in items[keep:]:
            if (
                cost := tokens.estimate_token_count(build([item]).user) - base_tokens + 1
            ) <= remaining_tokens:
                selected.append(item)
                remaining_tokens -= cost
        return selected

    def ask[T: BaseModel](self, prompt: Prompt[T]) -> T | Failure:
        return self.ask_all([prompt])[0]

    def ask_all(self, prompts: Sequence[Prompt[Any]]) -> list[Any]:
        """Send `prompts` concurrently, and return a validated response or `Failure` for each."""
        policy = AccountPolicy.objects.filter(account=self.caller.account).first()
        if policy and not self.provider.is_allowed_by(policy):
            return [Failure("account_opted_out")] * len(prompts)
        responses = [self._resolve_without_request(prompt) for prompt in prompts]
        pending = [p for p, response in zip(prompts, responses, strict=True) if response is None]
        new_responses = iter(self._call(pending) if pending else [])
        return [next(new_responses) if response is None else response for response in responses]

    def _resolve_without_request[T: BaseModel](self, prompt: Prompt[T]) -> T | Failure | None:
        if text := cache.get_response(
            self.caller.account, self.provider.get_cache_identity(prompt), prompt
        ):
            return prompt.parse_response(text)
        if not self.provider.can_accept(prompt):
            return self._record(prompt, CallResult(Failure("prompt_too_long")))
        if self.remaining_seconds <= 0:
            return Failure("timeout")
        try:
            if self.provider.is_rated:
                rate_limits.enforce_rate_limit("claude", self.caller.actor, settings.LLM_RATE)
        except RateLimited:
            return Failure("rate_limited")
        return None

    def _call(self, prompts: list[Prompt[Any]]) -> list[Any]:
        _assert_no_transaction()
        if not _request_semaphore.acquire(blocking=False):
            return [Failure("busy")] * len(prompts)
        reservations: list[cache.Reservation] = []
        try:
            try:
                reservations += (
                    cache.reserve_entry(self.caller.account, prompt) for prompt in prompts
                )
                results = self._send_prompts(prompts)
            finally:
                _request_semaphore.release()
            return [
                self._finalize_call(*each)
                for each in zip(prompts, results, reservations, strict=True)
            ]
        finally:
            for reservation in reservations:
                reservation.delete()

    def _send_prompts(self, prompts: list[Prompt[Any]]) -> list[CallResult]:
        release_connection()
        started = time.monotonic()
        results = self.provider.send(prompts, self.remaining_seconds)
        self.remaining_seconds -= time.monotonic() - started
        return results

    def _finalize_call[T: BaseModel](
        self, prompt: Prompt[T], result: CallResult, reservation: cache.Reservation
    ) -> T | Failure:
        response = self._record(prompt, result)
        if not reservation.exists() or not prompt.is_current():
            self._erased_topics.add(prompt.topic)
        is_current = prompt.topic not in self._erased_topics
        if is_current and not isinstance(response, Failure) and prompt.worth_keeping(response):
            model = self.provider.get_cache_identity(prompt)
            cache.store_response(
                self.caller.account, reservation, model, prompt, str(result.outcome)
            )
        return response

    def _record[T: BaseModel](self, prompt: Prompt[T], result: CallResult) -> T | Failure:
        response = result.parse_as(prompt)
        fields = {"engine": self.engine, "purpose": prompt.purpose, "outcome": "answered"}
        fields["model"] = self.get_model_name(prompt)[:100]
        if isinstance(response, Failure):
            fields["outcome"] = response.reason
            details = {
                "status": response.status,
                "advice": get_advice(self.engine, response.reason),
            }
            log.warning("model call failed", extra=fields | details)
        ClaudeCall.objects.create(
            account=self.caller.account,
            input_tokens=result.input_tokens,
            output_tokens=result.output_tokens,
            **fields,
        )
        metrics.CLAUDE_CALLS.labels(prompt.purpose, fields["outcome"]).inc()
        metrics.CLAUDE_TOKENS.labels("input").inc(result.input_tokens)
        metrics.CLAUDE_TOKENS.labels("output").inc(result.output_tokens)
        return response


def _assert_no_transaction() -> None:
    """A slow call must not hold locks. A durable block refuses to nest, except in a test's own."""
    if connection.in_atomic_block:
        try:
            with transaction.atomic(durable=True):
                pass
        except RuntimeError:
            raise RuntimeError("No model may be called inside a transaction.") from None
