"""The validator's input and result types."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from interrogation_app.choices import SEVERITIES, Severity

IssueType = Literal["vague", "incomplete", "incoherent"]

REPORTED: dict[str, tuple[Severity, ...]] = {
    "low": ("definite",),
    "medium": ("likely", "definite"),
    "high": SEVERITIES,
}
QUOTATION_LENGTH = 300


@dataclass(frozen=True)
class Statement:
    id: str
    answer: str
    question: str = ""
    question_type: str = ""
    speaker: str = ""
    # A line of an epic or of a requirements document, as opposed to a reply.
    in_document: bool = False


# Whether two statements are meant to differ, as two rows of a table of examples are.
MayDiffer = Callable[[Statement, Statement], bool]


@dataclass(frozen=True)
class Issue:
    type: IssueType
    description: str
    severity: Literal["low", "medium", "high"]


@dataclass(frozen=True)
class Validation:
    answer_id: str
    is_vague: bool
    is_complete: bool
    is_coherent: bool
    vagueness_score: float
    issues: tuple[Issue, ...] = ()
    suggested_follow_up: str | None = None


@dataclass(frozen=True)
class Contradiction:
    answer_id1: str
    answer_id2: str
    description: str
    severity: Severity
    # The last part of `description`.
    reason: str = ""

    @property
    def is_alarm(self) -> bool:
        return self.severity != "potential"

    @classmethod
    def from_statements(
        cls, first: Statement, second: Statement, severity: Severity, reason: str
    ) -> Contradiction:
        opening = _format_attribution(first, "One statement")
        both = f"{opening}, but {_format_attribution(second, 'another')}"
        # A person's name is left as they wrote it.
        both = both[0].upper() + both[1:] if first.in_document else both
        both += "" if both.endswith("”") and both[-2] in ".?!。？！" else "."
        return cls(first.id, second.id, f"{both} {reason}".strip(), severity, reason)


@dataclass(frozen=True)
class Verdict:
    validations: list[Validation]
    contradictions: list[Contradiction]
    engine: Literal["local", "claude", "custom", "host"] = "local"
    evidence: tuple[str, ...] = ()
    fallback_reason: str | None = None
    notices: tuple[str, ...] = ()


def quote(text: str, length: int = QUOTATION_LENGTH) -> str:
    text = text.strip()
    if len(text) > length:
        text = textwrap.wrap(text[: length + 1], length)[0] + "…"
    return f"“{text}”"


def _format_attribution(statement: Statement, unnamed: str) -> str:
    attribution = f"{statement.speaker or unnamed} says {quote(statement.answer)}"
    # "No." means nothing without its question; a full sentence is clearer without it.
    if statement.question and len(statement.answer.split(maxsplit=6)) <= 6:
        return f"{attribution} (asked {quote(statement.question, 160)})"
    return attribution
