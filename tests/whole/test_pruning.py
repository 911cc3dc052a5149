import io

import pytest
from django.core.management import CommandError, call_command

from oi_app.models import Receipt


def run_prune(*options):
    call_command("prune", *options, stdout=(output := io.StringIO()))
    return output.getvalue()


def count_results(client, path):
    return len(client.get(path).json()["results"])


@pytest.fixture(autouse=True)
def usage_records(api, stranger):
    for client in (api, stranger):
        signal = client.post("/api/signals", {"label": "tides"}).json()["id"]
        client.post("/api/fragments", {"content": "He rowed.", "links": [{"signal_id": signal}]})
        client.post("/api/interact", {"signal_id": signal, "mode": "ask_score"})
        for _ in range(3):
            client.post("/oi/interpret", {"text": "tide"})


def test_prune_filters_by_age_and_account(api, stranger):
    run_prune("--receipts")
    assert (count_results(api, "/api/syntheses"), count_results(api, "/oi/receipts")) == (1, 3)

    assert "syntheses: 1" in run_prune("--days=0", "--account=family")
    assert (count_results(api, "/api/syntheses"), count_results(stranger, "/api/syntheses")) == (
        0,
        1,
    )
    assert (count_results(api, "/api/fragments"), count_results(api, "/oi/receipts")) == (1, 3)


def test_chain_verifies_after_pruning_receipts(api):
    run_prune("--days=0", "--receipts")
    assert count_results(api, "/oi/receipts") < 3
    api.post("/oi/interpret", {"text": "tide"})
    call_command("verify_receipts", stdout=io.StringIO())


def test_negative_days_is_rejected():
    with pytest.raises(CommandError, match="--days"):
        run_prune("--days=-1")


def test_broken_chain_is_kept_and_other_records_are_pruned(api, account):
    Receipt.objects.filter(account=account, sequence=2).update(decision="deny")
    with pytest.raises(CommandError, match="chain of family is broken"):
        run_prune("--days=0", "--receipts")
    assert (count_results(api, "/api/syntheses"), count_results(api, "/oi/receipts")) == (0, 3)
