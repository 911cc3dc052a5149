"""Everything that can be done to a memory, by the names that genomes and receipts use."""

from dataclasses import dataclass
from typing import Literal

from core.limits import MAX_BODY_BYTES, MAX_BULK_BODY_BYTES


@dataclass(frozen=True)
class Action:
    name: str
    # Rights are what an account keeps whatever its consent: that, export, erasure and receipts.
    kind: Literal["interpret", "read", "write", "rights"]
    scope: Literal["read", "write", "consent"]
    receipted: bool = True
    byte_limit: int = MAX_BODY_BYTES

    @property
    def writes(self) -> bool:
        return self.receipted and self.scope != "read"


INTERPRET = Action("oi_interpret", "interpret", "read")
COMPOSE = Action("oi_compose", "interpret", "read")
# Interpretation for another app, whose own request has been counted against a rate already.
RECALL = Action(INTERPRET.name, "read", "read", byte_limit=MAX_BULK_BODY_BYTES)
READ = Action("memory_read", "read", "read", receipted=False)
SEARCH = Action("memory_search", "read", "read", receipted=False)
CREATE_NODE = Action("memory_create_node", "write", "write")
UPDATE_NODE = Action("memory_update_node", "write", "write")
CREATE_EDGE = Action("memory_create_edge", "write", "write")
DELETE_EDGE = Action("memory_delete_edge", "write", "write")
BULK = Action("memory_bulk", "write", "write", byte_limit=MAX_BULK_BODY_BYTES)
IMPORT = Action("memory_import", "write", "write")
ERASE_NODE = Action("memory_erase_node", "rights", "write")
EXPORT = Action("memory_export", "rights", "read")
READ_CONSENT = Action("consent_read", "rights", "consent", receipted=False)
SIGNAL_CONSENT = Action("consent_signal", "rights", "consent")
READ_RECEIPTS = Action("receipts_read", "rights", "read", receipted=False)

ACTIONS = (
    *(INTERPRET, COMPOSE, READ, SEARCH),
    *(CREATE_NODE, UPDATE_NODE, CREATE_EDGE, DELETE_EDGE, BULK, IMPORT),
    *(ERASE_NODE, EXPORT, READ_CONSENT, SIGNAL_CONSENT, READ_RECEIPTS),
)
