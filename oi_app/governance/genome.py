"""The genome: a signed policy that says which actions are allowed."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from core.errors import InvalidRequest
from core.schemas import validate_request
from oi_app.governance.actions import ACTIONS
from oi_app.governance.signatures import PublicKey, SigningKey
from oi_app.json_encoding import encode_canonical

Document = dict[str, Any]

INVARIANTS = {
    "fail-closed": "A request that cannot be checked or receipted is denied.",
    "consent": "A stop denies reads, writes and interpretation, but never export or erasure.",
    "deterministic": "No language model takes part in an interpretation that does not ask for one.",
}
RISK_CLASSES = {"interpret": "A", "read": "A", "write": "B", "rights": "B"}


class _Part(BaseModel):
    model_config = ConfigDict(strict=True, defer_build=True)


class _Signer(_Part):
    key_id: str
    alg: Literal["ed25519"]
    public_key: str


class _Authority(_Part):
    signers: list[_Signer]
    threshold: int = Field(ge=1)


class _Capability(_Part):
    cap_id: str
    risk_class: str
    allow_actions: list[str]
    deny_actions: list[str]


class _Signature(_Part):
    alg: Literal["ed25519"]
    signer_key_id: str
    sig_base64: str


class _Genome(_Part):
    schema_version: Literal["genome.v0.1"]
    name: str
    version: str
    parents: list[str]
    created_at: str
    authority: _Authority
    invariants: list[Any]
    capabilities: list[_Capability]
    signatures: list[_Signature] = []


@dataclass(frozen=True)
class Policy:
    """What a verified genome comes to."""

    id: str
    version: str
    allowed: frozenset[str]


def encode_signed_payload(document: Document) -> bytes:
    return encode_canonical({key: value for key, value in document.items() if key != "signatures"})


def compute_genome_id(document: Document) -> str:
    return hashlib.sha256(encode_signed_payload(document)).hexdigest()


def build_authority(signers: Collection[PublicKey], threshold: int) -> Document:
    listed = [{"key_id": key.id, "alg": "ed25519", "public_key": str(key)} for key in signers]
    return {"signers": listed, "threshold": threshold}


def build_default_genome(signer: PublicKey, created_at: str) -> Document:
    """An unsigned genome that allows every action."""
    return {
        "schema_version": "genome.v0.1",
        "name": "soundings-default",
        "version": "1.0.0",
        "parents": [],
        "created_at": created_at,
        "authority": build_authority([signer], 1),
        "invariants": [{"id": id, "testable_claim": claim} for id, claim in INVARIANTS.items()],
        "capabilities": [
            {
                "cap_id": kind,
                "risk_class": risk_class,
                "allow_actions": [action.name for action in ACTIONS if action.kind == kind],
                "deny_actions": [],
            }
            for kind, risk_class in RISK_CLASSES.items()
        ],
        "signatures": [],
    }


def override_actions(document: Document, allow: Collection[str], deny: Collection[str]) -> Document:
    """The genome with these actions allowed and denied, overriding its existing rules."""
    kinds = {action.name: action.kind for action in ACTIONS}
    if unknown := [name for name in (*allow, *deny) if name not in kinds]:
        raise InvalidRequest(f"There is no action {unknown[0]!r}. Choose from: {', '.join(kinds)}.")
    capabilities = [
        each | {"deny_actions": [name for name in each["deny_actions"] if name not in allow]}
        for each in document["capabilities"]
    ]
    if allow or deny:
        lists = {"allow_actions": list(allow), "deny_actions": list(deny)}
        capabilities.append({"cap_id": f"since-{document['version']}", "risk_class": "B"} | lists)
    return document | {"capabilities": capabilities}


def _parse_signers(genome: _Genome) -> dict[str, PublicKey]:
    try:
        return {each.key_id: PublicKey.parse(each.public_key) for each in genome.authority.signers}
    except ValueError as error:
        raise InvalidRequest(f"A signer's key cannot be read: {error}.") from None


def sign_genome(document: Document, key: SigningKey) -> Document:
    """The genome with this key's signature beside any others."""
    signers = _parse_signers(validate_request(_Genome, document))
    key_id = next((id for id, public in signers.items() if public == key.public), None)
    if key_id is None:
        raise InvalidRequest(f"The key {key.public} is not among the genome's authority.signers.")
    others = [each for each in document.get("signatures", []) if each["signer_key_id"] != key_id]
    signature = key.sign(encode_signed_payload(document))
    ours = {"alg": "ed25519", "signer_key_id": key_id, "sig_base64": signature}
    return document | {"signatures": [*others, ours]}


def verify(document: Any, trusted: Collection[PublicKey]) -> Policy:
    """The genome's policy, or an InvalidRequest that says why it does not hold."""
    genome = validate_request(_Genome, document)
    signers, message = _parse_signers(genome), encode_signed_payload(document)
    # Keys are counted, not signatures or names, so that one signer cannot pass for two.
    valid = {
        key
        for each in genome.signatures
        if (key := signers.get(each.signer_key_id))
        and key.verify_signature(message, each.sig_base64)
    }
    needed, counted = genome.authority.threshold, len(valid.intersection(trusted))
    if counted < needed:
        remedy = (
            "A key that signed it is not in SOUNDINGS_TRUSTED_SIGNERS."
            if len(valid) > counted
            else "It is unsigned, short of signers, or was changed after signing."
        )
        raise InvalidRequest(f"It has {counted} of {needed} valid, trusted signatures. {remedy}")
    allowed = {name for each in genome.capabilities for name in each.allow_actions}
    denied = {name for each in genome.capabilities for name in each.deny_actions}
    return Policy(compute_genome_id(document), genome.version, frozenset(allowed - denied))
