from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from tests.interrogation.pages import ADMIN, Stakeholder, text_of


def test_a_link_is_issued_listed_and_revoked(api, start):
    talk = start()
    priya = Stakeholder(talk, "pm", label="Priya", expiresInDays=2)
    lifetime = datetime.fromisoformat(priya.link["expiresAt"]) - timezone.now()
    assert timedelta(days=1) < lifetime <= timedelta(days=2)
    assert api.get(f"{talk.url}/links").json()["results"] == [priya.link]
    assert priya.read().status_code == 200

    assert api.delete(f"{talk.url}/links/{priya.link['id']}").status_code == 204
    assert "has been revoked" in text_of(priya.read())


def test_kind_is_taken_for_role(start):
    talk = start()
    assert talk.post(f"{talk.url}/links", {"kind": "dev"}, 201)["role"] == "dev"


@pytest.mark.parametrize(
    "body",
    [{}, {"role": "both"}, {"role": "pm", "expiresInDays": 0}, {"role": "pm", "label": "x" * 101}],
)
def test_a_bad_request_issues_nothing(api, start, body):
    talk = start()
    talk.post(f"{talk.url}/links", body, 400)
    assert api.get(f"{talk.url}/links").json()["results"] == []


def test_another_account_cannot_reach_a_sessions_links(start, stranger):
    talk = start()
    url, id = f"{talk.url}/links", Stakeholder(talk, "pm").link["id"]
    responses = (
        stranger.get(url),
        stranger.post(url, {"role": "pm"}),
        stranger.delete(f"{url}/{id}"),
    )
    assert [reply.status_code for reply in responses] == [404, 404, 404]


def test_staff_issue_a_link_and_are_shown_its_address(api, start, reviewer):
    talk = start()
    fields = {"session": talk.id, "role": "dev", "label": "Dan", "days": 7}
    page = text_of(reviewer.post(f"{ADMIN}/stakeholderlink/add/", fields, follow=True))
    assert api.get(f"{talk.url}/links").json()["results"][0]["url"] in page
