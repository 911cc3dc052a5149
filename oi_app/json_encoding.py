"""The two ways in which OI writes JSON."""

import json

_CANONICAL_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True)
_COMPACT_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def encode_canonical(value: object) -> bytes:
    """What is hashed and signed: keys sorted at every depth, compact, UTF-8."""
    return _CANONICAL_ENCODER.encode(value).encode()


def encode_compact(value: object) -> str:
    """What is stored: the keys stay in their author's order."""
    return _COMPACT_ENCODER.encode(value)
