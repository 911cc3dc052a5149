"""`backup` and `restore` include the operator's files in the data directory."""

import io
import shutil
import zipfile

import pytest
from django.core.management import CommandError, call_command

pytestmark = pytest.mark.django_db(transaction=True)

FILES = {
    "elenchus.config.json": b'{"maxRounds": 3}',
    "banks/apiary.yaml": "# Bienenstöcke\r\n".encode(),
    "banks/drafts/hives.yml": b"# draft",
}


@pytest.fixture
def backup_path(account, settings, tmp_path):
    for name, content in FILES.items():
        (settings.HOME / name).parent.mkdir(parents=True, exist_ok=True)
        (settings.HOME / name).write_bytes(content)
    call_command("backup", path := tmp_path / "backup.zip", stdout=io.StringIO())
    return path


def restore_backup(path):
    call_command("restore", path, "--replace", stdout=(output := io.StringIO()))
    return output.getvalue()


def test_restore_recreates_missing_files(backup_path, settings):
    shutil.rmtree(settings.HOME / "banks")
    (config_path := settings.HOME / "elenchus.config.json").unlink()
    restore_backup(backup_path)
    assert {name: (settings.HOME / name).read_bytes() for name in FILES} == FILES
    assert config_path.stat().st_mode & 0o077 == 0


def test_restore_copies_changed_files_and_keeps_additional_ones(backup_path, settings):
    (settings.HOME / "banks/apiary.yaml").write_text("# edited")
    (settings.HOME / "banks/new.yaml").write_text("# new")
    output = restore_backup(backup_path)
    [copy_path] = settings.HOME.rglob("*.before-*")
    assert (copy_path.read_text(), copy_path.name in output) == ("# edited", True)
    assert (settings.HOME / "banks/apiary.yaml").read_bytes() == FILES["banks/apiary.yaml"]
    assert sorted(path.stem for path in settings.HOME.glob("banks/*.yaml")) == ["apiary", "new"]


def test_backup_without_files_leaves_existing_ones(backup_path, settings, tmp_path):
    old_path = tmp_path / "old.zip"
    with zipfile.ZipFile(backup_path) as source, zipfile.ZipFile(old_path, "w") as target:
        for name in source.namelist():
            if not name.startswith("files/"):
                target.writestr(name, source.read(name))
    restore_backup(old_path)
    assert {name: (settings.HOME / name).read_bytes() for name in FILES} == FILES


@pytest.mark.parametrize("name", ["files/banks/../stray", "files/stray"])
def test_restore_rejects_unexpected_paths(backup_path, settings, name):
    with zipfile.ZipFile(backup_path, "a") as archive:
        archive.writestr(name, "text")
    with pytest.raises(CommandError, match="damaged"):
        restore_backup(backup_path)
    assert not (settings.HOME / "stray").exists()


def test_backup_does_not_overwrite_configuration(backup_path, settings):
    with pytest.raises(CommandError, match="own files"):
        call_command("backup", settings.HOME / "elenchus.config.json")
