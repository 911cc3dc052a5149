"""The admin's home page, the links on a finished job, and citations that open their passage."""

import html
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from core.errors import SoundingsError
from core.http.forms import format_form_error
from core.jobs.models import Job
from core.jobs.worker import run_ready_jobs
from core.memory import get_memory
from oi_app.models import Document, Node
from signals_app.models import Fragment
from tests.oi.staff import CONSENT, NODES, confirm_document, deny, preview_document
from tests.support.forms import extract_form_data

PARAGRAPHS = [
    f"Paragraph {index} describes the harbor and the boats in its care." for index in range(60)
]
LIGHTHOUSE = "The lighthouse was painted green in the spring of that same year."


def find_link(page, label):
    return html.unescape(re.search(rf'href="([^"]*)">{label}', page.text)[1])


def get_cited_html(page):
    return re.search(r'id="cited".*?</div>', page.text, re.DOTALL)[0]


def list_next_steps(client):
    return [task.links[0].label for task in client.get("/admin/").context["tasks"]]


def ingest_paragraphs(root, account, paragraphs):
    preview = preview_document(root, account, "harbor.txt", "\n\n".join(paragraphs))
    while "preview" in preview.context:
        preview = confirm_document(root, preview)
    run_ready_jobs()


def test_home_shows_next_steps_for_selected_account(root, reviewer, account):
    first_steps = ["Add a document", "Describe an idea", "Import an interview"]
    call_command("seed_fixtures", account="other", verbosity=0)
    root.get("/admin/", {"account": account.pk})
    assert list_next_steps(root) == first_steps
    assert "Add a document" not in reviewer.get("/admin/").text

    page = root.get("/admin/", {"account": "all"})
    assert list_next_steps(root)[::2] == ["Ask a question", "Make a book"]
    for link in (link for task in page.context["tasks"] for link in task.links):
        assert root.get(find_link(page, link.label)).status_code == 200, link


def test_finished_job_names_its_file_and_links_to_its_document(root, account):
    ingest_paragraphs(root, account, [LIGHTHOUSE])
    page = root.get(Job.objects.get(kind="ingest").get_absolute_url())
    assert "<h1>Ingest a document: harbor.txt</h1>" in page.text
    assert Document.objects.get().public_id not in page.text
    assert LIGHTHOUSE in root.get(find_link(page, "Read the document")).text


def test_citation_opens_document_in_reading_order_unless_consent_is_stopped(root, account):
    ingest_paragraphs(root, account, PARAGRAPHS)
    ingest_paragraphs(root, account, [*PARAGRAPHS[:55], LIGHTHOUSE, *PARAGRAPHS[55:]])
    answers = root.get(f"{NODES}interpret/", {"account": account.pk, "text": "lighthouse"})
    url = find_link(answers, "harbor.txt, line 111")
    page = root.get(url)
    assert LIGHTHOUSE in get_cited_html(page)
    expected = [*PARAGRAPHS[50:55], LIGHTHOUSE, *PARAGRAPHS[55:]]
    assert [passage["text"] for passage in page.context["passages"]] == expected
    assert PARAGRAPHS[0] in root.get(url.partition("?")[0] + find_link(page, "Earlier")).text

    root.post(f"{CONSENT}signal/", {"account": account.pk, "signal": "stop"})
    assert LIGHTHOUSE not in root.get(url).text


def test_citation_opens_transcript_without_withdrawn_text(root, account):
    lines = "\n\n".join(f"Ann: {text}" for text in [*PARAGRAPHS[:2], LIGHTHOUSE])
    file = SimpleUploadedFile(
        "ann.txt", lines.replace("Ann: Paragraph 1", "Bo: Paragraph 1").encode()
    )
    preview = root.post("/admin/signals_app/source/import/", {"account": account.pk, "file": file})
    root.post("/admin/signals_app/source/confirm/", extract_form_data(preview))
    query = {"account": account.pk, "question": "Was the lighthouse painted green?"}
    url = find_link(root.get("/admin/signals_app/signal/question/", query), "ann")
    assert LIGHTHOUSE in get_cited_html(root.get(url))

    selection = {"_selected_action": Fragment.objects.get(content=LIGHTHOUSE).pk, "_submit": ""}
    root.post("/admin/signals_app/fragment/", selection | {"action": "withdraw"})
    page = root.get(url)
    assert (LIGHTHOUSE in page.text, "Withdrawn" in page.text) == (False, True)


def test_erase_confirmation_quotes_passage_instead_of_id(root, account):
    ingest_paragraphs(root, account, [LIGHTHOUSE])
    node = Node.objects.get()
    page = root.get(f"{NODES}{node.pk}/delete/").text
    assert ("The lighthouse was painted" in page, node.public_id in page) == (True, False)


def test_denial_outside_memory_pages_names_no_api_route(caller):
    deny("memory_import", "memory_export")
    with pytest.raises(SoundingsError, match="GET /genome") as raised:
        get_memory().authorize(caller, "export")
    assert format_form_error(raised.value) == "The active genome does not allow this."


def test_error_page_shows_request_id(reviewer):
    page = reviewer.get("/admin/core/key/", headers={"Accept": "text/html"})
    assert f"<code>{page['X-Request-Id']}</code>" in page.text
