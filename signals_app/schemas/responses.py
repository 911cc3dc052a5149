from datetime import datetime
from typing import Annotated, Literal

from pydantic import AliasPath, Field, PlainSerializer, WrapValidator

from core.links.schemas import LinkResponse
from core.schemas import UNSET, Page, ResponseModel, omit_if_none, one_of
from signals_app.formats.transcripts.speakers import Role
from signals_app.models import Synthesis
from signals_app.schemas.requests import (
    FragmentKind,
    FragmentStatus,
    LegibilityEffect,
    LinkRole,
    LinkType,
    SignalStatus,
)
from signals_app.synthesis.constellation import Mode

Method = Annotated[
    Literal["meaning", "wording"], Field(description="`wording` without the local models.")
]
Similarity = Annotated[float, Field(description="A similarity from 0 to 1, not a probability.")]


class SourceLocation(ResponseModel):
    """A part that the file does not provide is null."""

    page: int | None
    line: int | None
    start_seconds: float | None
    end_seconds: float | None


class SourceCitation(SourceLocation):
    id: str
    name: str


class SignalSummary(ResponseModel):
    label: str
    subject: str | None
    definition: str | None
    status: SignalStatus
    allow_position: bool
    fragment_count: int = Field(description="Published fragments.")


class SignalResponse(SignalSummary):
    id: str
    merged_into: str | None = Field(validation_alias="merged_into_id")
    created_at: datetime


class RecentFragment(ResponseModel):
    id: str
    snippet: str
    contributor_name: str
    contributor_relation: str
    source: SourceCitation | None
    linked_at: datetime


class EmergingSignal(ResponseModel):
    signal_id: str
    label: str
    definition: str
    expresses_count: int
    last_linked_at: datetime
    recent_fragments: list[RecentFragment]


class SharedLinkResponse(LinkResponse):
    role: LinkRole


class MotifLinkResponse(ResponseModel):
    signal_id: str
    link_type: LinkType
    legibility_effect: LegibilityEffect | None
    rationale: str | None


class FragmentContent(ResponseModel):
    content: str
    contributor_name: str | None
    contributor_relation: str | None
    kind: FragmentKind
    year: int | None


class FragmentVersion(FragmentContent):
    version: int
    updated_at: datetime


class CitedFragment(FragmentContent):
    prompt: str | None = Field(
        validation_alias="published_prompt", description="What an interviewer had just asked."
    )
    source: SourceCitation | None = Field(validation_alias="citation")


class FragmentResponse(CitedFragment, FragmentVersion):
    id: str
    status: FragmentStatus
    year_as_written: str = Field(description="Such as `1960s`, or empty.")
    prompt_withheld: bool = Field(
        description="`prompt` may repeat unpublished text, so it is empty without `write`."
    )
    machine_transcribed: bool = Field(
        default=False, validation_alias=AliasPath("source", "machine_transcribed")
    )
    links: list[MotifLinkResponse]
    created_at: datetime


class FragmentPage(Page[FragmentResponse]):
    ranked_by: Method = UNSET
    unembedded: int = Field(default=UNSET, description="Fragments not yet searchable by meaning.")
    ignored: list[str] = Field(default=UNSET, description="Unknown query parameters.")


class RankedPage[T](Page[T]):
    ranked_by: Method


class SignalSuggestion(ResponseModel):
    signal_id: str = Field(validation_alias=AliasPath("signal", "pk"))
    label: str = Field(validation_alias=AliasPath("signal", "label"))
    subject: str = Field(validation_alias=AliasPath("signal", "subject"))
    score: Similarity
    linked: bool = Field(description="The fragment already has a link to it.")


class Quotation(ResponseModel):
    fragment_id: str
    quotation: str
    prompt: str = Field(default=UNSET, description="What an interviewer had just asked.")
    source: SourceCitation | None = UNSET


class AttributedQuotation(Quotation):
    contributor_name: str
    contributor_relation: str
    kind: str
    year: int | None


class PassageSuggestion(AttributedQuotation):
    score: Similarity


class Voice(AttributedQuotation):
    answer: str = Field(description="The words of `quotation` that answer.")
    support: float = Field(description="The confidence that they answer, from 0 to 1.")


class Difference(ResponseModel):
    fragment_ids: list[str]
    contributors: list[str]


class AskResponse(ResponseModel):
    answered: bool
    message: str
    voices: list[Voice]
    nearest: list[AttributedQuotation] = Field(description="If `voices` is empty. Not answers.")
    differences: list[Difference]
    answered_by: Method
    engine: Literal["claude", "custom", "quotes"]
    fallback_reason: str | None = omit_if_none()
    unembedded: int = Field(description="Fragments not yet searchable by meaning.")


class ProposalEstimate(ResponseModel):
    engine: str
    passage_count: int
    batch_count: int
    input_tokens: int
    output_tokens: int


class Proposal(ResponseModel):
    label: str
    basis: Literal["model", "question", "cluster"]
    contributor_count: int
    fragment_ids: list[str]
    passages: list[AttributedQuotation]


class ProposalPage(Page[Proposal]):
    grouped_by: Method


class Register(ResponseModel):
    name: str
    description: str
    supporting_fragment_ids: list[str]


class RegisterCondition(ResponseModel):
    register_name: str
    condition: str
    supporting_fragment_ids: list[str]


class ScoreSections(ResponseModel):
    signal_description: str
    registers: list[Register]
    conditions: list[RegisterCondition]
    non_resolution_clause: str
    invitation: str = Field(default=UNSET, description="Only for a signal with no fragments.")


class InteriorTension(ResponseModel):
    cost: str
    protects: str


class PositionSections(ResponseModel):
    hypothesis_framing: str
    interior_tension: InteriorTension
    functional_consequence: str
    boundary_clause: str
    invitation: str = Field(default=UNSET, description="Only for a signal with no fragments.")


class LinkStats(ResponseModel):
    expresses: int
    amplifies: int
    complicates: int
    legibility_effects: dict[str, int]


class ContradictionBasis(ResponseModel):
    rule: str
    fragment_ids: list[str]
    detail: str
    quotations: list[str] = Field(default=UNSET, description="The opposed words of each.")


class LeakageFinding(ResponseModel):
    category: str
    start: int = Field(description="In Unicode code points.")
    end: int
    text: str


class LintResponse(ResponseModel):
    needs_review: bool
    findings: list[LeakageFinding]


class SectionFinding(LeakageFinding):
    field: str = Field(description="A path into `sections`, as in `registers.0.name`.")


class SupportingQuotation(Quotation):
    field: str


class SynthesisMetadata(ResponseModel):
    synthesis_id: str
    engine: Literal["claude", "custom", "quotes", "example"]
    fallback_reason: str = UNSET
    prompt_version: str
    grouped_by: Method = UNSET
    dissent_checked: bool = Field(
        default=UNSET, description="False if unmarked dissent could not be searched for."
    )
    entailment_checked: bool = Field(
        default=UNSET, description="For a language model's text. False without the local model."
    )
    contradiction_detected: bool
    contradiction_basis: list[ContradictionBasis]
    registers_found: list[str]
    sources: list[str]
    omitted_fragment_ids: list[str]
    support: list[SupportingQuotation] = Field(default=UNSET, description="Absent over MCP.")
    link_stats: LinkStats
    needs_review: bool
    lint_findings: list[SectionFinding]


# JSON that any release may have stored is returned unchanged. The type only documents it.
_UNVALIDATED = WrapValidator(lambda document, handler: document)
_UNCHANGED = PlainSerializer(lambda document: document)


class SynthesisContent(ResponseModel):
    sections: Annotated[ScoreSections | PositionSections, _UNVALIDATED, _UNCHANGED]
    metadata: Annotated[SynthesisMetadata, _UNVALIDATED, _UNCHANGED]


class SynthesisResponse(SynthesisContent):
    id: str
    signal_id: str
    mode: Mode
    query: str
    engine: str
    fragment_versions: dict[str, int]
    stale: bool
    withdrawn: bool
    is_example: bool
    needs_review: bool
    review_state: Annotated[str, one_of(Synthesis.Review.values)]
    reviewer: str | None
    reviewed_at: datetime | None
    review_note: str
    created_at: datetime


class SignalSynthesis(SynthesisContent):
    signal_id: str
    label: str


class SharedFragment(AttributedQuotation):
    signal_ids: list[str]


class MultiSignalResponse(ResponseModel):
    syntheses: list[SignalSynthesis]
    shared_fragments: list[SharedFragment] = Field(description="The first 50.")
    shared_fragment_count: int


class PseudonymFields(ResponseModel):
    name: str
    pseudonym: str
    other_names: str | None
    exceptions: str | None


class PseudonymResponse(PseudonymFields):
    id: str


class NameMatch(ResponseModel):
    text: str
    shown_as: str = Field(description="Equal to `text` if it is left unmasked.")
    count: int
    example: str


class PseudonymPreview(PseudonymFields):
    id: str | None = Field(description="Null after a dry run of a new one.")
    match_count: int
    matches: list[NameMatch] = Field(description="The 200 most frequent.")
    message: str


class SpeakerResponse(ResponseModel):
    label: str = Field(description="As the file writes it.")
    name: str
    relation: str
    role: Role
    passages: int


class SourceResponse(ResponseModel):
    id: str
    name: str
    machine_transcribed: bool
    fragment_count: int
    created_at: datetime
    updated_at: datetime


class SourcePassage(SourceLocation):
    speaker: str
    role: Role
    text: str = Field(description="Empty if it was withdrawn or deleted.")
    withdrawn: bool
    said_at: str | None = Field(description="When a message was sent, in ISO 8601.")
    fragment_id: str | None


class SourceDetail(SourceResponse):
    speakers: list[SpeakerResponse]
    passages: list[SourcePassage]


class SourceImportResponse(ResponseModel):
    id: str | None = Field(description="Null after a dry run of a new source.")
    name: str
    replaced: bool
    status: FragmentStatus = Field(description="Of its new fragments.")
    fragments_added: int
    fragments_changed: int
    fragments_removed: int
    speakers: list[SpeakerResponse]
    suggested_interviewers: list[str]
    notes: list[str]


class RecordingResponse(ResponseModel):
    duration_seconds: float
    playable_fragments: int


# MCP tools.


class OffsetPage(ResponseModel):
    total: int
    next_offset: int | None


class SignalResult(SignalSummary):
    signal_id: str = Field(validation_alias="pk")


class SignalListResult(OffsetPage):
    signals: list[SignalResult]


class FragmentResult(CitedFragment):
    fragment_id: str = Field(validation_alias="pk")
    link_types: list[str] = UNSET


class FragmentListResult(OffsetPage):
    fragments: list[FragmentResult]


class AddFragmentResult(ResponseModel):
    fragment_id: str = Field(validation_alias="pk")
    status: FragmentStatus


class FragmentCitation(ResponseModel):
    fragment_id: str
    source: SourceCitation


class InteractResult(SynthesisContent):
    citations: list[FragmentCitation]


class LintResult(LintResponse):
    total: int
