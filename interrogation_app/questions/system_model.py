"""The system model: elements that a language model extracts, each verified against a statement."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Literal, TypedDict

from pydantic import BaseModel, BeforeValidator

from core.nlp.verification import (
    Citation,
    DraftItem,
    Issue,
    Source,
    VerificationPolicy,
    verify_draft,
)
from interrogation_app import text_utils
from interrogation_app.interview import Interview
from interrogation_app.statements import Statement, list_statements

MAX_ELEMENT_COUNT, MAX_NAME_LENGTH = 60, 120

# Some models change the case of an enum value.
LOWER_CASE = BeforeValidator(lambda value: str(value).lower())
ElementKind = Literal["actor", "thing", "field", "state", "action", "event", "outside_system"]


class ExtractedElement(BaseModel):
    kind: Annotated[ElementKind, LOWER_CASE]
    name: str
    owner: str
    statement_id: str
    is_main: bool
    missing: list[Annotated[Literal["actor", "trigger", "outcome"], LOWER_CASE]]


class Extraction(BaseModel):
    elements: list[ExtractedElement]


class StoredModel(TypedDict, total=False):
    """The value of `Session.system_model`. Quotes are not stored, but read from the statements."""

    engine: str
    fallback_reason: str
    elements: list[object]


def list_source_statements(interview: Interview) -> list[Statement]:
    """Return the current statements, including those that the validator has not yet judged."""
    unjudged_ids = {exchange.answer.id for exchange in interview.unjudged if exchange.answer}
    return [
        statement
        for statement in list_statements(interview)
        if statement.status == "current"
        if statement.is_accepted or statement.source_id in unjudged_ids
    ]


def verify_elements(
    extraction: Extraction, statements: Sequence[Statement]
) -> list[ExtractedElement]:
    """Return the elements that their statements support, with indexes replaced by statement IDs.

    The words of `name` must occur in the cited statement or its question. An `owner` that is not
    itself a verified element is cleared.
    """
    sources = {str(i): Source(str(i), s.text, s.question) for i, s in enumerate(statements)}

    def check_name(item: DraftItem) -> Iterator[Issue]:
        source = sources.get(item.citations[0].source_id, Source("", ""))
        stems = text_utils.extract_content_words(item.text)
        known_stems = text_utils.extract_content_words(f"{source.text} {source.context}")
        if not stems or not stems <= known_stems or len(item.text) > MAX_NAME_LENGTH:
            yield Issue(item.path, "unsupported_name", f"{item.text!r} is not in its statement.")

    elements = extraction.elements[:MAX_ELEMENT_COUNT]
    items = [
        DraftItem(f"elements.{i}", e.name, (Citation(e.statement_id),), is_heading=True)
        for i, e in enumerate(elements)
    ]
    policy = VerificationPolicy(use_nli=False, is_strict=True, check_item=check_name)
    results = verify_draft(items, sources.values(), policy).items
    verified = [
        element.model_copy(update={"statement_id": statements[int(element.statement_id)].id})
        for element, result in zip(elements, results, strict=True)
        if not result.has_failed
    ]
    return filter_elements(verified, statements)


def filter_elements(
    elements: Iterable[ExtractedElement], statements: Iterable[Statement]
) -> list[ExtractedElement]:
    """Return the distinct elements that cite one of `statements`, without dangling owners."""
    ids = {statement.id for statement in statements}
    distinct = {(e.kind, e.name, e.owner): e for e in elements if e.statement_id in ids}
    names = {element.name.casefold() for element in distinct.values()}
    return [
        element if element.owner.casefold() in names else element.model_copy(update={"owner": ""})
        for element in distinct.values()
    ]
