"""Interrogation's prompts on the examples, for `check_model`. Nothing here reads the database."""

from dataclasses import replace
from typing import Any

from core.llm import Prompt
from interrogation_app.interview import Config, Interview
from interrogation_app.models import Epic
from interrogation_app.questions import enhancer
from interrogation_app.services import validation
from interrogation_app.services.examples import DASHBOARD
from interrogation_app.services.interviews import parse_epic_record
from interrogation_app.services.round_writing import build_round_prompt
from interrogation_app.validation import Statement

STATEMENTS = (
    Statement("0", "Exports are deleted after 30 days.", "How long are exports kept?"),
    Statement("1", "Exports are never deleted.", "What happens to old exports?"),
)


def sample_prompts() -> dict[str, Prompt[Any]]:
    [validation_prompt] = validation.prepare_review(new=STATEMENTS, topic="sample").prompts
    return {
        "Interrogation: writing a round": build_sample_prompt(DASHBOARD),
        "Interrogation: judging answers": validation_prompt,
    }


def build_sample_prompt(content: str) -> Prompt[Any]:
    epic = Epic(content=content)
    interview = Interview(epic=parse_epic_record(epic), config=Config())
    return replace(
        build_round_prompt(epic, interview, []),
        worth_keeping=lambda response: bool(enhancer.validate_round(response, interview, [])),
    )
