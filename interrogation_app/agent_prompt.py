"""The MCP prompt with which a host's model runs an interrogation."""

from importlib import resources
from typing import Annotated

from pydantic import Field

from core.llm import format_data_block


# One parameter, because some hosts split the user's input across all parameters at whitespace.
def interrogate(
    epic: Annotated[
        str, Field(description="The idea in a few words, or the path of a file with it.")
    ] = "",
) -> str:
    """Have your agent read the code, question you about a feature and write its specification."""
    first_step = "Pass its text to `create_epic`, and the `epicId` to `interrogate`."
    if epic.strip():
        start = f"This is the epic, or the file that holds it. {first_step}\n"
        start += format_data_block("epic", epic)
    else:
        start = (
            f"First ask me what I want to build: that is the epic. {first_step} If I would rather "
            "go on with earlier work, find it with `list_sessions` and pass its `sessionId`."
        )
    template = resources.files("interrogation_app") / "prompts/agent.v1.md"
    return template.read_text("utf-8").format(start=start)
