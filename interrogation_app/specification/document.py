"""The schema of a specification. A field that an earlier release did not store has a default."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from core.schemas import JsonObject, omit_if_none
from interrogation_app.choices import Priority
from interrogation_app.text_utils import Story

Impact = Literal["low", "medium", "high"]


class Shape(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True, frozen=True
    )


class Source(Shape):
    """Where a statement comes from: a line of the epic, or an answer."""

    type: Literal["epic", "answer"]
    quote: str
    line: int | None = None
    answer_id: str | None = None
    answered_by: str | None = None
    statement_id: str | None = None


class Traced(Shape):
    """A text and the statements that support it. `source` is the first of `sources`."""

    text: str
    source: Source
    sources: list[Source] = []
    # True for a drafted text that its sources neither clearly entail nor contradict.
    needs_review: bool = False


class Requirement(Traced):
    id: str
    title: str
    priority: Priority
    story: Story | None = None
    why_this_priority: str = ""


class UserStory(Story, Traced):
    """Something that an actor wants to do, with the requirements that serve it."""

    id: str
    priority: Priority
    why_this_priority: str
    requirement_ids: list[str]
    text: str = ""


class Entity(Shape):
    name: str
    source: Source
    sources: list[Source] = []
    fields: list[Traced]
    states: list[Traced]


class EdgeCase(Traced):
    requirement_id: str


class Untestable(Shape):
    """A requirement that has no acceptance criterion."""

    requirement_id: str
    text: str


class AcceptanceCriterion(Shape):
    id: str
    requirement_id: str
    given: str
    when: str
    then: str
    needs_review: bool = False


class DraftIssue(Shape):
    path: str
    code: str
    message: str


class KnownAmbiguity(Shape):
    area: str
    description: str
    impact: Impact
    recommendation: str


class Clarification(Shape):
    """A question, and the current statements of its answer."""

    question: str
    answer: str
    answer_id: str
    answered_by: str
    answered_at: datetime


class InterrogationMetrics(Shape):
    rounds: int
    questions_asked: int
    questions_answered: int
    final_clarity: int
    challenge_mode_used: bool


class Specification(Shape):
    id: str
    epic_id: str
    session_id: str
    version: int
    created_at: datetime
    # Whether an answer, a ruling or the epic has changed since.
    out_of_date: bool = False
    title: str
    problem: str
    user_persona: str
    requirements: list[Requirement]
    acceptance_criteria: list[AcceptanceCriterion]
    success_metrics: list[Traced]
    constraints: list[Traced]
    out_of_scope: list[Traced]
    risks: list[Traced]
    assumptions: list[Traced]
    known_ambiguities: list[KnownAmbiguity]
    clarifications: list[Clarification]
    codebase_context: JsonObject | None = None
    interrogation_metrics: InterrogationMetrics
    stories: list[UserStory] = []
    entities: list[Entity] = []
    edge_cases: list[EdgeCase] = []
    not_yet_testable: list[Untestable] = []
    # The sources of `title`, `problem` and `userPersona`, by field name.
    summary_sources: dict[str, list[Source]] = {}
    engine: str = "local"
    fallback_reason: str | None = omit_if_none("Why the configured model did not write it.")
    draft_issues: list[DraftIssue] = []
