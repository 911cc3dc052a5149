"""Each outage causes a 503 or a reported fallback, and recovery needs no restart."""

import contextlib
import os
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from core.limits import MAX_CONCURRENT_LLM_REQUESTS, WORKER_THREADS
from core.nlp.embeddings import MODEL
from tests.support import postgres, workflows
from tests.support.claude import make_error_response
from tests.support.instance import find_free_port


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "It did not recover."
        time.sleep(0.2)


def build_app_requests(client):
    workflows.post(client, "/memory/nodes", workflows.make_node("tide", "High tide is at six."))
    epic_id = workflows.post(client, "/api/epics", {"content": workflows.EPIC})["id"]
    return {
        "/api/interact": {"signal_id": workflows.add_signal(client), "mode": "ask_score"},
        "/oi/interpret": {"text": "tide"},
        "/api/interrogate": {"epicId": epic_id},
    }


def send_all(client, requests):
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda path: client.post(path, json=requests[path]), requests))


def test_postgresql_outage_returns_503_and_recovers(on_postgresql, instance):
    with postgres.run_cluster() as cluster:
        instance.env["DATABASE_URL"] = cluster.url
        client = instance.serve().create_client(instance.create_key("family"))
        requests = build_app_requests(client)

        cluster.stop()
        assert [(r.status_code, r.json()["error"]) for r in send_all(client, requests)] == [
            (503, "DATABASE_UNAVAILABLE"),
            (503, "GOVERNANCE_INIT_FAILED"),
            (503, "DATABASE_UNAVAILABLE"),
        ]
        assert client.get("/health").status_code == 503

        cluster.start()
        wait_until(lambda: all(response.is_success for response in send_all(client, requests)))
        wait_until(lambda: client.get("/health").is_success)


@pytest.fixture
def small_disk(instance):
    instance.home.mkdir(exist_ok=True)
    mount = ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", instance.home]
    if os.geteuid() != 0 or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("Mounting a small disk needs root on Linux.")
    yield instance.home
    instance.kill()
    subprocess.run(["umount", "--lazy", instance.home], check=True)


@pytest.mark.template("migrated")
def test_full_disk_returns_503_and_recovers(instance, small_disk):
    client = instance.serve().create_client(instance.create_key("family"))
    requests = build_app_requests(client)
    assert workflows.get_cited_node_ids(client, "tide") == ["tide"]

    filler = small_disk / "filler"
    with contextlib.suppress(OSError), filler.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))

    stored_words, responses = [], []
    for word in (f"w{number}x" for number in range(12)):
        write_response = client.post(
            "/memory/nodes", json=workflows.make_node(word, f"{word} " * 50_000)
        )
        query = client.post("/oi/interpret", json={"text": word})
        responses += [write_response, query, *send_all(client, requests)]
        stored_words += [word] * write_response.is_success
        if query.is_success:
            assert len(query.json()["citations"]) == write_response.is_success
    error_responses = [response for response in responses if not response.is_success]
    assert {response.status_code for response in error_responses} == {503}
    assert all(response.json()["message"] for response in error_responses)

    filler.unlink()
    wait_until(lambda: all(response.is_success for response in send_all(client, requests)))
    assert {node["id"] for node in workflows.fetch_all_pages(client, "/memory/nodes")} == {
        "tide",
        *stored_words,
    }
    assert [
        word for word in stored_words if workflows.get_cited_node_ids(client, word) != [word]
    ] == []
    assert instance.run("verify_receipts", check=False).returncode == 0


def overwrite(file):
    with file.open("r+b") as opened:
        opened.write(b"\xff" * file.stat().st_size)


def truncate(file):
    os.truncate(file, file.stat().st_size // 2)


@pytest.mark.parametrize("corrupt", [os.unlink, overwrite, truncate])
def test_corrupt_index_is_rebuilt_by_running_server(instance, corrupt):
    key = instance.create_key("family")
    client = instance.serve().create_client(key)
    nodes = [workflows.make_node(f"n{n}", f"tide {'table ' * (n % 7)} w{n}x") for n in range(3000)]
    workflows.post(client, "/memory/bulk", {"nodes": nodes})

    def query_on_new_connections():
        question = {"text": "tide table w7x"}
        return [
            workflows.post(instance.create_client(key), "/oi/interpret", question) for _ in range(6)
        ]

    before = query_on_new_connections()
    files = [file for file in (instance.home / "index").rglob("*") if file.is_file()]
    assert files
    for file in files:
        corrupt(file)
    assert query_on_new_connections() == before


def test_unreachable_model_hub_falls_back_and_recovers(instance, tmp_path, local_models):
    cache = tmp_path / "hub"
    instance.env |= {
        "SOUNDINGS_LOCAL_MODELS": "auto",
        "HF_HUB_CACHE": str(cache),
        "HF_ENDPOINT": f"http://127.0.0.1:{find_free_port()}",
    }
    client = instance.serve(workers=1).create_client(instance.create_key("family"))
    synthesis, lexical, session = send_all(client, build_app_requests(client))
    hybrid = {"text": "When does the sea come in?", "retrieval": "hybrid"}

    assert synthesis.json()["metadata"]["grouped_by"] == "wording"
    assert lexical.json()["citations"]
    assert session.json()["nextQuestions"]
    verdict = workflows.post(client, "/api/validate", {"statements": [{"answer": "stuff"}]})
    assert verdict["evidence"] == ["rules"]
    assert verdict["notices"]
    assert client.post("/oi/interpret", json=hybrid).json()["error"] == "MODEL_UNAVAILABLE"

    directory = "models--" + MODEL.repository.replace("/", "--")
    shutil.copytree(f"{HF_HUB_CACHE}/{directory}", cache / directory, dirs_exist_ok=True)
    wait_until(lambda: client.post("/oi/interpret", json=hybrid).is_success)


def test_slow_llm_calls_do_not_block_other_requests(instance, claude):
    release = threading.Event()
    claude.set_responses(lambda request: release.wait(100) and make_error_response(401))
    instance.env |= {
        "ANTHROPIC_API_KEY": "stand-in-key",
        "ANTHROPIC_BASE_URL": claude.url,
        "SOUNDINGS_LLM_TIMEOUT": "100",
    }
    client = instance.serve(workers=1).create_client(instance.create_key("family"))
    request = build_app_requests(client)["/api/interact"]

    with ThreadPoolExecutor(2 * WORKER_THREADS) as pool:
        query = (workflows.post, client, "/api/interact", request)
        futures = [pool.submit(*query) for _ in range(2 * WORKER_THREADS)]
        try:
            wait_until(lambda: len(claude.requests) == MAX_CONCURRENT_LLM_REQUESTS)
            wait_until(
                lambda: sum(not future.done() for future in futures) == MAX_CONCURRENT_LLM_REQUESTS
            )
            workflows.post(
                client, "/memory/nodes", workflows.make_node("ebb", "The ebb is at noon.")
            )
            assert workflows.get_cited_node_ids(client, "ebb") == ["ebb"]
            assert sum(not future.done() for future in futures) == MAX_CONCURRENT_LLM_REQUESTS
        finally:
            release.set()
    reasons = {future.result()["metadata"]["fallback_reason"] for future in futures}
    assert reasons == {"busy", "authentication_failed"}
