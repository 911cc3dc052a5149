"""What only real processes can show."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

pytestmark = pytest.mark.django_db


def run_concurrently(instance, key, count, send):
    clients, start = [instance.create_client(key) for _ in range(count)], Barrier(count)

    def one(client):
        start.wait()
        return send(client)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(one, clients))


def test_three_workers_keep_one_rate_one_chain_and_one_reply_to_a_key(instance):
    # A window this long cannot end in the middle of the test.
    instance.env["SOUNDINGS_OI_RATE"] = "10/1000d"
    key = instance.create_key("family")
    instance.serve(workers=3)
    write = {"type": "note", "data": {"text": "kelp"}, "idempotency_key": "once"}

    responses = run_concurrently(
        instance, key, 50, lambda c: c.post("/oi/interpret", json={"text": "kelp"})
    )
    written = run_concurrently(instance, key, 12, lambda c: c.post("/memory/nodes", json=write))

    assert Counter(reply.status_code for reply in responses) == {200: 10, 429: 40}
    assert {(reply.status_code, reply.text) for reply in written} == {(201, written[0].text)}

    instance.kill()
    client = instance.serve(workers=1).create_client(key)
    assert client.post("/memory/nodes", json=write).text == written[0].text
    assert len(client.get("/memory/nodes").json()["results"]) == 1
    assert sum(each["flooded"] for each in client.get("/oi/receipts").json()["results"]) == 39
    assert instance.run("verify_receipts").stdout == "family: 12 receipts verified.\n"
