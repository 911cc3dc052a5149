"""Prompts, and the parsing of their responses."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from core.errors import MalformedBody
from core.http import strict_json
from core.llm import tokens
from core.llm.failures import Failure


class _UntitledSchemaGenerator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


@dataclass(frozen=True)
class Prompt[T: BaseModel]:
    purpose: str
    role: Literal["generation", "validation"]
    system: str
    user: str
    # No `dict` fields: the SDK turns one into an object that may have no keys.
    schema: type[T]
    # The record that the reply will quote, such as "signal:ID". `clear_account` takes it.
    topic: str
    # Thinking counts toward this, so it is well above the size of a reply.
    max_tokens: int = 8000
    # Whether a response may be cached. A cached invalid response would be served until it expires.
    worth_keeping: Callable[[T], bool] = lambda reply: True
    # False once the words in it have been erased, if that can happen before the call begins.
    is_current: Callable[[], bool] = lambda: True
    # By field name, the allowed values, such as ids. They constrain a small model's decoding.
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # By field name, the minimum and maximum length of a list.
    counts: Mapping[str, tuple[int, int]] = field(default_factory=dict)

    @property
    def system_with_schema(self) -> str:
        """For a model that is not shown the schema in any other way."""
        schema = self.schema.model_json_schema(schema_generator=_UntitledSchemaGenerator)
        compact = json.dumps(schema, separators=(",", ":"))
        return f"{self.system}\n\nReply with only JSON of this schema:\n{compact}"

    @property
    def size(self) -> int:
        """The estimated token count, including the schema."""
        return tokens.estimate_token_count(self.system_with_schema) + tokens.estimate_token_count(
            self.user
        )

    def parse_response(self, text: str) -> T | Failure:
        try:
            value = strict_json.loads(text)
            # PostgreSQL cannot store NUL, and no valid response contains one.
            if "\\u0000" in text.replace("\\\\", ""):
                return Failure("malformed_reply")
            return self.schema.model_validate(value)
        except MalformedBody, ValidationError:
            return Failure("malformed_reply")


def format_data_block(tag: str, value: Any) -> str:
    """Return `value` as JSON inside `tag`, escaped so that its text cannot close the tag."""
    encoded = json.dumps(value, ensure_ascii=False, indent=1, default=str)
    return f"<{tag}>\n" + encoded.replace("<", "\\u003c") + f"\n</{tag}>"


def extract_json(text: str) -> str:
    """Return the JSON object in `text`, without surrounding reasoning, code fence or prose."""
    if not text.lstrip().startswith("{"):
        text = text.rpartition("</think>")[2]
    return text[text.find("{") : text.rfind("}") + 1]
