from datetime import datetime
from typing import Annotated, Literal

from pydantic import AliasGenerator, BeforeValidator, Field, computed_field
from pydantic.alias_generators import to_camel

from core.links.schemas import LinkResponse
from core.schemas import UNSET, ErrorResponse, JsonObject, ResponseModel, omit_if_none
from interrogation_app.choices import Audience, Origin, Priority, QuestionType, Severity
from interrogation_app.schemas.requests import SessionStatus, StakeholderRole
from interrogation_app.specification.document import DraftIssue
from interrogation_app.statements import Kind, Status


class CamelCaseResponse(
    ResponseModel, alias_generator=AliasGenerator(serialization_alias=to_camel)
):
    pass


class EpicSummary(CamelCaseResponse):
    title: str
    extracted_goals: list[str]
    extracted_constraints: list[str]
    extracted_acceptance_criteria: list[str]
    extracted_stakeholders: list[str]


class EpicResponse(EpicSummary):
    id: str
    content: str
    created_at: datetime
    updated_at: datetime


class EpicCreated(EpicResponse):
    notices: list[str] = Field(default=UNSET, description="Unreadable parts of an uploaded file.")


class EpicDetail(EpicResponse):
    codebase_context: JsonObject | None = omit_if_none()


class MemoryCitation(CamelCaseResponse):
    node_id: str
    quote: str
    source: str


class QuestionResponse(CamelCaseResponse):
    id: str
    question: str = Field(validation_alias="text")
    context: str = Field(description="Why it is asked.")
    type: QuestionType
    priority: Priority
    target_audience: Audience
    suggested_answers: list[str] = Field(description="Answer A for the first, B for the second.")
    source: Origin
    generated_from: str | None = omit_if_none("An answer's id.")
    confidence: float | None = omit_if_none()
    asked_by: str = Field(description="Who added it, if anyone did.")
    citations: list[MemoryCitation] = Field(description="What it quotes from the memory.")
    round: int
    is_open: bool
    useful: bool | None = omit_if_none()


class AnswerResponse(CamelCaseResponse):
    id: str
    question_id: str
    answer: str = Field(validation_alias="text")
    answered_by: str
    answered_at: datetime = Field(validation_alias="created_at")
    options: list[str] = Field(description="The chosen options.")
    addition: str = Field(description="The free text beside the options.")
    notes: str = Field(description="The reason, which is never a statement.")
    skipped: bool
    superseded: bool


class StatementResponse(CamelCaseResponse):
    id: str
    text: str
    question: str
    stated_by: str
    status: Status
    kind: Kind
    source_id: str = Field(description="The id of its answer or epic line.")
    is_accepted: bool = Field(description="False for chatter, and in an answer that fell short.")


class ValidationIssue(CamelCaseResponse):
    type: str
    description: str
    severity: Literal["low", "medium", "high"]


class AnswerValidation(CamelCaseResponse):
    answer_id: str
    is_vague: bool
    is_complete: bool
    is_coherent: bool
    vagueness_score: float
    issues: list[ValidationIssue]
    suggested_follow_up: str | None = omit_if_none()


class ContradictionResponse(CamelCaseResponse):
    id: str
    answer_id1: str = Field(
        validation_alias="first_id",
        description="An answer's id, or `epic-` and a digest for a line of the epic.",
    )
    answer_id2: str = Field(validation_alias="second_id")
    statement_id1: str = Field(validation_alias="first_statement_id")
    statement_id2: str = Field(validation_alias="second_statement_id")
    description: str
    severity: Severity
    resolved: Annotated[bool, BeforeValidator(bool)] = Field(validation_alias="resolution")
    resolution: str
    note: str


class StatementContradiction(CamelCaseResponse):
    answer_id1: str
    answer_id2: str
    description: str
    severity: Severity
    resolved: bool = False

    @computed_field  # type: ignore[prop-decorator]
    @property
    def id(self) -> str:
        return f"{self.answer_id1}-{self.answer_id2}"


class ClarityCredit(CamelCaseResponse):
    area: str
    points: int
    reason: str
    line: int | None = omit_if_none()
    question_id: str | None = omit_if_none()
    answer_id: str | None = omit_if_none()


class SessionState(CamelCaseResponse):
    status: SessionStatus
    round: int
    max_rounds: int
    clarity_score: int
    escape_threshold: int
    blockers: list[str]


class SessionResponse(SessionState):
    id: str
    epic_id: str
    questions: list[QuestionResponse]
    answers: list[AnswerResponse]
    contradictions: list[ContradictionResponse] = Field(validation_alias="listed_contradictions")
    clarity_breakdown: list[ClarityCredit] = Field(description="The points sum to the score.")
    completeness_score: int
    ready_for_spec: bool
    aggressiveness: str
    questions_per_round: int
    challenge_mode: bool
    use_memory: bool
    share_memory: bool
    created_at: datetime
    updated_at: datetime


class RoundStatistics(CamelCaseResponse):
    round: int
    questions_asked: int
    questions_answered: int
    clarity_delta: int


class SessionWarning(CamelCaseResponse):
    warning: str
    gaps: list[str]
    action: str
    severity: str


class EngineReport(CamelCaseResponse):
    engine: Literal["local", "claude", "custom", "host"]
    fallback_reason: str | None = omit_if_none()
    evidence: list[str] = Field(description="What the local validator used.")
    notices: list[str]


class ValidateResponse(EngineReport):
    validation_results: list[AnswerValidation] = Field(validation_alias="validations")
    contradictions: list[StatementContradiction]


class StepSummary[V: AnswerValidation](EngineReport):
    validation_results: list[V]
    contradictions: list[ContradictionResponse]
    next_questions: list[QuestionResponse]
    ready_for_spec: bool
    recommendations: list[str]
    round_summary: RoundStatistics
    warnings: list[SessionWarning]
    displaced: list[AnswerResponse] = Field(description="The answers that this step replaced.")


class StepResponse(StepSummary[AnswerValidation]):
    session: SessionResponse


class AdditionResponse(StepResponse):
    id: str = Field(description="The new question's id, or the statement's id as an answer.")


class RememberResponse(CamelCaseResponse):
    node_ids: list[str] = Field(description="One memory node per decision.")
    added: int
    superseded: int
    retired: int = Field(description="Decisions that this version no longer has.")
    unchanged: int


class NotReadyResponse(ErrorResponse):
    blockers: list[str]


class StakeholderLinkResponse(CamelCaseResponse, LinkResponse):
    role: StakeholderRole


# MCP tools. They omit the text that the agent has already sent or received.


class CreateEpicResult(EpicSummary):
    epic_id: str = Field(validation_alias="id")
    codebase: JsonObject = UNSET
    skipped: object = UNSET


class QuestionValidation(AnswerValidation):
    question_id: str


class StepResult(StepSummary[QuestionValidation], SessionState):
    session_id: str
    id: str | None = omit_if_none("The added question's or statement's id.")


class ExportedFile(CamelCaseResponse):
    path: str
    text: str


class ExportResult(CamelCaseResponse):
    spec_id: str
    version: int
    out_of_date: bool
    page: int
    pages: int
    files: list[ExportedFile]
    engine: str
    fallback_reason: str | None = omit_if_none()
    draft_issues: list[DraftIssue]


class StatementListResult(CamelCaseResponse):
    statements: list[StatementResponse]
    page: int
    pages: int


class SessionListItem(CamelCaseResponse):
    session_id: str = Field(validation_alias="id")
    title: str = Field(validation_alias="epic__title")
    status: SessionStatus
    clarity_score: int


class SessionListResult(CamelCaseResponse):
    sessions: list[SessionListItem]


class LintLocation(CamelCaseResponse):
    file: str
    line: int
    text: str
    page: int | None


class LintFinding(LintLocation):
    type: str
    message: str
    other: LintLocation | None = Field(description="The earlier statement of a contradiction.")


class LintResult(CamelCaseResponse):
    statements: int
    findings: list[LintFinding]
    evidence: list[str]
    notices: list[str]


class SystemElement(CamelCaseResponse):
    """An element of the system model, with the statement that names it."""

    name: str
    statement_id: str
    quote: str
    line: int | None
    answer_id: str | None


class SystemThing(SystemElement):
    fields: list[SystemElement]
    states: list[SystemElement]


class SystemAction(SystemElement):
    actor: str | None
    is_main: bool
    missing: list[str] = Field(description="Which of actor, trigger and outcome are not stated.")


class SystemModelResponse(CamelCaseResponse):
    actors: list[SystemElement]
    things: list[SystemThing]
    actions: list[SystemAction]
    events: list[SystemElement]
    outside_systems: list[SystemElement]
    engine: str
    fallback_reason: str | None = omit_if_none()
    notices: list[str]
