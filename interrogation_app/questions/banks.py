"""Question banks: YAML files of questions, each with the words that call for it and settle it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from interrogation_app import text_utils
from interrogation_app.choices import Audience, Priority, QuestionType
from interrogation_app.epics.roles import Role
from interrogation_app.interview import Area, OptionCriterion, QuestionDraft, QuestionFrame

SLOT = re.compile(r"\{(\w+)\}")
DEFAULT_GIVEN = "the product is in use"


def _compile_word_pattern(phrases: object) -> re.Pattern[str]:
    if isinstance(phrases, list):
        phrases = "|".join(map(str, phrases))
    # A space before a bar is either meant, as in "(a |the )?", or where a long pattern was folded.
    pattern = re.sub(r"\s+\|", " ?|", str(phrases).strip())
    try:
        return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)", re.IGNORECASE)
    except re.error as error:
        raise ValueError(f"not a regular expression ({error.msg})") from None


Words = Annotated[re.Pattern[str], BeforeValidator(_compile_word_pattern)]


class Option(BaseModel):
    """A suggested answer. `then` is the outcome in its criterion, and defaults to `text`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    text: str
    then: str = ""


OptionOrText = Annotated[
    Option, BeforeValidator(lambda value: value if isinstance(value, dict) else {"text": value})
]


class Entry(BaseModel):
    """One question. `docs/specifications.md` describes the fields."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    key: str = Field(pattern=r"^[\w-]{1,40}$")
    ask: str = Field(min_length=1)
    why: str = Field(min_length=1)
    topic: str = Field(min_length=1)
    type: QuestionType = "technical"
    priority: Priority = "important"
    audience: Audience = "both"
    area: Area = "details"
    trigger: Words | None = None
    trigger_role: Role | None = None
    settled_by: Words | None = None
    in_code: tuple[str, ...] = ()
    min_story_roles: int = 0
    min_requirements: int = 0
    max_requirements: int | None = None
    options: tuple[OptionOrText, ...] = Field((), max_length=6)
    when: str = ""
    if_yes: str = ""
    if_no: str = ""
    is_assumption: bool = False
    given: str = ""
    proposes: bool = False

    def render_question(self, key: str, terms: Mapping[str, str]) -> QuestionDraft:
        frame = QuestionFrame(
            root=key,
            topic=fill_template(self.topic, terms),
            area=self.area,
            given=fill_template(self.given, terms),
            when=fill_template(self.when, terms),
            if_yes=fill_template(self.if_yes, terms),
            if_no=fill_template(self.if_no, terms),
            is_assumption=self.is_assumption,
            proposes=self.proposes,
            criteria=tuple(self._render_criterion(option, terms) for option in self.options),
        )
        text, why = fill_template(self.ask, terms), fill_template(self.why, terms)
        options = tuple(fill_template(option.text, terms) for option in self.options)
        return QuestionDraft(
            key, text, why, self.type, self.priority, self.audience, frame, options
        )

    def _render_criterion(self, option: Option, terms: Mapping[str, str]) -> OptionCriterion | None:
        clauses = self.given or DEFAULT_GIVEN, self.when, option.then or option.text.rstrip(".")
        return OptionCriterion(*(fill_template(c, terms) for c in clauses)) if self.when else None


class ShippedEntry(Entry):
    """A built-in question, which is not asked if the local models find its answer."""

    # The question as it is put to the epic and the answers, if not the first half of `ask`.
    probe: str = ""
    expects: Literal["duration", "count", "list", "people", ""] = ""

    def render_probe(self, terms: Mapping[str, str]) -> str:
        first_half = self.ask.partition(", and ")[0].rstrip("?") + "?"
        return fill_template(self.probe or first_half, {**terms, "subject": "this"})


class Bank(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    about: Words | None = None
    questions: tuple[Entry, ...]


class ShippedBank(Bank):
    """A built-in bank. Its patterns find candidates, which are compared with `means`."""

    means: tuple[str, ...] = ()
    questions: tuple[ShippedEntry, ...]


@dataclass(frozen=True)
class Candidate:
    """A question that could be asked."""

    question: QuestionDraft
    # From about 0 to 9: how much its answer would change what is built.
    worth: float
    # Each question chosen makes the others of its groups score lower.
    groups: tuple[str, ...] = ()
    # Without a probe, the local models do not look for its answer.
    probe: str = ""
    expects: str = ""
    answered_like: str = ""
    # The sentence that calls for it, and which therefore does not answer it.
    occasion: str = ""


def quote_sentence(question: QuestionDraft, sentence: str, *, is_answer: bool) -> QuestionDraft:
    """Return `question` with `sentence` as its quote, which introduces it unless it contains it."""
    quote, text = text_utils.strip_terminator(sentence), question.text
    if f"“{quote}”" not in text:
        text = f"{'An answer' if is_answer else 'The epic'} says “{quote}”. {text}"
    return replace(question, text=text, frame=replace(question.frame, quote=sentence))


def fill_template(text: str, terms: Mapping[str, str]) -> str:
    return SLOT.sub(lambda slot: terms.get(slot[1], slot[0]), text)


Banks = dict[str, Bank]

# These have a place of their own in a round. Every other bank is a domain.
GENERAL = "general"
SMALL_EDIT = "small-edit"
VAGUE_WORDS = "wording"
CHALLENGES = ("devils-advocate", "assumptions", "alternatives")
