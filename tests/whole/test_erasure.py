"""Write a marker through every entry point, erase it, then search every table and file."""

import io
import json
import os
import re
import tempfile
import threading
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test import Client, override_settings
from django.urls import resolve
from drf_spectacular.generators import SchemaGenerator

from core import speech
from core.models import CachedReply
from core.speech import whisper
from signals_app.models import RecordingPiece
from tests.interrogation.test_enhancer import replying, suggestion
from tests.speech.conftest import INTERVIEW
from tests.support import workflows
from tests.support.forms import extract_form_data

pytestmark = pytest.mark.django_db(transaction=True)

MARKER = re.compile(rb"zqmark([a-z]*)", re.IGNORECASE)
TRANSCRIPT = "My mother played the zqmarkspoken piano in the kitchen every morning."
HAS_SPEECH = bool(find_spec("faster_whisper") or os.environ.get("CI"))
SPEECH_ROUTES = {"api/transcriptions", "api/sources/{}/recording"}
# Routes that accept only IDs, choices or an empty body.
ROUTES_WITHOUT_TEXT = {
    "api/signals/proposals/draft",
    "oi/consent",
    "api/signals/{}/merge",
    "api/sessions/{}/abandon",
    "api/sessions/{}/spec",
    "api/questions/{}/rating",
}


def normalize_route(route):
    return re.sub(r"<[^>]+>|{[^}]+}", "{}", route).lstrip("/")


class MarkerWriter:
    """Writes a distinct marker through each entry point, so that a failure identifies it."""

    def __init__(self, api, staff, directory):
        self.api, self.staff, self.directory = api, staff, directory
        self.routes = set()

    def send(self, path, body=None, method="post", **options):
        response = getattr(self.api, method)(path, body, **options)
        assert response.status_code < 300, (path, response.text)
        self.routes.add(normalize_route(resolve(path).route))
        return response.json()

    def upload(self, path, name, content):
        return self.send(path, {"file": SimpleUploadedFile(name, content)}, format="multipart")

    def run(self, command, name, text):
        (file := self.directory / name).write_text(text)
        call_command(command, str(file), "--account=family", stdout=io.StringIO())
        file.unlink()

    def submit_form(self, url, **fields):
        form = extract_form_data(self.staff.get(url)) | fields
        assert self.staff.post(url, form).status_code < 400

    def write_interact(self):
        signal = self.send("/api/signals", {"label": "zqmarksignal"})["id"]
        self.send(f"/api/signals/{signal}", {"definition": "zqmarkdefinition"}, "patch")
        fragment_body = {
            "content": "He rowed zqmarkversion daily.",
            "contributor_name": "Zqmarkteller",
        }
        fragment = self.send("/api/fragments", fragment_body | {"links": [{"signal_id": signal}]})[
            "id"
        ]
        self.send(f"/api/fragments/{fragment}", {"content": "He rowed zqmarkedit daily."}, "patch")
        self.send("/api/signals/proposals", {"label": "zqmarktheme", "fragment_ids": [fragment]})
        pseudonym_id = self.send("/api/pseudonyms", {"name": "Zqmarkname", "pseudonym": "Ann"})[
            "id"
        ]
        self.send(f"/api/pseudonyms/{pseudonym_id}", {"other_names": "Zqmarknickname"}, "patch")
        link = self.send(
            f"/api/signals/{signal}/links", {"role": "contributor", "label": "zqmarklink"}
        )
        assert Client().post(link["url"], {"content": "zqmarkcontributor"}).status_code == 302
        request_body = {"signal_id": signal, "mode": "ask_score", "query": "zqmarkquery"}
        self.send("/api/interact", request_body)
        self.send("/api/interact/lint", {"text": "zqmarklint"})
        self.send("/api/ask", {"question": "Who rowed zqmarkask?"})
        transcript = (
            "Ann: What did he do?\n\nBen: He mended the zqmark{} nets.\n\nAnn: Why?\n\nBen: Habit."
        )
        source = self.upload("/api/sources", "talk.txt", transcript.format("source").encode())["id"]
        self.send(f"/api/sources/{source}", {"name": "zqmarktitle"}, "patch")
        self.run("import_sources", "other.txt", transcript.format("transcript"))
        self.run("import_fragments", "rows.csv", "content\nzqmarkrow\n")
        self.submit_form("/admin/signals_app/fragment/add/", content="zqmarkadmin")
        preview_file = SimpleUploadedFile("rows.csv", b"content\nzqmarkpreview\n")
        self.submit_form("/admin/signals_app/fragment/import/", file=preview_file, _submit="")

    def write_recordings(self):
        audio = INTERVIEW.read_bytes()
        self.upload("/api/transcriptions", "dictated.ogg", audio)
        self.upload("/api/sources", "zqmarkrecording.ogg", audio)
        source_body = {"name": "typed.txt", "content": f"Ann: Well?\n\nBen: {TRANSCRIPT}"}
        source = self.send("/api/sources", source_body)["id"]
        self.upload(f"/api/sources/{source}/recording", "zqmarkattached.ogg", audio)

    def write_memory(self):
        self.send(
            "/memory/nodes", workflows.make_node("a", "zqmarknode tide") | {"idempotency_key": "k"}
        )
        self.send("/memory/nodes/a", {"data": {"text": "zqmarkupdate tide"}})
        self.send("/memory/bulk", {"nodes": [workflows.make_node("b", "zqmarkbulk tide")]})
        self.send("/memory/edges", {"from": "a", "to": "b", "type": "zqmarkedge"})
        self.send("/oi/interpret", {"text": "zqmarkupdate zqmarkbulk", "conversation_id": "c"})
        self.send("/memory/search", {"q": "zqmarksearch"}, "get")
        self.upload("/memory/documents", "zqmarkfile.md", b"# Tides\n\nIt is zqmarkdocument.\n")
        self.upload("/memory/documents", "cut.md", b"zqmarkdraft is the first version.\n")
        self.upload("/memory/documents", "cut.md", b"This is the second.\n")
        self.run("import_memory", "memory.jsonl", json.dumps(make_entity("zqmarkimport")))
        call = {"name": "create_entities", "arguments": {"entities": [make_entity("zqmarktool")]}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        self.send("/mcp", message, headers={"Accept": "application/json, text/event-stream"})
        self.submit_form("/admin/oi_app/node/add/", type="note", text="zqmarkstaff")

    def write_interrogation(self):
        epic = self.send("/api/epics", {"content": "Export the zqmarkepic."})["id"]
        self.send(
            f"/api/epics/{epic}", {"content": f"{workflows.EPIC} Name it zqmarkscope."}, "patch"
        )
        with zipfile.ZipFile(code := io.BytesIO(), "w") as archive:
            archive.writestr("requirements.txt", "zqmarkcodebase==1\n")
        self.upload(f"/api/epics/{epic}/codebase", "code.zip", code.getvalue())
        first = self.send("/api/interrogate", {"epicId": epic, "config": {"escapeThreshold": 0}})
        session = f"/api/sessions/{first['session']['id']}"
        self.send(f"{session}/questions", {"question": "Who reads the zqmarkquestion?"})
        self.send(f"{session}/statements", {"text": "Each file is signed by zqmarkstatement."})
        for question, days in zip(first["nextQuestions"], (30, 90), strict=False):
            text = f"The zqmarkanswer files must be kept for {days} days."
            # The mock LLM reports no contradiction, and the next request needs one.
            with override_settings(ANTHROPIC_API_KEY=""):
                answers = [{"questionId": question["id"], "answer": text}]
                result = self.send(f"{session}/answers", {"answers": answers})
        resolution = {"resolution": "keep_first", "note": "zqmarkresolution"}
        self.send(
            f"{session}/contradictions/{result['contradictions'][0]['id']}/resolve", resolution
        )
        link = self.send(f"{session}/links", {"role": "pm", "label": "zqmarkinvited"})["url"]
        field_name = re.search(r'name="(answer-[^"]+)"', Client().get(link).text)[1]
        assert (
            Client()
            .post(link, {field_name: "Only zqmarkstakeholder staff may see it."})
            .status_code
            == 302
        )
        self.send("/api/interrogate", {"sessionId": first["session"]["id"], "forceReady": True})
        specification = self.send(f"{session}/spec")["id"]
        self.send(f"/api/specs/{specification}/remember")
        self.send("/api/validate", {"statements": [{"answer": "Keep zqmarkvalidate for a day."}]})


def make_entity(words):
    return {"type": "entity", "name": words, "entityType": "person", "observations": [words]}


def fake_transcribe(file, **_):
    """Replace the speech model, which cannot transcribe a marker."""
    words = [
        speech.Word(f" {word}", n / 2, (n + 1) / 2) for n, word in enumerate(TRANSCRIPT.split())
    ]
    yield speech.TranscribedChunk(words, 12, "en")


def wait_for_jobs():
    while running := [
        thread for thread in threading.enumerate() if thread.name.startswith("jobs-")
    ]:
        running[0].join()


def find_markers(data):
    return {suffix.decode().lower() for suffix in MARKER.findall(data)}


def find_markers_in_tables():
    markers = {}
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            cells = (cell for row in cursor.fetchall() for cell in row)
            encoded_cells = (
                bytes(c) if isinstance(c, bytes | memoryview) else str(c).encode() for c in cells
            )
            markers[table] = find_markers(b" ".join(encoded_cells))
    return {table: entry_points for table, entry_points in markers.items() if entry_points}


def find_markers_in_files(*directories):
    files = (file for directory in directories for file in directory.rglob("*") if file.is_file())
    return {
        str(file): entry_points
        for file in files
        if (entry_points := find_markers(file.read_bytes()))
    }


def erase_account(api):
    call_command("erase_account", "--account=family", "--yes", stdout=io.StringIO())


def delete_each_record(api):
    for path in (
        *("/api/sources", "/api/fragments", "/api/signals", "/api/pseudonyms", "/api/epics"),
        *("/memory/documents", "/memory/nodes"),
    ):
        for record in api.get(path, {"limit": 500}).json()["results"]:
            assert api.delete(f"{path}/{record['id']}").status_code < 300


@pytest.fixture
def marker_writer(api, root, claude, settings, tmp_path, monkeypatch):
    settings.OI_RATE = settings.LLM_RATE = "1000/m"
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(speech, "transcribe", fake_transcribe)
    monkeypatch.setattr(whisper, "get_model", lambda: None)
    claude.set_responses(replying(suggestion("Should the zqmarkmodel total appear on refunds?")))
    marker_writer = MarkerWriter(api, root, tmp_path)
    entry_points = [
        marker_writer.write_interact,
        marker_writer.write_memory,
        marker_writer.write_interrogation,
    ]
    for write_markers in entry_points + [marker_writer.write_recordings] * HAS_SPEECH:
        write_markers()
        wait_for_jobs()
    return marker_writer


@pytest.mark.parametrize("erase", [erase_account, delete_each_record])
def test_erasure_removes_every_marker(marker_writer, erase, settings, caplog):
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    write_routes = {
        normalize_route(path) for path in paths if {"post", "put", "patch"} & set(paths[path])
    }
    assert write_routes - marker_writer.routes - ROUTES_WITHOUT_TEXT == (
        set() if HAS_SPEECH else SPEECH_ROUTES
    )
    stored = set().union(*find_markers_in_tables().values())
    assert stored >= {"version", "contributor", "transcript", "row", "admin", "query", "tool"}
    assert stored >= {"document", "import", "staff", "codebase", "stakeholder", "model", "preview"}
    assert ("spoken" in stored) == RecordingPiece.objects.exists() == HAS_SPEECH
    assert CachedReply.objects.filter(reply__contains="zqmarkmodel").exists()

    erase(marker_writer.api)
    wait_for_jobs()
    assert find_markers_in_tables() == {}
    assert not RecordingPiece.objects.exists()

    call_command("compact", stdout=io.StringIO())
    directories = [settings.HOME, marker_writer.directory]
    if connection.vendor == "sqlite":
        directories.append(Path(connection.settings_dict["NAME"]).parent)
    assert find_markers_in_files(*directories) == {}
    log_records = [
        vars(r)
        for r in caplog.get_records("setup") + caplog.records
        if r.name.startswith("soundings")
    ]
    assert find_markers(str(log_records).encode()) == set()
