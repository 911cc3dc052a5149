import contextlib
import itertools
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from tests.support import workflows

WRITER_COUNT = 8


def write_until_disconnected(client, numbers, acknowledged, completed_writes):
    with contextlib.suppress(httpx.TransportError):
        while True:
            word = f"w{next(numbers)}x"
            workflows.post(client, "/memory/nodes", workflows.make_node(word, f"note {word}"))
            acknowledged["nodes"].append(word)
            workflows.post(client, "/api/fragments", {"content": word})
            acknowledged["fragments"].append(word)
            # Queries update the index, so that some kills interrupt an index commit.
            assert workflows.get_cited_node_ids(client, word) == [word]
            completed_writes.release()


def test_acknowledged_writes_survive_sigkill(instance):
    key = instance.create_key("family")
    numbers, acknowledged = itertools.count(), {"nodes": [], "fragments": []}

    for write_count in (9, 31, 17, 24):
        client, completed_writes = instance.serve().create_client(key), threading.Semaphore(0)
        with ThreadPoolExecutor(WRITER_COUNT) as pool:
            task = (write_until_disconnected, client, numbers, acknowledged, completed_writes)
            writers = [pool.submit(*task) for _ in range(WRITER_COUNT)]
            progressed = all(completed_writes.acquire(timeout=60) for _ in range(write_count))
            instance.kill()
        for writer in writers:
            writer.result()
        assert progressed

    client = instance.serve().create_client(key)
    fragments = {
        fragment["content"] for fragment in workflows.fetch_all_pages(client, "/api/fragments")
    }
    assert set(acknowledged["fragments"]) <= fragments
    assert [
        word
        for word in acknowledged["nodes"]
        if workflows.get_cited_node_ids(client, word) != [word]
    ] == []
    assert instance.run("verify_receipts", check=False).returncode == 0


def test_concurrent_duplicate_answers_create_one_round(instance):
    client = instance.serve().create_client(instance.create_key("family"))
    for _ in range(5):
        first = workflows.start_session(client, escapeThreshold=100)
        session = f"/api/sessions/{first['session']['id']}"
        with ThreadPoolExecutor() as pool:
            body = workflows.build_answers(first)
            futures = [
                pool.submit(workflows.post, client, f"{session}/answers", body) for _ in range(2)
            ]
        first_ids, second_ids = (
            [q["id"] for q in response.result()["nextQuestions"]] for response in futures
        )
        assert first_ids == second_ids != []
        assert client.get(session).json()["round"] == 2


@pytest.mark.slow
def test_kill_benchmark_reports_no_faults():
    command = [sys.executable, "-m", "benchmarks.kills", "--kills=12"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "steps done twice: 0" in result.stdout
