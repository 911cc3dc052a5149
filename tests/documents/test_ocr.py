"""Scans and photographs, in the reader and in each app."""

import io
from importlib.util import find_spec

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from PIL import Image, ImageDraw

from core.documents import OcrRequired, UnreadableDocument, limits, pdf, read_document
from core.errors import TooLarge
from core.jobs.worker import run_ready_jobs
from signals_app.models import Fragment
from tests.documents.test_mail import BODY, build_message
from tests.oi.asking import ask

TEXT = "The mill closed in 1987 after the flood."
requires_ocr = pytest.mark.skipif(not find_spec("rapidocr"), reason="Needs the `ocr` extra.")


@pytest.fixture(autouse=True)
def reduce_resolution(monkeypatch):
    monkeypatch.setattr(pdf.ocr, "_MAX_SIDE", 800)


def build_scan(image_format="PNG", angle=0):
    image = Image.new("L", (800, 740), "white")
    ImageDraw.Draw(image).text((40, 300), TEXT, font_size=32)
    image.rotate(angle, fillcolor="white").save(buffer := io.BytesIO(), image_format)
    return buffer.getvalue()


def upload_file(api, path, name, data, **fields):
    return api.post(path, {"file": SimpleUploadedFile(name, data), **fields}, format="multipart")


@requires_ocr
@pytest.mark.parametrize(("image_format", "angle"), [("PDF", 0), ("JPEG", 3), ("TIFF", 180)])
def test_scan_is_read_only_with_use_ocr(image_format, angle):
    data = build_scan(image_format, angle)
    with pytest.raises(OcrRequired):
        read_document("a", data)
    document = read_document("a", data, use_ocr=True)
    assert [(p.page, p.text) for p in document.passages] == [(1, TEXT)]
    assert document.ocr_pages == {1}


@pytest.mark.parametrize("image_format", ["PDF", "PNG"])
def test_error_names_missing_extra(image_format, monkeypatch):
    monkeypatch.setattr(pdf, "find_spec", lambda name: None)
    with pytest.raises(UnreadableDocument, match="`ocr` extra"):
        read_document("a", build_scan(image_format), use_ocr=True)


@requires_ocr
@pytest.mark.parametrize("image_format", ["PDF", "PNG"])
@pytest.mark.parametrize(("name", "unit"), [("MAX_PIXELS", "pixels"), ("MAX_OCR_PAGES", "pages")])
def test_oversized_scan_is_rejected(image_format, name, unit, monkeypatch):
    monkeypatch.setattr(limits, name, 0)
    with pytest.raises(TooLarge, match=unit):
        read_document("a", build_scan(image_format), use_ocr=True)


@requires_ocr
def test_oi_citation_is_marked_machine_read(api):
    upload_file(api, "/memory/documents", "a.png", build_scan())
    run_ready_jobs()
    source = ask(api, "When did the mill close?")["citations"][0]["source"]
    assert source["machine_read"] is True and source["page"] == 1


@requires_ocr
def test_interact_upload_is_a_job_with_pending_fragments(api):
    fields = {"contributor": "Ann", "status": "published"}
    assert upload_file(api, "/api/sources", "a.png", build_scan(), **fields).status_code == 202
    assert not Fragment.objects.exists()
    run_ready_jobs()
    fragment = Fragment.objects.get()
    assert (fragment.content, fragment.status) == (TEXT, "pending")
    assert fragment.source.machine_transcribed


@requires_ocr
def test_published_fragment_changed_by_ocr_becomes_pending(api, tmp_path):
    body = {"name": "a.png", "content": TEXT.replace("1987", "1986"), "status": "published"}
    assert api.post("/api/sources", body | {"contributor": "Ann"}).status_code == 201
    (path := tmp_path / "a.png").write_bytes(build_scan())
    call_command("import_sources", path, "--account=family", "--replace", stdout=io.StringIO())
    assert list(Fragment.objects.values_list("content", "status")) == [(TEXT, "pending")]


@requires_ocr
def test_admin_upload_is_a_job(root, account):
    url = "/admin/signals_app/source/"
    file = SimpleUploadedFile("a.png", build_scan())
    preview = root.post(f"{url}import/", {"account": account.pk, "file": file})
    form = {"upload": preview.context["upload"].pk, "title": "Letter", "contributor": "Ann"}
    assert root.post(f"{url}confirm/", form).status_code == 302
    run_ready_jobs()
    assert Fragment.objects.get(source__name="Letter").content == TEXT


def test_interrogation_rejects_uploaded_scan(api):
    response = upload_file(api, "/api/epics", "a.png", build_scan())
    assert response.status_code == 400 and "A scan needs" in response.json()["message"]


def test_every_app_reads_mail(api):
    data = build_message().as_bytes()
    assert BODY in upload_file(api, "/api/epics", "a.eml", data).json()["content"]
    upload_file(api, "/api/sources", "a.eml", data)
    assert Fragment.objects.get(contributor_name="Zoë Holt").content == BODY
    upload_file(api, "/memory/documents", "a.eml", data)
    run_ready_jobs()
    assert ask(api, "What does dinner cost?")["citations"][0]["source"]["speaker"] == "Zoë Holt"
