"""Erased text leaves the data directory without `compact`."""

import os
import random
import re
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connection, transaction

from core.purging import purge_erased_text
from core.sqlite3.scrubbing import _open_database_file, scrub_database
from tests.oi.asking import add_node, cited

sqlite_only = pytest.mark.skipif(connection.vendor != "sqlite", reason="Inspects SQLite's files.")


def find_markers(directory):
    contents = [path.read_bytes() for path in directory.rglob("*") if path.is_file()]
    return {match.decode() for content in contents for match in re.findall(rb"zq[a-z]+qz", content)}


def create_nodes(client, prefix, count, **texts):
    texts |= {f"{prefix}{index}": "kelp" for index in range(count)}
    nodes = [{"id": id, "type": "note", "data": {"text": text}} for id, text in texts.items()]
    client.post("/memory/bulk", {"nodes": nodes})
    assert cited(client, "kelp")


def test_purge_rewrites_only_segments_with_erased_or_edited_nodes(api, settings):
    index_directory = settings.HOME / "index"
    create_nodes(api, "a", 400)
    create_nodes(api, "b", 100, erased="zqaqz")
    create_nodes(api, "c", 200, edited="zqeditqz")
    api.delete("/memory/nodes/erased")
    api.post("/memory/nodes/edited", {"data": {"text": "otter"}})
    assert find_markers(index_directory) == {"zqaqz", "zqeditqz"}

    purge_erased_text()

    assert not find_markers(index_directory)
    assert cited(api, "otter") == ["edited"]

    create_nodes(api, "d", 100, erased="zqbqz")
    largest_segment = max(index_directory.glob("nodes/*/*.*"), key=lambda path: path.stat().st_size)
    api.delete("/memory/nodes/erased")
    purge_erased_text()
    assert largest_segment.exists() and not find_markers(index_directory)

    add_node(api, "new", "seal")
    purge_erased_text()
    assert largest_segment.exists()
    assert api.get("/memory/search?q=kelp&limit=100").json()["count"] == 100
    assert cited(api, "otter seal") == ["edited", "new"]


def test_purge_deletes_unlisted_segments_and_indexes_of_earlier_releases(api, account, settings):
    create_nodes(api, "a", 3)
    for name in (f"nodes/{account.pk}", f"nodes/{account.pk}.draft", str(account.pk)):
        (directory := settings.HOME / "index" / name).mkdir(exist_ok=True)
        (directory / "leftover").write_text("zqaqz")
    purge_erased_text()
    assert not find_markers(settings.HOME / "index") and cited(api, "kelp")


def test_compact_clears_erased_text_from_index(transactional_db, api, settings):
    create_nodes(api, "a", 3, erased="zqaqz")
    api.delete("/memory/nodes/erased")
    assert find_markers(settings.HOME / "index") == {"zqaqz"}
    call_command("compact")
    assert not find_markers(settings.HOME / "index") and cited(api, "kelp")


@sqlite_only
def test_scrub_removes_copies_that_secure_delete_leaves(transactional_db):
    def count_deleted_rows_in_file():
        # Closing a descriptor of the file would release this process's SQLite locks.
        descriptor = _open_database_file(path, path.stat().st_ino)
        content = os.pread(descriptor, path.stat().st_size, 0)
        return len(deleted_ids & {int(id) for id in re.findall(rb"<(\d+)>", content)})

    path, generator = Path(connection.settings_dict["NAME"]), random.Random(1)
    deleted_ids = set(generator.sample(range(6000), 4000))
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE scrubbed (id INTEGER PRIMARY KEY, text TEXT UNIQUE)")
        try:
            with transaction.atomic():
                for id in range(6000):
                    text = f"{generator.random()}<{id}>" + "x" * generator.choice([9, 300, 5000])
                    cursor.execute("INSERT INTO scrubbed VALUES (%s, %s)", [id, text])
                cursor.executemany("DELETE FROM scrubbed WHERE id = %s", [[i] for i in deleted_ids])
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            expected_rows = cursor.execute("SELECT * FROM scrubbed").fetchall()
            assert count_deleted_rows_in_file() > 0

            assert scrub_database()

            assert count_deleted_rows_in_file() == 0
            with closing(sqlite3.connect(path)) as reader:
                assert reader.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
                assert reader.execute("SELECT * FROM scrubbed").fetchall() == expected_rows
                reader.execute("BEGIN").execute("SELECT * FROM scrubbed").fetchall()
                cursor.execute("DELETE FROM scrubbed")
                assert not scrub_database()
            assert scrub_database()
        finally:
            cursor.execute("DROP TABLE scrubbed")


@pytest.mark.django_db
def test_running_server_purges_every_kind_of_erasure(instance):
    clients = [instance.create_client(instance.create_key(name)) for name in ("family", "former")]
    instance.serve(workers=1)
    for client, marker in zip(clients, ("zqnodeqz", "zqaccountqz"), strict=True):
        client.post("/memory/nodes", json={"id": "n", "type": "note", "data": {"text": marker}})
        assert client.get(f"/memory/search?q={marker}").json()["count"] == 1
    client = clients[0]
    signal = client.post("/api/signals", json={"label": "zqsignalqz", "subject": "Ann"}).json()
    assert find_markers(instance.home) >= {"zqnodeqz", "zqaccountqz"}

    instance.run("erase_account", "--account=former", "--yes")
    assert client.delete("/memory/nodes/n").is_success
    assert client.delete(f"/api/signals/{signal['id']}").is_success

    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with suppress(FileNotFoundError):
            if not find_markers(instance.home):
                break
        time.sleep(0.5)
    assert find_markers(instance.home) == set()
    assert client.get("/memory/search?q=zqnodeqz").json()["count"] == 0
