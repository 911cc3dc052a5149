"""The files of a directory or a zip that we may look at."""

import os
import re
import stat
import zipfile
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Literal

from core.documents.gitignore import IgnoreRules
from core.errors import TooLarge
from core.files import is_symlink
from core.limits import MAX_UNPACKED_FILES, MIB
from interrogation_app.codebase.context import Skipped

MAX_FILE_BYTES = MIB
MAX_PATH_LENGTH = 400

_NOT_THE_PROJECTS = re.compile(
    r"\.(?:git|hg|svn|venv|tox|nox|next|nuxt|yarn|\w+_cache)|node_modules|bower_components|vendor"
    r"|venv|site-packages|__pycache__|__MACOSX|\.DS_Store"
)
_SECRET = re.compile(
    r"\.env(?:rc|\..*)?|\.(?:ssh|aws|gnupg|npmrc|pypirc|netrc|pgpass|htpasswd|git-credentials)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519).*|(?:.*[._-])?(?:secrets?|credentials)(?:\.\w+)*"
    r"|.*\.(?:env|pem|key|p12|pfx|jks|keystore|tfvars|tfstate)|local_settings\.py",
    re.I,
)


class UnreadableFileError(Exception):
    """Why a file is skipped, in words that hold nothing of its content."""


@dataclass(frozen=True)
class Entry:
    path: str
    kind: Literal["directory", "file", "link"]
    size: int = 0
    load: Callable[[], bytes] = bytes

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def read_text(self) -> str:
        if self.size > MAX_FILE_BYTES:
            raise UnreadableFileError(f"larger than {MAX_FILE_BYTES // MIB} MiB")
        try:
            return self.load().decode("utf-8-sig", "replace")
        except OSError:
            raise UnreadableFileError("cannot be read") from None


# Gives the entries of a directory, named by "" or by a path that ends in a slash.
Tree = Callable[[str], list[Entry]]


def open_directory_tree(root: Path) -> Tree:
    def build_entry(path: str) -> Entry | None:
        status = (root / path).lstat()
        if stat.S_ISREG(status.st_mode):
            return Entry(path, "file", status.st_size, (root / path).read_bytes)
        if stat.S_ISDIR(status.st_mode):
            return Entry(path, "directory")
        # Reading a pipe or a device might never end.
        return Entry(path, "link") if stat.S_ISLNK(status.st_mode) else None

    def list_entries(directory: str) -> list[Entry]:
        with os.scandir(root / directory) as children:
            return [found for child in children if (found := build_entry(directory + child.name))]

    return list_entries


def open_zip_tree(archive: zipfile.ZipFile) -> Tree:
    directories: dict[str, dict[str, Entry]] = defaultdict(dict)
    for member in archive.infolist():
        # Cut just past the limit, which `walk` reports, so that depth costs nothing.
        parts = PurePosixPath(member.filename.replace("\\", "/")[: MAX_PATH_LENGTH + 2]).parts
        if not parts or member.is_dir():
            continue
        path = "/".join(parts)
        kind: Literal["link", "file"] = "link" if is_symlink(member) else "file"
        entry = Entry(path, kind, member.file_size, partial(_extract_member, archive, member))
        while entry.path:
            parent = entry.path.rpartition("/")[0]
            siblings = directories[f"{parent}/" if parent else ""]
            if entry.path in siblings:
                break
            siblings[entry.path] = entry
            entry = Entry(parent, "directory")
        _check_count(len(directories), "directories")
    return lambda directory: list(directories[directory].values())


def _extract_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(MAX_FILE_BYTES)


def walk(tree: Tree, skipped: list[Skipped]) -> Iterator[Entry]:
    """The project's own files, shallowest first. Secrets files are not even named."""
    waiting = deque([("", IgnoreRules())])
    files = 0
    while waiting:
        directory, ignores = waiting.popleft()
        try:
            entries = sorted(tree(directory), key=lambda entry: entry.path)
        except OSError:
            skipped.append({"file": directory or ".", "reason": "cannot be read"})
            continue
        if directory and any(entry.name == "pyvenv.cfg" for entry in entries):
            continue
        ignores = _extend_ignore_rules(directory, entries, ignores, skipped)
        for entry in entries:
            if _is_left_out(entry, ignores):
                continue
            if reason := _get_skip_reason(entry):
                shown = ascii(entry.path[:MAX_PATH_LENGTH])[1:-1]
                skipped.append({"file": shown, "reason": reason})
            elif entry.kind == "directory":
                waiting.append((f"{entry.path}/", ignores))
            else:
                files += 1
                _check_count(files, "files")
                yield entry


def _check_count(count: int, things: str) -> None:
    if count > MAX_UNPACKED_FILES:
        raise TooLarge(f"The codebase is past the limit of {MAX_UNPACKED_FILES:,} {things}.")


def _get_skip_reason(entry: Entry) -> str | None:
    if entry.kind == "link":
        return "a link, which is never followed"
    if len(entry.path) > MAX_PATH_LENGTH:
        return f"its path is longer than {MAX_PATH_LENGTH} characters"
    return None if entry.path.isprintable() else "its name is not printable"


def _is_left_out(entry: Entry, ignores: IgnoreRules) -> bool:
    if _NOT_THE_PROJECTS.fullmatch(entry.name) or _SECRET.fullmatch(entry.name):
        return True
    return ignores.is_ignored(f"{entry.path}/" if entry.kind == "directory" else entry.path)


def _extend_ignore_rules(
    directory: str, entries: list[Entry], inherited: IgnoreRules, skipped: list[Skipped]
) -> IgnoreRules:
    own = next((e for e in entries if e.name == ".gitignore" and e.kind == "file"), None)
    if own is None:
        return inherited
    try:
        rules, unused = inherited.extend_with_file(directory, own.read_text())
    except UnreadableFileError as reason:
        skipped.append({"file": own.path, "reason": str(reason)})
        return inherited
    if unused:
        why = f"{unused:,} of its rules are invalid or past the limit"
        skipped.append({"file": own.path, "reason": why})
    return rules
