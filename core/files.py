"""Atomic file writes, and validation of untrusted zip archives."""

import errno
import os
import stat
import tempfile
import traceback
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import IO

from django.conf import settings

from core.errors import InvalidRequest, TooLarge
from core.limits import MAX_UNPACKED_BYTES, MAX_UNPACKED_FILES, MIB


def _check_destination(path: Path) -> None:
    if not path.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "No such directory", str(path.parent))
    if path.is_dir():
        raise InvalidRequest(f"{path} is a directory. Specify a file path.")
    if path.exists() and not path.is_file():
        raise InvalidRequest(f"{path} is not a regular file.")
    protected_paths = [*settings.HOME.glob("soundings.sqlite3*"), *settings.HOME.glob("keys/*")]
    if path.resolve() in protected_paths:
        raise InvalidRequest(f"{path} is one of Soundings' own files. Choose another name.")


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path, and rename it to `path` with mode 0600 if the block succeeds."""
    _check_destination(path)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".soundings-") as directory:
        temporary_path = Path(directory) / path.name
        yield temporary_path
        temporary_path.chmod(0o600)
        with temporary_path.open("rb") as file:
            os.fsync(file.fileno())
        temporary_path.replace(path)


@contextmanager
def open_validated_zip(source: Path | IO[bytes]) -> Iterator[zipfile.ZipFile]:
    """Open a zip, rejecting path traversal and archives above the unpacking limits.

    The declared sizes can be trusted, because `zipfile` never reads beyond them.
    """
    try:
        with zipfile.ZipFile(source) as archive:
            _check_members(archive.infolist())
            yield archive
    except Exception as error:
        if not _is_corruption_error(error):
            raise
        raise InvalidRequest(f"The file is corrupt or not a zip: {error}.") from None


def _is_corruption_error(error: Exception) -> bool:
    """`zipfile` raises almost any exception type on corrupt input, so inspect the traceback."""
    if isinstance(error, OSError) and error.errno != errno.EINVAL:
        return False
    frames = traceback.walk_tb(error.__traceback__)
    return any(frame.f_globals["__name__"].startswith("zipfile") for frame, _ in frames)


def is_symlink(member: zipfile.ZipInfo) -> bool:
    return stat.S_ISLNK(member.external_attr >> 16)


def _check_members(members: list[zipfile.ZipInfo]) -> None:
    if sum(not member.is_dir() for member in members) > MAX_UNPACKED_FILES:
        raise TooLarge(f"The zip exceeds the limit of {MAX_UNPACKED_FILES:,} files.")
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise TooLarge(f"The unpacked zip exceeds the limit of {MAX_UNPACKED_BYTES // MIB} MiB.")
    for member in members:
        # Windows path rules cover both separators and drive letters, so they detect every
        # traversal.
        path = PureWindowsPath(member.filename)
        if path.anchor or ".." in path.parts:
            raise InvalidRequest(f"The zip has a path outside its root: {member.filename!r}.")
        # Other methods decompress a whole block at once, with no bound on its size.
        if member.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise InvalidRequest("Unsupported zip compression method. Use deflate.")
        if member.flag_bits & 1:
            raise InvalidRequest("The zip is encrypted. Recreate it without a password.")
