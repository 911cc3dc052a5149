"""Adding a document through the admin's upload, preview and confirm flow."""

import pytest

from core.jobs.models import Job, Upload
from core.jobs.worker import run_ready_jobs
from oi_app.models import Document
from tests.oi.staff import ADMIN, CONSENT, confirm_document, preview_document

TEXT = "Invoices are sent on the first of the month."


@pytest.fixture
def document(root, account):
    confirm_document(root, preview_document(root, account, "billing.md", TEXT))
    run_ready_jobs()
    return Document.objects.get()


def test_renaming_onto_an_existing_document_needs_a_second_confirmation(root, account, document):
    page = preview_document(root, account, "other.md", TEXT)
    assert "would be added as “other.md”" in page.text

    page = confirm_document(root, page, name="billing.md")
    assert "would replace the document “billing.md”" in page.text
    assert Job.objects.filter(kind="ingest").count() == 1

    confirm_document(root, page, name="billing.md")
    assert Job.objects.filter(kind="ingest").count() == 2


def test_erasing_a_document_discards_previews(root, account, document):
    preview_document(root, account, "billing.md", TEXT)
    root.post(f"{ADMIN}/document/{document.pk}/delete/", {"_submit": ""})
    assert not Upload.objects.exists()


def test_upload_is_not_kept_while_consent_is_stopped(root, account):
    root.post(f"{CONSENT}signal/", {"account": account.pk, "signal": "stop"})
    assert "consent is stopped" in preview_document(root, account, "billing.md", TEXT).text
    assert not Upload.objects.exists()


def test_oversized_upload_is_refused_before_it_is_stored(root, account, monkeypatch):
    monkeypatch.setattr("core.admin.forms.MAX_UPLOAD_BYTES", len(TEXT) - 1)
    assert "past the limit" in preview_document(root, account, "billing.md", TEXT).text
    assert not Upload.objects.exists()


@pytest.mark.parametrize("route", ["add", "import", "confirm"])
def test_reviewer_cannot_import_a_document(reviewer, route):
    assert reviewer.post(f"{ADMIN}/document/{route}/").status_code == 403
