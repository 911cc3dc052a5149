"""Data stored by each release opens without loss. `releases/record.py` adds a release."""

import gzip
import json
import os
import shutil
import time
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import call_command

from core.mcp import server
from tests.support import workflows
from tests.whole.releases import surface

RELEASES = sorted((Path(__file__).parent / "releases").glob("[0-9]*"))
# Each has its upgrade step in CHANGELOG.md.
WITHDRAWN = ["extra nli"]


def drop_new_fields(current, recorded):
    """Return `current` without the fields that `recorded` lacks."""
    if isinstance(current, dict) and isinstance(recorded, dict):
        return {
            name: drop_new_fields(current[name], recorded[name])
            for name in recorded
            if name in current
        }
    if isinstance(current, list) and isinstance(recorded, list) and len(current) == len(recorded):
        return [drop_new_fields(*pair) for pair in zip(current, recorded, strict=True)]
    return current


def test_releases_are_recorded_and_no_migration_is_missing(db):
    assert RELEASES
    call_command("makemigrations", check=True, dry_run=True)


def test_startup_loads_every_model(instance):
    """Backup and erasure use the models loaded at startup, whereas tests import more modules."""
    script = "from django.apps import apps; print(*(m._meta.label for m in apps.get_models()))"
    model_labels = instance.run("shell", "--no-imports", "--command", script).stdout.split()
    assert sorted(model_labels) == sorted(model._meta.label for model in apps.get_models())


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
@pytest.mark.parametrize("vendor", ["sqlite", "postgresql"])
def test_released_database_upgrades_without_loss(instance, release, vendor):
    if vendor == "postgresql" and not shutil.which("pg_restore") and not os.environ.get("CI"):
        pytest.skip("pg_restore is not on the PATH.")
    recorded = json.loads((release / f"{vendor}.json").read_text())
    instance.run("restore", release / f"{vendor}.zip")
    client = instance.serve(workers=1).create_client(recorded["key"])

    if job := recorded.get("queued_job"):
        deadline = time.monotonic() + 60
        while (state := client.get(job).json()["state"]) in ("queued", "running"):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        assert state == "done"
        assert "4417" in client.get("/memory/search?q=gate").text
        client.delete("/memory/documents/gate.md").raise_for_status()

    for path, response in recorded["replies"].items():
        assert drop_new_fields(client.get(path).json(), response) == response, path
    assert {instance.create_client().get(link).status_code for link in recorded["links"]} == {200}

    assert workflows.get_cited_node_ids(client, "tide") == ["new"]
    for session in workflows.fetch_all_pages(client, "/api/sessions"):
        workflows.post(
            client, "/api/interrogate", {"epicId": session["epicId"], "sessionId": session["id"]}
        )
    assert instance.run("verify_receipts", check=False).returncode == 0


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_released_public_interface_is_preserved(release):
    recorded = set(gzip.decompress((release / "surface.txt.gz").read_bytes()).decode().splitlines())
    assert (
        surface.find_breaking_changes(recorded, surface.collect_facts(server.build_server))
        == WITHDRAWN
    )


def test_removed_name_or_new_requirement_is_detected():
    recorded = {"command init", "command init.--quiet"}
    current = {"command init", "command init.--all is required", "command new.--all is required"}
    assert surface.find_breaking_changes(recorded, current) == [
        "command init.--all is required",
        "command init.--quiet",
    ]
