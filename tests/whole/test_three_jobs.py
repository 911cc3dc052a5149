"""`.ci/installed` also runs this file against installed copies."""

import os
import re
from pathlib import Path

import pytest

from tests.support import workflows


def test_server_runs_all_three_apps_and_serves_static_files(instance):
    instance.run("seed_fixtures", "--account=family")
    client = instance.serve().create_client(instance.create_key("family"))

    request = {"signal_id": workflows.add_signal(client), "mode": "ask_score"}
    synthesis = workflows.post(client, "/api/interact", request)
    assert synthesis["metadata"]["contradiction_detected"]
    assert "sent me down to the boat" in str(synthesis["sections"])

    assert workflows.get_cited_node_ids(client, "Explain neural networks")[0] == "nn-concept-001"

    specification = workflows.write_specification(client)
    assert "invoices" in client.get(f"/api/specs/{specification['id']}/export/markdown").text

    anonymous_client = instance.create_client()
    assert anonymous_client.get("/api/signals").status_code == 401
    assert anonymous_client.get("/health").json()["status"] == "healthy"
    pages = anonymous_client.get("/admin/login/").text + anonymous_client.get("/docs").text
    assets = re.findall(r'<(?:link|script)[^>]*(?:href|src)="(?!data:)([^"]+)"', pages)
    assert {"/static/admin/css/base.css", "/static/soundings/admin.css"} <= set(assets)
    assert all(asset.startswith(("/static/", "/docs?script")) for asset in assets)
    assert {anonymous_client.get(asset).status_code for asset in assets} == {200}


def test_import_sources_transcribes_a_recording(instance, tmp_path):
    if not os.environ.get("CI"):
        pytest.importorskip("faster_whisper")
    instance.env["SOUNDINGS_LOCAL_MODELS"] = "auto"
    instance.env["SOUNDINGS_SPEECH_MODEL"] = "openai/whisper-tiny"
    recording = Path(__file__).parents[1] / "speech" / "interview.ogg"
    instance.run("import_sources", recording, "--contributor=Ann", "--account=family")
    instance.run("export_fragments", tmp_path / "fragments.csv", "--account=family")
    assert "garden full of yellow roses" in (tmp_path / "fragments.csv").read_text()
