"""Export and erasure of all of an account's data."""

import base64
import json
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.contrib.auth.models import User
from django.db import models, transaction

from core.accounts import Caller
from core.database import open_snapshot
from core.hooks import iter_app_hooks, list_search_collections
from core.http.transaction_retry import retry_on_conflict
from core.memory import get_memory
from core.models import Key

# A key's ID contains its hash.
EXCLUDED_FIELDS = {User: {"password"}, Key: {"id", "hashed_key"}}


def get_owned_models() -> dict[type[models.Model], str]:
    """Map each model that cascades from User to its lookup path to the account."""
    lookups: dict[type[models.Model], str] = {User: "pk"}
    queue: list[type[models.Model]] = [User]
    for parent in queue:
        for relation in parent._meta.get_fields(include_hidden=True):
            if not isinstance(relation, models.ManyToOneRel) or relation.field.null:
                continue
            child = relation.field.model
            if relation.on_delete is models.CASCADE and child not in lookups:
                lookups[child] = f"{relation.field.name}__{lookups[parent]}"
                queue.append(child)
    return lookups


def _serialize_value(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def export_account(account: User, target: Path | IO[bytes], channel: str = "cli") -> None:
    """Write a zip of the apps' importable files, and of every row under `records/`."""
    get_memory().authorize(Caller.create_local(account, channel), "export")
    with (
        zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive,
        tempfile.TemporaryDirectory() as directory,
    ):
        for app in iter_app_hooks():
            app.export_account(account, Path(directory))
        for file in sorted(Path(directory).rglob("*")):
            archive.write(file, file.relative_to(directory))
        with open_snapshot():
            for model, lookup in get_owned_models().items():
                _write_rows(archive, model._base_manager.filter(**{lookup: account.pk}))


def _write_rows(archive: zipfile.ZipFile, rows: models.QuerySet[models.Model]) -> None:
    meta = rows.model._meta
    excluded_fields = EXCLUDED_FIELDS.get(rows.model, set())
    columns = [field.attname for field in meta.concrete_fields if field.name not in excluded_fields]
    if rows.exists():
        with archive.open(f"records/{meta.label_lower}.jsonl", "w", force_zip64=True) as file:
            for row in rows.order_by("pk").values(*columns).iterator():
                line = json.dumps(row, ensure_ascii=False, default=_serialize_value)
                file.write(f"{line}\n".encode())


@contextmanager
def suspend_account(account: User) -> Iterator[None]:
    """Deactivate `account`, so that an erasure conflicts only with requests in flight."""
    user_query = User.objects.filter(pk=account.pk)
    was_active = user_query.filter(is_active=True).update(is_active=False)
    try:
        yield
    finally:
        if was_active:
            user_query.update(is_active=True)  # The row exists only if the erasure failed.


def erase_account(account: User) -> None:
    from core.search.storage import delete_index

    @transaction.atomic
    def delete_records() -> None:
        for app in iter_app_hooks():
            app.erase_account(account)
        User.objects.filter(pk=account.pk).delete()

    with suspend_account(account):
        retry_on_conflict(delete_records)
    for collection in list_search_collections():
        delete_index(collection, account.pk)
