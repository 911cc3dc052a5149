import contextlib
import itertools
import json
import sqlite3
import stat
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command

from tests.support import workflows
from tests.support.instance import Instance, create_temporary_database


@pytest.fixture(params=["the same database", "SQLite"])
def target_instance(request, instance, tmp_path):
    """An instance with an empty data directory and an empty database."""
    server_url = instance.env["DATABASE_URL"]
    if request.param == "SQLite" and not server_url:
        pytest.skip("Only for PostgreSQL: set DATABASE_URL.")
    with (
        create_temporary_database(None if request.param == "SQLite" else server_url) as url,
        Instance(tmp_path / "elsewhere") as target,
    ):
        target.env = instance.env | {"SOUNDINGS_HOME": str(target.home), "DATABASE_URL": url}
        yield target


def test_backup_during_writes_restores_on_new_instance(instance, target_instance, tmp_path):
    key = instance.create_key("family")
    client = instance.serve().create_client(key)
    workflows.post(client, "/memory/nodes", workflows.make_node("tide", "High tide is at six."))
    signal_id, specification = workflows.add_signal(client), workflows.write_specification(client)
    link = workflows.post(client, f"/api/signals/{signal_id}/links", {"role": "reader"})
    backed_up = threading.Event()

    def write_until_backed_up():
        for number in itertools.takewhile(lambda _: not backed_up.is_set(), itertools.count()):
            workflows.post(
                client, "/memory/nodes", workflows.make_node(f"n{number}", "written meanwhile")
            )

    with ThreadPoolExecutor() as pool:
        writer = pool.submit(write_until_backed_up)
        try:
            instance.run("backup", file := tmp_path / "backup.zip")
        finally:
            backed_up.set()
        writer.result()

    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    target_instance.run("restore", file)
    assert target_instance.run("verify_receipts", check=False).returncode == 0
    restored = target_instance.serve().create_client(key)
    assert workflows.get_cited_node_ids(restored, "tide") == ["tide"]
    assert workflows.get_cited_node_ids(restored, "meanwhile")
    assert restored.get(f"/api/specs/{specification['id']}").json() == specification
    assert (
        "the boat"
        in target_instance.create_client().get(link["url"].removeprefix(instance.url)).text
    )


FILL_TABLES_SCRIPT = """
import sys
sys.path.insert(0, {root!r})
from django.contrib.auth.models import User
from tests.support.records import fill_every_table
fill_every_table(User.objects.get(username="odd"), "tab\\t, line\\r\\n, \\\\N, 🌊")
User.objects.create(username="left").delete()
"""


def read_tables(backup):
    """Return each table's rows, with JSON keys sorted because PostgreSQL reorders them."""

    def normalize_value(value):
        with contextlib.suppress(ValueError, TypeError):
            return json.dumps(json.loads(value), sort_keys=True)
        return repr(value)

    with zipfile.ZipFile(backup) as archive:
        file = archive.extract("database", backup.with_suffix(""))
    with contextlib.closing(sqlite3.connect(file)) as database:
        database.row_factory = lambda _, row: tuple(map(normalize_value, row))
        models = apps.get_models(include_auto_created=True)
        tables = {model._meta.db_table for model in models}
        rows_by_table = {
            table: sorted(database.execute(f"SELECT * FROM {table}")) for table in tables
        }
        sequence_query = "SELECT seq FROM sqlite_sequence WHERE name = 'auth_user'"
        return rows_by_table | {"last user": list(database.execute(sequence_query))}


@pytest.mark.template("migrated")
def test_every_table_round_trips_between_sqlite_and_postgresql(on_postgresql, instance, tmp_path):
    first, second, third = (tmp_path / f"{number}.zip" for number in range(3))
    with Instance(tmp_path / "sqlite") as on_sqlite:
        for account in ("family", "odd"):
            on_sqlite.run("seed_fixtures", f"--account={account}")
        on_sqlite.run(
            "shell", "--command", FILL_TABLES_SCRIPT.format(root=str(Path(__file__).parents[2]))
        )
        on_sqlite.run("backup", first)
        instance.run("restore", first)
        instance.run("backup", second)
        on_sqlite.run("restore", second, "--replace")
        on_sqlite.run("backup", third)
        # Verify last, because verification writes a receipt.
        for restored in (instance, on_sqlite):
            restored.run("verify_receipts", "--account=family")
    before = read_tables(first)
    assert read_tables(third) == before
    assert {"jobs_upload", "oi_app_receipt", "oi_app_vector"} <= set(filter(before.get, before))


def test_restore_reverts_results_of_running_server(instance, tmp_path):
    client = instance.serve().create_client(instance.create_key("family"))
    workflows.post(client, "/memory/nodes", workflows.make_node("kept", "tide"))
    instance.run("backup", file := tmp_path / "backup.zip")
    workflows.post(client, "/memory/nodes", workflows.make_node("undone", "tide"))
    assert workflows.get_cited_node_ids(client, "tide") == ["kept", "undone"]

    assert "--replace" in instance.run("restore", file, check=False).stderr
    instance.run("restore", file, "--replace")

    # This write reuses the revision number of the write that the restore discarded.
    workflows.post(client, "/memory/nodes", workflows.make_node("new", "ebb"))
    assert (
        workflows.get_cited_node_ids(client, "tide"),
        workflows.get_cited_node_ids(client, "ebb"),
    ) == (["kept"], ["new"])
    assert instance.run("verify_receipts", check=False).returncode == 0


def test_corrupt_backup_changes_nothing(instance, tmp_path):
    key = instance.create_key("family")
    instance.run("backup", file := tmp_path / "backup.zip")
    corrupted = bytearray(file.read_bytes())
    corrupted[len(corrupted) // 2] ^= 0xFF
    file.write_bytes(corrupted)

    assert "damaged" in instance.run("restore", file, "--replace", check=False).stderr
    assert instance.serve(workers=1).create_client(key).get("/api/signals").status_code == 200


def test_restore_renames_and_replaces_corrupt_sqlite_file(instance, tmp_path):
    instance.env["DATABASE_URL"] = ""
    key = instance.create_key("family")
    instance.run("backup", file := tmp_path / "backup.zip")
    (instance.home / "soundings.sqlite3").write_bytes(b"ruin" * 5000)

    instance.run("restore", file, "--replace")
    assert instance.serve(workers=1).create_client(key).get("/api/signals").status_code == 200
    assert [f.read_bytes()[:4] for f in instance.home.glob("damaged-*.sqlite3")] == [b"ruin"]


@pytest.mark.template("migrated")
def test_backup_fails_for_uninitialized_directory(instance, tmp_path):
    result = instance.run("backup", file := tmp_path / "backup.zip", check=False)
    assert "SOUNDINGS_HOME" in result.stderr
    assert not file.exists()


@pytest.mark.parametrize("command", [["backup"], ["export_account", "--account=family"]])
def test_output_path_cannot_be_key_file_or_directory(account, settings, command):
    key = settings.HOME / "keys" / "signing_key"
    before = key.read_bytes()
    for target, expected_message in [(key, "own files"), (key.parent, "is a directory")]:
        with pytest.raises(CommandError, match=expected_message):
            call_command(*command, str(target))
    assert key.read_bytes() == before
