import resource
import shutil
from contextlib import contextmanager

import psutil
import pytest
from cachetools import LRUCache
from django.core.management import call_command
from django.db import transaction

from core.search import storage
from oi_app.retrieval.collection import NODES
from tests.oi.asking import ask, attempt, cited, store

NOTES = {f"n{number}": f"harbour log {number} " * (number % 7 + 1) for number in range(50)}


@pytest.fixture
def directory(api, account):
    """The directory of an open index that has a deleted row."""
    store(api, **NOTES)
    ask(api, "harbour")
    api.delete("/memory/nodes/n6")
    ask(api, "harbour")
    return storage.get_directory(NODES, account.pk)


def flip_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 4] ^= 1
    path.write_bytes(content)


CORRUPTIONS = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "overwritten": lambda path: path.write_bytes(b"\xa5" * path.stat().st_size),
    "one bit": flip_bit,
}


@pytest.mark.parametrize("corruption", CORRUPTIONS)
@pytest.mark.parametrize("pattern", ["manifest", "*.*"])
def test_corrupt_index_is_rebuilt(api, directory, pattern, corruption):
    expected = ask(api, "harbour log 13")
    CORRUPTIONS[corruption](next(directory.glob(pattern)))
    assert ask(api, "harbour log 13") == expected
    store(api, later="lighthouse")
    assert cited(api, "lighthouse") == ["later"]


def test_manifest_that_is_valid_json_but_fails_checksum_is_rejected(api, directory):
    expected, manifest = ask(api, "harbour log 6"), directory / "manifest"
    manifest.write_text(manifest.read_text().rpartition("[")[0] + "[]]")
    storage._cache.clear()
    assert ask(api, "harbour log 6") == expected


def test_index_of_another_format_is_rebuilt(api, directory, monkeypatch):
    [segment] = directory.glob("*.*")
    monkeypatch.setattr(NODES, "format", "another")
    storage._cache.clear()
    assert cited(api, "13") == ["n13"] and not segment.exists()


def test_deleted_index_is_rebuilt(api, directory):
    expected = ask(api, "harbour")
    shutil.rmtree(directory.parent.parent)
    assert ask(api, "harbour") == expected and directory.is_dir()


def test_old_copy_of_index_catches_up(api, directory, tmp_path):
    shutil.copytree(directory, tmp_path / "copy")
    store(api, later="harbour harbour")
    expected = ask(api, "harbour")
    shutil.rmtree(directory)
    shutil.copytree(tmp_path / "copy", directory)
    assert ask(api, "harbour") == expected


@pytest.mark.parametrize("write_count", [0, 1, 2])
def test_restored_database_is_not_answered_from_discarded_history(api, directory, write_count):
    with transaction.atomic():
        store(api, lost="lighthouse")
        assert cited(api, "lighthouse") == ["lost"]
        transaction.set_rollback(True)
    node_ids = [f"new{number}" for number in range(write_count)]
    for node_id in node_ids:
        store(api, **{node_id: "lighthouse"})
    assert cited(api, "lighthouse") == node_ids


@contextmanager
def limit_file_size(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_failed_write_returns_503_and_keeps_previous_commit(api, directory):
    api.post("/memory/nodes", {"id": "later", "type": "note", "data": {"text": "lighthouse"}})
    paths = set(directory.iterdir())
    with limit_file_size(100):
        response = attempt(api, "lighthouse")
    assert (response.status_code, response.json()["error"]) == (503, "GOVERNANCE_INIT_FAILED")
    assert set(directory.iterdir()) == paths
    assert cited(api, "lighthouse") == ["later"]


def test_request_times_out_while_index_is_locked(api, directory, monkeypatch):
    monkeypatch.setattr(storage, "LOCK_TIMEOUT_SECONDS", 0)
    api.delete("/memory/nodes/n1")
    with storage.lock_directory(NODES, directory):
        response = attempt(api, "harbour")
    assert (response.status_code, response.json()["error"]) == (503, "INDEX_NOT_READY")


def test_rebuild_index_replaces_segments_and_keeps_results(api, directory):
    expected, [segment] = ask(api, "harbour log 13"), directory.glob("*.*")
    call_command("rebuild_index")
    assert not segment.exists() and ask(api, "harbour log 13") == expected


def test_rebuild_index_deletes_index_of_erased_account(account, directory):
    account.delete()
    call_command("rebuild_index")
    assert not directory.exists()


def test_open_indexes_are_bounded_and_hold_no_threads_or_descriptors(client_for, monkeypatch):
    monkeypatch.setattr(storage, "_cache", LRUCache(5000, storage._get_cache_cost))
    process, counts = psutil.Process(), []
    for number in range(12):
        client = client_for(f"account{number}")
        store(client, only="harbour")
        assert cited(client, "harbour") == ["only"]
        counts.append(process.num_threads() + process.num_fds())
    assert counts[-1] < counts[0] + 3
    assert len(storage._cache) == 4
