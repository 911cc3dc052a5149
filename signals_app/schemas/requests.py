from difflib import get_close_matches
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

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
from signals_app.formats.transcripts.speakers import MAX_SPEAKER_COUNT, Role
from signals_app.models import (
    MAX_CONTENT_LENGTH,
    MAX_NAME_LENGTH,
    MAX_NOTE_LENGTH,
    MAX_PROMPT_LENGTH,
    MAX_QUERY_LENGTH,
    MAX_SOURCE_NAME_LENGTH,
    MAX_YEAR,
    Fragment,
    MotifLink,
    SharedLink,
    Signal,
)
from signals_app.synthesis.constellation import Mode

MAX_UNKNOWN_FIELDS_CHECKED = 50
MAX_LINK_COUNT = 200
MAX_ACCEPTED_FRAGMENTS = 200
MAX_LINT_TEXT_LENGTH = 100_000
MAX_EVIDENCE_COUNT = 2_000
# In a tool's arguments and results.
MAX_LIST_LENGTH = 20

_NULL_AS_EMPTY = AfterValidator(lambda text: text or "")
_STRING_AS_LIST = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)

Name = Annotated[NonBlank, Field(max_length=MAX_NAME_LENGTH)]
BlankableName = Annotated[str, Field(max_length=MAX_NAME_LENGTH)]
OptionalName = Annotated[str | None, Field(max_length=MAX_NAME_LENGTH), _NULL_AS_EMPTY]
OptionalNote = Annotated[str | None, Field(max_length=MAX_NOTE_LENGTH), _NULL_AS_EMPTY]
SourceName = Annotated[NonBlank, Field(max_length=MAX_SOURCE_NAME_LENGTH)]
SpeakerNames = Annotated[list[Name], Field(max_length=MAX_SPEAKER_COUNT), _STRING_AS_LIST]
Content = Annotated[
    NonBlank,
    Field(
        max_length=MAX_CONTENT_LENGTH, description="One recollection, in the contributor's words."
    ),
]
SignalLabel = Annotated[
    Name, Field(description='A pattern, not a verdict: "how she decided", not "brave".')
]
# Also accepts "true" and "false".
FormBoolean = Annotated[bool, Field(strict=False)]
SignalStatus = Annotated[str, one_of(Signal.Status.values)]
FragmentStatus = Annotated[str, one_of(Fragment.Status.values)]
FragmentKind = Annotated[str, one_of(Fragment.Kind.values)]
LinkType = Annotated[
    str,
    one_of(MotifLink.Type.values),
    Field(description="`complicates` if it contradicts the pattern, or what others saw."),
]
LegibilityEffect = Annotated[str, one_of(MotifLink.Effect.values)]
LinkRole = Annotated[str, one_of(SharedLink.Role.values)]


class ArchiveRequest(RequestModel):
    """Ignores unknown fields, unless one is a misspelling of an absent field.

    Ignoring a misspelt `status` would publish what was meant to be private.
    """

    @model_validator(mode="before")
    @classmethod
    def _reject_misspelt_fields(cls, data: object) -> object:
        if isinstance(data, dict):
            known = cls.get_wire_names()
            for name in sorted(data.keys() - known)[:MAX_UNKNOWN_FIELDS_CHECKED]:
                if matches := get_close_matches(name[:40].lower(), known - data.keys(), 1, 0.8):
                    raise FieldError(name, f"Did you mean `{matches[0]}`?")
        return data


class SignalUpdate(ArchiveRequest):
    label: SignalLabel = UNSET
    subject: OptionalName = Field(default=UNSET, description="The person who is remembered.")
    definition: OptionalNote = Field(default=UNSET, description="What belongs under it.")
    status: SignalStatus = UNSET
    allow_position: bool = Field(
        default=UNSET, description="Whether readers may ask to interpret it. True in a new signal."
    )


class SignalCreate(SignalUpdate):
    label: SignalLabel


class SignalQuery(PageQuery):
    q: BlankableName = Field(default="", description="Typos are tolerated.")
    status: SignalStatus | None = None


class MergeRequest(RequestModel):
    into: NonBlank = Field(description="The id of the signal that receives the links.")


class EmergingQuery(RequestModel):
    since_days: int = Field(default=90, ge=1, le=36_500)
    limit: int = Field(default=20, ge=1, le=500)
    per_signal: int = Field(default=5, ge=0, le=50)


class SharedLinkCreate(LinkCreate):
    role: LinkRole
    label: OptionalName = ""


class MotifLinkInput(ArchiveRequest):
    signal_id: NonBlank
    link_type: LinkType = "expresses"
    legibility_effect: LegibilityEffect | None = UNSET
    rationale: OptionalNote = UNSET


class FragmentFields(ArchiveRequest):
    content: Content = UNSET
    contributor_name: OptionalName = UNSET
    contributor_relation: OptionalName = Field(default=UNSET, description="Such as sister.")
    kind: FragmentKind = UNSET
    year: int | None = Field(default=UNSET, ge=1, le=MAX_YEAR, description="When it happened.")
    status: FragmentStatus = Field(
        default=UNSET,
        description="Readers see only `published`, which a new fragment is unless stated. "
        "`pending` waits for staff to publish it.",
    )


class FragmentUpdate(FragmentFields):
    prompt: Annotated[str | None, Field(max_length=MAX_PROMPT_LENGTH), _NULL_AS_EMPTY] = UNSET
    links: list[MotifLinkInput] = Field(default=UNSET, max_length=MAX_LINK_COUNT)

    @model_validator(mode="after")
    def _reject_top_level_signal_id(self) -> Self:
        if "signal_id" in self.unknown_fields and "links" not in self.model_fields_set:
            remedy = 'Put it in `links`, as in "links": [{"signal_id": "..."}].'
            raise FieldError("signal_id", remedy)
        return self


class FragmentCreate(FragmentUpdate):
    content: Content


class FragmentQuery(PageQuery):
    q: str = Field(default="", max_length=MAX_QUERY_LENGTH, description="Words, or a question.")
    signal_id: NonBlank | None = None
    source_id: NonBlank | None = None
    status: FragmentStatus | None = None
    contributor: BlankableName | None = Field(default=None, description="Whole words of a name.")
    year_from: int | None = Field(default=None, ge=0, le=MAX_YEAR)
    year_to: int | None = Field(default=None, ge=0, le=MAX_YEAR)
    unlinked: bool | None = Field(default=None, description="Linked to no signal.")

    @model_validator(mode="before")
    @classmethod
    def _drop_empty_inputs(cls, data: dict[str, str]) -> dict[str, str]:
        # A search form also submits its empty inputs.
        optional = ("source_id", "year_from", "year_to", "unlinked")
        return {name: value for name, value in data.items() if value or name not in optional}

    @model_validator(mode="after")
    def _check_year_range(self) -> Self:
        if self.year_to is not None and (self.year_from or 0) > self.year_to:
            raise FieldError("year_from", "It is later than `year_to`.")
        return self


class SignalSuggestionQuery(RequestModel):
    limit: int = Field(default=10, ge=1, le=50)


class TopResultsQuery(RequestModel):
    limit: int = Field(default=20, ge=1, le=50)


class AskRequest(ArchiveRequest):
    question: NonBlank = Field(max_length=MAX_QUERY_LENGTH, description="A question or a topic.")
    engine: Literal["claude", "custom", "quotes"] | None = Field(
        default=None, description="`quotes` keeps the text on this server."
    )


class ProposalAcceptance(ArchiveRequest):
    label: Name
    fragment_ids: list[NonBlank] = Field(min_length=1, max_length=MAX_ACCEPTED_FRAGMENTS)
    subject: OptionalName = UNSET
    definition: OptionalNote = UNSET


class SynthesisOptions(ArchiveRequest):
    query: Annotated[str | None, Field(max_length=MAX_QUERY_LENGTH), _NULL_AS_EMPTY] = Field(
        default="", description="A question or theme to focus on."
    )
    engine: Literal["claude", "custom", "quotes"] | None = Field(
        default=None,
        description="`quotes` keeps the text on this server. `custom` is the operator's own model.",
    )


class InteractRequest(SynthesisOptions):
    signal_id: NonBlank = UNSET
    signal_ids: list[NonBlank] = Field(
        default=UNSET, min_length=2, max_length=5, description="Instead of `signal_id`."
    )
    mode: Mode

    @model_validator(mode="after")
    def _require_one_target(self) -> Self:
        if len(self.model_fields_set & {"signal_id", "signal_ids"}) != 1:
            raise FieldError("signal_id", "Give either this or `signal_ids`.")
        return self


class LintRequest(RequestModel):
    # Unstripped, so that the offsets match the caller's text.
    text: Unstripped = Field(max_length=MAX_LINT_TEXT_LENGTH, description="About the person.")
    evidence: Annotated[list[str] | None, AfterValidator(lambda texts: texts or [])] = Field(
        default=[],
        max_length=MAX_EVIDENCE_COUNT,
        description="The content of its source fragments. Words found there are not flagged.",
    )
    mode: Mode = Field(default="ask_score", description="`ask_position` allows conditional verbs.")


class SynthesisQuery(PageQuery):
    needs_review: bool | None = None
    signal_id: NonBlank | None = None


class PseudonymUpdate(ArchiveRequest):
    name: Name = Field(default=UNSET, description="The real name, in full.")
    pseudonym: Name = UNSET
    other_names: OptionalNote = UNSET
    exceptions: OptionalNote = UNSET
    dry_run: FormBoolean = Field(default=False, description="Report matches, and save nothing.")


class PseudonymCreate(PseudonymUpdate):
    name: Name = Field(description="The real name, in full.")
    pseudonym: Name


class SpeakerCorrection(ArchiveRequest):
    label: BlankableName = Field(description="As the file writes it.")
    name: BlankableName = UNSET
    relation: BlankableName = UNSET
    role: Role = UNSET


class SourceUpdate(ArchiveRequest):
    name: SourceName = UNSET
    speakers: list[SpeakerCorrection] = Field(default=[], max_length=MAX_SPEAKER_COUNT)


class SourceCreate(SourceUpdate):
    file: File | None = None
    content: Unstripped = Field(default="", description="Instead of `file`.")
    name: SourceName = Field(
        default="", description="The file's by default. With `content`, it gives the format."
    )
    interviewers: SpeakerNames = []
    interviewer: SpeakerNames = []
    contributor: BlankableName = ""
    status: FragmentStatus = Field(default="", description="`published` for a new source.")
    encoding: NonBlank | None = Field(default=None, max_length=40)
    replace: FormBoolean = Field(
        default=False,
        description="Replace a different source of this name, or a version under another name.",
    )
    keep_both: FormBoolean = Field(
        default=False, description="Add it even if a source of another name has the same text."
    )
    dry_run: FormBoolean = False

    @model_validator(mode="after")
    def _require_one_input(self) -> Self:
        if bool(self.file) == bool(self.content):
            raise FieldError("file", "Send a `file`, or `name` and `content`.")
        if self.content and not self.name:
            raise FieldError("name", "Text sent as `content` needs a name.")
        return self


class RecordingUpload(RequestModel):
    file: File


# MCP tools.


class SignalArguments(ArchiveRequest):
    signal_id: str = Field(description="A `signal_id` from find_signals or add_signal.")


class OffsetArguments(ArchiveRequest):
    offset: int = Field(default=0, ge=0, le=10**9, description="The last page's `next_offset`.")


class FindSignalsArguments(OffsetArguments):
    query: BlankableName = Field(
        default="", description="A person's name or a few words; typos are tolerated. Empty: all."
    )


class ReadFragmentsArguments(OffsetArguments, SignalArguments):
    fragment_ids: list[str] | None = Field(
        default=None, max_length=MAX_LIST_LENGTH, description="Only these, as a synthesis cites."
    )


class SearchFragmentsArguments(OffsetArguments):
    query: NonBlank = Field(max_length=MAX_QUERY_LENGTH, description="A few words.")


class AddFragmentArguments(FragmentFields, SignalArguments):
    content: Content
    link_type: LinkType = "expresses"


class InteractArguments(SynthesisOptions, SignalArguments):
    mode: Mode = Field(
        default="ask_score",
        description="`ask_score` sets out what people said. `ask_position` offers an "
        "interpretation: use it only when the reader has asked for one.",
    )
