"""Display labels for governance's actions, denial reasons and actors."""

from collections.abc import Collection

from django.contrib.auth.models import User

from oi_app.governance import actions
from oi_app.models import FormerStaff

ACTION_LABELS = {
    actions.INTERPRET.name: "Interpret a text",
    actions.COMPOSE.name: "Have a language model word an answer",
    actions.READ.name: "Read memory",
    actions.SEARCH.name: "Search memory",
    actions.CREATE_NODE.name: "Add a node",
    actions.UPDATE_NODE.name: "Change a node",
    actions.ERASE_NODE.name: "Erase a node",
    actions.CREATE_EDGE.name: "Add an edge",
    actions.DELETE_EDGE.name: "Remove an edge",
    actions.BULK.name: "Add in bulk",
    actions.IMPORT.name: "Import memory",
    actions.EXPORT.name: "Export memory",
    actions.READ_CONSENT.name: "Read consent",
    actions.SIGNAL_CONSENT.name: "Change consent",
    actions.READ_RECEIPTS.name: "Read receipts",
}

REASON_LABELS = {
    "CONSENT_STOP_ACTIVE": "Consent was stopped",
    "CONSENT_PAUSED": "Consent was paused",
    "CAPABILITY_DENIED": "The genome or the key did not allow it",
    "GENOME_MISSING": "No verified genome was active",
    "CIF_INGRESS_BLOCKED": "The request was malformed or too large",
    "RATE_LIMITED": "Too many requests",
}

REMEDIES = {
    "CONSENT_STOP_ACTIVE": (
        "This account's consent is stopped, so its memory cannot be read or changed until consent "
        "is resumed. Nodes can still be erased."
    ),
    "CONSENT_PAUSED": (
        "This account's consent is paused, so its memory cannot be changed until consent is "
        "resumed. Nodes can still be erased."
    ),
    # Staff hold every scope, so only the genome can deny a capability.
    "CAPABILITY_DENIED": "The active genome does not allow this.",
}

# API wording in error messages, and its equivalent in the admin's forms.
MESSAGE_REPLACEMENTS = {
    "than valid_from": "than “Valid from”",
    "use lexical retrieval": "match by words alone",
    'With "syntax": "plain",': "Read as plain words,",
    "Update it, or use": "Edit it, or use",
}

CHANNEL_LABELS = {"cli": "Command line", "mcp": "MCP", "staff": "Staff", "key": "Key"}


def resolve_actor_names(actors: Collection[str]) -> dict[str, str]:
    """Map each actor to its label, such as "staff:3@7" to "Staff ann"."""
    staff_ids = {actor.partition("@")[0][6:] for actor in actors if actor.startswith("staff:")}
    users = User.objects.filter(pk__in=filter(str.isdecimal, staff_ids))
    staff = {f"staff:{pk}": name for pk, name in users.values_list("pk", "username")}
    for actor, name in FormerStaff.objects.filter(actor__in=actors).values_list("actor", "name"):
        staff[actor.partition("@")[0]] = f"{name} (deleted)"
    names = {}
    for actor in actors:
        principal = actor.partition("@")[0]
        channel, _, identifier = principal.partition(":")
        names[actor] = (
            f"{CHANNEL_LABELS.get(channel, channel)} {staff.get(principal, identifier)}".strip()
        )
    return names
