import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from core.documents import UnreadableDocument
from core.jobs.models import Job, Upload
from core.jobs.worker import run_ready_jobs
from oi_app.models import Document, Edge, Graph, Node
from oi_app.schemas.requests import DocumentWrite
from oi_app.services import documents
from tests.oi.asking import ask, cited, refusal
from tests.oi.staff import ADMIN, confirm_document, deny, last_receipt, preview_document

REFUNDS = "A refund is paid within fourteen days of the customer's request."
INVOICES = "Invoices are sent on the first working day of each calendar month."
DUNNING = "An account that stays unpaid for sixty days is suspended by finance."
GUIDE = f"# Billing\n\n## Refunds\n\n{REFUNDS}\n\n"
GUIDE += f"## Invoices\n\n{INVOICES}\n\n## Dunning\n\n{DUNNING}\n"


@pytest.fixture
def directory(tmp_path):
    (tmp_path / "docs/ops").mkdir(parents=True)
    (tmp_path / "docs/billing.md").write_text(GUIDE)
    (tmp_path / "docs/ops/pager.txt").write_text("The pager rota changes on Mondays.")
    return tmp_path / "docs"


@pytest.fixture
def ingest(command, account):
    return lambda *arguments: command("ingest", *arguments, "--account=family")


def list_document_names():
    return sorted(Document.objects.values_list("name", flat=True))


def list_ordered_passages():
    """The guide's passages, by following their edges."""
    following = {edge.source: edge.target for edge in Edge.objects.all()}
    [node], texts = following.keys() - following.values(), []
    while node:
        texts.append(json.loads(node.data)["text"])
        node = following.get(node)
    return texts


def test_passages_are_joined_in_order_and_cited_with_their_location(api, ingest, directory):
    assert "Documents: 2 added. Passages: 4 added" in ingest(directory)

    assert list_ordered_passages() == [REFUNDS, INVOICES, DUNNING]
    citation = ask(api, "refunds")["citations"][0]
    assert citation["quote"] == REFUNDS
    assert citation["source"] == {
        "document": "billing.md",
        "heading": "Billing > Refunds",
        "line": 5,
        **dict.fromkeys(["page", "speaker", "time"]),
    }
    listed = api.get("/memory/documents").json()["results"]
    assert [(e["name"], e["passages"]) for e in listed] == [("billing.md", 3), ("ops/pager.txt", 1)]
    assert api.get("/memory/documents/ops/pager.txt").json() == listed[1]


def test_running_again_replaces_what_changed_and_touches_nothing_else(api, ingest, directory):
    ingest(directory)
    revision, before = Graph.objects.get().revision, set(Node.objects.values_list("pk", "revision"))
    assert "2 unchanged" in ingest(directory / "ops" / "..", directory / "billing.md")
    assert Graph.objects.get().revision == revision

    (directory / "billing.md").write_text(GUIDE.replace("first", "last"))
    assert "1 changed, 1 unchanged. Passages: 1 added, 1 erased" in ingest(directory)
    assert len(before & set(Node.objects.values_list("pk", "revision"))) == 3
    assert list_ordered_passages() == [REFUNDS, INVOICES.replace("first", "last"), DUNNING]

    (directory / "billing.md").write_text("\n\n" + GUIDE.replace("first", "last"))
    assert "Passages: 0 added" in ingest(directory)
    assert ask(api, "refunds")["citations"][0]["source"]["line"] == 7


def test_prune_erases_only_what_is_gone_from_the_given_directories(ingest, directory, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/billing.md").write_text("Another team's billing notes.")
    ingest(directory)
    ingest(tmp_path / "other")
    (directory / "billing.md").unlink()
    (tmp_path / "other/billing.md").unlink()
    ingest(directory)
    assert list_document_names() == ["billing.md", "ops/pager.txt", "other/billing.md"]

    assert "1 pruned" in ingest(directory, "--prune")
    assert list_document_names() == ["ops/pager.txt", "other/billing.md"]
    assert Node.objects.count() == 2


def test_a_directory_that_was_moved_is_not_stored_twice(ingest, directory, tmp_path):
    ingest(directory)
    assert "Passages: 0 added" in ingest(directory.rename(tmp_path / "moved"))


def test_one_unreadable_file_is_named_and_the_rest_go_in(account, directory):
    (directory / "broken.pdf").write_bytes(b"%PDF-1.7 cut short")
    (directory / "package.json").write_text('{"version": 1}')
    (directory / ".hidden.md").write_text("Not a document.")
    output = io.StringIO()

    with pytest.raises(CommandError, match=r"1 file could not be read: broken\.pdf"):
        call_command("ingest", directory, "--account=family", stdout=output, stderr=output)

    assert list_document_names() == ["billing.md", "ops/pager.txt"]
    assert "package.json" in output.getvalue() and "Nothing was embedded" in output.getvalue()


def test_a_chats_turns_keep_their_speaker_and_time(api, caller):
    turns = [{"speaker": "Ann", "text": "We moved billing.", "time": "2024-03-05T10:00:00Z"}]
    documents.ingest_text(caller, DocumentWrite(name="chat.json", content=json.dumps(turns)))

    [citation] = ask(api, "billing")["citations"]
    assert citation["valid_from"] == citation["source"]["time"] == "2024-03-05T10:00:00Z"
    assert citation["source"]["speaker"] == "Ann"


@pytest.mark.parametrize("as_file", [True, False])
def test_over_rest_it_is_a_job(api, stranger, as_file):
    if as_file:
        upload = {"file": SimpleUploadedFile("billing.md", GUIDE.encode())}
        queued = api.post("/memory/documents", upload, format="multipart")
    else:
        queued = api.post("/memory/documents", {"name": "billing.md", "content": GUIDE})
    assert queued.status_code == 202 and queued["X-Receipt-Id"]
    run_ready_jobs()

    job, address = api.get(queued["Location"]).json(), "/memory/documents/"
    assert (job["state"], job["result"]["passages"]) == ("done", 3)
    assert stranger.get(address + queued.json()["document_id"]).status_code == 404
    assert stranger.delete(address + "billing.md").status_code == 404
    assert api.delete(address + job["result"]["id"]).json()["passages"] == 3
    assert not any(model.objects.exists() for model in (Document, Node, Edge, Job, Upload))
    assert cited(api, "refund") == []


def test_erasing_a_queued_document_stops_its_job(api):
    api.post("/memory/documents", {"name": "billing.md", "content": GUIDE})
    assert api.delete("/memory/documents/billing.md").status_code == 200
    run_ready_jobs()
    assert not Node.objects.exists() and not Upload.objects.exists()


def test_bad_uploads_say_why(api):
    assert "name" in api.post("/memory/documents", {"content": "x"}).json()["fields"]
    assert "empty" in api.post("/memory/documents", {"name": "a", "content": " "}).json()["message"]
    assert "file" in api.post("/memory/documents", {"a": "b"}, format="multipart").json()["fields"]
    queued = api.post("/memory/documents", {"name": "a.pdf", "content": "no PDF"})
    run_ready_jobs()
    assert api.get(queued["Location"]).json()["error"]["error"] == "UNREADABLE_DOCUMENT"


def test_a_file_of_no_known_kind_is_refused_under_its_own_name():
    with pytest.raises(UnreadableDocument, match=r"^photo\.png: "):
        documents.read("photo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0")


def test_a_stop_reaches_a_job_that_was_already_queued(api):
    queued = api.post("/memory/documents", {"name": "billing.md", "content": GUIDE})
    api.post("/oi/consent", {"signal": "stop"})
    run_ready_jobs()

    assert api.get(queued["Location"]).json()["error"]["reason"] == "CONSENT_STOP_ACTIVE"
    assert last_receipt() == ("memory_import", "deny") and not Node.objects.exists()


def test_the_genome_governs_storing_replacing_and_pruning(api, ingest, directory):
    ingest(directory)
    deny("memory_erase_node")
    (directory / "ops/pager.txt").unlink()
    with pytest.raises(CommandError, match="memory_erase_node"):
        ingest(directory, "--prune")
    (directory / "billing.md").write_text("Nothing.")
    with pytest.raises(CommandError, match="memory_erase_node"):
        ingest(directory)
    assert last_receipt() == ("memory_erase_node", "deny") and Node.objects.count() == 4

    deny("memory_import")
    posted = api.post("/memory/documents", {"name": "a", "content": "b"})
    assert refusal(posted) == (403, "CDI_ACTION_DENIED")


def test_an_exported_memory_keeps_its_documents(ingest, directory, command, tmp_path):
    ingest(directory)
    command("export_memory", tmp_path / "m.jsonl", "--account=family")
    command("import_memory", tmp_path / "m.jsonl", "--account=copy")

    assert Node.objects.filter(document__graph__account__username="copy").count() == 4
    assert "Passages: 0 added" in command("ingest", directory, "--account=copy")


def test_staff_upload_read_and_erase(root, account):
    preview = preview_document(root, account, "billing.md", GUIDE)
    assert not Job.objects.exists()
    assert "Queued" in confirm_document(root, preview).text
    run_ready_jobs()

    address = f"{ADMIN}/document/{Document.objects.get().pk}"
    assert "billing.md" in root.get(f"{ADMIN}/document/").text
    assert INVOICES in root.get(f"{address}/change/").text
    root.post(f"{address}/delete/", {"_submit": "Erase"})
    assert not Node.objects.exists()


def test_ask_prints_the_answer_with_its_source(ingest, directory, command, local_models, settings):
    ingest(directory)

    printed = command("ask", "How soon is a refund paid?", "--account=family")
    assert "fourteen days" in printed.splitlines()[0]
    assert "billing.md, line 5, Billing > Refunds" in printed
    assert command("ask", "Who is the auditor?", "--account=family").startswith("No answer.")

    settings.LOCAL_MODELS = "off"
    printed = command("ask", "How soon is a refund paid?", "--account=family")
    assert "only words can be matched" in printed and REFUNDS in printed
