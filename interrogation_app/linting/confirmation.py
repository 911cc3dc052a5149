"""Asking a language model to confirm the contradictions that the linter found."""

from collections.abc import Mapping
from importlib import resources

from django.conf import settings
from pydantic import BaseModel

from core.llm import Failure, Prompt, format_data_block
from core.llm.failures import get_advice
from core.llm.providers import Provider
from interrogation_app.linting.lint import Finding

MAX_STATEMENT_LENGTH = 2000
SYSTEM = resources.files("interrogation_app").joinpath("prompts/lint.v1.md").read_text("utf-8")


class Confirmation(BaseModel):
    reason: str
    is_contradiction: bool


def confirm_contradictions(
    provider: Provider, findings: Mapping[str, Finding]
) -> tuple[dict[str, Finding], list[str]]:
    """Return `findings` without the rejected contradictions, and an error if a call fails.

    After a failure, the rest are kept. The provider is called directly: there is no account.
    """
    kept, errors = dict(findings), []
    for fingerprint, finding in findings.items():
        if not finding.other:
            continue
        statements = [
            {"file": each.file, "text": each.text[:MAX_STATEMENT_LENGTH]}
            for each in (finding.other, finding)
        ]
        user = format_data_block("pair", {"statements": statements, "report": finding.message})
        prompt = Prompt("validation", "validation", SYSTEM, user, Confirmation, topic="lint")
        response = provider.send([prompt], settings.LLM_TIMEOUT)[0].parse_as(prompt)
        if isinstance(response, Failure):
            errors.append(
                f"Contradictions from {finding.file}:{finding.line} on are unconfirmed "
                f"({response.reason}). {get_advice(provider.engine, response.reason)}".strip()
            )
            break
        if not response.is_contradiction:
            del kept[fingerprint]
    return kept, errors
