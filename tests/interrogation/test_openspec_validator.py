"""OpenSpec's own validator and archive command check the export."""

import io
import json
import os
import shutil
import subprocess
import zipfile

import pytest

from interrogation_app.exports import openspec
from tests.interrogation.sample_specification import (
    ODD_TEXTS,
    empty_specification,
    export_file,
    specification,
)

OFFLINE = {"OPENSPEC_TELEMETRY": "0", "DO_NOT_TRACK": "1", "OPENSPEC_NO_UPDATE_CHECK": "1"}
SPECIFICATIONS = [specification(), empty_specification(), *map(specification, ODD_TEXTS)]
SPECIFICATIONS.append(specification(acceptance_criteria=[]))

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not shutil.which("openspec") and not os.environ.get("CI"),
        reason="Put `openspec` (npm: @fission-ai/openspec) on PATH.",
    ),
]


def run_openspec(project, *arguments):
    env = os.environ | OFFLINE | {"XDG_CONFIG_HOME": str(project / "config")}
    command = ["openspec", *arguments]
    return subprocess.run(command, cwd=project, env=env, capture_output=True, text=True)


def validate_change(project, name):
    process = run_openspec(project, "validate", name, "--strict", "--no-interactive", "--json")
    return json.loads(process.stdout)["items"][0]


def extract_change(spec, project):
    zipfile.ZipFile(io.BytesIO(export_file(spec, "openspec").content)).extractall(project)
    (change,) = (project / "openspec/changes").iterdir()
    return change


@pytest.mark.parametrize("spec", SPECIFICATIONS)
def test_strict_validation_passes(spec, tmp_path):
    change = extract_change(spec, tmp_path)
    result = validate_change(tmp_path, change.name)
    assert result["valid"], result["issues"]
    why = (change / "proposal.md").read_text().split("## Why\n")[1].split("\n## ")[0].strip()
    assert 50 <= len(why.encode("utf-16-le")) // 2 <= 1000


def test_validator_rejects_a_missing_scenario(tmp_path):
    change = extract_change(specification(), tmp_path)
    (delta,) = change.glob("specs/*/spec.md")
    delta.write_text(delta.read_text().replace("#### Scenario", "Scenario"))
    assert not validate_change(tmp_path, change.name)["valid"]


def test_archiving_each_version_leaves_only_the_current_requirements(tmp_path):
    base = specification().model_dump()
    (download, expiry), (first, second) = base["requirements"], base["acceptanceCriteria"]
    corrected = expiry | {"text": "A link must expire after 48 hours.", "title": "Link lifetime"}
    added = expiry | {"id": "REQ-004", "text": "Files are UTF-8."}
    versions = [
        ([download, expiry], [first, first | {"id": "AC-001.2"}, second], "24 hours"),
        ([download, corrected], [first], "48 hours"),
        ([corrected | {"text": "A link never expires."}, added], [], "never expires"),
    ]
    history = []
    for version, (requirements, criteria, expected) in enumerate(versions, 1):
        fields = {"requirements": requirements, "acceptance_criteria": criteria}
        spec = specification(version=version, title=f"Export {version}", **fields)
        for path, text in openspec.render_files(spec, history).items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text)
        name = path.split("/")[2]
        assert (result := validate_change(tmp_path, name))["valid"], result["issues"]
        process = run_openspec(tmp_path, "archive", name, "--yes")
        assert not (tmp_path / "openspec/changes" / name).exists(), process.stdout + process.stderr
        archived = "".join(path.read_text() for path in tmp_path.glob("openspec/specs/*/spec.md"))
        assert archived.count("### Requirement:") == len(requirements)
        assert expected in archived
        assert ("24 hours" in archived) == (version == 1)
        history.append(spec)
