"""Generated requests cause no 500, and every response matches the OpenAPI schema."""

import os
import subprocess
import sys
from pathlib import Path

from django.core.management import call_command

# Set SCHEMA_EXAMPLES for a longer search than the suite can afford.
MAX_EXAMPLES = os.environ.get("SCHEMA_EXAMPLES", "8")
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
]
# 503 is a documented response: hybrid retrieval returns it when local models are off.
CONFIG = '[checks.not_a_server_error]\nexpected-statuses = ["2xx", "3xx", "4xx", "503"]\n'


def test_schema_is_valid_and_generates_without_warnings(db, tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yaml")
    assert "/oi/interpret" in (tmp_path / "schema.yaml").read_text()


def test_schemathesis_reports_no_failures(instance, tmp_path):
    instance.run("seed_fixtures", "--account=family")
    # Without the consent scope, so that a generated "stop" cannot turn the rest into 403s.
    key = instance.run("create_key", "family", "--scopes=read,write").stdout.strip()
    instance.serve(workers=1)
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{instance.url}/openapi.json",
        f"--header=Authorization: Bearer {key}",
        f"--checks={','.join(CHECKS)}",
        f"--max-examples={MAX_EXAMPLES}",
        "--seed=1",
        "--generation-database=none",
        "--suppress-health-check=all",
        "--no-color",
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-8000:] + result.stderr[-2000:]
