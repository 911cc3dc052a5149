"""The response schemas: each mode's `sections`, with a supporting quotation for each field."""

from pydantic import BaseModel, Field

from signals_app.synthesis.constellation import Fragment
from signals_app.synthesis.sections import Draft, Support


class Quotation(BaseModel):
    fragment_id: str
    quotation: str = Field(description="The exact words of that fragment, unbroken.")

    def to_support(self, field: str) -> Support:
        return Support(field, self.fragment_id, self.quotation)


class Difference(BaseModel):
    matter: str
    first: Quotation
    second: Quotation


class Register(BaseModel):
    name: str
    description: str
    supporting_fragment_ids: list[str]
    support: Quotation


class Condition(BaseModel):
    register_name: str
    condition: str
    supporting_fragment_ids: list[str]
    support: Quotation


class ScoreSupport(BaseModel):
    signal_description: Quotation
    non_resolution_clause: Quotation


class ScoreReply(BaseModel):
    signal_description: str
    registers: list[Register]
    conditions: list[Condition]
    non_resolution_clause: str
    support: ScoreSupport
    differences: list[Difference] = []

    def to_draft(self, shown: list[Fragment]) -> Draft:
        sections = self.model_dump(exclude={"support", "differences"})
        support = [quotation.to_support(field) for field, quotation in self.support]
        for section, text in (("registers", "description"), ("conditions", "condition")):
            for index, entry in enumerate(sections[section]):
                quotation = Quotation(**entry.pop("support"))
                support.append(quotation.to_support(f"{section}.{index}.{text}"))
                ids = [*entry["supporting_fragment_ids"], quotation.fragment_id]
                entry["supporting_fragment_ids"] = list(dict.fromkeys(ids))
        return Draft(sections, support, shown)


class InteriorTension(BaseModel):
    cost: str
    protects: str


class PositionSupport(BaseModel):
    hypothesis_framing: Quotation
    cost: Quotation
    protects: Quotation
    functional_consequence: Quotation
    boundary_clause: Quotation


class PositionReply(BaseModel):
    hypothesis_framing: str
    interior_tension: InteriorTension
    functional_consequence: str
    boundary_clause: str
    support: PositionSupport
    differences: list[Difference] = []

    def to_draft(self, shown: list[Fragment]) -> Draft:
        paths = {name: f"interior_tension.{name}" for name in InteriorTension.model_fields}
        support = [
            quotation.to_support(paths.get(field, field)) for field, quotation in self.support
        ]
        return Draft(self.model_dump(exclude={"support", "differences"}), support, shown)


Reply = ScoreReply | PositionReply
