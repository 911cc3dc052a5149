"""No test here requests the database fixture, so any query would fail it."""

import io
import json
import zipfile
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from core.nlp.models import catalogue, hub
from core.nlp.models.loading import LazyModel
from interrogation_app import exports
from interrogation_app.services.documents import DOCUMENT_BYTES
from tests.interrogation.sample_specification import export_file, specification
from tests.support.claude import make_error_response, make_message_response

FAULTY = """# Uploads

## Background
Today things are kind of slow, and files may be at most 1 MB.

## Requirements
- Uploaded files must be at most 10 MB.
- The page should be fast and user-friendly.\x1b[2J

<!-- Make it nice, etc. -->
- Uploaded files must be at least 50 MB.
- Files are kept for [NEEDS CLARIFICATION: how long?]

## Out of scope
- Various other stuff
"""


SMALL_LIMIT = "- Uploaded files must be at most 10 MB.\n"
LARGE_LIMIT = "- Uploaded files must be at least 50 MB.\n"
VAGUE = "- The page should be fast and user-friendly.\n"


def run_command(*arguments):
    stdout = io.StringIO()
    try:
        call_command("lint_spec", *arguments, stdout=stdout)
    except SystemExit as error:
        return error.code, stdout.getvalue()
    return 0, stdout.getvalue()


def write_files(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def list_findings(output):
    return [(each["line"], each["type"]) for each in json.loads(output)["findings"]]


@pytest.fixture(autouse=True)
def isolate_directories(tmp_path, monkeypatch, settings):
    monkeypatch.chdir(tmp_path)
    settings.HOME = tmp_path


@pytest.fixture
def lint():
    def lint_content(content, *options):
        write_files({"spec": content})
        return run_command("spec", *options)

    return lint_content


def test_findings_have_line_numbers(lint):
    code, out = lint(FAULTY, "--json")
    findings = json.loads(out)["findings"]
    assert code == 1
    assert [(f["line"], f["type"]) for f in findings] == [
        (8, "vague"),
        (11, "contradiction"),
        (12, "open-point"),
    ]
    assert findings[1]["other"]["line"] == 7


def test_unavailable_model_exits_2_unless_models_are_off(lint, settings, tmp_path):
    content = "- Uploaded files must be at most 10 MB.\n- Logs must be kept for 30 days."
    assert lint(content)[0] == 0
    settings.LOCAL_MODELS = str(tmp_path)
    assert lint(content)[0] == 2


@pytest.mark.parametrize("damage", ["truncated", "overwritten"])
def test_damaged_model_exits_2(lint, local_models, settings, tmp_path, damage, capsys):
    model = catalogue.EMBEDDING
    for name, source in zip(model.files, hub.locate(model), strict=True):
        (path := tmp_path / model.repository / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(source.read_bytes())
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.truncate() if damage == "truncated" else file.write(bytes(1000))
    settings.LOCAL_MODELS = str(tmp_path)
    assert lint("- Guests must log in.\n- Guests must order without an account.", "--json")[0] == 2
    assert f"{model.repository} is corrupt" in capsys.readouterr().err


def test_text_format_prints_one_sanitized_line_per_finding(lint):
    code, out = lint("\ufeff" + FAULTY.replace("\n", "\r\n"))
    assert (code, len(out.splitlines())) == (1, 4)
    assert out.startswith("spec:8: vague: “The page should be fast")
    assert "\x1b" not in out


@pytest.mark.parametrize("format", ["markdown", *exports.ZIPPED])
def test_exports_have_no_false_positives(lint, format):
    clean = export_file(specification(known_ambiguities=[]), format)
    code, out = lint(clean.content)
    assert code == 0, out
    _, out = lint(export_file(specification(), format).content, "--json")
    assert [finding["type"] for finding in json.loads(out)["findings"]] == ["open-point"]


@pytest.mark.parametrize(
    ("condition", "expected"), [("a file is uploaded", 1), ("no file is uploaded", 0)]
)
def test_criteria_conflict_only_under_the_same_condition(lint, condition, expected):
    code, _ = lint(
        "1. WHEN a file is uploaded, THE System SHALL send an email to the owner\n"
        f"2. WHEN {condition}, THE System SHALL NOT send an email to the owner"
    )
    assert code == expected


def test_rows_of_examples_do_not_conflict(lint):
    rows = "".join(f"| add Library | Library {n}.0.0 | {n}.0.0 |\n" for n in (2, 3))
    assert lint(f"| Command | Available | Output version |\n|-|-|-|\n{rows}")[0] == 0


def test_utf16_with_crlf_gives_the_same_findings(lint):
    text = FAULTY.replace("\x1b[2J", "")
    assert lint(text.replace("\n", "\r\n").encode("utf-16")) == lint(text)


def test_subtitle_timestamps_are_not_statements(lint):
    cues = (f"00:00:0{n},000 --> 00:00:0{n},900\nKeys last 9 days." for n in (1, 2))
    code, out = lint("\n\n".join(f"{n}\n{cue}" for n, cue in enumerate(cues, 1)), "--json")
    assert (code, json.loads(out)["statements"]) == (0, 2)


def test_directory_is_compared_across_files():
    write_files({"specs/a.md": SMALL_LIMIT, "specs/b/c.md": LARGE_LIMIT, "specs/empty.md": ""})
    write_files({"specs/run.py": VAGUE, "specs/.drafts/d.md": VAGUE})
    code, output = run_command("specs", "--json")
    [finding] = json.loads(output)["findings"]
    assert (code, finding["file"], finding["other"]["file"]) == (1, "specs/b/c.md", "specs/a.md")
    assert list_findings(run_command("specs/a.md", "specs/b/c.md", "--json")[1]) == [
        (1, "contradiction")
    ]


def test_similar_statements_in_one_file_do_not_hide_a_conflict_with_another():
    similar = "".join(f"- Uploaded files of type t{n} must be scanned.\n" for n in range(80))
    write_files({"a.md": SMALL_LIMIT, "b.md": similar + LARGE_LIMIT})
    assert list_findings(run_command("a.md", "b.md", "--json")[1]) == [(81, "contradiction")]


def test_unreadable_file_does_not_hide_other_findings_or_write_a_baseline(capsys):
    write_files({"a.md": VAGUE, "b.md": bytes(range(256))})
    code, output = run_command("a.md", "b.md", "c.md", "--json", "--write-baseline", "known.json")
    assert (code, list_findings(output)) == (2, [(1, "vague")])
    stderr = capsys.readouterr().err
    assert "b.md" in stderr and "c.md" in stderr and not Path("known.json").exists()


def test_directory_without_documents_exits_2():
    with pytest.raises(CommandError, match="No documents found"):
        run_command(".")


def test_zips_with_equal_member_names_are_both_read():
    write_files({"a.zip": build_zip("s.md", SMALL_LIMIT), "b.zip": build_zip("s.md", LARGE_LIMIT)})
    assert run_command("a.zip", "b.zip")[1].startswith("b.zip/s.md:1: contradiction")


def test_baseline_survives_moved_lines_and_reports_new_findings(lint):
    assert lint(SMALL_LIMIT + VAGUE + LARGE_LIMIT, "--write-baseline", "known.json")[0] == 0
    moved = f"# Uploads\n\n{LARGE_LIMIT}{SMALL_LIMIT}{VAGUE}"
    assert lint(moved, "--baseline", "known.json")[0] == 0
    assert run_command(Path("spec").resolve(), "--baseline", "known.json")[0] == 0
    code, output = lint(moved + VAGUE, "--baseline", "known.json", "--json")
    assert (code, list_findings(output)) == (1, [(6, "vague")])


@pytest.mark.parametrize("option", ["--baseline", "--write-baseline"])
@pytest.mark.parametrize("content", ["# Notes", "[]", '{"fingerprints": "a"}'])
def test_other_file_is_not_used_or_overwritten_as_a_baseline(lint, option, content):
    write_files({"other": content})
    with pytest.raises(CommandError, match="other is not a file that --write-baseline wrote"):
        lint(VAGUE, option, "other")
    assert Path("other").read_text() == content


def test_sarif_has_rules_locations_and_fingerprints():
    write_files({"my spec.md": FAULTY})
    code, output = run_command("my spec.md", "--format", "sarif")
    [run] = json.loads(output)["runs"]
    assert (code, run["invocations"][0]["executionSuccessful"]) == (1, True)
    assert [r["ruleId"] for r in run["results"]] == [
        r["id"] for r in run["tool"]["driver"]["rules"]
    ]
    result = run["results"][1]
    locations = [
        each["physicalLocation"] for each in result["locations"] + result["relatedLocations"]
    ]
    assert [
        (each["artifactLocation"]["uri"], each["region"]["startLine"]) for each in locations
    ] == [
        ("my%20spec.md", 11),
        ("my%20spec.md", 7),
    ]
    finding = json.loads(run_command("my spec.md", "--json")[1])["findings"][1]
    assert result["partialFingerprints"] == {"lintSpec/v1": finding["fingerprint"]}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (f"<!-- lint_spec: ignore -->\n{VAGUE}{VAGUE}", [(3, "vague")]),
        (f"{VAGUE.strip()} <!-- lint_spec: ignore vague -->\n{VAGUE}", [(2, "vague")]),
        ("- The page should be fast\n  and user-friendly. <!-- lint_spec: ignore -->", []),
        (f"<!-- lint_spec: ignore contradiction, open-point -->\n{VAGUE}", [(2, "vague")]),
        (f"<!-- lint_spec: ignore -->\n{SMALL_LIMIT}{LARGE_LIMIT}", []),
        (f"{SMALL_LIMIT}<!-- lint_spec: ignore -->\n{LARGE_LIMIT}", []),
        (f"```\n<!-- lint_spec: ignore -->\n```\n{VAGUE}", [(4, "vague")]),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_suppression_comment_applies_to_one_statement(lint, content, expected, newline):
    assert list_findings(lint(content.replace("\n", newline), "--json")[1]) == expected


def test_suppression_comment_with_unknown_type_is_an_error(lint):
    with pytest.raises(CommandError, match="spec:2: Unknown finding type 'vauge'"):
        lint(f"{VAGUE}<!-- lint_spec: ignore vauge -->")


@pytest.mark.parametrize(
    ("title", "expected"), [("Specification Quality Checklist", 0), ("Feature Specification", 1)]
)
def test_spec_kit_checklist_is_skipped(lint, title, expected):
    assert lint(f"# {title}: Checklist\n\n- [x] No [NEEDS CLARIFICATION] is left\n")[0] == expected


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        ("When an order is refunded, the system must set its status to cancelled.", 1),
        ("When a paid order is refunded, the system must set its status to cancelled.", 1),
        ("A refund changes the status of the order to cancelled.", 1),
        ("When an order is sent, the system must set its status to shipped.", 0),
        ("When it is sent, the system must set the order status to shipped.", 0),
        ("The system must send an order's status to customers.", 0),
        ("When a ticket is refunded, the system must set its status to cancelled.", 0),
    ],
)
def test_value_outside_a_closed_list_is_reported(lint, usage, expected):
    definition = "An order's status must be one of draft, paid or shipped."
    assert lint(f"- {definition}\n- {usage}")[0] == expected


@pytest.mark.parametrize("is_contradiction", [True, False])
def test_engine_confirms_or_rejects_each_contradiction(lint, claude, is_contradiction):
    response = {"reason": "Both limit uploads.", "is_contradiction": is_contradiction}
    claude.set_responses(make_message_response(response))
    assert lint(FAULTY)[0] == 1 and not claude.requests
    findings = list_findings(lint(FAULTY, "--engine", "claude", "--json")[1])
    assert ((11, "contradiction") in findings, len(findings)) == (
        is_contradiction,
        2 + is_contradiction,
    )
    [request] = map(str, claude.requests)
    assert "at least 50 MB" in request and "user-friendly" not in request


def test_failed_engine_call_keeps_the_finding_and_exits_2(lint, claude):
    claude.set_responses(make_error_response(401))
    code, output = lint(SMALL_LIMIT + LARGE_LIMIT, "--engine", "claude", "--json")
    assert (code, list_findings(output)) == (2, [(2, "contradiction")])
    assert "unconfirmed" in json.loads(output)["notices"][-1]


def test_unconfigured_engine_is_an_error(lint):
    with pytest.raises(CommandError, match="requires SOUNDINGS_LLM_URL"):
        lint(VAGUE, "--engine", "custom")


def test_second_run_loads_no_model_and_cache_holds_no_text(lint, local_models, monkeypatch):
    content = "- A photograph is mandatory.\n- The photograph is optional.\n"
    expected = lint(content, "--json")
    assert list_findings(expected[1]) == [(2, "contradiction")]
    assert b"photograph" not in Path("lint-cache.sqlite3").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(LazyModel, "get", lambda self: pytest.fail("A model was loaded."))
        assert lint(content, "--json") == expected
    Path("lint-cache.sqlite3").write_text("corrupt")
    code, output = lint(content, "--json")
    assert (code, list_findings(output)) == (1, [(2, "contradiction")])
    assert "was not used" in json.loads(output)["notices"][0]


def build_zip(name, text):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, text)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (bytes(range(256)), "not text"),
        ("x" * (DOCUMENT_BYTES + 1), "past the limit"),
        (build_zip("a.md", "x" * (DOCUMENT_BYTES + 1)), "past the limit"),
        (build_zip("a.png", "x"), "no Markdown"),
        ("\n", "is empty"),
        (b"PK\x03\x04 broken", "not a zip"),
    ],
    ids=range(6),
)
def test_unreadable_file_exits_2(lint, content, cause):
    with pytest.raises(CommandError, match=cause) as raised:
        lint(content)
    assert raised.value.returncode == 2
