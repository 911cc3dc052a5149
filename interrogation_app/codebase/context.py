"""The JSON that describes a codebase."""

from typing import TypedDict


class Directory(TypedDict):
    path: str
    files: int


class Dependency(TypedDict):
    name: str
    version: str
    ecosystem: str
    # For development or tests only, or optional.
    dev: bool
    file: str
    line: int


class TechnologyInUse(TypedDict):
    name: str
    role: str
    dev: bool
    file: str
    line: int


class Module(TypedDict):
    path: str
    language: str
    imports: list[str]
    exports: list[str]
    functions: list[str]


class Skipped(TypedDict):
    file: str
    reason: str


class Context(TypedDict):
    fileCount: int
    languages: dict[str, int]
    files: list[str]
    structure: list[Directory]
    manifests: list[str]
    dependencies: list[Dependency]
    technologies: list[TechnologyInUse]
    modules: list[Module]
    testFrameworks: list[str]
    testPatterns: list[str]
    skipped: list[Skipped]
    # The names of the lists above that were cut short.
    truncated: list[str]
