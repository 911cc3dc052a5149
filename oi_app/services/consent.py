"""An account's consent to the use of its memory."""

from django.contrib.auth.models import User

from oi_app.governance import actions, cdi
from oi_app.models import Consent
from oi_app.schemas import requests
from oi_app.schemas.responses import ConsentResponse, ConsentUpdated
from oi_app.services.pipeline import Call, Reply, enforce_governance


def describe_consent(account: User) -> ConsentResponse:
    given = Consent(state="active", changed_at=account.date_joined)
    consent = Consent.objects.filter(account=account).first() or given
    signal = next(
        (name for name, state in cdi.STATE_BY_SIGNAL.items() if state == consent.state), "stop"
    )
    return ConsentResponse.model_validate(vars(consent) | {"signal": signal})


@enforce_governance(actions.READ_CONSENT)
def get_consent(call: Call) -> Reply[ConsentResponse]:
    """Say whether consent is active, paused or stopped."""
    return Reply(describe_consent(call.account))


@enforce_governance(actions.SIGNAL_CONSENT)
def update_consent(call: Call, request: requests.ConsentSignal) -> Reply[ConsentUpdated]:
    """Stop (no reads, writes or interpretation), pause (no writes) or resume."""
    state = cdi.STATE_BY_SIGNAL[request.signal]
    Consent.objects.update_or_create(
        account=call.account, defaults={"state": state, "changed_at": call.change.now}
    )
    return Reply(ConsentUpdated.model_validate(describe_consent(call.account)))
