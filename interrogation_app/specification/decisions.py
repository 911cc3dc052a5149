"""Decisions stored in the memory: extraction, questions about conflicts, and erasure."""

import hashlib
import re
from collections.abc import Collection, Iterator
from typing import Any

from interrogation_app.epics import roles
from interrogation_app.interview import Interview, QuestionDraft, QuestionFrame
from interrogation_app.specification.document import Specification, Traced
from interrogation_app.validation import Statement
from interrogation_app.validation.findings import quote

ERASED = "[erased]"
NEW_HOLDS = "The new statement holds, and the earlier decision does not apply here."
BOTH_HOLD = "Both hold: they do not conflict."
# A shorter truncated excerpt does not identify its quotation, and is not redacted.
MIN_EXCERPT_LENGTH = 12
_NOT_CHOSEN = re.compile(r"(?:considered|rejected|of the|^) ?options\b|\balternatives\b", re.I)


def iter_decisions(spec: Specification) -> Iterator[tuple[str, Traced]]:
    """Yield each decision with a key that is stable across versions."""
    requirement_texts = {requirement.text for requirement in spec.requirements}
    yield from ((requirement.id, requirement) for requirement in spec.requirements)
    for label, items in (("", spec.constraints), ("Out of scope: ", spec.out_of_scope)):
        for item in (item for item in items if item.text not in requirement_texts):
            has_label = label.lower().rstrip(": ") in item.text.lower()
            text = item.text if has_label else label + item.text
            key = hashlib.sha256(text.encode()).hexdigest()[:12]
            yield key, item.model_copy(update={"text": text})


def is_decided(heading: str) -> bool:
    """Return False for the background and the rejected options of a design record."""
    title, *sections = heading.split(" > ")
    return not any(
        roles.classify_heading(each) in ("problem", "aside") or _NOT_CHOSEN.search(each)
        for each in sections or [title]
    )


def build_conflict_question(
    node_id: str, decision: str, source: str, statement: Statement
) -> QuestionDraft:
    """`decision` is the first option, so that choosing it makes it a requirement."""
    digest = hashlib.sha256(decision.encode()).hexdigest()[:12]
    key = f"memory.conflict#{node_id}/{digest}/{statement.id}"
    context = f" (asked {quote(statement.question, 160)})" if statement.question else ""
    return QuestionDraft(
        key=key,
        text=f"The memory holds “{decision}” ({source}), but {statement.speaker} says "
        f"{quote(statement.answer)}{context}. Which holds?",
        context="Building both would undo a decision that is on record.",
        type="clarification",
        priority="critical",
        audience="both",
        frame=QuestionFrame(key, "Whether an earlier decision still holds", contests=statement.id),
        options=(decision, NEW_HOLDS, BOTH_HOLD),
        source="memory",
        generated_from=None if statement.in_document else statement.id.partition(".")[0],
    )


def is_new_conflict(interview: Interview, question: QuestionDraft) -> bool:
    """A decision is queried once, unless that question became moot or was answered BOTH_HOLD."""
    return not any(
        e.question.key == question.key
        or e in interview.open
        or (e.answer_text and e.answer_text != BOTH_HOLD)
        for e in interview.exchanges
        if e.question.key.rpartition("/")[0] == question.key.rpartition("/")[0]
    )


def remove_quotations(value: Any, quotations: Collection[str], ids: Collection[str]) -> Any:
    """Return the JSON `value` without `quotations`, and without list items that refer to `ids`."""
    if isinstance(value, str):
        for each in quotations:
            value = _redact_text(value, each.rstrip(". "))
        return value
    if isinstance(value, list):
        return [remove_quotations(v, quotations, ids) for v in value if not _has_reference(v, ids)]
    if isinstance(value, dict):
        return {name: remove_quotations(item, quotations, ids) for name, item in value.items()}
    return value


def erase_from_document(
    document: dict[str, Any], quotations: Collection[str], ids: set[str]
) -> dict[str, Any]:
    """Return a stored specification without `quotations` and the items that cite one of `ids`."""
    lost_ids = {item["id"] for item in document["requirements"] if _has_reference(item, ids)}
    if ids and document.get("engine", "local") != "local":
        # A draft may paraphrase a quotation, in its texts and so in the messages about them.
        summaries = document["summarySources"].items()
        names = [name for name, sources in summaries if _has_reference({"sources": sources}, ids)]
        document = document | dict.fromkeys(names, ERASED) | {"draftIssues": []}
    return dict(remove_quotations(document, quotations, ids | lost_ids))


def _has_reference(item: object, ids: Collection[str]) -> bool:
    """Search nested objects and `sources`. The items of other lists are removed one by one."""
    if isinstance(item, dict):
        return any(_has_reference(each, ids) for each in (*item.values(), *item.get("sources", ())))
    return isinstance(item, str) and item in ids


def _redact_text(text: str, quotation: str) -> str:
    """Redact `quotation` in `text`, whole or truncated by an ellipsis."""
    if not quotation:
        return text
    text = re.sub(re.escape(quotation), ERASED, text, flags=re.I)
    for match in reversed([*re.finditer(re.escape(quotation[:MIN_EXCERPT_LENGTH]), text, re.I)]):
        start = match.start()
        end = text.find("…", start, start + len(quotation))
        if end > 0 and quotation.lower().startswith(text[start:end].rstrip().lower()):
            text = f"{text[:start]}{ERASED}{text[end:]}"
    return text
