"""OI's admin forms keep submitted values, and report errors by field label."""

import pytest
from django.contrib.auth.models import User

from oi_app.models import Edge, Node
from tests.conftest import create_logged_in_client
from tests.oi.asking import add_node, store
from tests.oi.staff import EDGES, NODES, RECEIPTS, page_of
from tests.support.forms import extract_form_data


def test_account_switcher_works_on_empty_node_list(api, root, account):
    add_node(api, "tide")
    page = root.get(NODES, {"account": root.user.pk})
    assert f'href="?account={account.pk}"' in page.text


@pytest.mark.parametrize(
    ("typed", "expected"), [("true", True), ("false", False), ("No", False), ("True", True)]
)
def test_boolean_value_keeps_its_type(api, root, typed, expected):
    add_node(api, "a", data={"done": True, "text": "x", "list": [True, 1], "none": None})
    form = extract_form_data(root.get(page_of("a", "edit")))
    box = next(name for name, value in form.items() if value == ["true"])

    root.post(page_of("a", "edit"), form | {box: typed, "type": "task"})

    node = api.get("/memory/nodes/a").json()
    assert node["type"] == "task" and node["data"]["done"] is expected
    assert node["data"] == {"done": expected, "text": "x", "list": [True, 1], "none": None}


def test_edit_denied_by_consent_can_be_resubmitted(api, root):
    add_node(api, "a", "before")
    form = extract_form_data(root.get(page_of("a", "edit")))
    box = next(name for name, value in form.items() if value == ["before"])
    api.post("/oi/consent", {"signal": "stop"})

    kept = root.post(page_of("a", "edit"), form | {box: "a long edit"})
    assert "consent is stopped" in kept.text and "a long edit" in kept.text

    api.post("/oi/consent", {"signal": "resume"})
    root.post(page_of("a", "edit"), extract_form_data(kept))
    assert api.get("/memory/nodes/a").json()["data"] == {"text": "a long edit"}


def test_an_edge_is_added_by_choosing_nodes(api, root, account):
    store(api, a="Harbour dues", b="Lighthouse keeper", c="Zebra")
    page = root.get(f"{EDGES}add/", {"account": account.pk, "find": "harbour keeper"})
    assert "Lighthouse keeper</option>" in page.text and "Zebra" not in page.text

    root.post(
        f"{EDGES}add/", extract_form_data(page) | {"source": "a", "type": "pays", "target": "b"}
    )
    assert Edge.objects.get().target.public_id == "b"


def test_empty_node_is_rejected_and_errors_use_field_labels(root, account):
    form = {"account": account.pk, "type": "note"}
    assert "a name or a text" in root.post(f"{NODES}add/", form).text

    dates = {"text": "x", "valid_from": "2024-01-01", "valid_to": "2020-01-01"}
    page = root.post(f"{NODES}add/", form | dates)
    assert "Valid until: It is earlier than “Valid from”." in page.text
    assert not Node.objects.exists()


def test_receipts_keep_the_name_of_deleted_staff(root, account):
    morag = User.objects.create_superuser("morag")
    create_logged_in_client(morag).post(
        f"{NODES}add/", {"account": account.pk, "type": "note", "text": "x"}
    )

    root.post(f"/admin/auth/user/{morag.pk}/delete/", {"post": "yes"})

    assert "Staff morag (deleted)" in root.get(RECEIPTS).text
