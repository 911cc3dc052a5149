"""Authorization of work outside the pipeline, such as an account's export."""

from dataclasses import replace

from core.accounts import Caller
from core.errors import Unavailable
from oi_app.governance import actions
from oi_app.governance.actions import Action
from oi_app.services.pipeline import Operation, Reply

ACTIONS_BY_OPERATION = {
    "export": [actions.READ_RECEIPTS, actions.EXPORT],
    # A receipt for it would be erased a moment later.
    "erase": [replace(actions.ERASE_NODE, receipted=False)],
}
_UNINITIALIZED_ERROR_CODES = ("GENOME_MISSING", "GOVERNANCE_INIT_FAILED")


def authorize(caller: Caller, action: Action) -> None:
    try:
        Operation(action, lambda call: Reply({}))(caller)
    except Unavailable as error:
        # With no genome or key there is no policy to obey, and an operator, who holds the
        # database anyway, must still be able to honour a person's rights.
        if not (caller.actor.startswith("cli@") and error.code in _UNINITIALIZED_ERROR_CODES):
            raise
