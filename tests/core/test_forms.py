"""Every form deduplicates submissions and detects concurrent edits."""

import html
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django import forms
from django.contrib.auth.models import Group, User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.http import HttpResponse
from django.test import Client, RequestFactory

from core.accounts import issue_key
from core.errors import InvalidRequest
from core.http import idempotency
from core.http.forms import capture_form_errors
from core.models import Key, Submission
from tests.support.forms import extract_form_data


def test_duplicate_key_submission_creates_one_key_and_stores_no_secret(root, account):
    url = "/admin/core/key/add/"
    form = extract_form_data(root.get(url)) | {"name": "laptop"}
    first, second = (
        re.search(r'id="key".* value="(.+?)"', root.post(url, form).text)[1] for _ in "12"
    )
    assert (first, Key.objects.count()) == (second, 1)
    assert first not in str(list(Submission.objects.values()))

    root.post(url, extract_form_data(root.get(url)) | {"name": "laptop"})
    assert Key.objects.count() == 2


def test_duplicate_deletion_shows_one_success_message(root, api):
    signal = api.post("/api/signals", {"label": "tides"}).json()
    url = f"/admin/signals_app/signal/{signal['id']}/delete/"
    form = extract_form_data(root.get(url))
    root.post(url, form)
    del root.cookies["messages"]  # A browser discards the first response.
    page = root.post(url, form, follow=True)
    assert [message.level_tag for message in page.context["messages"]] == ["success"]


def test_duplicate_link_page_submission_runs_once_without_cookies(api, monkeypatch):
    monkeypatch.setattr("signals_app.pages.contributor.ContributorPage.is_idempotent", False)
    signal = api.post("/api/signals", {"label": "tides"}).json()
    link = api.post(f"/api/signals/{signal['id']}/links", {"role": "contributor"}).json()
    first, second = (Client().post(link["url"], {"content": "He rose early."}) for _ in "12")
    assert (first["Location"], first.cookies, second.cookies) == (second["Location"], {}, {})
    assert Submission.objects.count() == 1


def submit_form(view, **data):
    return idempotency.deduplicate_submission(RequestFactory().post("/", data), "someone", view)


def test_only_identical_submission_after_success_is_duplicate(db):
    calls = []

    def is_view_called(status=200, **data):
        previous_count = len(calls)
        submit_form(lambda: calls.append(1) or HttpResponse(status=status), **data)
        return len(calls) > previous_count

    assert [is_view_called(state=state) for state in ("pause", "pause", "go", "pause")] == [
        1,
        0,
        1,
        1,
    ]
    assert [is_view_called(503, note="x"), is_view_called(note="x")] == [1, 1]
    assert [is_view_called(file=SimpleUploadedFile("a", data)) for data in (b"1", b"1", b"2")] == [
        1,
        0,
        1,
    ]


@pytest.mark.django_db(transaction=True)
def test_concurrent_duplicate_waits_for_first_submission(monkeypatch):
    second_is_waiting, calls = threading.Event(), []
    monkeypatch.setattr(idempotency.time, "sleep", lambda _: second_is_waiting.set())

    def view():
        calls.append(second_is_waiting.wait(30))
        return HttpResponse("done")

    def submit_in_thread(_):
        try:
            return submit_form(view, name="x").text
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(submit_in_thread, range(2))) == ["done", "done"]
    assert calls == [True]


@pytest.fixture
def fragment(api):
    signal = api.post("/api/signals", {"label": "tides"}).json()
    body = {"content": "He rose\nearly.", "contributor_name": "Ann", "year": 1980}
    return api.post("/api/fragments", body | {"links": [{"signal_id": signal["id"]}]}).json()["id"]


def test_stale_form_reports_conflict_then_saves_only_its_changes(root, api, fragment):
    url = f"/admin/signals_app/fragment/{fragment}/change/"
    first_tab, second_tab = extract_form_data(root.get(url)), extract_form_data(root.get(url))
    assert root.post(url, first_tab | {"contributor_name": ""}).status_code == 302

    conflict_page = root.post(url, second_tab | {"year": "1990"})
    assert "changed elsewhere after you opened it: Contributor name." in conflict_page.text
    assert api.get(f"/api/fragments/{fragment}").json()["year"] == 1980

    assert root.post(url, extract_form_data(conflict_page)).status_code == 302
    stored = api.get(f"/api/fragments/{fragment}").json()
    assert (stored["year"], stored["contributor_name"] or None) == (1990, None)


def test_stale_form_detects_inline_changes(root, api, fragment):
    url = f"/admin/signals_app/fragment/{fragment}/change/"
    first_tab, second_tab = extract_form_data(root.get(url)), extract_form_data(root.get(url))
    assert root.post(url, first_tab | {"links-0-link_type": "complicates"}).status_code == 302
    conflict_page = root.post(url, second_tab | {"year": "1990"})
    assert "changed elsewhere" in conflict_page.text
    assert root.post(url, extract_form_data(conflict_page)).status_code == 302
    stored = api.get(f"/api/fragments/{fragment}").json()
    assert (stored["year"], stored["links"][0]["link_type"]) == (1990, "complicates")


def test_stale_form_does_not_reactivate_account(root, account):
    url = f"/admin/auth/user/{account.pk}/change/"
    first_tab, second_tab = extract_form_data(root.get(url)), extract_form_data(root.get(url))
    del first_tab["is_active"]
    assert root.post(url, first_tab).status_code == 302
    conflict_page = root.post(url, second_tab | {"first_name": "Ann"})
    assert "changed elsewhere" in conflict_page.text
    assert "is_active" not in extract_form_data(conflict_page)


def test_conflict_on_same_field_shows_both_values(root, api):
    epic = api.post("/api/epics", {"content": "Export invoices."}).json()["id"]
    url = f"/admin/interrogation_app/epic/{epic}/change/"
    snapshot = html.unescape(re.search(r'name="_seen" value="(.+?)"', root.get(url).text)[1])
    root.post(url, {"_seen": snapshot, "content": "Export orders."})
    conflict_page = root.post(url, {"_seen": snapshot, "content": "Export refunds."}).text
    assert "It now holds “Export orders.”" in conflict_page
    assert "Export refunds." in conflict_page
    assert api.get(f"/api/epics/{epic}").json()["content"] == "Export orders."


@pytest.mark.parametrize(
    ("path", "label"),
    [
        ("valid_to", "Valid until"),
        ("config.maxRounds", "Max rounds"),
        ("links.0.signal_id", "Signal"),
    ],
)
def test_form_error_uses_field_label(path, label):
    class Form(forms.Form):
        valid_to = forms.CharField(label="Valid until", required=False)

    with capture_form_errors(form := Form({})):
        raise InvalidRequest.from_field(path, "Not that.")
    assert form.non_field_errors() == [f"{label}: Not that."]


def test_key_of_suspended_account_is_listed_as_unusable(root, account):
    issue_key(account=account)
    assert ">Yes<" in root.get("/admin/core/key/").text
    account.is_active = False
    account.save()
    assert "No: suspended" in root.get("/admin/core/key/").text


def test_stale_form_does_not_restore_group_permissions(root):
    group = Group.objects.get(name="Reviewer")
    url = f"/admin/auth/group/{group.pk}/change/"
    first_tab, second_tab = extract_form_data(root.get(url)), extract_form_data(root.get(url))
    first_tab["permissions"] = first_tab["permissions"][:1]
    assert root.post(url, first_tab).status_code == 302
    assert "changed elsewhere" in root.post(url, second_tab | {"name": "Editor"}).text
    assert group.permissions.count() == 1


def test_rejected_submission_can_be_retried(root, account, monkeypatch):
    def raise_invalid_request(*args):
        raise InvalidRequest("Not now.")

    url = f"/admin/auth/user/{account.pk}/delete/"
    form = extract_form_data(root.get(url))
    with monkeypatch.context() as patch:
        patch.setattr("oi_app.services.authorization.authorize", raise_invalid_request)
        assert "Not now." in root.post(url, form, follow=True).text
    root.post(url, form)
    assert not User.objects.filter(pk=account.pk).exists()
