"""The closed sets that records and rules share. The models import it, so it imports no rules."""

from typing import Literal

QuestionType = Literal[
    "scope",
    "constraint",
    "success",
    "technical",
    "risk",
    "clarification",
    "stakeholder",
    "timeline",
]
Priority = Literal["critical", "important", "nice-to-have"]
Audience = Literal["pm", "dev", "both"]
Origin = Literal["template", "llm", "follow-up", "challenge", "added", "volunteered", "memory"]
# Where in the specification a volunteered statement belongs.
StatementKind = Literal[
    "requirement", "constraint", "out-of-scope", "success", "risk", "assumption", "goal", "problem"
]
Aggressiveness = Literal["low", "medium", "high"]
Format = Literal["markdown", "json", "yaml", "speckit", "openspec", "kiro"]
Severity = Literal["potential", "likely", "definite"]
Resolution = Literal["keep_first", "keep_second", "not_a_conflict"]

SEVERITIES: tuple[Severity, ...] = ("potential", "likely", "definite")
