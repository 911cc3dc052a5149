"""The request with which a language model drafts a specification."""

from importlib import resources
from itertools import groupby

from core.llm import Prompt, format_data_block
from interrogation_app.specification.draft import Draft
from interrogation_app.specification.verification import DraftVerifier, get_context

SYSTEM = (resources.files("interrogation_app") / "prompts/specification.v1.md").read_text("utf-8")
MAX_OUTPUT_TOKENS = 20_000


def build_prompt(verifier: DraftVerifier, epic_title: str, cache_topic: str) -> Prompt[Draft]:
    """Show the current, accepted statements, grouped by author and question."""
    accepted_ids = {statement.id for statement in verifier.accepted}
    visible = {id: s for id, s in verifier.statements.items() if s.id in accepted_ids}
    groups = groupby(
        visible.items(),
        lambda item: ("the epic" if item[1].line else item[1].stated_by, get_context(item[1])),
    )
    data = [
        {"statedBy": author, "question": question, "statements": {id: s.text for id, s in group}}
        for (author, question), group in groups
    ]
    return Prompt(
        purpose="specification",
        role="generation",
        system=SYSTEM,
        user=f"{format_data_block('title', epic_title)}\n{format_data_block('statements', data)}",
        schema=Draft,
        topic=cache_topic,
        max_tokens=MAX_OUTPUT_TOKENS,
        choices={"statementId": list(visible), "source_id": list(visible)},
    )
