"""Storing a session's system model, and building the response of `/system` from it."""

from collections.abc import Collection

from interrogation_app.interview import Interview
from interrogation_app.models import Session
from interrogation_app.questions.system_model import (
    ExtractedElement,
    Extraction,
    StoredModel,
    filter_elements,
)
from interrogation_app.schemas.responses import SystemModelResponse
from interrogation_app.statements import list_current_statements

NO_MODEL_NOTICE = (
    "A language model extracts the system model when a round is written, and none has done so for "
    "this session. Configure one (for example, set ANTHROPIC_API_KEY) and start the next round."
)


def store_system_model(session: Session, interview: Interview, update: StoredModel) -> None:
    """Merge `update` into the locked `session`, and drop the elements whose statements are gone."""
    if stored := session.system_model | update:
        stored["elements"] = [e.model_dump() for e in _load_elements(stored, interview)]
        session.system_model = stored
        session.save(update_fields=["system_model"])


def erase_elements(session: Session, answer_ids: Collection[str]) -> None:
    """Delete the stored elements that cite one of `answer_ids`."""
    if elements := session.system_model.get("elements"):
        kept = [e for e in elements if e["statement_id"].partition(".")[0] not in answer_ids]
        names = {element["name"].casefold() for element in kept}
        session.system_model["elements"] = [
            e if e["owner"].casefold() in names else e | {"owner": ""} for e in kept
        ]
        session.save(update_fields=["system_model"])


def build_system_response(session: Session, interview: Interview) -> SystemModelResponse:
    statements = {statement.id: statement for statement in list_current_statements(interview)}
    stored: StoredModel = session.system_model
    elements = _load_elements(stored, interview)

    def list_elements(kind: str, owner: str | None = None) -> list[dict[str, object]]:
        return [
            describe_element(element)
            for element in elements
            if element.kind == kind and owner in (None, element.owner.casefold())
        ]

    def describe_element(element: ExtractedElement) -> dict[str, object]:
        statement, name = statements[element.statement_id], element.name.casefold()
        is_thing = element.kind == "thing"
        return element.model_dump() | {
            "quote": statement.text,
            "line": statement.line.number if statement.line else None,
            "answer_id": None if statement.line else statement.source_id,
            "actor": element.owner or None,
            "fields": list_elements("field", name) if is_thing else [],
            "states": list_elements("state", name) if is_thing else [],
        }

    kinds = "actor", "thing", "action", "event", "outside_system"
    return SystemModelResponse.model_validate(
        {f"{kind}s": list_elements(kind) for kind in kinds}
        | {
            "engine": stored.get("engine", "local"),
            "fallback_reason": stored.get("fallback_reason") or None,
            "notices": [] if "engine" in stored else [NO_MODEL_NOTICE],
        }
    )


def _load_elements(stored: StoredModel, interview: Interview) -> list[ExtractedElement]:
    elements = Extraction.model_validate({"elements": stored.get("elements", [])}).elements
    return filter_elements(elements, list_current_statements(interview))
