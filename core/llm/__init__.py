"""The language model client, for Claude, an OpenAI-compatible server or an MCP host."""

from core.llm.cache import clear_account
from core.llm.failures import Failure, Reason
from core.llm.model import LanguageModel, get_language_model
from core.llm.prompts import Prompt, format_data_block
from core.llm.providers import Engine, is_configured

__all__ = [
    "Engine",
    "Failure",
    "LanguageModel",
    "Prompt",
    "Reason",
    "clear_account",
    "format_data_block",
    "get_language_model",
    "is_configured",
]
