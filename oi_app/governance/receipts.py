"""How receipts are hashed, chained and signed, and how a chain is checked.

Receipts and heads are plain JSON objects here, so that the database and an exported file are
judged by the same code.
"""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from oi_app.governance.signatures import PublicKey, SigningKey
from oi_app.json_encoding import encode_canonical

Entry = dict[str, Any]
Keys = Mapping[str, PublicKey]

GENESIS_ENTRY: Entry = {"sequence": 0, "hash": "", "id": ""}


class BrokenChainError(Exception):
    """Its message names the first receipt at fault."""


def compute_salted_hash(salt: str, content: bytes) -> str:
    return hashlib.sha256(salt.encode() + content).hexdigest()


def _hash(receipt: Entry) -> str:
    content = {key: value for key, value in receipt.items() if key not in ("hash", "signature")}
    return hashlib.sha256(encode_canonical(content)).hexdigest()


def _encode_receipt_message(hash: str) -> bytes:
    return f"soundings receipt {hash}".encode()


def _encode_head_message(head: Entry) -> bytes:
    # Its own prefix, so that an earlier receipt's signature cannot be passed off as the head's.
    return "soundings head {account} {length} {last_id} {hash}".format(**head).encode()


def build_next_receipt(
    facts: Entry, head: Entry, key: SigningKey, keys: Keys
) -> tuple[Entry, Entry]:
    """The receipt that follows `head`, and the new head."""
    # Signing again is several times quicker than verifying, and Ed25519 always signs alike.
    genuine = key.sign(_encode_head_message(head)) == head["signature"] or _is_signed(head, keys)
    receipt = facts | {
        "account": head["account"],
        "sequence": head["length"] + 1,
        "previous_id": head["last_id"],
        # Building on a forged head would vouch for it. This leaves the break to be found.
        "previous_hash": head["hash"] if genuine else "",
        "key_id": key.public.id,
    }
    receipt["hash"] = _hash(receipt)
    receipt["signature"] = key.sign(_encode_receipt_message(receipt["hash"]))
    moved = head | {
        "length": receipt["sequence"],
        "last_id": receipt["id"],
        "hash": receipt["hash"],
    }
    return receipt, moved | {
        "key_id": key.public.id,
        "signature": key.sign(_encode_head_message(moved)),
    }


def _is_signed(head: Entry, keys: Keys) -> bool:
    key = keys.get(head["key_id"])
    return key is not None and key.verify_signature(_encode_head_message(head), head["signature"])


def _describe_receipt(receipt: Entry) -> str:
    return f"Receipt {receipt.get('id')} (number {receipt.get('sequence')})"


def verify_receipt(receipt: Entry, keys: Keys) -> None:
    if _hash(receipt) != receipt.get("hash"):
        raise BrokenChainError(
            f"{_describe_receipt(receipt)} was altered or reordered: its hash does not match."
        )
    key = keys.get(str(receipt.get("key_id")))
    if key is None:
        raise BrokenChainError(
            f"{_describe_receipt(receipt)} was altered, or signed by a key that is not trusted."
        )
    if not key.verify_signature(
        _encode_receipt_message(receipt["hash"]), str(receipt.get("signature"))
    ):
        raise BrokenChainError(
            f"{_describe_receipt(receipt)} was altered: its signature does not match."
        )


def _encode_checkpoint_message(checkpoint: Entry) -> bytes:
    # Its own prefix, or any old head would vouch for the removal of all that came before it.
    return "soundings checkpoint {account} {length} {last_id} {hash}".format(**checkpoint).encode()


def create_checkpoint(receipt: Entry, key: SigningKey) -> Entry:
    """A signed statement that the chain was whole up to this receipt, and is pruned up to it."""
    stated = {"account": receipt["account"], "length": receipt["sequence"]}
    stated |= {"last_id": receipt["id"], "hash": receipt["hash"], "key_id": key.public.id}
    return stated | {"signature": key.sign(_encode_checkpoint_message(stated))}


def _resolve_chain_start(checkpoint: Entry | None, keys: Keys, kept: Entry | None) -> Entry:
    if checkpoint is None:
        return GENESIS_ENTRY
    try:
        key, message = keys[checkpoint["key_id"]], _encode_checkpoint_message(checkpoint)
        is_signed = key.verify_signature(message, checkpoint["signature"])
    except KeyError, TypeError:
        is_signed = False
    if not is_signed or not isinstance(checkpoint["length"], int):
        raise BrokenChainError(
            "The checkpoint was altered, so earlier receipts may have been removed."
        )
    if kept and kept["length"] < checkpoint["length"]:
        raise BrokenChainError(
            f"The kept head is number {kept['length']}, and receipts up to {checkpoint['length']} "
            "were pruned. Check it against an export from before that."
        )
    if kept and kept["length"] == checkpoint["length"] and kept["hash"] != checkpoint["hash"]:
        raise BrokenChainError(f"Receipt {kept['last_id']} (number {kept['length']}) was replaced.")
    return {
        "sequence": checkpoint["length"],
        "hash": checkpoint["hash"],
        "id": checkpoint["last_id"],
    }


def verify(
    receipts: Iterable[Entry],
    head: Entry | None,
    keys: Keys,
    kept: Entry | None = None,
    checkpoint: Entry | None = None,
) -> int:
    """How many receipts a sound chain holds. It must pass through `kept`, an earlier head."""
    remaining = iter(receipts)
    last = first = _resolve_chain_start(checkpoint, keys, kept)
    for receipt in remaining:
        expected_sequence = last["sequence"] + 1
        verify_receipt(receipt, keys)
        if receipt["sequence"] != expected_sequence:
            raise BrokenChainError(_describe_gap(receipt, expected_sequence, remaining))
        if receipt["previous_hash"] != last["hash"]:
            raise BrokenChainError(
                f"What came before receipt {receipt['id']} was removed or replaced."
            )
        if kept and kept["length"] == expected_sequence and kept["hash"] != receipt["hash"]:
            raise BrokenChainError(
                f"Receipt {kept['last_id']} (number {expected_sequence}) was replaced."
            )
        last = receipt
    check_end(last, head, keys, kept)
    return last["sequence"] - first["sequence"]


def check_end(last: Entry, head: Entry | None, keys: Keys, kept: Entry | None = None) -> None:
    """Check that the chain ends where its signed head says."""
    if head is None and last["sequence"]:
        raise BrokenChainError(f"The head is missing, so receipts after {last['id']} may be too.")
    for each in filter(None, [head, kept]):
        _check_head(each, last, keys)
    if head and (head["hash"], head["account"]) != (last["hash"], last.get("account")):
        raise BrokenChainError(f"The head does not belong to the last receipt, {last['id']}.")


def _describe_gap(receipt: Entry, expected_sequence: int, later: Iterable[Entry]) -> str:
    if receipt["sequence"] < expected_sequence:
        return f"{_describe_receipt(receipt)} is repeated, or was reordered."
    if moved := next((each for each in later if each.get("sequence") == expected_sequence), None):
        return f"{_describe_receipt(moved)} was reordered: {receipt['id']} stands in its place."
    return _describe_removed_range(
        expected_sequence, receipt["sequence"] - 1, receipt["previous_id"]
    ) + (f" The next is {receipt['id']}.")


def _describe_removed_range(first: int, last: int, last_id: str) -> str:
    if first == last:
        return f"Receipt {last_id} (number {first}) was removed."
    return f"Receipts number {first} to {last} were removed; the last of them was {last_id}."


def _check_head(head: Entry, last: Entry, keys: Keys) -> None:
    if not _is_signed(head, keys):
        raise BrokenChainError(
            f"The head was altered, so receipts after {last['id']} may be missing."
        )
    if head["length"] > last["sequence"]:
        raise BrokenChainError(
            _describe_removed_range(last["sequence"] + 1, head["length"], head["last_id"])
        )
