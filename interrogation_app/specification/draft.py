"""A draft of a specification, as a language model or an API client writes it."""

from typing import Annotated

from pydantic import Field
from pydantic.alias_generators import to_camel

from core.schemas import RequestModel
from interrogation_app.choices import Priority

MAX_ITEM_COUNT = 500

Text = Annotated[str, Field(max_length=2000)]
Label = Annotated[str, Field(max_length=200)]


class DraftModel(RequestModel, alias_generator=to_camel):
    pass


class DraftSource(DraftModel):
    statement_id: Label
    quote: str = Field(max_length=10_000, description="An exact excerpt of that statement.")


class DraftText(DraftModel):
    text: Text
    sources: list[DraftSource] = Field(max_length=50)


class DraftCriterion(DraftModel):
    given: Text
    when: Text
    then: Text


class DraftRequirement(DraftText):
    title: Label = ""
    priority: Priority | None = None
    story: int | None = Field(default=None, description="The index in `stories` of its story.")
    criteria: list[DraftCriterion] = Field(default=[], max_length=10)


class DraftEntity(DraftText):
    text: Label = Field(description="The entity's name.")
    fields: list[Label] = Field(default=[], max_length=50)
    states: list[Label] = Field(default=[], max_length=50)


DraftTexts = Annotated[list[DraftText], Field(max_length=MAX_ITEM_COUNT)]


class Draft(DraftModel):
    title: DraftText | None = None
    problem: DraftText | None = None
    user_persona: DraftText | None = None
    stories: DraftTexts = []
    requirements: list[DraftRequirement] = Field(max_length=MAX_ITEM_COUNT)
    edge_cases: list[DraftRequirement] = Field(default=[], max_length=MAX_ITEM_COUNT)
    entities: list[DraftEntity] = Field(default=[], max_length=100)
    success_metrics: DraftTexts = []
    constraints: DraftTexts = []
    out_of_scope: DraftTexts = []
    risks: DraftTexts = []
    assumptions: DraftTexts = []
