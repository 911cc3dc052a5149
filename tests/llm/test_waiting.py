"""On PostgreSQL a worker has 8 connections for its 24 threads."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User
from django.db import connection

from core.limits import MAX_CONCURRENT_LLM_REQUESTS
from core.nlp import embeddings, nli
from core.nlp.models import hub
from core.nlp.models.onnx_session import map_in_parallel
from tests.jobs.test_workers import wait_until
from tests.support import workflows
from tests.support.claude import make_error_response

REQUEST_COUNT = 16


def test_requests_that_wait_for_a_model_hold_no_connection(instance, own_model):
    release = threading.Event()
    own_model.set_responses(lambda request: release.wait(100) and make_error_response(401))
    instance.env |= {"SOUNDINGS_LLM_URL": own_model.url, "SOUNDINGS_LLM_TIMEOUT": "100"}
    client = instance.serve(workers=1).create_client(instance.create_key("family"))
    epic = {"epicId": workflows.post(client, "/api/epics", {"content": workflows.EPIC})["id"]}
    params = {"name": "interrogate", "arguments": epic}
    over_mcp = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    requests = [("/api/interrogate", epic), ("/mcp", over_mcp)] * (MAX_CONCURRENT_LLM_REQUESTS // 2)

    with ThreadPoolExecutor(MAX_CONCURRENT_LLM_REQUESTS) as pool:
        try:
            futures = [pool.submit(workflows.post, client, *request) for request in requests]
            # Each request asks for a round and for the system model.
            wait_until(lambda: len(own_model.requests) == 2 * len(futures))
            assert client.get("/health").status_code == client.get("/api/epics").status_code == 200
        finally:
            release.set()
    assert all("authentication_failed" in str(future.result()) for future in futures)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("phase", ["load", "run"])
def test_requests_hold_no_connection_during_local_model(api, local_models, monkeypatch, phase):
    """Block the model until all requests wait for it, which needs more than the pool's size."""
    release, waiting_threads = threading.Event(), set()

    def block(function):
        return lambda *args: release.wait(100) and function(*args)

    def send_request(index):
        statements = [{"answer": f"Clerk {index} files form {n} in the {phase}."} for n in (1, 2)]
        try:
            return api.post("/api/validate", {"statements": statements})
        finally:
            connection.close()

    def get_embedder(get=embeddings.embedder.get):
        waiting_threads.add(threading.get_ident())
        return get()

    nli.nli_classifier.get()
    monkeypatch.setattr(embeddings.embedder, "get", get_embedder)
    if phase == "load":
        monkeypatch.setattr(embeddings.embedder, "_attempt", None)
        monkeypatch.setattr(hub, "locate", block(hub.locate))
    else:
        local_models._session.run.cache_clear()
        session = local_models._session._session
        monkeypatch.setattr(session, "run", block(session.run))

    with ThreadPoolExecutor(REQUEST_COUNT) as pool:
        try:
            futures = [pool.submit(send_request, index) for index in range(REQUEST_COUNT)]
            wait_until(
                lambda: len(waiting_threads) == REQUEST_COUNT or any(f.done() for f in futures)
            )
            assert not any(future.done() for future in futures)
            assert api.get("/health").status_code == 200
        finally:
            release.set()
    assert [future.result().status_code for future in futures] == [200] * REQUEST_COUNT


@pytest.mark.django_db(transaction=True)
def test_running_a_model_keeps_the_connection_of_an_open_iterator():
    User.objects.bulk_create(User(username=f"user{index}") for index in range(3))
    connections = []
    for _ in User.objects.iterator(chunk_size=1):
        map_in_parallel(abs, [1, 2])
        connections.append(connection.connection)
    assert len(connections) == 3 and all(connections)
