"""Stores what this release writes, for `test_upgrades.py` to open in every later one.

    python -m tests.support.postgres python -m tests.whole.releases.record VERSION

Run it once for each release that changes a model, and never record an earlier release again.
The keys in these backups protect nothing but the examples in them.
"""

import gzip
import json
import os
import sys
import tempfile
import time
from pathlib import Path

import django
import psutil

from tests.support import workflows
from tests.support.instance import Instance, create_temporary_database

RELEASES_DIRECTORY = Path(__file__).parent
LIST_PATHS = ["/api/signals", "/api/fragments", "/api/syntheses", "/api/epics", "/api/sessions"]
# The API issues links for a year at most, and these must open for as long as the test runs.
NEVER_EXPIRE_SCRIPT = """
from django.apps import apps
from core.models import SignedLink
for model in apps.get_models():
    if issubclass(model, SignedLink):
        model.objects.update(expires_at="2999-01-01T00:00Z")
"""


def upload_document(client, name, content):
    """Return the path of the job that ingests the document."""
    job = workflows.post(client, "/memory/documents", {"name": name, "content": content})
    return f"/api/jobs/{job['id']}"


def queue_job(instance, client):
    """Suspend the job worker, which is the server's only grandchild, and then queue a job."""
    (worker,) = (
        grandchild
        for child in psutil.Process(instance.process.pid).children()
        for grandchild in child.children()
    )
    worker.suspend()
    job = upload_document(client, "gate.md", "The gate code is 4417.")
    assert client.get(job).json()["state"] == "queued"
    return job


def create_records(client):
    """Create one record of each type, and return the API paths and signed links that show them.

    The paths are relative to the server's URL.
    """
    signal = workflows.add_signal(client)
    fragment = workflows.post(
        client, "/api/fragments", {"content": "Für später 🌊", "status": "private"}
    )
    client.patch(f"/api/fragments/{fragment['id']}", json={"year": 1987}).raise_for_status()
    workflows.post(client, "/api/interact", {"signal_id": signal, "mode": "ask_position"})

    workflows.post(client, "/memory/nodes", workflows.make_node("old", "High tide is at six."))
    workflows.post(
        client,
        "/memory/nodes",
        workflows.make_node("new", "High tide is at seven.") | {"supersedes": "old"},
    )
    workflows.post(client, "/memory/nodes", workflows.make_node("erased", "Gone."))
    client.delete("/memory/nodes/erased").raise_for_status()
    edge = {"from": "new", "to": "old", "type": "corrects", "idempotency_key": "once"}
    workflows.post(client, "/memory/edges", edge)
    workflows.post(client, "/oi/interpret", {"text": "tide", "conversation_id": "talk"})

    transcript = "PRICE: Did she sing?\nANN LEE: Yes, always.\nPRICE: Where?\nANN LEE: In the car."
    source = {"name": "ann.txt", "content": transcript, "interviewers": ["Price"]}
    source_id = workflows.post(client, "/api/sources", source)["id"]
    workflows.post(client, "/api/pseudonyms", {"name": "Ann Lee", "pseudonym": "Rose Marsh"})
    job = upload_document(client, "boiler.md", "# Boiler\n\nThe boiler is serviced each March.")
    while client.get(job).json()["state"] != "done":
        time.sleep(0.1)

    specification = workflows.write_specification(client)
    session = workflows.start_session(client)["session"]["id"]
    links = [
        workflows.post(client, f"/api/signals/{signal}/links", {"role": "reader"}),
        workflows.post(client, f"/api/sessions/{session}/links", {"role": "pm"}),
    ]
    paths = [
        f"{path}/{r['id']}"
        for path in [*LIST_PATHS, "/memory/nodes"]
        for r in workflows.fetch_all_pages(client, path)
    ]
    paths += [f"/api/specs/{specification['id']}", "/memory/nodes/new/edges", "/genome"]
    paths += [f"/api/fragments/{fragment['id']}/versions", f"/api/sources/{source_id}", job]
    paths += ["/api/pseudonyms", "/memory/documents"]
    paths += [
        f"/oi/receipts/{receipt['id']}"
        for receipt in workflows.fetch_all_pages(client, "/oi/receipts")
    ]
    return paths, [link["url"].removeprefix(str(client.base_url)) for link in links]


def record_database(directory, vendor, server_url):
    with (
        tempfile.TemporaryDirectory() as temporary_directory,
        create_temporary_database(server_url) as url,
        Instance(Path(temporary_directory) / "home", DATABASE_URL=url) as instance,
    ):
        instance.run("seed_fixtures", "--account=family")
        key = instance.create_key("family")
        client = instance.serve().create_client(key)
        paths, links = create_records(client)
        responses = {path: client.get(path).raise_for_status().json() for path in paths}
        instance.run("shell", f"--command={NEVER_EXPIRE_SCRIPT}")
        queued_job = queue_job(instance, client)
        instance.run("backup", directory / f"{vendor}.zip")
    snapshot = {"key": key, "links": links, "replies": responses, "queued_job": queued_job}
    (directory / f"{vendor}.json").write_text(json.dumps(snapshot, ensure_ascii=False) + "\n")


def record_surface(directory):
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    django.setup()
    from core.mcp import server
    from tests.whole.releases import surface

    lines = "\n".join(sorted(surface.collect_facts(server.build_server)))
    (directory / "surface.txt.gz").write_bytes(gzip.compress(lines.encode(), mtime=0))


if __name__ == "__main__":
    (release := RELEASES_DIRECTORY / sys.argv[1]).mkdir()
    record_database(release, "sqlite", None)
    record_database(release, "postgresql", os.environ["DATABASE_URL"])
    record_surface(release)
