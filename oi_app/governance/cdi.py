"""CDI: whether an action may go ahead."""

from collections.abc import Collection

from core.errors import Forbidden
from oi_app.governance.actions import Action

STATE_BY_SIGNAL = {"stop": "stopped", "pause": "paused", "resume": "active"}
RESUME_HINT = 'POST /oi/consent with {"signal": "resume"} lifts it.'


def _build_denial(message: str, reason: str, alternative: str | None = None) -> Forbidden:
    return Forbidden(message, code="CDI_ACTION_DENIED", reason=reason, alternative=alternative)


def authorize_action(
    action: Action, *, allowed: Collection[str], scopes: Collection[str], consent: str
) -> None:
    if action.name not in allowed:
        raise _build_denial(
            f"The active genome does not allow {action.name}. GET /genome shows what it allows.",
            "CAPABILITY_DENIED",
        )
    if action.scope not in scopes:
        raise _build_denial(
            f"This key lacks the {action.scope!r} scope. Use a key that has it.",
            "CAPABILITY_DENIED",
            f"Actions within its scopes: {', '.join(sorted(scopes))}.",
        )
    if action.kind == "rights" or consent == "active":
        return
    if consent != "paused":
        raise _build_denial(
            f"This account's consent is stopped. {RESUME_HINT}", "CONSENT_STOP_ACTIVE"
        )
    if action.kind == "write":
        raise _build_denial(
            f"This account's consent is paused. {RESUME_HINT}",
            "CONSENT_PAUSED",
            "Reading, interpretation, export and erasure.",
        )
