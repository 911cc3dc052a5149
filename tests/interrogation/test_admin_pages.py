"""What holds on every page: accounts, permissions, markup as text, and the number of queries."""

import pytest
from django.apps import apps
from django.contrib.auth.models import Permission
from django.db import connection
from django.test.utils import CaptureQueriesContext

from interrogation_app.models import Citation, Epic, Session, Specification
from tests.interrogation.conftest import FEATURE, Conversation
from tests.interrogation.pages import ADMIN, Stakeholder, disagree, text_of

MODELS = list(apps.get_app_config("interrogation_app").get_models())
LISTS = [f"{ADMIN}/{model._meta.model_name}/" for model in MODELS]
STATISTICS = f"{ADMIN}/question/statistics/"
CHOICES = (
    "/admin/autocomplete/?app_label=interrogation_app&model_name=stakeholderlink&field_name=session"
)
SESSION_BUTTONS = (
    *("answer", "leave", "resolve", "rate", "advance", "specify", "settings", "abandon"),
    *("statement", "question"),
)
MARKUP = "<img src=x onerror=alert(1)>"


def one_of_everything(api, mark=""):
    talk = Conversation(api, f"{FEATURE} {mark}", config={"maxRounds": 1})
    api.patch(f"/api/epics/{talk.epic['id']}", {"title": f"Exports {mark}"})
    disagree(talk, f"Priya {mark}", f"Dan {mark}", f" {mark}")
    talk.stakeholder = Stakeholder(talk, "pm", label=f"Priya {mark}")
    talk.asked = talk.stakeholder.read()
    talk.skip_all()
    talk.specify()
    asked = talk.session["questions"][-1]["id"]
    Citation.objects.create(question_id=asked, node_id="n", quote=f"Said {mark}", source=mark)
    return talk


def record_pages():
    epic, session, spec = (model.objects.get().pk for model in (Epic, Session, Specification))
    return [
        *(f"{url}{m.objects.first().pk}/change/" for url, m in zip(LISTS, MODELS, strict=True)),
        f"{ADMIN}/epic/{epic}/start/",
        f"{ADMIN}/epic/{epic}/codebase/",
        f"{ADMIN}/session/{session}/settings/",
        f"{ADMIN}/session/{session}/abandon/",
        f"{ADMIN}/specification/{spec}/download/",
    ]


def changes(talk):
    return [
        *(f"{ADMIN}/session/{talk.id}/{button}/" for button in SESSION_BUTTONS),
        *(f"{ADMIN}/epic/{talk.epic['id']}/{page}/" for page in ("change", "codebase", "start")),
    ]


def test_pages_open_with_no_data(reviewer):
    for url in (*LISTS, STATISTICS, f"{ADMIN}/epic/add/", f"{ADMIN}/stakeholderlink/add/"):
        assert reviewer.get(url).status_code == 200, url


def test_markup_shows_as_text(api, root):
    talk = one_of_everything(api, MARKUP)
    urls = [*LISTS, *record_pages()[:-1], f"{ADMIN}/epic/{talk.epic['id']}/delete/"]
    for page in (talk.asked, talk.stakeholder.read(), *(root.get(u, follow=True) for u in urls)):
        assert MARKUP in text_of(page), page.request
        assert b"<img src=x" not in page.content, page.request
    assert b"<img src=x" not in root.get(STATISTICS).content


def test_staff_reach_nothing_of_another_account(reviewer, stranger):
    talk = one_of_everything(stranger)
    for url in LISTS:
        assert reviewer.get(url).context["cl"].result_count == 0, url
    for url in record_pages():
        assert reviewer.get(url).status_code == (302 if "stakeholderlink" in url else 404), url
    assert {reviewer.post(url).status_code for url in changes(talk)} == {404}
    assert reviewer.get(STATISTICS).context["sources"] == []
    assert reviewer.get(CHOICES).json()["results"] == []
    assert "<b>0</b> open contradictions" in text_of(reviewer.get("/admin/"))

    theirs = {"account": Epic.objects.get().account_id, "content": FEATURE}
    assert "account" in reviewer.post(f"{ADMIN}/epic/add/", theirs).context["form"].errors
    link = {"session": talk.id, "role": "pm", "days": 1}
    assert "valid choice" in text_of(reviewer.post(f"{ADMIN}/stakeholderlink/add/", link))


def test_those_who_may_only_view_change_nothing(api, reviewer):
    talk = one_of_everything(api)
    reviewer.user.groups.clear()
    reviewer.user.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    page = text_of(reviewer.get(f"{ADMIN}/session/{talk.id}/change/"))
    assert ("Transcript" in page, "Keep the first" in page) == (True, False)
    assert {reviewer.post(url, {"content": "New."}).status_code for url in changes(talk)} == {403}


@pytest.mark.parametrize("button", SESSION_BUTTONS)
def test_a_get_changes_nothing(start, reviewer, button):
    talk = start()
    reviewer.get(f"{ADMIN}/session/{talk.id}/{button}/?to=round")
    assert talk.resume()["session"]["status"] == "waiting"
    assert talk.session["round"] == 1


def test_pages_make_a_fixed_number_of_queries(api, reviewer, start):
    talk = start()
    disagree(talk)
    urls = [*LISTS, STATISTICS, CHOICES, "/admin/", f"{ADMIN}/session/{talk.id}/change/"]

    def counts():
        one_of_everything(api)
        found = {}
        for url in urls:
            with CaptureQueriesContext(connection) as queries:
                assert reviewer.get(url).status_code == 200
            found[url] = len(queries)
        return found

    few = counts()
    talk.answer_all("The usual stuff.")
    assert counts() == few
