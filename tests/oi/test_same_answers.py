"""The same graph and request give the same body, wherever and however it was indexed."""

import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import call_command

from tests.oi.asking import ask, cited, note, post, store
from tests.support.instance import Instance

WORDS = ["tide", "harbour", "rope", "Éclair", "灯台", "storm", "gull", "anchor", "fog", "net"]
REQUESTS = [
    {"text": "tide harbour storm", "limit": 20},
    {"text": "eclair 灯台 fog", "expand": 2, "limit": 20},
    {"text": '"rope net" OR gull NOT fog', "syntax": "query"},
]


def sample():
    rng = random.Random(0)
    texts = {
        f"{rng.choice('aB_é')}{number}": " ".join(rng.choices(WORDS, k=rng.randint(1, 60)))
        for number in range(150)
    }
    ids = list(texts)
    return texts, [(id, "near", rng.choice(ids)) for id in ids]


def write_directly(client):
    texts, edges = sample()
    store(client, edges=edges, **texts)


def write_by_a_long_road(client):
    texts, edges = sample()
    drafts = list(texts)[:4]
    store(client, **dict.fromkeys([*drafts, "gone", "also-gone"], "tide storm " * 500))
    ask(client, "tide")
    store(
        client, edges=edges[::-1], **{id: texts[id] for id in reversed(texts) if id not in drafts}
    )
    for id in drafts:
        post(client, f"/memory/nodes/{id}", {"data": {"text": texts[id]}})
        ask(client, "tide")
    for id in ("gone", "also-gone"):
        client.delete(f"/memory/nodes/{id}")


def answers(client):
    replies = [ask(client, **request) for request in REQUESTS]
    assert all(reply["citations"] for reply in replies)
    # Each deployment signs a genome of its own.
    return [reply | {"genome": None} for reply in replies]


def test_history_a_rebuild_and_other_accounts_change_nothing(api, stranger):
    write_directly(api)
    expected = answers(api)
    write_by_a_long_road(stranger)
    assert answers(stranger) == expected
    call_command("rebuild_index", account="stranger")
    assert answers(stranger) == expected
    store(stranger, more="tide " * 100)
    assert answers(stranger) != expected == answers(api)


@pytest.fixture
def served(instance):
    instance.env["SOUNDINGS_OI_RATE"] = instance.env["SOUNDINGS_API_RATE"] = "100000/m"
    instance.serve(workers=3)
    key = instance.create_key("family")
    # A connection stays with one worker, so several are needed to reach them all.
    return instance, key, [instance.create_client(key) for _ in range(6)]


def test_real_workers_see_each_write_at_once_and_agree_even_after_a_crash(served, api):
    instance, key, clients = served
    write_by_a_long_road(clients[0])

    def write_then_read(number):
        writer, reader, word = clients[number], clients[number - 1], f"word{number}"
        for turn in range(3):
            post(writer, "/memory/nodes", note(f"{word}-{turn}", word))
            assert cited(reader, word) == [f"{word}-{turn}"]
            writer.delete(f"/memory/nodes/{word}-{turn}")
            assert cited(reader, word) == []

    with ThreadPoolExecutor(len(clients)) as pool:
        list(pool.map(write_then_read, range(len(clients))))
        write_directly(api)
        expected = answers(api)
        assert list(pool.map(answers, clients)) == [expected] * len(clients)
        instance.run("rebuild_index")
        assert list(pool.map(answers, clients)) == [expected] * len(clients)
    post(clients[0], "/memory/nodes", note("last", "lighthouse"))
    instance.kill()
    assert cited(instance.serve().create_client(key), "lighthouse") == ["last"]


@pytest.mark.skipif(not os.environ.get("DATABASE_URL"), reason="Needs PostgreSQL.")
def test_both_databases_agree(api, tmp_path):
    write_directly(api)
    with Instance(tmp_path / "sqlite", SOUNDINGS_OI_RATE="1000/m").serve(workers=1) as sqlite:
        client = sqlite.create_client(sqlite.create_key("family"))
        write_by_a_long_road(client)
        assert answers(client) == answers(api)
