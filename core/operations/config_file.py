"""`elenchus.config.json`: optional defaults, from the working directory or the data directory."""

import json
from pathlib import Path

from django.conf import settings
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from core.errors import Unavailable
from core.files import write_atomically

FILE_NAME = "elenchus.config.json"


class Models(BaseModel):
    validation: str = "haiku"
    generation: str = "sonnet"


class ConfigFile(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    anthropic_api_key: str | None = Field(None, repr=False)
    mcp_fallback: bool = False
    models: Models = Models()
    max_rounds: int = Field(10, ge=1, le=20)
    escape_threshold: int = Field(80, ge=0, le=100)
    challenge_mode: bool = False


def _read_fields(path: Path) -> dict[str, object]:
    if not path.is_file():
        return {}
    try:
        config = ConfigFile.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except ValidationError as error:
        first_error = error.errors(include_input=False)[0]
        problem = f"{'.'.join(map(str, first_error['loc'])) or 'the file'}: {first_error['msg']}"
    except OSError, UnicodeError:
        problem = "it cannot be read as UTF-8 text"
    else:
        return config.model_dump(by_alias=True, exclude_unset=True, exclude_none=True)
    raise Unavailable(f"Invalid {FILE_NAME}: {problem}.", code="BAD_CONFIGURATION")


def load_config() -> ConfigFile:
    """Merge both files. The working directory's fields override the data directory's."""
    fields = _read_fields(settings.HOME / FILE_NAME) | _read_fields(Path(FILE_NAME))
    return ConfigFile.model_validate(fields)


def save_api_key(key: str) -> None:
    """Store `key` in the data directory's file. An empty key records that the user declined."""
    path = settings.HOME / FILE_NAME
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(
            json.dumps(_read_fields(path) | {"anthropicApiKey": key}, indent=2)
        )
