"""Loading the question banks: ours, then the deployment's own from its data directory."""

from functools import lru_cache
from pathlib import Path

import yaml
from django.conf import settings
from pydantic import ValidationError

from core.errors import Unavailable
from interrogation_app.questions.banks import Bank, Banks, ShippedBank

SHIPPED = Path(__file__).parents[1] / "data" / "banks"


def load_banks() -> Banks:
    """A deployment's bank replaces ours of the same name. A changed file is read again."""
    own = settings.HOME / "banks"
    files = [*sorted(SHIPPED.glob("*.yaml")), *sorted([*own.glob("*.yaml"), *own.glob("*.yml")])]
    return {
        file.stem: _load_bank(file, file.stat().st_mtime_ns) for file in files if file.is_file()
    }


@lru_cache(maxsize=256)
def _load_bank(file: Path, modified: int) -> Bank:
    try:
        shape = ShippedBank if file.parent == SHIPPED else Bank
        return shape.model_validate(yaml.safe_load(file.read_bytes()))
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        problem = f"{'.'.join(map(str, first['loc'])) or 'the file'}: {first['msg']}"
    except (yaml.YAMLError, OSError) as error:
        problem = " ".join(str(error).split())
    raise Unavailable(f"Mend the question bank {file.name}: {problem}.", code="BAD_CONFIGURATION")
