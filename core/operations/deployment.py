"""Deployment initialization and health checks."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import Group, Permission
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from core.errors import Unavailable
from core.hooks import iter_app_hooks
from core.http import rate_limits
from core.models import Deployment
from core.operations.secrets import read_secret, write_secret

REVIEWER_GROUP = "Reviewer"
INIT_LOCK_ID = 0x534F554E


@contextmanager
def _acquire_init_lock() -> Iterator[None]:
    """Serialize initialization across processes and, on PostgreSQL, across machines."""
    with FileLock(settings.HOME / "init.lock"):
        if connection.vendor != "postgresql":
            yield
            return
        # A separate connection, because `migrate` returns the default one to the pool.
        with connection.Database.connect(**connection.get_connection_params()) as lock_connection:  # type: ignore[attr-defined]
            lock_connection.autocommit = True
            lock_connection.execute("SELECT pg_advisory_lock(%s)", [INIT_LOCK_ID])
            yield


def _get_database_id() -> str:
    """Return an ID that is stable when the directory moves or the password changes."""
    database = connection.settings_dict
    if connection.vendor == "sqlite":
        return Path(database["NAME"]).name
    return f"{database['HOST']}:{database['PORT'] or 5432}/{database['NAME']}"


def _is_sqlite_file_missing() -> bool:
    return connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists()


def _read_known_database_ids() -> list[str]:
    path = settings.HOME / "databases"
    return path.read_text().splitlines() if path.exists() else []


def _is_known_database() -> bool:
    """Return whether this data directory has used the configured database before."""
    # Release 0.1.0 recorded no IDs, but its SQLite writers created a lock file.
    if _is_sqlite_file_missing() and (settings.HOME / f"{_get_database_id()}.queue").exists():
        return True
    return _get_database_id() in _read_known_database_ids()


def _record_database() -> None:
    if _get_database_id() not in _read_known_database_ids():
        with (settings.HOME / "databases").open("a") as file:
            print(_get_database_id(), file=file)


def is_initialized() -> bool:
    if _is_sqlite_file_missing():
        return False  # Connecting would create an empty file.
    tables = connection.introspection.table_names()
    return Deployment._meta.db_table in tables and Deployment.objects.exists()


def check_database_not_lost() -> None:
    if _is_known_database() and not is_initialized():
        raise Unavailable(
            f"This data directory's database ({_get_database_id()}) is missing "
            "or empty. Run `soundings restore BACKUP`, or `soundings init --fresh` to start empty.",
            code="DATABASE_LOST",
        )


def has_pending_migrations() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def initialize(*, fresh: bool = False) -> None:
    """Migrate and create keys. `fresh` allows a missing database to be recreated empty."""
    settings.HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not fresh and not settings.DEMO:
        check_database_not_lost()
    connection.ensure_connection()
    with _acquire_init_lock():
        if has_pending_migrations():
            call_command("migrate", interactive=False, verbosity=0)
        if not is_initialized():
            _initialize_new_database()
        _record_database()
        _grant_reviewer_permissions()
    _require_secret_key()


def _initialize_new_database() -> None:
    if not read_secret("secret_key", settings.HOME):
        write_secret("secret_key", settings.SECRET_KEY, settings.HOME)
    for app in iter_app_hooks():
        app.initialize()
    Deployment.objects.create()


def _require_secret_key() -> None:
    # Read it again: another process may have run `init` after settings were loaded.
    if not (key := read_secret("secret_key", settings.HOME)):
        raise Unavailable(
            f"This database was set up with a secret key that is not here. Restore "
            f"{settings.HOME / 'keys' / 'secret_key'} or set SOUNDINGS_SECRET_KEY; a different key "
            "invalidates every session and signed link."
        )
    settings.SECRET_KEY = key


def _grant_reviewer_permissions() -> None:
    group, _ = Group.objects.get_or_create(name=REVIEWER_GROUP)
    permission_names = {name for app in iter_app_hooks() for name in app.reviewer_permissions}
    permissions = Permission.objects.select_related("content_type")
    group.permissions.add(
        *(p for p in permissions if f"{p.content_type.app_label}.{p.codename}" in permission_names)
    )


def require_ready() -> None:
    """Initialize a new database, or raise Unavailable if an existing one needs migrating."""
    if not is_initialized():
        initialize()
    elif has_pending_migrations():
        raise Unavailable("The database is from an earlier release. Run `soundings init` first.")


def check_health() -> dict[str, str]:
    if not Deployment.objects.exists():
        raise Unavailable("The database is not set up. Run `soundings init`.")
    # Every request increments a rate counter, so this write fails exactly when requests would.
    rate_limits.get_rate_usage("health", "", "1/m", increment=True)
    _probe_data_directory()
    health = {"status": "healthy", "database": connection.vendor}
    for app in iter_app_hooks():
        health |= app.check_health()
    return health


def _probe_data_directory() -> None:
    try:
        with tempfile.TemporaryFile(dir=settings.HOME, buffering=0) as file:
            file.write(bytes(4096))
    except OSError as error:
        raise Unavailable(
            f"The data directory cannot be written ({error.strerror}).", code="STORAGE_UNAVAILABLE"
        ) from None
