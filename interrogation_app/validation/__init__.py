"""The four checks on an answer: vague, complete, coherent, contradictory."""

from interrogation_app.choices import Aggressiveness
from interrogation_app.validation.findings import (
    Contradiction,
    Issue,
    Statement,
    Validation,
    Verdict,
)
from interrogation_app.validation.local_models import Models
from interrogation_app.validation.validator import compute_verdict, is_vague

__all__ = [
    "Aggressiveness",
    "Contradiction",
    "Issue",
    "Models",
    "Statement",
    "Validation",
    "Verdict",
    "compute_verdict",
    "is_vague",
]
