"""What Interact's tools share."""

from core.accounts import Caller
from core.mcp import Toolset
from core.schemas import JsonObject
from signals_app.services.masking import load_mask

toolset = Toolset("interact", "syntheses of people's recollections (`interact`)")


def mask_result(caller: Caller, result: JsonObject) -> JsonObject:
    """A tool result goes to a language model, so it is masked whatever the caller's scopes."""
    return load_mask(caller.account).mask_recursively(result)
