"""This deployment's signing key, and the keys that it trusts."""

from functools import lru_cache

from django.conf import settings

from core.errors import Unavailable
from core.operations.secrets import read_secret, write_secret
from oi_app.governance.signatures import PublicKey, SigningKey, parse_public_keys

_parse_signing_key = lru_cache(maxsize=4)(SigningKey.parse)
_parse_public_keys = lru_cache(maxsize=4)(parse_public_keys)


def _get_secret(name: str) -> str:
    # At the first `init`, the settings were loaded before the key existed.
    if not getattr(settings, name.upper()):
        setattr(settings, name.upper(), read_secret(name, settings.HOME))
    return getattr(settings, name.upper())


def _build_init_error(problem: str) -> Unavailable:
    return Unavailable(problem, code="GOVERNANCE_INIT_FAILED")


def initialize_keys() -> None:
    if not _get_secret("signing_key"):
        write_secret("signing_key", SigningKey().export_secret(), settings.HOME)
    if not _get_secret("trusted_signers"):
        write_secret("trusted_signers", str(get_signing_key().public), settings.HOME)


def get_signing_key() -> SigningKey:
    if not (secret := _get_secret("signing_key")):
        raise _build_init_error(
            "The signing key is missing, so no receipt can be made. Restore keys/signing_key in "
            "the data folder, or set SOUNDINGS_SIGNING_KEY."
        )
    try:
        return _parse_signing_key(secret)
    except ValueError as error:
        raise _build_init_error(f"The signing key cannot be read: {error}.") from None


def _get_own_public_keys() -> frozenset[PublicKey]:
    return frozenset([get_signing_key().public] if _get_secret("signing_key") else [])


def get_trusted_signers() -> frozenset[PublicKey]:
    """Return the keys that may sign a genome. A configured list replaces the server's key."""
    try:
        return _parse_public_keys(_get_secret("trusted_signers")) or _get_own_public_keys()
    except ValueError as error:
        raise _build_init_error(f"A trusted signer cannot be read: {error}.") from None


def get_receipt_keys() -> dict[str, PublicKey]:
    """Return the keys that may sign receipts, by key ID, including trusted former keys."""
    return {key.id: key for key in get_trusted_signers() | _get_own_public_keys()}
