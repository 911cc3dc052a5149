"""Item-by-item verification of a draft against the sources that it cites."""

from core.nlp.verification.drafts import (
    Citation,
    DraftItem,
    Issue,
    Source,
    Verification,
    VerificationPolicy,
    VerifiedItem,
)
from core.nlp.verification.verifier import verify_draft

__all__ = [
    "Citation",
    "DraftItem",
    "Issue",
    "Source",
    "Verification",
    "VerificationPolicy",
    "VerifiedItem",
    "verify_draft",
]
