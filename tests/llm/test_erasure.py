"""Erased words must not come back in a reply that was on its way."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from core.llm import clear_account, get_language_model
from core.llm_hooks import LlmHooks
from core.models import CachedReply
from tests.llm.test_claude import make_prompt
from tests.support.openai_mock import make_completion_response

pytestmark = pytest.mark.django_db(transaction=True)


def respond_after(erase, content):
    def response(request):
        erase()
        connection.close()
        return make_completion_response(content)(request)

    return response


def test_erasure_during_call_prevents_caching_of_response_and_repair(caller, own_model):
    output = {"word": "erased"}
    own_model.set_responses(
        respond_after(lambda: clear_account(caller.account, "signal:1"), output),
        make_completion_response(output),
    )
    model = get_language_model(caller)
    assert [model.ask(make_prompt(user)).word for user in ("first", "repair")] == ["erased"] * 2
    assert not CachedReply.objects.exists()
    get_language_model(caller).ask(make_prompt("asked afresh"))
    assert CachedReply.objects.count() == 1


def test_erasure_before_call_prevents_caching(caller, own_model):
    own_model.set_responses(make_completion_response({"word": "erased"}))
    get_language_model(caller).ask(replace(make_prompt(), is_current=lambda: False))
    assert not CachedReply.objects.exists()


def test_an_epic_deleted_during_a_call_leaves_no_reply(api, own_model):
    epic = api.post("/api/epics", {"content": "Let customers export their orders."}).json()["id"]
    own_model.set_responses(
        respond_after(lambda: api.delete(f"/api/epics/{epic}"), {"questions": []})
    )
    assert api.post("/api/interrogate", {"epicId": epic}).status_code == 404
    assert own_model.requests
    assert not CachedReply.objects.exists()


def test_an_account_erased_during_a_call_leaves_no_reply(api, account, own_model):
    own_model.set_responses(
        respond_after(User.objects.filter(pk=account.pk).delete, {"questions": []})
    )
    assert api.post("/api/validate", {"statements": [{"answer": "Yes."}]}).status_code in (404, 409)
    assert not CachedReply.objects.exists()


def test_old_replies_are_pruned(caller, own_model):
    own_model.set_responses(make_completion_response({"word": "tide"}))
    get_language_model(caller).ask(make_prompt())
    pruned = [
        LlmHooks().prune(User.objects.all(), timezone.now() - timedelta(days=days))
        for days in (1, 0)
    ]
    assert pruned == [{"cached model replies": 0}, {"cached model replies": 1}]
