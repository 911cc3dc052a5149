from typing import Annotated
from uuid import UUID

from pydantic import Field, model_validator
from pydantic.alias_generators import to_camel

from core.links.schemas import LinkCreate
from core.schemas import (
    UNSET,
    FieldError,
    File,
    NonBlank,
    PageQuery,
    RequestModel,
    Unstripped,
    one_of,
)
from interrogation_app import limits
from interrogation_app.choices import (
    Aggressiveness,
    Audience,
    Format,
    Priority,
    QuestionType,
    Resolution,
    StatementKind,
)
from interrogation_app.limits import CONFIG_RANGES
from interrogation_app.models import STATUSES, StakeholderLink
from interrogation_app.specification.draft import Draft

_RANGES = {name: Field(ge=low, le=high) for name, (low, high) in CONFIG_RANGES.items()}

# Unstripped, so that line numbers match the author's file.
EpicText = Annotated[
    Unstripped, Field(min_length=1, max_length=limits.EPIC_LENGTH, description="Text or Markdown.")
]
Title = Annotated[str, Field(max_length=limits.TITLE_LENGTH)]
Name = Annotated[str, Field(max_length=limits.NAME_LENGTH)]
AnswerText = Annotated[str, Field(max_length=limits.ANSWER_LENGTH)]
QuestionText = Annotated[NonBlank, Field(max_length=limits.QUESTION_LENGTH)]
SessionStatus = Annotated[str, one_of(STATUSES)]
StakeholderRole = Annotated[str, one_of(StakeholderLink.Role.values)]


class CamelCaseRequest(RequestModel, alias_generator=to_camel):
    pass


class EpicCreate(CamelCaseRequest):
    content: EpicText
    title: Title = ""


class EpicUpdate(CamelCaseRequest):
    content: EpicText = UNSET
    title: Title = UNSET


class EpicUpload(CamelCaseRequest):
    file: File = Field(description="Word, PDF, HTML, Markdown or plain text.")
    title: Title = ""


class CodebaseRequest(CamelCaseRequest):
    file: File | None = Field(default=None, description="A zip of the source tree.")
    path: str = Field(default="", max_length=4096, description="Under SOUNDINGS_CODEBASE_ROOTS.")

    @model_validator(mode="after")
    def _require_one_input(self) -> CodebaseRequest:
        if bool(self.file) == bool(self.path):
            raise FieldError("file", "Send either a zip as `file`, or a `path`.")
        return self


class SessionConfig(CamelCaseRequest):
    max_rounds: Annotated[int, _RANGES["max_rounds"]] = UNSET
    escape_threshold: Annotated[int, _RANGES["escape_threshold"]] = UNSET
    questions_per_round: Annotated[int, _RANGES["questions_per_round"]] = UNSET
    aggressiveness: Aggressiveness = UNSET


class InterrogateOptions(CamelCaseRequest):
    epic_id: NonBlank | None = Field(default=None, description="Required to start a session.")
    session_id: NonBlank | None = None
    force_new_round: bool = False
    force_ready: bool = False
    challenge_mode: bool | None = None
    use_memory: bool | None = Field(
        default=None, description="Check the session against the account's memory."
    )


class InterrogateRequest(InterrogateOptions):
    share_memory: bool = Field(default=UNSET, description="Show link holders the quoted memory.")
    config: SessionConfig = UNSET


class SessionQuery(CamelCaseRequest, PageQuery):
    epic_id: UUID = UNSET
    status: SessionStatus = UNSET


class SubmittedAnswer(CamelCaseRequest):
    question_id: NonBlank
    answer: AnswerText = Field(
        default="", description="The person's words, or a suggested answer's letter."
    )
    notes: AnswerText = Field(default="", description="The reason. It is never a requirement.")
    skip: bool = Field(default=False, description="Skip the question instead of answering it.")


class AnswersRequest(CamelCaseRequest):
    answers: list[SubmittedAnswer] = Field(min_length=1, max_length=limits.ANSWERS_AT_ONCE)
    answered_by: Name = ""
    keep_both: bool = Field(
        default=False, description="Raise a contradiction instead of replacing an answer."
    )


class StatementCreate(CamelCaseRequest):
    text: AnswerText = ""
    kind: StatementKind | None = Field(
        default=None, description="If absent: `requirement`, or the kind of what it replaces."
    )
    replaces: AnswerText = Field(
        default="", description="A requirement's, statement's or answer's id, or its words."
    )
    stated_by: Name = ""


class QuestionCreate(CamelCaseRequest):
    question: QuestionText
    context: str = Field(
        default="", max_length=limits.QUESTION_LENGTH, description="Why it is asked."
    )
    type: QuestionType = "clarification"
    priority: Priority = "important"
    target_audience: Audience = "both"
    suggested_answers: list[QuestionText] = Field(default=[], max_length=limits.MAX_OPTION_COUNT)
    asked_by: Name = ""


class ResolutionRequest(CamelCaseRequest):
    resolution: Resolution
    note: AnswerText = ""


class RatingRequest(CamelCaseRequest):
    useful: bool


class StandaloneStatement(CamelCaseRequest):
    question: AnswerText = ""
    answer: AnswerText = Field(min_length=1)


class ValidateRequest(CamelCaseRequest):
    statements: list[StandaloneStatement] = Field(min_length=1, max_length=limits.ANSWERS_AT_ONCE)
    aggressiveness: Aggressiveness = "high"


class StakeholderLinkCreate(CamelCaseRequest, LinkCreate):
    role: StakeholderRole
    label: Name = Field(
        default="", description="The name on their answers. If empty, they enter it."
    )


# MCP tools. Each extends the REST model with the route's path parameters.


class SessionArguments(CamelCaseRequest):
    session_id: str


class SpecificationArguments(CamelCaseRequest):
    spec_id: str


class CreateEpicArguments(EpicCreate):
    codebase_path: str | None = None


class InterrogateArguments(InterrogateOptions):
    max_rounds: Annotated[int | None, _RANGES["max_rounds"]] = Field(
        default=None, description="10 in a new session."
    )
    escape_threshold: Annotated[int | None, _RANGES["escape_threshold"]] = Field(
        default=None, description="80 in a new session."
    )


class AnswersArguments(AnswersRequest, SessionArguments):
    pass


class StatementArguments(StatementCreate, SessionArguments):
    pass


class StatementListArguments(SessionArguments):
    page: int = Field(default=1, ge=1)


class QuestionArguments(QuestionCreate, SessionArguments):
    pass


class ResolutionArguments(ResolutionRequest, SessionArguments):
    contradiction_id: str


class SpecificationCreate(CamelCaseRequest):
    draft: Draft | None = Field(default=None, description="Your own wording, which is verified.")


class ExportQuery(CamelCaseRequest):
    since: int | None = Field(
        default=None, ge=0, description="For `openspec`: the version last archived, or 0 for none."
    )


class GenerateArguments(SessionArguments, SpecificationCreate):
    format: Format = "markdown"


class ExportArguments(SpecificationArguments, ExportQuery):
    format: Format = "markdown"
    page: int = Field(default=1, ge=1)


class LintArguments(CamelCaseRequest):
    content: Unstripped = Field(max_length=limits.EPIC_LENGTH)
