"""Deleting records during concurrent requests succeeds and causes no server error."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User
from django.db import IntegrityError

from core.http.error_responses import translate_exception
from core.models import ClaudeCall
from core.operations import account_data
from tests.support import workflows


def test_accounts_are_erased_under_traffic(instance):
    instance.serve()
    for name in ("first", "second"):
        client = instance.create_client(instance.create_key(name))
        signal, numbers = workflows.add_signal(client), itertools.count()
        epic = workflows.post(client, "/api/epics", {"content": workflows.EPIC})["id"]
        bodies = {
            "/memory/nodes": lambda n: workflows.make_node(f"n{n}", "tide"),
            "/oi/interpret": lambda n: {"text": "tide", "conversation_id": "c"},
            "/api/fragments": lambda n, s=signal: {"content": f"{n}", "links": [{"signal_id": s}]},
            "/api/interact": lambda n, s=signal: {"signal_id": s, "mode": "ask_score"},
            "/api/interrogate": lambda n, e=epic: {"epicId": e},
        }
        stop_event = threading.Event()

        def send_until_stopped(
            path, client=client, bodies=bodies, numbers=numbers, stop_event=stop_event
        ):
            responses = []
            while not stop_event.wait(0.02):
                responses.append(client.post(path, json=bodies[path](next(numbers))))
            return responses

        with ThreadPoolExecutor(len(bodies)) as pool:
            traffic = pool.map(send_until_stopped, bodies)
            try:
                instance.run("erase_account", f"--account={name}", "--yes")
            finally:
                stop_event.set()
        responses = [response for result in traffic for response in result]
        assert [response.text for response in responses if response.status_code >= 500] == []
        assert any(response.is_success for response in responses)
        assert client.get("/api/signals").status_code == 401


def test_delete_succeeds_during_concurrent_child_inserts(instance):
    client = instance.serve().create_client(instance.create_key("family"))

    def prepare_epic_race():
        epic = workflows.post(client, "/api/epics", {"content": workflows.EPIC})["id"]
        return f"/api/epics/{epic}", "/api/interrogate", {"epicId": epic}

    def prepare_signal_race():
        signal = workflows.post(client, "/api/signals", {"label": "tides"})["id"]
        body = {"content": "He rose early.", "links": [{"signal_id": signal}]}
        return f"/api/signals/{signal}", "/api/fragments", body

    with ThreadPoolExecutor(4) as pool:
        for prepare_race, delay in itertools.product(
            [prepare_epic_race, prepare_signal_race], range(8)
        ):
            record, path, body = prepare_race()
            futures = [pool.submit(client.post, path, json=body) for _ in range(3)]
            threading.Event().wait(delay / 100)
            assert client.delete(record).status_code == 204
            assert [
                future.result().text for future in futures if future.result().status_code >= 500
            ] == []


@pytest.mark.django_db(transaction=True)
def test_write_to_deleted_account_is_conflict():
    with pytest.raises(IntegrityError) as failure:
        ClaudeCall.objects.create(account_id=404)
    assert translate_exception(failure.value).code == "CHANGED_MEANWHILE"


def test_failed_erasure_leaves_account_active(account, monkeypatch):
    monkeypatch.setattr(account_data, "iter_app_hooks", lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        account_data.erase_account(account)
    assert User.objects.get(pk=account.pk).is_active
