"""A chain of receipts as a file that verifies alone: its signed head and keys, then the rest."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from django.contrib.auth.models import User
from pydantic import BaseModel

from core.database import open_snapshot
from core.errors import InvalidRequest
from core.schemas import validate_request
from oi_app.governance.receipts import Entry
from oi_app.governance.signatures import PublicKey
from oi_app.records import InputModel
from oi_app.services import keys, receipts
from oi_app.services.json_lines import read_json_lines, write_json_lines


class _Head(InputModel):
    account: int
    length: int
    last_id: str
    hash: str
    key_id: str
    signature: str


class _FirstLine(BaseModel):
    head: _Head
    public_keys: list[str]
    checkpoint: _Head | None = None


class ExportedChain(NamedTuple):
    head: Entry
    checkpoint: Entry | None
    public_keys: list[PublicKey]
    receipts: Iterator[Entry]


def export_receipts(account: User, path: Path) -> int:
    """Write the account's chain, if it has one, and count the receipts."""
    with open_snapshot():
        if (head := receipts.get_chain_head(account)) is None:
            return 0
        first = {"head": head, "public_keys": sorted(map(str, keys.get_receipt_keys().values()))}
        if (checkpoint := receipts.get_chain_checkpoint(account)) is not None:
            first["checkpoint"] = checkpoint
        return write_json_lines(path, chain([first], receipts.iter_chain_receipts(account))) - 1


@contextmanager
def open_export(path: Path) -> Iterator[ExportedChain]:
    with path.open("rb") as file:
        entries = (entry for _, entry in read_json_lines(file))
        first = next(entries, {})
        try:
            opening = validate_request(_FirstLine, first)
            listed = [PublicKey.parse(key) for key in opening.public_keys]
        except InvalidRequest, ValueError:
            raise InvalidRequest(
                f"{path} does not begin with a signed head, as `export_receipts` writes it."
            ) from None
        checkpoint = opening.checkpoint.model_dump() if opening.checkpoint else None
        yield ExportedChain(opening.head.model_dump(), checkpoint, listed, entries)
