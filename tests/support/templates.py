"""Prepared databases and data directories. Copying one is much quicker than preparing it."""

import contextlib
import hashlib
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import django
from django.apps import apps
from filelock import FileLock

from tests.support.instance import Instance, create_temporary_database

CACHE_DIRECTORY = Path(__file__).parents[2] / ".pytest_cache" / "templates"


@dataclass(frozen=True)
class Template:
    """A data directory and, if `server_url` is set, the PostgreSQL database that belongs to it."""

    home: Path
    server_url: str | None
    database_name: str

    @contextlib.contextmanager
    def copy_to(self, home):
        """Yields an `Instance` with its own copy of the data directory and the database."""
        shutil.copytree(self.home, home)
        with (
            create_temporary_database(self.server_url, self.database_name) as url,
            Instance(home, DATABASE_URL=url) as instance,
        ):
            yield instance

    @contextlib.contextmanager
    def derive(self, prepare):
        """Yields the template that results from calling `prepare(instance)` on a copy."""
        with (
            tempfile.TemporaryDirectory() as directory,
            self.copy_to(Path(directory) / "home") as instance,
        ):
            prepare(instance)
            database_name = urlsplit(instance.env["DATABASE_URL"]).path.lstrip("/")
            yield Template(instance.home, self.server_url, database_name)


def _hash_migrations():
    digest = hashlib.sha256(django.__version__.encode())
    for app in apps.get_app_configs():
        for migration in sorted(Path(app.path).glob("migrations/*.py")):
            digest.update(migration.read_bytes())
    return digest.hexdigest()[:16]


def get_sqlite_template():
    """Return a migrated SQLite file, cached until a migration changes."""
    CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
    file = CACHE_DIRECTORY / f"{_hash_migrations()}.sqlite3"
    with FileLock(CACHE_DIRECTORY / "lock"):
        if not file.exists():
            with tempfile.TemporaryDirectory(dir=CACHE_DIRECTORY) as directory:
                _migrate(Path(directory)).joinpath("soundings.sqlite3").rename(file)
    return file


@contextlib.contextmanager
def create_postgresql_template(server_url):
    with create_temporary_database(server_url) as url, tempfile.TemporaryDirectory() as directory:
        _migrate(Path(directory), DATABASE_URL=url)
        yield urlsplit(url).path.lstrip("/")


def _migrate(directory, **env):
    with Instance(directory / "home", **env) as instance:
        instance.run("migrate", "--skip-checks")
    return instance.home
