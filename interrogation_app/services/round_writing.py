"""The language model requests of a round: one writes it, and one extracts the system model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from importlib import resources
from math import ceil
from typing import Any

from core.llm import Failure, LanguageModel, Prompt, format_data_block
from interrogation_app.interview import Interview, QuestionDraft
from interrogation_app.models import Epic
from interrogation_app.questions import enhancer, system_model
from interrogation_app.questions.scaffold import Scaffold
from interrogation_app.questions.survey import find_settled_topics
from interrogation_app.services.banks import load_banks
from interrogation_app.statements import Statement

PROMPT_DIRECTORY = resources.files("interrogation_app") / "prompts"
ROUND_INSTRUCTIONS = (PROMPT_DIRECTORY / "enhancer.v2.md").read_text("utf-8")
EXTRACTION_INSTRUCTIONS = (PROMPT_DIRECTORY / "system_model.v1.md").read_text("utf-8")
# The fractions of the input that are tried, until a prompt fits the model's context.
INPUT_FRACTIONS = [0.7**step for step in range(14)]
MIN_EPIC_LENGTH = 1500


@dataclass(frozen=True)
class WrittenRound:
    # Empty if no model wrote the round, so that the scaffold is used.
    questions: Sequence[QuestionDraft] = ()
    system: system_model.StoredModel = field(default_factory=system_model.StoredModel)
    fallback_reason: str | None = None


class RoundWriter:
    """Builds the prompts, without side effects, and validates the responses to them."""

    def __init__(
        self, epic: Epic, interview: Interview, model: LanguageModel | None, *, has_next_round: bool
    ) -> None:
        self.interview, self.model = interview, model
        self.statements = system_model.list_source_statements(interview)
        self.prompts = [
            self._fit_prompt(lambda f: _build_extraction_prompt(epic, self.statements, f))
        ]
        if has_next_round:
            surveyed = replace(interview, surveyed=find_settled_topics(interview, load_banks()))
            size = interview.config.questions_per_round
            self.scaffold = Scaffold(surveyed, load_banks()).select_questions(size)
            prompt = self._fit_prompt(
                lambda f: build_round_prompt(epic, surveyed, self.scaffold, f)
            )
            self.prompts.insert(0, prompt)

    def parse_responses(
        self,
        extraction: system_model.Extraction | Failure,
        drafted: enhancer.DraftedRound | Failure | None = None,
    ) -> WrittenRound:
        assert self.model
        if isinstance(extraction, Failure):
            system = system_model.StoredModel(fallback_reason=extraction.reason)
        else:
            elements = system_model.verify_elements(extraction, self.statements)
            system = system_model.StoredModel(
                engine=self.model.engine, fallback_reason="", elements=[*elements]
            )
        if drafted is None:
            return WrittenRound((), system)
        if isinstance(drafted, Failure):
            return WrittenRound((), system, drafted.reason)
        return WrittenRound(enhancer.validate_round(drafted, self.interview, self.scaffold), system)

    def _fit_prompt(self, build_prompt: Callable[[float], Prompt[Any]]) -> Prompt[Any]:
        for prompt in map(build_prompt, INPUT_FRACTIONS):
            if self.model is None or self.model.can_fit(prompt):
                break
        return prompt


def build_round_prompt(
    epic: Epic, interview: Interview, scaffold: Sequence[QuestionDraft], fraction: float = 1
) -> Prompt[enhancer.DraftedRound]:
    """With `fraction` below 1, only the start of the epic and the latest answers are included."""
    text = epic.content[: max(MIN_EPIC_LENGTH, int(len(epic.content) * fraction))]
    blocks = {"epic": {"title": epic.title, "text": text}}
    data = blocks | enhancer.build_input(interview, scaffold, fraction)
    return Prompt(
        purpose="enhancer",
        role="generation",
        system=ROUND_INSTRUCTIONS,
        user="\n\n".join(format_data_block(tag, value) for tag, value in data.items()),
        schema=enhancer.DraftedRound,
        topic=f"epic:{epic.pk}",
        counts={
            "questions": (0, interview.config.questions_per_round),
            "suggested_answers": (0, enhancer.MAX_OPTION_COUNT),
        },
    )


def _build_extraction_prompt(
    epic: Epic, statements: Sequence[Statement], fraction: float
) -> Prompt[system_model.Extraction]:
    # Indexes serve as IDs, because they are reproducible and easy to copy.
    rows = [
        {"id": str(index), "text": s.text} | ({"question": s.question} if s.question else {})
        for index, s in enumerate(statements[: ceil(len(statements) * fraction)])
    ]
    return Prompt(
        purpose="system_model",
        role="generation",
        system=EXTRACTION_INSTRUCTIONS,
        user=format_data_block("statements", rows),
        schema=system_model.Extraction,
        topic=f"epic:{epic.pk}",
        counts={"elements": (0, system_model.MAX_ELEMENT_COUNT)},
    )
