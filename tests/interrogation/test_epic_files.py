"""Epics that come as files."""

import io

import docx
import pytest
import typst
from django.core.files.uploadedfile import SimpleUploadedFile

from interrogation_app.models import Epic
from tests.interrogation.pages import ADMIN

GOAL = "Patients get a freed slot within a day."


def word():
    document, file = docx.Document(), io.BytesIO()
    document.add_heading("Waiting list", 1)
    document.add_heading("Goals", 2)
    document.add_paragraph(GOAL, "List Bullet")
    document.save(file)
    return file.getvalue()


FILES = {
    "epic.docx": word,
    "epic.html": lambda: f"<h1>Waiting list</h1><h2>Goals</h2><ul><li>{GOAL}</ul>".encode(),
    "epic.pdf": lambda: typst.compile(f"= Waiting list\n== Goals\n- {GOAL}".encode()),
    "epic.md": lambda: f"# Waiting list\r\n## Goals\r\n- {GOAL}".encode("utf-16"),
}


def upload(api, name, content):
    return api.post("/api/epics", {"file": SimpleUploadedFile(name, content)}, format="multipart")


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_same_epic(api, name):
    epic = upload(api, name, FILES[name]()).json()
    assert (epic["title"], epic["extractedGoals"]) == ("Waiting list", [GOAL])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.docx", b"PK\x03\x04 no", "a.docx"), ("a.md", b"word " * 20_001, "100,000 characters")],
    ids=["damaged", "long"],
)
def test_a_bad_file_is_refused_with_its_cause(api, name, content, cause):
    refusal = upload(api, name, content)
    assert refusal.status_code == 400 and cause in refusal.json()["message"]
    assert not Epic.objects.exists()


def test_staff_choose_a_file_in_place_of_typing(reviewer, caller):
    fields = {"account": caller.account.pk, "file": SimpleUploadedFile("epic.docx", word())}
    reviewer.post(f"{ADMIN}/epic/add/", fields)
    assert Epic.objects.get().extracted_goals == [GOAL]
