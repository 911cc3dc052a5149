"""Find the files to import under the paths given on a command line."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from core.documents.gitignore import IgnoreRules

_DEPENDENCY_DIRECTORIES = frozenset({"node_modules", "__pycache__", "site-packages", "__MACOSX"})
# Word keeps a lock file, "~$name.docx", beside an open document.
_HIDDEN_PREFIXES = (".", "~$")


@dataclass(frozen=True)
class DiscoveredFile:
    path: Path
    # The path relative to the directory argument, or the base name of a file argument.
    name: str
    is_explicit: bool = False


@dataclass
class Discovery:
    files: list[DiscoveredFile] = field(default_factory=list)
    # Files and directories that a `.gitignore` excludes.
    ignored_paths: list[Path] = field(default_factory=list)
    unsupported_counts: Counter[str] = field(default_factory=Counter)
    # One "path: reason" message for each path that does not exist or cannot be listed.
    errors: list[str] = field(default_factory=list)

    def describe_skipped(self) -> list[str]:
        """Return one line for unsupported files and one for ignored paths, if there are any."""
        lines = []
        if counts := sorted(self.unsupported_counts.items()):
            listing = ", ".join(f"{count:,} {suffix}" for suffix, count in counts)
            lines.append(f"Skipped files with unsupported extensions: {listing}.")
        if paths := self.ignored_paths:
            listing = ", ".join(path.name for path in paths[:5]) + ", …" * (len(paths) > 5)
            lines.append(
                f"Skipped paths excluded by .gitignore ({len(paths):,}): {listing}. "
                "To read one, pass it as the only path."
            )
        return lines


def discover_files(paths: Sequence[Path], suffixes: Collection[str]) -> Discovery:
    """List each file in `paths`, and the files with one of `suffixes` in each directory.

    A single path is always included. Several may come from a shell glob, so each is subject to
    the `.gitignore` rules that would apply in a walk of their common ancestor.
    """
    discovery = Discovery()
    absolute_paths = [_resolve_parent(path) for path in paths]
    ancestor = Path(os.path.commonpath(absolute_paths or [Path("/")]))
    load_rules = _build_rule_loader(ancestor)
    for path, absolute_path in zip(paths, absolute_paths, strict=True):
        try:
            rules = None if absolute_path == ancestor else load_rules(absolute_path.parent)
            is_directory = path.is_dir()
        except OSError as error:
            discovery.errors.append(f"{error.filename}: {error.strerror}.")
            continue
        if not path.exists():
            discovery.errors.append(f"{path}: No such file or directory.")
        elif absolute_path != ancestor and (
            rules is None or rules.is_ignored(f"{absolute_path}{'/' * is_directory}")
        ):
            discovery.ignored_paths.append(path)
        elif is_directory:
            has_own_rules = path.is_symlink() or (path / ".git").exists()
            _walk_directory(path, None if has_own_rules else rules, suffixes, discovery)
        else:
            discovery.files.append(DiscoveredFile(path, path.name, is_explicit=True))
    unique_files: dict[Path, DiscoveredFile] = {}
    for file in discovery.files:
        unique_files.setdefault(file.path.resolve(), file)
    discovery.files = list(unique_files.values())
    return discovery


def _resolve_parent(path: Path) -> Path:
    """Return the absolute path, keeping the last component even if it is a symbolic link."""
    return path.parent.resolve() / path.name if path.is_symlink() else path.resolve()


def _build_rule_loader(ancestor: Path) -> Callable[[Path], IgnoreRules | None]:
    """Return a function that gives the rules of a directory under `ancestor`; None if ignored."""

    @cache
    def load_rules(directory: Path) -> IgnoreRules | None:
        if directory == ancestor or (directory / ".git").exists():
            return _add_rules(_load_repository_rules(directory), directory, ".gitignore")
        rules = load_rules(directory.parent)
        if rules is None or rules.is_ignored(f"{directory}/"):
            return None
        return _add_rules(rules, directory, ".gitignore")

    return load_rules


def _walk_directory(
    root: Path, root_rules: IgnoreRules | None, suffixes: Collection[str], discovery: Discovery
) -> None:
    # `None` stands for the rules inherited from the repository that contains `root`.
    stack: list[tuple[Path, IgnoreRules | None]] = [(root, root_rules)]
    while stack:
        directory, inherited_rules = stack.pop()
        try:
            resolved = directory.resolve()
            rules = inherited_rules or _load_repository_rules(resolved)
            rules = _add_rules(rules, resolved, ".gitignore")
            children = sorted(directory.iterdir())
        except OSError as error:
            # With an unreadable `.gitignore`, any file in the directory could be a secret.
            discovery.errors.append(f"{error.filename}: {error.strerror}.")
            continue
        subdirectories = []
        for path in children:
            if path.name.startswith(_HIDDEN_PREFIXES) or path.name in _DEPENDENCY_DIRECTORIES:
                continue
            is_directory = path.is_dir(follow_symlinks=False)
            if rules.is_ignored(f"{resolved / path.name}{'/' * is_directory}"):
                discovery.ignored_paths.append(path)
            elif is_directory:
                subdirectories.append((path, rules))
            elif path.is_dir():
                discovery.unsupported_counts["(symbolic link to a directory)"] += 1
            elif path.suffix.lower() not in suffixes:
                discovery.unsupported_counts[path.suffix.lower() or "(no extension)"] += 1
            elif path.is_file():
                discovery.files.append(DiscoveredFile(path, path.relative_to(root).as_posix()))
            else:
                discovery.errors.append(f"{path}: Not a readable regular file.")
        stack += reversed(subdirectories)


def _load_repository_rules(directory: Path) -> IgnoreRules:
    """Return the rules that `directory` inherits from the Git repository that contains it."""
    rules = IgnoreRules()
    repository = next((p for p in (directory, *directory.parents) if (p / ".git").exists()), None)
    if repository is None:
        return rules
    rules = _add_rules(rules, repository, ".git/info/exclude")
    for parent in reversed(directory.parents):
        if parent.is_relative_to(repository):
            rules = _add_rules(rules, parent, ".gitignore")
    # A rule that excludes the directory argument itself would exclude everything in it.
    is_excluded = directory != repository and rules.is_ignored(f"{directory}/")
    return IgnoreRules() if is_excluded else rules


def _add_rules(rules: IgnoreRules, directory: Path, filename: str) -> IgnoreRules:
    path = directory / filename
    if not path.is_file():
        return rules
    prefix = f"{directory}/".encode(errors="replace").decode()
    extended_rules, unused_count = rules.extend_with_file(
        prefix, path.read_text("utf-8-sig", "replace")
    )
    if unused_count and extended_rules.is_truncated:
        raise OSError(0, "Too many rules to apply, so its directory was skipped", str(path))
    return extended_rules
