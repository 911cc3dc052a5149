"""Drafting, activating and verifying genomes."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from django.db import transaction
from django.utils import timezone

from core.errors import InvalidRequest, Unavailable
from core.http import strict_json
from oi_app.governance import genome as rules
from oi_app.governance.genome import Document, Policy
from oi_app.governance.signatures import PublicKey
from oi_app.json_encoding import encode_compact
from oi_app.models import Genome
from oi_app.services import keys

REMEDY = "Activate a signed one with `soundings genome activate FILE`."


def load_policy(id: str | None, document: str | None) -> Policy:
    """The policy of the stored active genome, or a 503 that says why there is none."""
    if id is None or document is None:
        raise Unavailable(f"There is no active genome. {REMEDY}", code="GENOME_MISSING")
    try:
        return _verify_cached(id, document, keys.get_trusted_signers())
    except InvalidRequest as error:
        problem = f"The active genome fails verification. {error.message} {REMEDY}"
        raise Unavailable(problem, code="GENOME_MISSING") from None


# Keyed by the stored text itself, so that the very next request sees any tampering.
@lru_cache(maxsize=8)
def _verify_cached(id: str, document: str, trusted: frozenset[PublicKey]) -> Policy:
    policy = rules.verify(strict_json.loads(document), trusted)
    if policy.id != id:
        raise InvalidRequest("Its content does not match its id.")
    return policy


def verify_genome(stored: Genome) -> Policy:
    """The policy of any stored genome, or an InvalidRequest that says why it does not hold."""
    return _verify_cached(stored.id, stored.document, keys.get_trusted_signers())


def load_active_genome() -> tuple[Policy, Document]:
    stored = Genome.objects.filter(active=True).values_list("id", "document").first()
    policy = load_policy(*(stored or (None, None)))
    return policy, json.loads(stored[1])  # type: ignore[index]


def describe_genome() -> dict[str, Any]:
    policy, document = load_active_genome()
    return document | {"id": policy.id, "verified": True, "allowed_actions": sorted(policy.allowed)}


def draft_genome(
    *,
    name: str | None = None,
    version: str | None = None,
    allow: Sequence[str] = (),
    deny: Sequence[str] = (),
    signers: Sequence[PublicKey] = (),
    threshold: int | None = None,
) -> Document:
    """An unsigned child of the active genome or, if none verifies, a new default one."""
    now = timezone.now().strftime("%Y-%m-%dT%H:%M:%SZ")
    try:
        parent, document = load_active_genome()
    except Unavailable:
        document = rules.build_default_genome(
            signers[0] if signers else keys.get_signing_key().public, now
        )
    else:
        following = re.sub(r"\d+(?=\D*$)", lambda last: str(int(last[0]) + 1), parent.version)
        document |= {"parents": [parent.id], "version": following, "created_at": now}
    authority = (
        rules.build_authority(dict.fromkeys(signers), 1) if signers else document["authority"]
    )
    if threshold is not None:
        if not 1 <= threshold <= len(authority["signers"]):
            raise InvalidRequest.from_field(
                "threshold", "It must be from 1 to the number of signers."
            )
        authority["threshold"] = threshold
    document |= {
        "name": name or document["name"],
        "version": version or document["version"],
        "authority": authority,
        "signatures": [],
    }
    return rules.override_actions(document, allow, deny)


def activate_genome(*, document: Any) -> Policy:
    try:
        policy = rules.verify(document, keys.get_trusted_signers())
    except InvalidRequest as error:
        raise InvalidRequest(f"The genome was not activated. {error.message}") from None
    _store(document)
    return policy


def _store(document: Document) -> None:
    with transaction.atomic():
        # Two activations at once take turns, or the second would not see whom to deactivate.
        list(Genome.objects.select_for_update().order_by("pk").values_list("pk"))
        Genome.objects.filter(active=True).update(active=False)
        # The id fixes the content, so writing over a record can only mend it or add signatures.
        Genome.objects.update_or_create(
            id=rules.compute_genome_id(document),
            defaults={"document": encode_compact(document), "active": True},
        )


def initialize_genome() -> None:
    if not Genome.objects.exists():
        _store(rules.sign_genome(draft_genome(), keys.get_signing_key()))
