import io
import os
import zipfile

import pytest

from core import files
from core.errors import InvalidRequest, TooLarge


def build_zip(*names):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "four")
    return buffer


@pytest.mark.parametrize("name", ["../up", "a/../../up", "/root", "C:/drive", "a\\..\\..\\up"])
def test_zip_with_path_traversal_is_rejected(name):
    with (
        pytest.raises(InvalidRequest, match="outside its root"),
        files.open_validated_zip(build_zip(name)),
    ):
        pass


@pytest.mark.parametrize(("limit", "value"), [("MAX_UNPACKED_FILES", 2), ("MAX_UNPACKED_BYTES", 8)])
def test_zip_is_rejected_only_above_limit(monkeypatch, limit, value):
    monkeypatch.setattr(files, limit, value)
    with files.open_validated_zip(build_zip("a", "b")) as archive:
        assert archive.read("a") == b"four"
    with pytest.raises(TooLarge), files.open_validated_zip(build_zip("a", "b", "c")):
        pass


def test_corrupt_zip_is_read_correctly_or_rejected():
    zip_bytes, rejected_count = build_zip("é").getvalue(), 0
    for index in range(len(zip_bytes)):
        corrupted = bytearray(zip_bytes)
        corrupted[index] ^= 0xFF
        try:
            with files.open_validated_zip(io.BytesIO(corrupted)) as archive:
                assert {archive.read(member) for member in archive.infolist()} <= {b"four"}
        except InvalidRequest, TooLarge:
            rejected_count += 1
    assert rejected_count > 20


def test_failed_write_preserves_existing_file(tmp_path):
    (target := tmp_path / "kept").write_text("old")
    with pytest.raises(RuntimeError), files.write_atomically(target) as temporary_path:
        temporary_path.write_text("half")
        raise RuntimeError
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("kept", "old")]


@pytest.mark.parametrize("name", ["soundings.sqlite3", "keys/secret_key", "keys", "pipe"])
def test_write_atomically_rejects_protected_paths(settings, name):
    (settings.HOME / "keys").mkdir()
    (settings.HOME / "keys/secret_key").touch()
    (settings.HOME / "soundings.sqlite3").touch()
    os.mkfifo(settings.HOME / "pipe")
    with pytest.raises(InvalidRequest, match=name), files.write_atomically(settings.HOME / name):
        pass
