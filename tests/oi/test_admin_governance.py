"""The admin enforces governance, and displays its state."""

import html
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from core.accounts import ensure_account
from core.jobs.worker import run_ready_jobs
from oi_app.admin import labels
from oi_app.governance import actions
from oi_app.models import Chain, Consent, Edge, Genome, Node, Receipt
from oi_app.services import receipts
from tests.oi.asking import add_node, attempt
from tests.oi.staff import (
    ADMIN,
    CHAINS,
    CONSENT,
    EDGES,
    GENOMES,
    NODES,
    RECEIPTS,
    deny,
    fill,
    last_receipt,
    page_of,
    pages_showing,
)

MARKUP = "<script>x</script>"


def signal(client, account, name):
    return client.post(f"{CONSENT}signal/", {"account": account.pk, "signal": name})


def tamper():
    genome = Genome.objects.get(active=True)
    Genome.objects.update(document=genome.document.replace("1.0.0", "6.6.6"))


@pytest.mark.parametrize(
    ("close", "why"),
    [
        (lambda api: api.post("/oi/consent", {"signal": "stop"}), "consent is stopped"),
        (lambda api: tamper(), "genome fails verification"),
        (lambda api: deny("memory_read", "oi_interpret"), "genome does not allow"),
    ],
    ids=["stopped", "tampered", "denied"],
)
def test_denied_memory_appears_on_no_page(api, root, account, close, why):
    fill(api, "zebra")
    assert "zebra" in root.get(NODES).text
    close(api)
    assert pages_showing(root, "zebra") == []
    pages = [root.get(each) for each in (NODES, f"{NODES}?q=zebras", EDGES, page_of("zebra 2"))]
    pages.append(root.post(f"{NODES}interpret/", {"account": account.pk, "text": "zebras"}))
    assert all(why in page.text and "zebra 2" not in page.text for page in pages)


def test_a_denied_write_changes_nothing_and_keeps_its_receipt(api, root, account):
    fill(api, "zebra")
    signal(root, account, "pause")
    edge = {"account": account.pk, "source": "zebra 2", "type": "new", "target": "zebra 1"}
    revision = Node.objects.get(public_id="zebra 2").revision
    for address, form, action in [
        (f"{NODES}add/", {"account": account.pk, "type": "new", "text": "x"}, "memory_create_node"),
        (page_of("zebra 2", "edit"), {"type": "new", "revision": revision}, "memory_update_node"),
        (f"{EDGES}add/", edge, "memory_create_edge"),
        (f"{EDGES}{Edge.objects.get().pk}/delete/", {}, "memory_delete_edge"),
    ]:
        assert "consent is paused" in root.post(address, form).text
        assert last_receipt() == (action, "deny")
    assert [each.type for each in (*Node.objects.all(), *Edge.objects.all())] == ["zebra"] * 3


def test_a_stopped_account_can_erase_and_resume(api, root, account):
    fill(api, "zebra")
    signal(root, account, "stop")
    assert (last_receipt(), attempt(api, "zebra").status_code) == (("consent_signal", "allow"), 403)
    root.post(f"{NODES}erase/", {"account": account.pk, "id": "zebra 1"})
    root.post(page_of("zebra 2", "delete"))
    assert not Node.objects.exists()
    signal(root, account, "resume")
    assert attempt(api, "zebra").status_code == 200


def test_consent_changes_only_through_its_operation(root, account):
    signal(root, account, "stop")
    root.post(f"{CONSENT}{account.pk}/change/", {"account": account.pk, "state": "active"})
    root.post(f"{CONSENT}{account.pk}/delete/", {"post": "yes"})
    root.get(f"{CONSENT}signal/", {"account": account.pk, "signal": "resume"})
    assert Consent.objects.get().state == "stopped"


def test_reviewer_has_read_only_access(api, reviewer, account):
    fill(api, "zebra")
    allowed = [NODES, EDGES, RECEIPTS, CHAINS, page_of("zebra 1")]
    assert {reviewer.get(address).status_code for address in allowed} == {200}
    refused = [CONSENT, f"{CONSENT}signal/", GENOMES, "/admin/core/key/", f"{NODES}add/"]
    refused += [f"{NODES}erase/", page_of("zebra 1", "edit"), page_of("zebra 1", "delete")]
    refused += [f"{EDGES}add/", f"{EDGES}{Edge.objects.get().pk}/delete/"]
    form = {"account": account.pk, "signal": "stop"}
    assert {reviewer.post(address, form).status_code for address in refused} == {403}


def test_staff_cannot_access_unassigned_account(stranger, reviewer):
    fill(stranger, "zebra")
    form = {"account": ensure_account("stranger").pk, "text": "zebra"}
    receipted = Receipt.objects.count()
    assert pages_showing(reviewer, "zebra") == pages_showing(reviewer, "stranger") == []
    assert "account" in reviewer.post(f"{NODES}interpret/", form).context["form"].errors
    reviewer.post(f"{CHAINS}verify/", form)
    assert (Chain.objects.get().checked_at, Receipt.objects.count()) == (None, receipted)


def test_html_is_escaped(api, root, account):
    fill(api, MARKUP)
    assert pages_showing(root, MARKUP) == []
    answer = root.post(f"{NODES}interpret/", {"account": account.pk, "text": MARKUP})
    assert answer.context["citations"]
    assert MARKUP not in answer.text


def test_genome_page_shows_action_labels(root):
    first = Genome.objects.get()
    deny("memory_bulk")
    page = root.get(GENOMES).text
    assert "1.0.1 is verified and in force" in page
    assert re.search(r"<h2>Denied</h2>\s*<ul[^>]*><li>Add in bulk</li></ul>", page)
    assert "no longer in force" in root.get(f"{GENOMES}{first.pk}/change/").text
    assert set(labels.ACTION_LABELS) == {action.name for action in actions.ACTIONS}


@pytest.mark.parametrize("spoil", [tamper, lambda: Genome.objects.update(document="[")])
def test_unverified_genome_content_is_hidden(root, spoil):
    spoil()
    page = root.get(GENOMES).text
    assert "active genome fails verification" in page
    assert "6.6.6" not in page


def test_chain_is_fully_verified_only_on_request(api, reviewer, account, monkeypatch):
    fill(api, "zebra")
    assert "Not yet verified" in reviewer.get(RECEIPTS).text
    reviewer.post(f"{CHAINS}verify/", {"account": account.pk})
    assert "Not yet verified" in reviewer.get(RECEIPTS).text
    run_ready_jobs()
    attempt(api, "zebra")
    with monkeypatch.context() as patch:
        patch.delattr(receipts, "iter_chain_receipts")
        assert "1 new since verified" in reviewer.get(RECEIPTS).text

    removed = Receipt.objects.get(sequence=2).pk
    Receipt.objects.filter(pk=removed).delete()
    assert "broken receipt chain" not in reviewer.get("/admin/").text
    job = reviewer.post(f"{CHAINS}verify/", {"account": account.pk}).url
    run_ready_jobs()
    assert "The chain is broken" in reviewer.get(job).text
    assert "<b>1</b> broken receipt chain" in reviewer.get("/admin/").text
    assert f"Receipt {removed} (number 2) was removed" in reviewer.get(RECEIPTS).text


@pytest.mark.parametrize(
    ("spoil", "sign"),
    [
        (lambda: Receipt.objects.filter(sequence=4).delete(), "(number 4) was removed"),
        (lambda: Receipt.objects.all().delete(), "1 to 4 were removed"),
        (lambda: Chain.objects.all().delete(), "The head is missing"),
        (lambda: Receipt.objects.filter(sequence=2).update(actor="cli"), "Fails verification"),
    ],
)
def test_receipt_list_detects_tampering_without_full_verification(api, reviewer, spoil, sign):
    fill(api, "zebra")
    assert sign not in reviewer.get(RECEIPTS).text
    spoil()
    assert sign in reviewer.get(RECEIPTS).text


def test_receipts_are_found_by_id_and_cannot_be_changed(api, root):
    fill(api, "zebra")
    id = attempt(api, "zebra").headers["X-Receipt-Id"]
    assert [str(each.pk) for each in root.get(RECEIPTS, {"q": id}).context["cl"].result_list] == [
        id
    ]
    before = list(Receipt.objects.order_by("sequence").values())
    root.post(f"{RECEIPTS}{id}/change/", {"decision": "deny"})
    assert root.post(f"{RECEIPTS}{id}/delete/", {"post": "yes"}).status_code == 403
    assert list(Receipt.objects.order_by("sequence").values()) == before


def test_dashboard_counts_recent_denials_of_assigned_accounts(api, stranger, reviewer):
    for client in (api, stranger):
        client.post("/oi/consent", {"signal": "stop"})
        for _ in range(3):
            attempt(client, "zebra")
    Receipt.objects.filter(sequence=2).update(created_at=timezone.now() - timedelta(days=8))
    figure = r'href="([^"]+)"[^>]*><b>(\d+)</b> recent denials'
    address, count = re.search(figure, reviewer.get("/admin/").text).groups()
    assert int(count) == reviewer.get(html.unescape(address)).context["cl"].result_count == 2


def test_changelist_query_count_is_constant(api, client_for, root):
    def queries(address):
        root.get(address)
        with CaptureQueriesContext(connection) as made:
            assert root.get(address).status_code == 200
        # A rate's first use in each minute takes more.
        return sum("core_ratecounter" not in query["sql"] for query in made)

    lists = [NODES, f"{NODES}?q=zebra", EDGES, RECEIPTS, CHAINS, CONSENT, GENOMES]
    fill(api, "zebra")
    deny("memory_bulk")
    ensure_account("second")
    root.get(NODES, {"account": ensure_account("family").pk})
    few = [queries(address) for address in lists]
    for number in range(3):
        fill(api, f"zebra-{number}")
        fill(client_for(f"other{number}"), "zebra")
        deny("memory_bulk")
    assert [queries(address) for address in lists] == few


@pytest.mark.parametrize(
    "query", ["account=x", f"account={'9' * 30}", "account=%00", "node=²", "q=%00", "o=9", "p=99"]
)
def test_malformed_url_causes_no_server_error(api, root, query):
    add_node(api, "n")
    for page in ("node", "edge", "receipt", "chain", "consent", "genome", "edge/add"):
        assert root.get(f"{ADMIN}/{page}/?{query}", follow=True).status_code < 500
