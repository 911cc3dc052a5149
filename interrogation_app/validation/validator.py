"""The local validator: exact checks, and the local models that are available."""

from collections.abc import Sequence

from core.nlp.claims import Claim
from core.nlp.contradictions import generate_pairs
from interrogation_app.choices import Aggressiveness
from interrogation_app.validation import claims, completeness, contradictions, follow_ups, vagueness
from interrogation_app.validation.contradictions import GradedConflict
from interrogation_app.validation.findings import (
    REPORTED,
    Issue,
    MayDiffer,
    Statement,
    Validation,
    Verdict,
    quote,
)
from interrogation_app.validation.local_models import Embed, Models

MAX_NON_ANSWER_LENGTH = 60
MAX_EMBEDDED_LENGTH = 600


def is_vague(text: str) -> bool:
    """Return whether a line of a document is vague. No model is loaded."""
    return vagueness.score_vagueness(Statement("", text, in_document=True), None).is_vague


def compute_verdict(
    new: Sequence[Statement],
    earlier: Sequence[Statement],
    aggressiveness: Aggressiveness,
    models: Models,
    may_differ: MayDiffer | None = None,
) -> Verdict:
    """Validate each of `new`, and compare it with `earlier` and the preceding ones of `new`."""
    statements = [*earlier, *new]
    sources = [extract_asserted_claims(statement) for statement in statements]
    pairs = generate_pairs(sources, models.embed_claims(sources), start_index=len(earlier))
    if may_differ:
        pairs = (
            p
            for p in pairs
            if not may_differ(statements[p.first_index], statements[p.second_index])
        )
    conflicts, notices = contradictions.find_conflicts(
        sorted(pairs, key=contradictions.compute_priority, reverse=True),
        statements,
        models,
        contradictions.build_budget(new, models.has_time),
    )
    internal_conflicts = {
        each.pair.first_index: each
        for each in conflicts
        if each.pair.first_index == each.pair.second_index and each.severity != "potential"
    }
    reported = contradictions.build_contradictions(conflicts, statements)
    return Verdict(
        [
            _validate_statement(statement, internal_conflicts.get(index), models.embed)
            for index, statement in enumerate(new, len(earlier))
        ],
        [each for each in reported if each.severity in REPORTED[aggressiveness]],
        evidence=models.evidence,
        notices=(*claims.describe_truncation(new), *notices),
    )


def extract_asserted_claims(statement: Statement) -> Sequence[Claim]:
    """Return no claims for a non-answer ("decide later"), whose question would be compared."""
    is_short = len(statement.answer) <= MAX_NON_ANSWER_LENGTH
    is_empty = is_short and vagueness.score_vagueness(statement, None).says_nothing
    return () if is_empty else claims.extract_answer_claims(statement)


def _validate_statement(
    statement: Statement, internal_conflict: GradedConflict | None, embed: Embed | None
) -> Validation:
    # A line of a document is vague only if it has a listed phrase, so it needs no embedding.
    embed = None if statement.in_document else embed
    question = claims.extract_question_sentence(statement.question)
    vectors = embed([statement.answer[:MAX_EMBEDDED_LENGTH], question]) if embed else None
    result = vagueness.score_vagueness(statement, None if vectors is None else vectors[0])
    issues: list[tuple[Issue, str]] = []
    if result.is_vague:
        description = follow_ups.describe_vagueness(result.signs)
        follow_up = follow_ups.build_vague_follow_up(statement, result.signs)
        issues.append(
            (Issue("vague", description, "high" if result.score > 0.8 else "medium"), follow_up)
        )
        if question or result.says_nothing:
            issues.append(
                (Issue("incomplete", "It leaves the question open.", "medium"), follow_up)
            )
    elif question and not completeness.is_relevant(statement, vectors):
        issue = Issue("incomplete", "It does not answer what was asked.", "high")
        issues.append((issue, follow_ups.build_incomplete_follow_up(statement)))
    if internal_conflict:
        one, other = (
            quote(claim.text, 120)
            for claim in (internal_conflict.pair.first, internal_conflict.pair.second)
        )
        issue = Issue(
            "incoherent",
            f"It says {one} and also {other} {internal_conflict.reason}".strip(),
            "high",
        )
        issues.append((issue, follow_ups.build_incoherent_follow_up(statement)))
    types = {issue.type for issue, _ in issues}
    return Validation(
        answer_id=statement.id,
        is_vague=result.is_vague,
        is_complete="incomplete" not in types,
        is_coherent="incoherent" not in types,
        vagueness_score=round(result.score, 2),
        issues=tuple(issue for issue, _ in issues),
        suggested_follow_up=issues[0][1] if issues else None,
    )
