"""Ed25519 keys and signatures, as text."""

import base64
import hashlib
import re
from dataclasses import dataclass
from typing import Self

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

_PEM = r"-----BEGIN [A-Z ]+-----[^-]+-----END [A-Z ]+-----"
_SSH = r"ssh-ed25519 \S+"


def _encode_base64(raw: bytes) -> str:
    return base64.b64encode(raw).decode()


def _decode_key_bytes(text: str) -> bytes:
    """The bytes of hex, or of either base64, with or without PEM's armour."""
    text = re.sub(r"-----[A-Z ]+-----|\s", "", text)
    if re.fullmatch(r"(?:[0-9a-fA-F]{64})+", text):
        return bytes.fromhex(text)
    return base64.b64decode(text + "=" * (-len(text) % 4), altchars=b"-_", validate=False)


@dataclass(frozen=True)
class PublicKey:
    raw: bytes

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read raw bytes or DER (in hex, base64 or PEM), or an OpenSSH line. Raises ValueError."""
        try:
            if re.match(_SSH, text):
                key: object = serialization.load_ssh_public_key(text.encode())
            elif len(raw := _decode_key_bytes(text)) == 32:
                return cls(raw)
            else:
                key = serialization.load_der_public_key(raw)
        except ValueError, UnsupportedAlgorithm:
            key = None
        if not isinstance(key, Ed25519PublicKey):
            raise ValueError("it is not an Ed25519 public key in base64, hex, PEM or OpenSSH form")
        return cls(key.public_bytes_raw())

    @property
    def id(self) -> str:
        return hashlib.sha256(self.raw).hexdigest()[:16]

    def __str__(self) -> str:
        return _encode_base64(self.raw)

    def verify_signature(self, message: bytes, signature: str) -> bool:
        try:
            decoded = base64.b64decode(signature, validate=True)
            Ed25519PublicKey.from_public_bytes(self.raw).verify(decoded, message)
        except InvalidSignature, ValueError:
            return False
        return True


def parse_public_keys(text: str) -> frozenset[PublicKey]:
    """The keys in a list that commas or white space divide."""
    listed = re.findall(rf"{_PEM}|{_SSH}[^,\n]*|[^\s,]+", text)
    return frozenset(map(PublicKey.parse, listed))


class SigningKey:
    def __init__(self, key: Ed25519PrivateKey | None = None) -> None:
        self._key = key or Ed25519PrivateKey.generate()
        self.public = PublicKey(self._key.public_key().public_bytes_raw())

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a seed or DER (in hex, base64 or PEM), or OpenSSH's form. Raises ValueError."""
        try:
            if "OPENSSH PRIVATE KEY" in text:
                key: object = serialization.load_ssh_private_key(text.encode(), None)
            elif len(raw := _decode_key_bytes(text)) in (32, 64):
                # libsodium puts the public key after the seed.
                key = Ed25519PrivateKey.from_private_bytes(raw[:32])
            else:
                key = serialization.load_der_private_key(raw, None)
        except ValueError, TypeError, UnsupportedAlgorithm:
            key = None
        if not isinstance(key, Ed25519PrivateKey):
            raise ValueError(
                "it is not an unencrypted Ed25519 private key in base64, hex, PEM or OpenSSH form"
            )
        return cls(key)

    def export_secret(self) -> str:
        return _encode_base64(self._key.private_bytes_raw())

    def sign(self, message: bytes) -> str:
        return _encode_base64(self._key.sign(message))
