"""An account's epics, sessions and specifications as files, in the shapes that the API sends."""

import json
from pathlib import Path

from django.contrib.auth.models import User

from core.schemas import JsonObject, dump_response
from interrogation_app.schemas.responses import EpicDetail, SessionResponse
from interrogation_app.services.epics import list_epics
from interrogation_app.services.results import list_sessions
from interrogation_app.services.specifications import list_specifications, serialize_specification


def write_account(account: User, directory: Path) -> None:
    """Each epic is also a Markdown file of its own, which `interrogate` reads."""
    for kind in ("epics", "sessions", "specifications"):
        (directory / kind).mkdir(parents=True, exist_ok=True)
    for epic in list_epics(account).iterator(50):
        (directory / "epics" / f"{epic.pk}.md").write_bytes(epic.content.encode())
        _write(directory / "epics", dump_response(EpicDetail.model_validate(epic)))
    for session in list_sessions(account).iterator(50):
        _write(directory / "sessions", dump_response(SessionResponse.model_validate(session)))
    for specification in list_specifications(account).iterator(50):
        _write(directory / "specifications", serialize_specification(specification))


def _write(directory: Path, record: JsonObject) -> None:
    text = json.dumps(record, ensure_ascii=False, indent=1)
    (directory / f"{record['id']}.json").write_text(text, encoding="utf-8")
