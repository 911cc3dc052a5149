"""One account is selected across all admin pages, and no form preselects another."""

import lxml.html
import pytest
from django.contrib.auth.models import User

from core.accounts import ensure_account
from core.models import AccountPolicy, Key
from signals_app.models import Signal
from tests.support import workflows
from tests.support.forms import extract_form_data

SIGNALS = "/admin/signals_app/signal/"
FORM_PATHS = [
    f"/admin/{path}/"
    for path in (
        "core/key/add",
        "signals_app/signal/add",
        "signals_app/signal/question",
        "signals_app/fragment/add",
        "signals_app/pseudonym/add",
        "signals_app/fragment/import",
        "signals_app/source/import",
        "oi_app/node/add",
        "oi_app/node/erase",
        "oi_app/node/interpret",
        "oi_app/edge/add",
        "oi_app/document/add",
        "interrogation_app/epic/add",
    )
]
LIST_PATHS = [
    SIGNALS,
    "/admin/signals_app/fragment/",
    "/admin/oi_app/node/",
    "/admin/interrogation_app/epic/",
]


@pytest.fixture
def accounts(client_for):
    """Two accounts by name. Each has records in all three apps, with the text `NAME-record`."""
    for name in ("clinic", "family"):
        client, text = client_for(name), f"{name}-record"
        for path, body in [
            ("/api/signals", {"label": text}),
            ("/api/fragments", {"content": text}),
            ("/api/epics", {"content": text}),
            ("/memory/nodes", workflows.make_node(text, text)),
        ]:
            assert client.post(path, body).status_code == 201
    return {name: ensure_account(name) for name in ("clinic", "family")}


def select_nodes(page, xpath):
    return lxml.html.fromstring(page.text).xpath(xpath)


def get_displayed_account(page):
    return select_nodes(page, "string(//*[@id='account-switcher']//b)")


def get_preselected_ids(client):
    pages = [client.get(path) for path in FORM_PATHS]
    assert {page.status_code for page in pages} == {200}
    return {"".join(extract_form_data(page).get("account", [])) for page in pages}


def switch_account(client, name, path="/admin/"):
    [link] = select_nodes(client.get(path), f"//*[@id='account-switcher']//a[.='{name}']/@href")
    return client.get(path + link if link.startswith("?") else link)


def get_signal_path(account):
    return f"{SIGNALS}{Signal.objects.get(account=account).pk}/change/"


def test_no_account_is_preselected_before_one_is_selected(root, accounts):
    assert get_preselected_ids(root) == {""}
    page = root.get(SIGNALS)
    assert get_displayed_account(page) == "All accounts"
    assert "clinic-record" in page.text and "family-record" in page.text


@pytest.mark.parametrize(("name", "other"), [("clinic", "family"), ("family", "clinic")])
def test_selection_applies_to_every_list_form_and_search(root, accounts, name, other):
    switch_account(root, name)
    assert get_preselected_ids(root) == {str(accounts[name].pk)}
    for path in LIST_PATHS:
        page = root.get(path)
        assert get_displayed_account(page) == name
        assert f"{name}-record" in page.text and f"{other}-record" not in page.text
    query = {"app_label": "signals_app", "model_name": "motiflink", "field_name": "signal"}
    [result] = root.get("/admin/autocomplete/", query).json()["results"]
    assert f"{name}-record" in result["text"]
    switch_account(root, "All accounts")
    assert get_preselected_ids(root) == {""}


def test_opening_a_record_selects_its_account(root, accounts):
    switch_account(root, "clinic")
    path = get_signal_path(accounts["family"])
    assert get_displayed_account(root.get(path)) == "family"
    assert get_preselected_ids(root) == {str(accounts["family"].pk)}
    assert "clinic-record" in switch_account(root, "clinic", path).text


def test_submitting_a_form_selects_its_account(root, accounts):
    switch_account(root, "clinic")
    form = {"account": accounts["family"].pk, "label": "her singing"}
    page = root.post(
        f"{SIGNALS}add/", extract_form_data(root.get(f"{SIGNALS}add/")) | form, follow=True
    )
    assert get_displayed_account(page) == "family"
    assert "family-record" in page.text


def test_admin_login_that_owns_records_counts_as_an_account(root, account, client_for):
    assert get_preselected_ids(root) == {str(account.pk)}
    client_for("root").post("/api/signals", {"label": "own"})
    assert get_preselected_ids(root) == {""}


def test_select_all_applies_to_the_listed_account_after_a_switch_in_another_tab(root, accounts):
    path = "/admin/core/key/"
    form = extract_form_data(switch_account(root, "clinic", path))
    key_id = select_nodes(root.get(path), "//*[@name='_selected_action']/@value")
    switch_account(root, "family")
    root.post(path, form | {"action": "revoke", "select_across": 1, "_selected_action": key_id})
    assert [Key.objects.get(account=account).revoked for account in accounts.values()] == [
        True,
        False,
    ]


@pytest.mark.parametrize("account_id", ["0", "nonsense", "9" * 30])
def test_unknown_account_in_url_is_404(root, accounts, account_id):
    assert root.get(FORM_PATHS[0], {"account": account_id}).status_code == 404


def test_selection_ends_when_access_ends(reviewer, accounts):
    policy = AccountPolicy.objects.get_or_create(account=accounts["clinic"])[0]
    policy.staff.add(reviewer.user)
    switch_account(reviewer, "clinic")
    policy.staff.clear()
    page = reviewer.get(SIGNALS)
    assert get_displayed_account(page) == "family"
    assert "clinic" not in page.text
    assert reviewer.get(SIGNALS, {"account": accounts["clinic"].pk}).status_code == 404


def test_users_list_ignores_the_selection(root, accounts):
    switch_account(root, "clinic")
    assert root.get("/admin/auth/user/").context["cl"].result_count == User.objects.count()
