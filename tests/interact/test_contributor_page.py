import pytest
from django.db import OperationalError
from django.utils import timezone

from signals_app.models import Fragment, SharedLink

WORDS = "She tossed a coin, once."


@pytest.fixture
def url(archive, cast):
    return archive.share(cast.signal, "contributor", label="Ann")


def test_page_shows_invitation_and_no_fragments(client, url):
    page = client.get(url).text
    assert "How she decided" in page
    assert "please add it" in page
    assert 'value="Ann"' in page
    assert not any(word in page for word in ("3am", "With the kids", "spouse"))


@pytest.mark.parametrize(("ticked", "link_type"), [("on", "complicates"), ("", "expresses")])
def test_submission_creates_pending_fragment(archive, client, cast, url, ticked, link_type):
    form = {"content": "One.\r\nTwo.", "differs": ticked, "year": 1990, "status": "published"}
    assert "Thank you" in client.post(url, form, follow=True).text
    [fragment] = archive.list("fragments", status="pending")
    assert (fragment["content"], fragment["year"]) == ("One.\nTwo.", 1990)
    [link] = fragment["links"]
    assert (link["signal_id"], link["link_type"]) == (cast.signal, link_type)
    assert fragment["id"] not in archive.ask(cast.signal)["metadata"]["sources"]


def test_duplicate_submission_is_ignored(archive, client, url):
    for content in (WORDS, WORDS, "Another."):
        assert client.post(url, {"content": content}).status_code == 302
    assert len(archive.list("fragments", status="pending")) == 2


@pytest.mark.parametrize(
    "fault",
    [
        *({"year": year} for year in ("long ago", "9" * 30, 74, 2999, 0)),
        {"content": WORDS * 500},
        {"content": WORDS + "\0"},
    ],
)
def test_invalid_form_retains_input(client, url, fault):
    page = client.post(url, {"content": WORDS, "differs": "on", "contributor_name": "Bo"} | fault)
    assert page.status_code == 400
    assert all(kept in page.text for kept in (fault.get("content", WORDS), "checked", 'value="Bo"'))
    assert not Fragment.objects.filter(status="pending").exists()


def test_expired_link_response_includes_input(client, url):
    SharedLink.objects.update(expires_at=timezone.now())
    page = client.post(url, {"content": WORDS})
    assert (page.status_code, WORDS in page.text) == (410, True)


def test_database_error_response_includes_input(client, url, monkeypatch):
    def fail(**fields):
        raise OperationalError

    monkeypatch.setattr(Fragment.objects, "create", fail)
    page = client.post(url, {"content": WORDS})
    assert (page.status_code, WORDS in page.text) == (503, True)


def test_resubmission_after_withdrawal_is_pending(api, archive, client):
    address = archive.share(archive.signal("her singing"), "contributor")
    client.post(address, {"content": "She sang."})
    api.patch(f"/api/fragments/{archive.list('fragments')[0]['id']}", {"status": "private"})
    client.post(address, {"content": "She sang."})
    assert [fragment["status"] for fragment in archive.list("fragments")] == ["pending", "private"]
