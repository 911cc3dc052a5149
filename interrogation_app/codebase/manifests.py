"""The dependencies that a manifest declares, each with its line."""

import configparser
import json
import re
import tomllib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal
from xml.etree.ElementTree import ParseError

import yaml
from defusedxml import ElementTree
from packaging.requirements import InvalidRequirement, Requirement

from interrogation_app.codebase import sources
from interrogation_app.codebase.trees import Entry, UnreadableFileError

# "self" is the package's own name, which says what the code is but is no dependency.
Scope = Literal["runtime", "dev", "self"]

_NAME = re.compile(r"@?\w[\w./:-]{0,150}")
# Whatever else stands for a version is a path or a URL, which may hold a password.
_VERSION = re.compile(r"[\w.*^~<>=!|,+ -]{0,60}")
_DEV_GROUP = re.compile(r"dev|test|doc|lint|extra|optional|build|setup", re.I)
_SETUP_QUERY = """
([(keyword_argument name: (_) @_name value: (_) @value)
  (assignment left: (identifier) @_name right: (_) @value)]
 (#match? @_name "(?i)requires?$|requirements$|dependencies$"))
"""


@dataclass(frozen=True)
class DeclaredDependency:
    name: str
    version: str
    scope: Scope
    line: int


Reader = Callable[[str], Iterator[DeclaredDependency]]


class _Lines:
    """The parsers of JSON, TOML and XML keep no positions, so names are looked up in the text."""

    def __init__(self, text: str) -> None:
        self.of: dict[str, list[int]] = defaultdict(list)
        for number, line in enumerate(text.split("\n"), 1):
            is_xml = "</" in line
            for name in re.findall(r"(?:^\s*|[\"'\[<>])([\w@/.-]+)", line.partition("#")[0]):
                # TOML joins the keys of a path with dots.
                for key in {name} if is_xml else {name, *name.split(".")}:
                    self.of[key].append(number)

    def find(self, *path: str, start: int = 1) -> int:
        """The line of the last name, each being looked for from where the one before it is."""
        for name in path:
            lines = self.of.get(name) or [start]
            start = lines[bisect_left(lines, start) % len(lines)]
        return start


def _classify_scope(group: str) -> Scope:
    return "dev" if _DEV_GROUP.search(group) else "runtime"


def _find_values(data: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    """The values at a path of keys, in which "*" is any key, each with its real path."""
    if not path:
        yield (), data
    elif isinstance(data, dict):
        for key in data if path[0] == "*" else data.keys() & {path[0]}:
            yield from (((key, *rest), value) for rest, value in _find_values(data[key], path[1:]))


def _build_table_reader(parse: Callable[[str], Any], *paths: str) -> Reader:
    """A reader for manifests that are tables of versions, or lists of Python requirements."""

    def read(text: str) -> Iterator[DeclaredDependency]:
        data, lines = parse(text), _Lines(text)
        for path, value in (
            found for p in paths for found in _find_values(data, tuple(p.split(".")))
        ):
            scope = _classify_scope(" ".join(path))
            if path[-1] == "name" and isinstance(value, str):
                yield DeclaredDependency(value, "", "self", lines.find(*path))
            elif isinstance(value, dict):
                for name, constraint in value.items():
                    version = (
                        constraint.get("version") if isinstance(constraint, dict) else constraint
                    )
                    version = version if isinstance(version, str) else ""
                    yield DeclaredDependency(name, version, scope, lines.find(*path, name))
            elif isinstance(value, list):
                for name, version in filter(None, map(_parse_requirement, value)):
                    yield DeclaredDependency(name, version, scope, lines.find(*path, name))

    return read


def _parse_requirement(line: object) -> tuple[str, str] | None:
    """Options, paths and includes name no package, and give None."""
    try:
        parsed = Requirement(re.split(r"\s(?:#|--|\\)", str(line)[:500])[0].strip())
    except InvalidRequirement:
        return None
    return parsed.name, str(parsed.specifier)


def _read_requirements_txt(text: str) -> Iterator[DeclaredDependency]:
    for number, line in enumerate(text.split("\n"), 1):
        if found := _parse_requirement(line):
            yield DeclaredDependency(*found, "runtime", number)


def _parse_ini(text: str) -> dict[str, dict[str, list[str]]]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    return {name: {k: v.split("\n") for k, v in part.items()} for name, part in parser.items()}


def _setup_py(text: str) -> Iterator[DeclaredDependency]:
    for value in sources.find_captures(sources.PYTHON, _SETUP_QUERY, text).get("value", []):
        scope = _classify_scope(sources.get_node_text(value.parent and value.parent.child(0)))
        groups = [pair.child_by_field_name("value") for pair in value.named_children]
        for listed in (node for node in (value, *groups) if node and node.type == "list"):
            for item in listed.named_children:
                if item.type == "string" and (
                    found := _parse_requirement(sources.get_node_text(item)[1:-1])
                ):
                    yield DeclaredDependency(*found, scope, sources.get_node_line(item))


def _read_go_mod(text: str) -> Iterator[DeclaredDependency]:
    block = ""
    for number, line in enumerate(text.split("\n"), 1):
        words = line.partition("//")[0].replace("(", " ( ").split()
        if words[-1:] in (["("], [")"]):
            block = words[0] if words[-1] == "(" else ""
            continue
        match [block, *words] if block else words:
            case ["module", name]:
                yield DeclaredDependency(name, "", "self", number)
            case ["require", name, version] if "// indirect" not in line:
                yield DeclaredDependency(name, version, "runtime", number)


def _read_pom(text: str) -> Iterator[DeclaredDependency]:
    lines = _Lines(text)
    for node in ElementTree.fromstring(text).iterfind("{*}dependencies/{*}dependency"):
        group, artifact, version, scope = (
            node.findtext(f"{{*}}{tag}", "").strip()
            for tag in ("groupId", "artifactId", "version", "scope")
        )
        line = lines.find("dependencies", artifact)
        yield DeclaredDependency(f"{group}:{artifact}", version, _classify_scope(scope), line)


def _read_gradle(text: str) -> Iterator[DeclaredDependency]:
    for number, line in enumerate(text.split("\n"), 1):
        if found := re.match(r"\s*(\w+)[ (]+[\"']([\w.-]+:[\w.-]+):?([^\"']*)[\"']", line):
            yield DeclaredDependency(found[2], found[3], _classify_scope(found[1]), number)


def _read_gemfile(text: str) -> Iterator[DeclaredDependency]:
    group = ""
    for number, line in enumerate(text.split("\n"), 1):
        if re.match(r"\s*(?:group|end)\b", line):
            group = line[:100]
        elif gem := re.match(r"\s*gem[ (]+[\"']([\w.-]+)[\"'](?:, *[\"']([^\"']*))?", line):
            own_group = line.partition("#")[0].partition("group")[2]
            yield DeclaredDependency(
                gem[1], gem[2] or "", _classify_scope(group + own_group), number
            )


def _compose(text: str) -> Iterator[DeclaredDependency]:
    # Nodes have positions, and composing them expands no alias.
    def find_fields(node: yaml.Node | None, name: str | None = None) -> list[Any]:
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        return [value for key, value in pairs if name in (None, key.value)]

    for services in find_fields(yaml.compose(text, yaml.SafeLoader), "services")[:1]:
        for service in dict.fromkeys(find_fields(services)):
            for image in find_fields(service, "image"):
                if isinstance(image, yaml.ScalarNode):
                    name, _, tag = image.value.rpartition("/")[2].partition(":")
                    yield DeclaredDependency(name, tag, "runtime", image.start_mark.line + 1)


def _read_prisma(text: str) -> Iterator[DeclaredDependency]:
    for number, line in enumerate(text.split("\n"), 1):
        if provider := re.match(r'\s*provider\s*=\s*"(\w+)"', line):
            yield DeclaredDependency(provider[1], "", "self", number)


_package_json = _build_table_reader(
    json.loads,
    "name",
    "dependencies",
    "peerDependencies",
    "optionalDependencies",
    "devDependencies",
)
_pyproject = _build_table_reader(
    tomllib.loads,
    *("project.name", "project.dependencies", "project.optional-dependencies.*"),
    *("dependency-groups.*", "tool.uv.dev-dependencies", "tool.poetry.dependencies"),
    *("tool.poetry.dev-dependencies", "tool.poetry.group.*.dependencies"),
)
_cargo = _build_table_reader(
    tomllib.loads,
    *("package.name", "dependencies", "workspace.dependencies", "target.*.dependencies"),
    *("dev-dependencies", "build-dependencies"),
)
_MANIFESTS: dict[str, tuple[str, Reader]] = {
    r"package\.json": ("npm", _package_json),
    r"pyproject\.toml": ("python", _pyproject),
    r"[\w.-]*requirements[\w./-]*\.(?:txt|in)": ("python", _read_requirements_txt),
    r"Pipfile": ("python", _build_table_reader(tomllib.loads, "packages", "dev-packages")),
    r"setup\.cfg": ("python", _build_table_reader(_parse_ini, "options.install_requires")),
    r"setup\.py": ("python", _setup_py),
    r"go\.mod": ("go", _read_go_mod),
    r"pom\.xml": ("maven", _read_pom),
    r"build\.gradle(?:\.kts)?": ("maven", _read_gradle),
    r"Cargo\.toml": ("cargo", _cargo),
    r"Gemfile": ("gem", _read_gemfile),
    r"composer\.json": ("composer", _build_table_reader(json.loads, "require", "require-dev")),
    r"(?:docker-)?compose(?:\.\w+)?\.ya?ml": ("image", _compose),
    r"schema\.prisma": ("prisma", _read_prisma),
}


def detect_manifest(entry: Entry) -> tuple[str, Reader] | None:
    """The ecosystem and the reader, if this is a manifest."""
    is_in_directory = entry.path.split("/")[-2:-1] == ["requirements"]
    name = f"requirements/{entry.name}" if is_in_directory else entry.name
    return next((kind for pattern, kind in _MANIFESTS.items() if re.fullmatch(pattern, name)), None)


def read_dependencies(entry: Entry, read: Reader) -> list[DeclaredDependency]:
    try:
        found = list(read(entry.read_text()))
    except ValueError, RecursionError, ParseError, configparser.Error, yaml.YAMLError:
        # The parser's own message may quote the file.
        raise UnreadableFileError("a manifest that cannot be parsed") from None
    is_dev_file = bool(re.search(r"dev|test|docs|lint", entry.name))
    return [
        DeclaredDependency(
            one.name,
            one.version if _VERSION.fullmatch(one.version) else "",
            "dev" if is_dev_file and one.scope == "runtime" else one.scope,
            one.line,
        )
        for one in found
        if _NAME.fullmatch(one.name) and one.name not in {"python", "php"}
    ]
