"""Batching statements for a language model, and converting its response to findings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from core.nlp.contradictions import generate_pairs
from interrogation_app.choices import Severity
from interrogation_app.validation.claims import extract_answer_claims
from interrogation_app.validation.contradictions import compute_priority
from interrogation_app.validation.findings import (
    Contradiction,
    Issue,
    IssueType,
    Statement,
    Validation,
)
from interrogation_app.validation.follow_ups import build_vague_follow_up

BATCH_SIZE = 20
MAX_BATCHES = 10
CONTEXT_SIZE = 80
# Characters shown of a new statement, and of one that is only there to be compared with.
NEW_LENGTH = 4000
CONTEXT_LENGTH = 600
MAX_MESSAGE_LENGTH = 500


class JudgedStatement(BaseModel):
    id: str
    is_vague: bool
    vagueness_score: float
    is_complete: bool
    is_coherent: bool
    problem: str
    follow_up: str


class JudgedPair(BaseModel):
    first_id: str
    second_id: str
    # Some models change the capitals of an enum's value.
    severity: Annotated[Severity, BeforeValidator(lambda value: str(value).lower())]
    reason: str


class Judgement(BaseModel):
    validations: list[JudgedStatement]
    contradictions: list[JudgedPair]


@dataclass(frozen=True)
class Batch:
    """One call's statements, under their positions, which are easier to copy than real ids."""

    new: dict[str, Statement]
    # The most related first, as a small model is shown only those that fit.
    context: dict[str, Statement]

    def serialize_statements(self) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        return _serialize_statements(self.context, CONTEXT_LENGTH), _serialize_statements(
            self.new, NEW_LENGTH
        )

    def is_complete(self, judgement: Judgement) -> bool:
        """Whether it judges each new statement once, and names no statement that was not shown."""
        known = self.new.keys() | self.context.keys()
        return sorted(v.id for v in judgement.validations) == sorted(self.new) and all(
            {pair.first_id, pair.second_id} <= known for pair in judgement.contradictions
        )

    def list_validations(self, judgement: Judgement) -> list[Validation]:
        judged = {each.id: each for each in judgement.validations}
        return [
            _build_validation(statement, judged[label]) for label, statement in self.new.items()
        ]

    def list_contradictions(self, judgement: Judgement) -> list[Contradiction]:
        known = self.context | self.new
        entries = {}
        for pair in judgement.contradictions:
            first, second = sorted((pair.first_id, pair.second_id), key=int)
            if first != second and second in self.new:
                entries[first, second] = Contradiction.from_statements(
                    known[first], known[second], pair.severity, pair.reason[:MAX_MESSAGE_LENGTH]
                )
        return list(entries.values())


def build_batches(
    new: Sequence[Statement], earlier: Sequence[Statement], size: int = BATCH_SIZE
) -> list[Batch]:
    """The first `BATCH_SIZE * MAX_BATCHES` new statements, each batch with what bears on it."""
    statements = [*earlier, *new[: BATCH_SIZE * MAX_BATCHES]]
    related = defaultdict(list)
    pairs = generate_pairs(
        [extract_answer_claims(each) for each in statements], None, start_index=len(earlier)
    )
    for pair in sorted(pairs, key=compute_priority, reverse=True):
        related[pair.second_index].append(pair.first_index)
    batches = []
    for start in range(len(earlier), len(statements), size):
        indices = range(start, min(start + size, len(statements)))
        context = _select_context([related[index] for index in indices], start)
        batches.append(
            Batch(
                *({str(index): statements[index] for index in part} for part in (indices, context))
            )
        )
    return batches


def _select_context(ranked: Sequence[Sequence[int]], start: int) -> list[int]:
    """Return indices below `start`: the most related first, then the most recent."""
    interleaved = [
        index
        for rank in zip_longest(*ranked)
        for index in rank
        if index is not None and index < start
    ]
    return list(dict.fromkeys([*interleaved, *reversed(range(start))]))[:CONTEXT_SIZE]


def _serialize_statements(statements: dict[str, Statement], length: int) -> list[dict[str, Any]]:
    return [
        {"id": label}
        | ({"question": s.question[:CONTEXT_LENGTH]} if s.question else {})
        | {"line" if s.in_document else "reply": s.answer[:length]}
        for label, s in sorted(statements.items(), key=lambda each: int(each[0]))
    ]


def _build_validation(statement: Statement, judged: JudgedStatement) -> Validation:
    checks: list[tuple[IssueType, bool, str]] = [
        ("vague", judged.is_vague, "It gives nothing to build or test."),
        ("incomplete", not judged.is_complete, "It does not answer what was asked."),
        ("incoherent", not judged.is_coherent, "It disagrees with itself."),
    ]
    problem = judged.problem.strip()[:MAX_MESSAGE_LENGTH]
    entries = [(kind, default) for kind, has_failed, default in checks if has_failed]
    issues = tuple(
        Issue(kind, problem if problem and index == 0 else default, "medium")
        for index, (kind, default) in enumerate(entries)
    )
    follow_up = judged.follow_up.strip()[:MAX_MESSAGE_LENGTH]
    return Validation(
        answer_id=statement.id,
        is_vague=judged.is_vague,
        is_complete=judged.is_complete,
        is_coherent=judged.is_coherent,
        vagueness_score=round(min(1.0, max(0.0, judged.vagueness_score)), 2),
        issues=issues,
        suggested_follow_up=(follow_up or build_vague_follow_up(statement, {})) if issues else None,
    )
