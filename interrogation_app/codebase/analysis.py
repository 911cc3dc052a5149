"""From a tree of files to its context, within fixed bounds on the work and on the result."""

import json
import re
from collections import Counter
from fnmatch import fnmatchcase
from itertools import islice

from core.errors import InvalidRequest
from core.limits import MIB
from interrogation_app.codebase import manifests, technologies
from interrogation_app.codebase.context import Context, Dependency, Module, Skipped, TechnologyInUse
from interrogation_app.codebase.sources import GRAMMARS, Source
from interrogation_app.codebase.trees import Entry, Tree, UnreadableFileError, walk

MAX_MANIFEST_BYTES = 4 * MIB
MAX_SOURCE_BYTES = 32 * MIB
MAX_MODULES_JSON = 150_000
MAX_PER_MODULE = 40
MAX_LISTED = {"files": 500, "structure": 100, "manifests": 100, "dependencies": 500, "skipped": 50}

LANGUAGES = {
    suffix: language
    for language, suffixes in {
        "Python": "py",
        "JavaScript": "js jsx mjs cjs",
        "TypeScript": "ts tsx mts cts",
        "Go": "go",
        "Java": "java",
        "Kotlin": "kt",
        "Rust": "rs",
        "Ruby": "rb",
        "PHP": "php",
        "C#": "cs",
        "C": "c",
        "C++": "cc cpp",
        "Swift": "swift",
        "Vue": "vue",
        "Svelte": "svelte",
    }.items()
    for suffix in suffixes.split()
}
_TEST_NAMES = ("test_*", "*_test", "*.test", "*.spec", "*_spec", "*Test", "tests")
_TEST_DIRECTORY = re.compile(r"(?:^|/)(tests?|__tests__|spec|e2e)/")
_AUXILIARY_DIRECTORY = re.compile(
    r"(?:^|/)(?:examples?|samples?|docs?|benchmarks?|fixtures|testdata)/"
)


def analyze_codebase(tree: Tree) -> Context:
    analysis = _Analysis()
    files = list(walk(tree, analysis.skipped))
    if not files:
        raise InvalidRequest("The codebase has no files, apart from any that are ignored.")
    # The product's own code goes first, so that it is what remains when a bound is reached.
    for entry in sorted(files, key=_is_beside_the_product):
        try:
            analysis.read_manifest(entry)
            analysis.read_source(entry)
        except UnreadableFileError as reason:
            analysis.skipped.append({"file": entry.path, "reason": str(reason)})
    return analysis.build_context(files)


def _get_suffix(entry: Entry) -> str:
    return entry.name.rpartition(".")[2] if "." in entry.name else ""


def _test_pattern(entry: Entry) -> str | None:
    stem, suffix = entry.name.rpartition(".")[0], _get_suffix(entry)
    if suffix not in LANGUAGES:
        return None
    if name := next((name for name in _TEST_NAMES if fnmatchcase(stem, name)), None):
        return f"{name}.{suffix}"
    directory = _TEST_DIRECTORY.search(entry.path)
    return f"{directory[1]}/**/*.{suffix}" if directory else None


def _is_beside_the_product(entry: Entry) -> bool:
    path = entry.path
    return bool(
        _TEST_DIRECTORY.search(path) or _AUXILIARY_DIRECTORY.search(path) or _test_pattern(entry)
    )


class _Analysis:
    def __init__(self) -> None:
        self.manifests: list[str] = []
        self.dependencies: list[Dependency] = []
        self.modules: list[Module] = []
        self.skipped: list[Skipped] = []
        self.truncated: set[str] = set()
        self.in_use: dict[str, tuple[tuple[bool, bool], TechnologyInUse]] = {}
        self.uses: Counter[str] = Counter()
        self.bytes_left = {"manifests": MAX_MANIFEST_BYTES, "source": MAX_SOURCE_BYTES}
        self.json_left = MAX_MODULES_JSON

    def read_manifest(self, entry: Entry) -> None:
        if not (kind := manifests.detect_manifest(entry)):
            return
        ecosystem, reader = kind
        self._consume_budget("manifests", entry)
        for one in manifests.read_dependencies(entry, reader):
            dev = one.scope == "dev" or _is_beside_the_product(entry)
            self._record_evidence(ecosystem, one.name, entry, one.line, dev=dev, is_import=False)
            if one.scope != "self":
                self.dependencies.append(
                    Dependency(
                        name=one.name,
                        version=one.version,
                        ecosystem=ecosystem,
                        dev=dev,
                        file=entry.path,
                        line=one.line,
                    )
                )
        self.manifests.append(entry.path)

    def read_source(self, entry: Entry) -> None:
        grammar = GRAMMARS.get(_get_suffix(entry))
        if not grammar or ".min." in entry.name:
            return
        self._consume_budget("source", entry)
        source = Source(grammar, entry.read_text())
        imports, dev = source.list_imports(), _is_beside_the_product(entry)
        for name, line in imports.items():
            self._record_evidence(grammar.ecosystem, name, entry, line, dev=dev, is_import=True)
        if self.json_left <= 0:
            self.truncated.add("modules")
            return
        module = Module(
            path=entry.path,
            language=LANGUAGES[_get_suffix(entry)],
            imports=self._truncate("modules", list(imports), MAX_PER_MODULE),
            exports=self._truncate("modules", source.list_exports(), MAX_PER_MODULE),
            functions=self._truncate(
                "modules",
                list(islice(source.iter_signatures(), MAX_PER_MODULE + 1)),
                MAX_PER_MODULE,
            ),
        )
        if module["imports"] or module["exports"] or module["functions"]:
            self.modules.append(module)
            self.json_left -= len(json.dumps(module))

    def _consume_budget(self, budget: str, entry: Entry) -> None:
        if self.bytes_left[budget] <= 0:
            raise UnreadableFileError(f"past the limit on the total size of {budget}")
        self.bytes_left[budget] -= min(entry.size, MIB)

    def _record_evidence(
        self, ecosystem: str, package: str, entry: Entry, line: int, *, dev: bool, is_import: bool
    ) -> None:
        """Keep the best evidence of each technology: the product's, and a manifest's if any."""
        for found in technologies.find_technologies(ecosystem, package):
            self.uses[found.name] += 1
            if found.name not in self.in_use or (dev, is_import) < self.in_use[found.name][0]:
                self.in_use[found.name] = (
                    (dev, is_import),
                    TechnologyInUse(
                        name=found.name, role=found.role, dev=dev, file=entry.path, line=line
                    ),
                )

    def _truncate[T](self, name: str, items: list[T], limit: int | None = None) -> list[T]:
        limit = limit or MAX_LISTED[name]
        if len(items) > limit:
            self.truncated.add(name)
        return items[:limit]

    def build_context(self, files: list[Entry]) -> Context:
        ranked = sorted(self.in_use, key=lambda name: (self.in_use[name][0], -self.uses[name]))
        in_use = [self.in_use[name][1] for name in ranked]
        languages = Counter(filter(None, (LANGUAGES.get(_get_suffix(entry)) for entry in files)))
        patterns = Counter(filter(None, map(_test_pattern, files)))
        directories = Counter(
            "/".join(parts[:depth])
            for parts in (entry.path.split("/")[:-1] for entry in files)
            for depth in range(1, min(len(parts), 3) + 1)
        )
        return Context(
            fileCount=len(files),
            languages=dict(languages.most_common()),
            files=self._truncate("files", [entry.path for entry in files]),
            structure=self._truncate(
                "structure", [{"path": p, "files": n} for p, n in directories.items()]
            ),
            manifests=self._truncate("manifests", self.manifests),
            dependencies=self._truncate("dependencies", self.dependencies),
            technologies=in_use,
            modules=self.modules,
            testFrameworks=[t["name"] for t in in_use if t["role"] == technologies.TEST_ROLE],
            testPatterns=[pattern for pattern, _ in patterns.most_common(10)],
            skipped=self._truncate("skipped", self.skipped),
            truncated=sorted(self.truncated),
        )
