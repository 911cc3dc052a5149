"""Pruning receipts, after which the chain still verifies."""

import json

import pytest
from django.core.management import CommandError

from oi_app.models import Chain, Receipt
from oi_app.services import receipts
from tests.oi.asking import ask


@pytest.fixture
def prune(api, command):
    for _ in range(5):
        ask(api, "tide")
    return lambda: command("prune", "--receipts", "--days=0")


def test_a_pruned_chain_verifies_grows_and_exports(api, prune, command, tmp_path):
    assert "receipts: 4" in prune()
    ask(api, "tide")

    assert "2 receipts verified" in command("verify_receipts")
    command("export_receipts", tmp_path / "chain", "--account=family")
    assert "2 receipts verified" in command("verify_receipts", tmp_path / "chain")
    assert "receipts: 1" in prune()
    assert "1 receipts verified" in command("verify_receipts")


def test_removal_past_the_checkpoint_is_still_found(api, prune, command, account):
    prune()
    head = receipts.get_chain_head(account)
    ask(api, "tide")
    Receipt.objects.filter(sequence=5).delete()
    with pytest.raises(CommandError, match=r"\(number 5\) was removed"):
        command("verify_receipts")

    # A head is signed too, but does not vouch for pruning.
    Chain.objects.update(checkpoint=json.dumps(head))
    with pytest.raises(CommandError, match="checkpoint was altered"):
        command("verify_receipts")


def test_a_broken_chain_is_not_pruned(prune):
    Receipt.objects.filter(sequence=2).update(actor="cli")
    with pytest.raises(CommandError, match="broken, so it was not pruned"):
        prune()
    assert Receipt.objects.count() == 5
