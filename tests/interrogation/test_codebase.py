import io
import json
import os
import stat
import zipfile

import pytest

from core.documents import gitignore
from core.errors import Forbidden, InvalidRequest, TooLarge
from interrogation_app import codebase
from interrogation_app.codebase import analysis, trees


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return buffer


@pytest.fixture
def context_of(tmp_path):
    """Every case is read both as a directory and as a zip, which must agree."""

    def context_of(files):
        for path, text in files.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text)
        context = codebase.analyze_directory(tmp_path)
        assert codebase.from_zip(zipped(files)) == context
        return context

    return context_of


POM = """<project xmlns="http://maven.apache.org/POM/4.0.0"><dependencies>
<dependency><groupId>org.postgresql</groupId>
<artifactId>postgresql</artifactId><version>42</version></dependency>
</dependencies></project>"""


@pytest.mark.parametrize(
    ("file", "text", "version", "line"),
    [
        (
            "package.json",
            '\ufeff{"keywords": ["pg"],\r\n"dependencies": {\r\n"pg": "^8"}}',
            "^8",
            3,
        ),
        ("requirements.txt", "# psycopg\n-r base.txt\npsycopg[binary]>=3  # why", ">=3", 3),
        ("requirements/base.txt", "Psycopg2_Binary==2 \\\n --hash=sha256:a", "==2", 1),
        ("pyproject.toml", '[project]\nkeywords=["asyncpg"]\ndependencies=[\n"asyncpg"]', "", 4),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython="3"\nasyncpg="1"', "1", 3),
        ("Pipfile", '[packages]\npsycopg = "*"', "*", 2),
        ("setup.cfg", "[options]\ninstall_requires =\n  asyncpg>1", ">1", 3),
        ("setup.py", "setup(python_requires='>3',\ninstall_requires=['asyncpg'])", "", 2),
        ("go.mod", "module a\nrequire (\n\tgithub.com/jackc/pgx/v5 v5.1\n)", "v5.1", 3),
        ("pom.xml", POM, "42", 3),
        ("build.gradle.kts", 'dependencies {\n api("org.postgresql:postgresql:42")\n}', "42", 2),
        ("Cargo.toml", '[package]\nname="a"\n[dependencies.postgres]\nversion="1"', "1", 3),
        ("Gemfile", "group :test do\nend\ngem 'pg', '~> 1.5'", "~> 1.5", 3),
        ("composer.json", '{"require": {"php": "8",\n"ext-pdo_pgsql": "*"}}', "*", 2),
        ("docker-compose.yml", "services:\n  db:\n    image: postgres:16", "16", 3),
    ],
)
def test_each_manifest_gives_dependency_and_technology(context_of, file, text, version, line):
    context = context_of({file: text})
    assert [(d["version"], d["line"]) for d in context["dependencies"]] == [(version, line)]
    assert context["technologies"] == [
        {"name": "PostgreSQL", "role": "database", "dev": False, "file": file, "line": line}
    ]


@pytest.mark.parametrize(
    ("file", "text", "imports", "exports", "functions"),
    [
        (
            "a.py",
            "import os.path as p\nfrom . import b\n# import no\nclass Cart:\n"
            "  async def add(self, n: int = 1) -> None: ...\ndef _own(): ...",
            ["os.path", "."],
            ["Cart"],
            ["Cart.add(self, n: int = …) -> None"],
        ),
        (
            "a.js",
            "const x = require('x');\nconst add = n => n;\nmodule.exports = {add};",
            ["x"],
            ["add"],
            ["add(n)"],
        ),
        (
            "a.tsx",
            "import {a} from '@s/p';\nexport function Row(p: Props): Node { return <b/> }",
            ["@s/p"],
            ["Row"],
            ["Row(p: Props) -> Node"],
        ),
        (
            "a.go",
            'package a\nimport ("fmt")\ntype Cart struct{}\nfunc (c *Cart) Add(n int) error {}\n',
            ["fmt"],
            ["Cart"],
            ["(c *Cart) Add(n int) -> error"],
        ),
    ],
)
def test_imports_exports_and_signatures(context_of, file, text, imports, exports, functions):
    (module,) = context_of({file: text})["modules"]
    assert [module[key] for key in ("imports", "exports", "functions")] == [
        imports,
        exports,
        functions,
    ]


def test_tests_are_described_and_what_only_they_use_is_marked(context_of):
    context = context_of(
        {"app.py": "\nimport pymongo", "tests/test_a.py": "import pytest, sqlite3, pymongo"}
    )
    assert (context["testFrameworks"], context["testPatterns"]) == (["pytest"], ["test_*.py"])
    assert {t["name"]: (t["dev"], t["line"]) for t in context["technologies"]} == {
        "MongoDB": (False, 2),
        "SQLite": (True, 1),
        "pytest": (True, 1),
    }


def test_nested_gitignore_files_are_honoured(context_of):
    context = context_of(
        {
            ".gitignore": "*.gen.py\nout/\n/top.py\n",
            "web/.gitignore": "!kept.gen.py\nlocal.py",
            **dict.fromkeys(["top.py", "local.py", "out/a.py", "node_modules/a/a.js"], ""),
            **dict.fromkeys(["web/top.py", "web/local.py", "web/a.gen.py", "web/kept.gen.py"], ""),
        }
    )
    sources = [path for path in context["files"] if "gitignore" not in path]
    assert sources == ["local.py", "web/kept.gen.py", "web/top.py"]


@pytest.mark.parametrize(
    "rule", ["*a*a*a*a*a*a*a*a.log", "**/*a*/**/*a*a*a*a*a.log", "*[a-b]" * 30 + ".log"]
)
def test_a_rule_of_many_wildcards_is_honoured_without_backtracking(context_of, rule):
    name = f"{'a' * 80}/{'a' * 80}"
    context = context_of({".gitignore": rule, name: "", f"{name}.log": ""})
    assert (context["files"], context["skipped"]) == ([".gitignore", name], [])


def test_rules_that_take_too_long_in_all_are_refused(context_of, monkeypatch):
    monkeypatch.setattr(gitignore, "MAX_SECONDS", -1)
    with pytest.raises(TooLarge, match="gitignore rules"):
        context_of({".gitignore": "*.log"})


def test_no_secret_reaches_the_context(context_of):
    context = context_of(
        {
            ".env": "KEY=hunter2",
            "secrets.py": "def hunter2(): ...",
            "a.py": "def f(key='hunter2', pin: int = 31337, # hunter2\n x: A['hunter2']=0): ...",
            "a.ts": "import 'https://u:hunter2@h/a.js'\n"
            "function f({key = `hunter2`}, pin: number = /* c */ 31337) {}",
            "package.json": '{"dependencies": {"a": "git+https://u:hunter2@h/a.git"}}',
            "requirements.txt": "-i https://u:hunter2@h\nb @ https://u:hunter2@h/b.zip",
            "Cargo.toml": "hunter2 = = 1",
        }
    )
    assert [len(module["functions"]) for module in context["modules"]] == [1, 1]
    assert [dependency["name"] for dependency in context["dependencies"]] == ["a", "b"]
    assert "hunter2" not in json.dumps(context)
    assert "31337" not in json.dumps(context)


def test_what_cannot_be_read_is_skipped_and_said(context_of):
    context = context_of(
        {
            ".gitignore": "a\\\n" + "*a" * 20,
            "package.json": "[" * 100_000,
            "pom.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>',
            "composer.json": '{"require": 3}',
            "huge.py": "#" * (trees.MAX_FILE_BYTES + 1),
            "noise.js": "(" * 5000,
            "half.py": "import flask\ndef (",
        }
    )
    skipped = [entry["file"] for entry in context["skipped"]]
    assert skipped == [".gitignore", "huge.py", "noise.js", "package.json", "pom.xml"]
    assert [t["name"] for t in context["technologies"]] == ["Flask"]


def test_links_and_pipes_are_not_read(tmp_path):
    root = tmp_path / "root"
    root.mkdir()
    (tmp_path / "outside.py").write_text("import flask")
    (root / "own.py").write_text("")
    (root / "a.py").symlink_to(tmp_path / "outside.py")
    (root / "up").symlink_to(tmp_path)
    os.mkfifo(root / "pipe.py")
    link = zipfile.ZipInfo("a.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    for context in (
        codebase.analyze_directory(root),
        codebase.from_zip(zipped({"own.py": "", link: "import flask"})),
    ):
        assert (context["files"], context["technologies"]) == (["own.py"], [])
        assert context["skipped"][0]["file"] == "a.py"


def test_the_context_is_bounded_yet_the_last_file_still_counts(context_of, monkeypatch):
    monkeypatch.setattr(analysis, "MAX_MODULES_JSON", 1000)
    context = context_of({f"m{n}.py": "import os" for n in range(600)} | {"z.py": "import redis"})
    assert context["truncated"] == ["files", "modules"]
    assert len(context["modules"]) < 20
    assert (context["fileCount"], context["technologies"][0]["file"]) == (601, "z.py")


def test_refusals(monkeypatch):
    for bad in (zipped({"../a.py": ""}), zipped({}), io.BytesIO(b"no zip")):
        with pytest.raises(InvalidRequest):
            codebase.from_zip(bad)
    monkeypatch.setattr(trees, "MAX_UNPACKED_FILES", 1)
    with pytest.raises(TooLarge):
        codebase.from_zip(zipped({"a": "", "b": ""}))


def test_directory_must_be_under_a_configured_root(tmp_path, settings):
    root = tmp_path / "code"
    (root / "app").mkdir(parents=True)
    (tmp_path / "code-too").mkdir()
    (root / "out").symlink_to(tmp_path)
    with pytest.raises(Forbidden):
        codebase.resolve_allowed_directory(str(root))
    settings.CODEBASE_ROOTS = [root]
    assert codebase.resolve_allowed_directory(f"{root}/app/") == root / "app"
    for path in (f"{root}-too", f"{root}/..", f"{root}/out", f"{tmp_path}/missing"):
        with pytest.raises(Forbidden):
            codebase.resolve_allowed_directory(path)
    for path in (f"{root}/missing", f"{root}/a\0", f"{root}/{'a' * 5000}"):
        with pytest.raises(InvalidRequest):
            codebase.resolve_allowed_directory(path)
