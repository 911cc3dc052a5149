import hashlib
import json

import pytest
from django.core.management import CommandError

from oi_app.governance.signatures import SigningKey
from oi_app.models import Chain, Receipt
from oi_app.services import keys
from tests.oi.asking import add_node, attempt


@pytest.fixture
def ids(api):
    return [attempt(api, f"question {n}")["X-Receipt-Id"] for n in range(5)]


@pytest.fixture
def exported(ids, command, tmp_path):
    command("export_receipts", tmp_path / "chain.jsonl", "--account=family")
    return tmp_path / "chain.jsonl"


def test_interpretations_writes_and_denials_get_one_each_and_reads_none(api):
    add_node(api, "n", "kelp")
    attempt(api, "kelp")
    api.get("/memory/nodes/n")
    api.post("/oi/consent", {"signal": "stop"})
    api.get("/memory/nodes/n")

    listed = api.get("/oi/receipts").json()["results"]

    assert [(each["action"], each["decision"], each["graph_revision"]) for each in listed] == [
        ("memory_read", "deny", 1),
        ("consent_signal", "allow", 1),
        ("oi_interpret", "allow", 1),
        ("memory_create_node", "allow", 1),
    ]
    assert {each["genome_id"] for each in listed} == {api.get("/genome").json()["id"]}
    assert "kelp" not in json.dumps(listed)


def test_a_client_can_match_a_receipt_to_its_request_and_reply(api, examples):
    reply = attempt(api, "neural réseaux")
    receipt = api.get(f"/oi/receipts/{reply['X-Receipt-Id']}").json()

    def hashed(value):
        text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        return hashlib.sha256((receipt["salt"] + text).encode()).hexdigest()

    assert receipt["request_hash"] == hashed({"text": "neural réseaux"})
    assert receipt["reply_hash"] == hashed(reply.json())


def test_every_account_is_verified(ids, stranger, command):
    attempt(stranger, "theirs")

    assert command("verify_receipts") == (
        "family: 5 receipts verified.\nstranger: 1 receipts verified.\n"
    )


@pytest.mark.parametrize(
    "change",
    [
        {"decision": "deny"},
        {"actor": "someone else"},
        {"created_at": "2020-01-01T00:00:00Z"},
        {"hash": "0" * 64},
        {"signature": "not base64"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_an_altered_receipt_is_named(ids, command, change):
    Receipt.objects.filter(pk=ids[2]).update(**change)

    with pytest.raises(CommandError, match=f"family: Receipt {ids[2]} .* altered"):
        command("verify_receipts")


@pytest.mark.parametrize("gone", [[0], [2], [4], [3, 4], [0, 1, 2, 3, 4]], ids=str)
def test_a_removed_receipt_is_named_even_the_last(ids, command, gone):
    Receipt.objects.filter(pk__in=[ids[n] for n in gone]).delete()

    with pytest.raises(CommandError, match="removed") as raised:
        command("verify_receipts")
    assert ids[gone[-1]] in str(raised.value)


def test_reordered_receipts_are_named(ids, command):
    for id, sequence in ((ids[1], 99), (ids[2], 2), (ids[1], 3)):
        Receipt.objects.filter(pk=id).update(sequence=sequence)

    with pytest.raises(CommandError, match=f"{ids[2]} .* reordered"):
        command("verify_receipts")


def test_winding_the_head_back_is_seen_even_after_the_chain_has_grown(api, ids, command):
    Receipt.objects.filter(pk=ids[4]).delete()
    last = Receipt.objects.get(pk=ids[3])
    Chain.objects.update(length=4, last_id=ids[3], hash=last.hash, signature=last.signature)
    with pytest.raises(CommandError, match="head was altered"):
        command("verify_receipts")

    following = attempt(api, "more")["X-Receipt-Id"]

    with pytest.raises(CommandError, match=f"before .*{following}.* removed"):
        command("verify_receipts")


def test_a_kept_head_shows_a_chain_that_was_put_back_to_an_earlier_state(api, command, tmp_path):
    attempt(api, "first")
    earlier, kept = Chain.objects.get(), tmp_path / "kept"
    second = attempt(api, "second")["X-Receipt-Id"]
    command("export_receipts", kept, "--account=family")
    check = ("verify_receipts", "--account=family", f"--head={kept}")
    attempt(api, "third")
    assert "3 receipts" in command(*check)

    Receipt.objects.filter(sequence__gt=1).delete()
    earlier.save()

    with pytest.raises(CommandError, match=f"{second} .* removed"):
        command(*check)
    attempt(api, "another second")
    with pytest.raises(CommandError, match=f"{second} .* replaced"):
        command(*check)


def test_an_exported_chain_verifies_alone(exported, command, django_assert_num_queries):
    with django_assert_num_queries(0):
        printed = command("verify_receipts", exported)

    assert "5 receipts verified" in printed
    assert str(keys.get_signing_key().public) in printed
    with pytest.raises(CommandError, match="not trusted"):
        command("verify_receipts", exported, f"--public-key={SigningKey().public}")


@pytest.mark.parametrize(
    ("damage", "culprit", "verdict"),
    [
        (lambda lines: lines[:-1], 4, "removed"),
        (lambda lines: lines[:2] + lines[3:], 1, "removed"),
        (lambda lines: [*lines[:2], lines[3], lines[2], *lines[4:]], 1, "reordered"),
        (lambda lines: [*lines[:3], lines[2], *lines[3:]], 1, "repeated"),
        (lambda lines: [*lines[:5], lines[5].replace("allow", "deny")], 4, "altered"),
    ],
)
def test_damage_to_an_exported_chain_is_named(exported, ids, command, damage, culprit, verdict):
    exported.write_text("\n".join(damage(exported.read_text().splitlines())))

    with pytest.raises(CommandError, match=f"^Receipt {ids[culprit]} .* {verdict}"):
        command("verify_receipts", exported)


def test_a_file_with_no_head_is_refused(exported, command):
    exported.write_text(exported.read_text().partition("\n")[2])

    with pytest.raises(CommandError, match="signed head"):
        command("verify_receipts", exported)


def test_the_chain_goes_on_under_a_new_signing_key(api, ids, command, settings):
    settings.SIGNING_KEY = SigningKey().export_secret()

    assert attempt(api, "after").status_code == 200
    assert "6 receipts verified" in command("verify_receipts")
