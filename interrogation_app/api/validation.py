from core.accounts import Caller
from core.http.api import Router
from interrogation_app.schemas.requests import ValidateRequest
from interrogation_app.schemas.responses import ValidateResponse
from interrogation_app.services import validation
from interrogation_app.validation import Statement

router = Router(scope="read")


@router.post("api/validate")
def validate_statements(caller: Caller, body: ValidateRequest) -> ValidateResponse:
    """Validate statements that belong to no session. Their ids are their indexes."""
    statements = [
        Statement(str(index), **statement.model_dump())
        for index, statement in enumerate(body.statements)
    ]
    verdict = validation.validate_statements(
        caller=caller, new=statements, aggressiveness=body.aggressiveness
    )
    return ValidateResponse.model_validate(verdict)
