"""The context length of an OpenAI-compatible server. That API has no field for it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from core.llm.calls import RESPONSE_PARSE_ERRORS

# Ollama's smallest default. It truncates a longer prompt without an error.
DEFAULT_CONTEXT_LENGTH = 4096

# By path from the server's root: the context lengths that its JSON response gives for a model.
# These are the lengths allocated to a loaded model, not the maximum that the model supports.
PARSERS: dict[str, Callable[[Any, str], list[Any]]] = {
    # Ollama
    "/api/ps": lambda body, model: [
        entry["context_length"]
        for entry in body["models"]
        if entry["name"].casefold() in (model.casefold(), f"{model.casefold()}:latest")
    ],
    # LM Studio
    "/api/v0/models": lambda body, model: [
        entry["loaded_context_length"] for entry in body["data"] if entry["id"] == model
    ],
    # llama.cpp
    "/props": lambda body, model: [body["default_generation_settings"]["n_ctx"]],
    # vLLM
    "/v1/models": lambda body, model: [
        entry["max_model_len"] for entry in body["data"] if entry["id"] == model
    ],
}


def parse_context_length(bodies: dict[str, object], model: str) -> int | None:
    """Return the smallest context length for `model` in `bodies`, which is keyed by path."""
    lengths = []
    for path, body in bodies.items():
        with suppress(*RESPONSE_PARSE_ERRORS):
            lengths += PARSERS[path](body, model)
    return min((length for length in lengths if type(length) is int and length > 0), default=None)
