"""Exporting or erasing a whole account asks the genome, as any other way to its memory does."""

import pytest
from django.core.management import CommandError

from oi_app.models import Genome, Node
from tests.oi.asking import add_node
from tests.oi.staff import deny, last_receipt


@pytest.fixture(autouse=True)
def remembered(api):
    add_node(api, "tide", "High water at noon")


def test_export_everything_is_receipted_and_can_be_denied(root, account):
    address = f"/admin/auth/user/{account.pk}/export/"
    assert b"".join(root.get(address).streaming_content).startswith(b"PK")
    assert last_receipt() == ("memory_export", "allow")

    deny("memory_export")

    assert "does not allow this" in root.get(address, follow=True).text
    assert last_receipt() == ("memory_export", "deny")


@pytest.mark.parametrize(
    ("name", "action"),
    [
        ("export_account", "memory_export"),
        ("export_account", "receipts_read"),
        ("export_memory", "memory_export"),
        ("export_receipts", "receipts_read"),
    ],
)
def test_a_denied_command_writes_no_file(command, tmp_path, name, action):
    deny(action)

    with pytest.raises(CommandError, match=f"does not allow {action}"):
        command(name, tmp_path / "out", "--account=family")

    assert not list(tmp_path.iterdir())
    assert last_receipt() == (action, "deny")


def test_erasing_an_account_can_be_denied(root, account, command):
    deny("memory_erase_node")

    page = root.post(f"/admin/auth/user/{account.pk}/delete/", {"post": "yes"}, follow=True)
    assert "does not allow this" in page.text
    assert last_receipt() == ("memory_erase_node", "deny")
    with pytest.raises(CommandError, match="does not allow"):
        command("erase_account", "--account=family", "--yes")
    assert Node.objects.count() == 1


def test_with_no_genome_only_the_operator_can_still_export(root, account, command, tmp_path):
    Genome.objects.update(active=False)

    assert root.get(f"/admin/auth/user/{account.pk}/export/").status_code == 302
    command("export_account", tmp_path / "out.zip", "--account=family")
    assert (tmp_path / "out.zip").exists()
