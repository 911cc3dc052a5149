from rest_framework.request import Request

from core.accounts import Caller, get_record
from core.http.api import Router
from core.http.pagination import paginate_by_cursor, paginate_by_offset
from core.schemas import Page, PageQuery
from interrogation_app import statements
from interrogation_app.schemas import requests
from interrogation_app.schemas.responses import (
    AdditionResponse,
    QuestionResponse,
    SessionResponse,
    StatementResponse,
    StepResponse,
)
from interrogation_app.services import answers, contradictions, contributions, ratings, sessions
from interrogation_app.services.interviews import load_interview
from interrogation_app.services.results import list_sessions as sessions_of

router = Router()


@router.post("api/interrogate")
def interrogate(caller: Caller, body: requests.InterrogateRequest) -> StepResponse:
    """Start a session on an epic, or resume one."""
    result = sessions.advance_session(caller=caller, **body.model_dump())
    return StepResponse.model_validate(result)


@router.get("api/sessions")
def list_sessions(
    caller: Caller, request: Request, query: requests.SessionQuery
) -> Page[SessionResponse]:
    queryset = sessions_of(caller.account).filter(**query.model_dump(include={"epic_id", "status"}))
    return paginate_by_cursor(request, query, queryset, SessionResponse.model_validate)


@router.get("api/sessions/<str:id>")
def read_session(caller: Caller, id: str) -> SessionResponse:
    return SessionResponse.model_validate(get_record(sessions_of(caller.account), id))


@router.post("api/sessions/<str:id>/answers")
def submit_answers(caller: Caller, id: str, body: requests.AnswersRequest) -> StepResponse:
    """Answer questions. The next round starts once this one is answered."""
    fields = body.model_dump()
    fields["answers"] = [answers.AnswerInput(**answer) for answer in fields["answers"]]
    result = answers.submit_answers(caller=caller, session_id=id, **fields)
    return StepResponse.model_validate(result)


@router.get("api/sessions/<str:id>/statements")
def list_statements(
    caller: Caller, request: Request, id: str, query: PageQuery
) -> Page[StatementResponse]:
    """List each sentence of the epic and of the answers, and each chosen option."""
    interview = load_interview(sessions.get_session(caller.account, id))
    items = statements.list_statements(interview)
    return paginate_by_offset(request, query, items, StatementResponse.model_validate)


@router.post("api/sessions/<str:id>/statements", status=201)
def add_statement(caller: Caller, id: str, body: requests.StatementCreate) -> AdditionResponse:
    """Volunteer a statement, or correct the kind or wording of one."""
    result = contributions.add_statement(caller=caller, session_id=id, **body.model_dump())
    return AdditionResponse.model_validate(result)


@router.post("api/sessions/<str:id>/questions", status=201)
def add_question(caller: Caller, id: str, body: requests.QuestionCreate) -> AdditionResponse:
    """Add a question to the current round."""
    result = contributions.add_question(caller=caller, session_id=id, **body.model_dump())
    return AdditionResponse.model_validate(result)


@router.post("api/sessions/<str:id>/abandon")
def abandon_session(caller: Caller, id: str) -> SessionResponse:
    return SessionResponse.model_validate(sessions.abandon_session(caller=caller, session_id=id))


@router.post("api/sessions/<str:id>/contradictions/<str:contradiction_id>/resolve")
def resolve_contradiction(
    caller: Caller, id: str, contradiction_id: str, body: requests.ResolutionRequest
) -> StepResponse:
    result = contradictions.resolve_contradiction(
        caller=caller, session_id=id, contradiction_id=contradiction_id, **body.model_dump()
    )
    return StepResponse.model_validate(result)


@router.post("api/questions/<str:id>/rating")
def rate_question(caller: Caller, id: str, body: requests.RatingRequest) -> QuestionResponse:
    question = ratings.record_rating(caller=caller, question_id=id, useful=body.useful)
    return QuestionResponse.model_validate(question)
