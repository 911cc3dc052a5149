"""A backup is one zip: the database, the keys, the operator's files and a manifest. No indexes."""

import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from django.conf import settings
from django.contrib.auth.models import User
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from pydantic import BaseModel, ValidationError

from core.errors import Conflict, InvalidRequest
from core.files import write_atomically
from core.http.transaction_retry import retry_on_conflict
from core.operations import config_file, deployment, dumps
from core.operations.secrets import read_secret, write_secret

# Earlier releases installed these. Their tables hold no user data.
REMOVED_APPS = ("django_tasks_database",)
SECRET_NAMES = ("secret_key", "signing_key", "trusted_signers")
# The files and directories that an operator puts in the data directory.
OPERATOR_PATHS = (config_file.FILE_NAME, "banks")
FILES_PREFIX = "files/"


class Manifest(BaseModel):
    created_at: str
    database: str
    migrations: list[tuple[str, str]]


def write_backup(path: Path) -> None:
    operator_files = _list_operator_files()
    if path.resolve() in {file.resolve() for file in operator_files}:
        raise InvalidRequest(f"{path} is one of Soundings' own files. Choose another name.")
    manifest = Manifest(
        created_at=timezone.now().isoformat(timespec="seconds"),
        database=connection.vendor,
        migrations=sorted(MigrationLoader(connection).applied_migrations),
    )
    with (
        write_atomically(path) as temporary_path,
        zipfile.ZipFile(temporary_path, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        dump = temporary_path.with_name(f"{temporary_path.name}.dump")
        dumps.dump_database(dump, manifest.migrations)
        archive.writestr("manifest.json", manifest.model_dump_json(indent=1))
        archive.write(dump, "database")
        for name in SECRET_NAMES:
            if value := read_secret(name, settings.HOME):
                archive.writestr(f"keys/{name}", value)
        for file in operator_files:
            archive.writestr(f"{FILES_PREFIX}{file.relative_to(settings.HOME)}", file.read_bytes())


def _list_operator_files() -> list[Path]:
    roots = [settings.HOME / name for name in OPERATOR_PATHS]
    return sorted(path for root in roots for path in (root, *root.rglob("*")) if path.is_file())


def restore_backup(path: Path, *, replace: bool) -> list[str]:
    """Restore the database, keys and files from `path`. Return notes for the operator."""
    with tempfile.TemporaryDirectory(dir=settings.HOME) as directory:
        dump = Path(directory) / "database"
        manifest, keys, files = _unpack_backup(path, dump)
        if not replace and _has_accounts():
            raise Conflict("This database is in use. Pass --replace to overwrite its data.")
        retry_on_conflict(lambda: dumps.load_dump(dump, manifest.database, manifest.migrations))
    notes = _install_secrets(keys)
    deployment.initialize()
    return notes + _install_files(files)


def _unpack_backup(path: Path, dump: Path) -> tuple[Manifest, dict[str, str], dict[Path, bytes]]:
    """Read every member, which verifies its CRC, before anything is modified."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = Manifest.model_validate_json(archive.read("manifest.json"))
            unknown = set(manifest.migrations) - _get_known_migrations()
            if any(app_label not in REMOVED_APPS for app_label, _ in unknown):
                raise InvalidRequest("This backup is from a later release. Upgrade first.")
            with archive.open("database") as source, dump.open("wb") as target:
                shutil.copyfileobj(source, target)
            secret_names = [name for name in SECRET_NAMES if f"keys/{name}" in archive.namelist()]
            keys = {name: archive.read(f"keys/{name}").decode() for name in secret_names}
            return manifest, keys, _read_files(archive)
    except zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValidationError:
        raise InvalidRequest(f"{path} is damaged, or is not a Soundings backup.") from None


def _read_files(archive: zipfile.ZipFile) -> dict[Path, bytes]:
    """Return the operator's files by destination. Backups before release 0.3.0 have none."""
    files = {}
    for name in archive.namelist():
        if name.startswith(FILES_PREFIX) and not name.endswith("/"):
            parts = PurePosixPath(name.removeprefix(FILES_PREFIX)).parts
            if not parts or parts[0] not in OPERATOR_PATHS or ".." in parts:
                raise zipfile.BadZipFile(name)
            files[settings.HOME.joinpath(*parts)] = archive.read(name)
    return files


def _install_files(files: dict[Path, bytes]) -> list[str]:
    notes = []
    for path, content in files.items():
        if path.is_file():
            if path.read_bytes() == content:
                continue
            copy_path = path.with_name(_make_copy_name(path.name))
            shutil.copy2(path, copy_path)
            notes.append(f"Replaced {path}. Its previous content is in {copy_path.name}.")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with write_atomically(path) as temporary_path:
            temporary_path.write_bytes(content)
    return notes


def _make_copy_name(name: str) -> str:
    return f"{name}.before-{timezone.now():%Y%m%dT%H%M%S%f}"


def _get_known_migrations() -> set[tuple[str, str]]:
    migrations = MigrationLoader(None).disk_migrations
    return {*migrations, *(key for migration in migrations.values() for key in migration.replaces)}


def _has_accounts() -> bool:
    try:
        tables = connection.introspection.table_names()
        return User._meta.db_table in tables and User.objects.exists()
    except DatabaseError:
        return True  # An unreadable database may still contain data.


def _install_secrets(keys: dict[str, str]) -> list[str]:
    notes = []
    for name, value in keys.items():
        current = read_secret(name, settings.HOME)
        if current == value:
            continue
        if current:
            # Earlier backups and exported receipts may need it.
            write_secret(_make_copy_name(name), current, settings.HOME)
        write_secret(name, value, settings.HOME)
        if read_secret(name, settings.HOME) != value:
            path = settings.HOME / "keys" / name
            notes.append(f"SOUNDINGS_{name.upper()} differs from the backup's, which is in {path}.")
        elif current:
            notes.append(f"The {name.replace('_', ' ')} changed: restart any running server.")
    return notes
