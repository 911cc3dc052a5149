from datetime import timedelta

import pytest
from django.utils import timezone

from signals_app.models import SharedLink


def test_a_link_is_issued_listed_and_revoked(api, client, cast):
    address = f"/api/signals/{cast.signal}/links"
    reply = api.post(address, {"role": "reader", "label": "Ann", "expires_in_days": 3})
    link = reply.json()
    assert (reply.status_code, link["role"], link["state"]) == (201, "reader", "active")
    assert link["expires_at"].startswith(f"{timezone.now() + timedelta(days=3):%Y-%m-%d}")
    assert api.get(address).json()["results"] == [link]
    assert client.get(link["url"]).status_code == 200

    assert api.delete(f"{address}/{link['id']}").status_code == 204
    refused = client.get(link["url"])
    assert (refused.status_code, "revoked" in refused.text) == (410, True)


def test_kind_is_another_name_for_role(api, cast):
    reply = api.post(f"/api/signals/{cast.signal}/links", {"kind": "contributor"})
    assert reply.json()["role"] == "contributor"


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "role"),
        ({"role": "pm"}, "role"),
        ({"role": "reader", "expires_in_days": 0}, "expires_in_days"),
        ({"role": "reader", "expires_in_days": 10**30}, "expires_in_days"),
        ({"role": "reader", "label": "a\0"}, "label"),
    ],
)
def test_a_bad_request_names_its_field(api, cast, body, field):
    reply = api.post(f"/api/signals/{cast.signal}/links", body)
    assert (reply.status_code, list(reply.json()["fields"])) == (400, [field])


def test_links_need_a_key_that_writes_to_the_signals_account(stranger, client_for, cast):
    address = f"/api/signals/{cast.signal}/links"
    for client, status in ((stranger, 404), (client_for("family", ["read"]), 403)):
        assert client.get(address).status_code == status
        assert client.post(address, {"role": "reader"}).status_code == status


@pytest.mark.parametrize("role", ["reader", "contributor"])
def test_an_expired_link_says_so(archive, client, cast, role):
    url = archive.share(cast.signal, role)
    SharedLink.objects.update(expires_at=timezone.now())
    page = client.get(url)
    assert (page.status_code, "expired" in page.text, "decided" in page.text) == (410, True, False)


def test_a_link_opens_only_the_pages_of_its_role(archive, client, cast):
    reader, contributor = (archive.share(cast.signal, role) for role in ("reader", "contributor"))
    as_reader = contributor.replace("/contribute/", "/read/")
    replies = [
        client.get(as_reader),
        client.get(f"{as_reader}/fragments/{cast.friend}"),
        client.post(reader.replace("/read/", "/contribute/"), {"content": "Mine."}),
        client.get(reader[:-1]),
    ]
    assert [reply.status_code for reply in replies] == [404] * 4


def test_staff_issue_a_link_from_the_admin(reviewer, client, cast):
    form = {"signal": cast.signal, "role": "reader", "days": 2}
    page = reviewer.post("/admin/signals_app/sharedlink/add/", form, follow=True)
    assert page.context["address"] in page.text
    assert "up at 3am" in client.get(page.context["address"]).text
