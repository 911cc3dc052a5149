import io
import re
import zipfile

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Permission, User
from django.test import Client

from core.accounts import ensure_account, issue_key
from core.models import AccountPolicy, ClaudeCall, Key
from tests.support.browser import (
    PHONE_VIEWPORT,
    find_accessibility_violations,
    has_horizontal_overflow,
    open_admin_page,
)


def get_status_code(key):
    return Client().get("/metrics", headers={"Authorization": f"Bearer {key}"}).status_code


def test_every_model_is_registered_in_admin():
    app_labels = ["core", "signals_app", "oi_app", "interrogation_app"]
    models = [model for label in app_labels for model in apps.get_app_config(label).get_models()]
    assert [model for model in models if not admin.site.is_registered(model)] == []


def test_key_is_displayed_once_and_can_be_revoked(root, account):
    form = {"account": account.pk, "name": "laptop", "scopes": ["read"]}
    response = root.post("/admin/core/key/add/", form)
    key = re.search(r'id="key"[^>]* value="([^"]+)"', response.text)[1]
    assert get_status_code(key) == 200
    assert Key.objects.get().scopes == ["read"]

    url = admin.site.get_model_admin(Key).get_admin_url("change", Key.objects.get().pk)
    assert key not in root.get(url).text + root.get("/admin/core/key/").text
    root.post(url, {"_revoke": "yes"})
    assert get_status_code(key) == 401
    history = root.get(url.replace("/change/", "/history/")).text
    assert all(step in history for step in ("Added.", "Revoked."))


@pytest.mark.parametrize("page", ["core/key/", "core/key/add/", "auth/user/", "auth/group/"])
def test_reviewer_cannot_access_keys_or_accounts(reviewer, page):
    assert reviewer.get(f"/admin/{page}").status_code == 403


def test_staff_see_and_issue_keys_only_for_their_accounts(reviewer, account):
    reviewer.user.user_permissions.set(Permission.objects.filter(codename__endswith="_key"))
    other_account = ensure_account("stranger")
    issue_key(account=account, name="ours")
    issue_key(account=other_account, name="theirs")

    list_html = reviewer.get("/admin/core/key/").text
    assert "ours" in list_html
    assert "theirs" not in list_html
    assert "stranger" not in list_html
    reviewer.post(
        "/admin/core/key/add/", {"account": other_account.pk, "name": "x", "scopes": ["read"]}
    )
    assert Key.objects.count() == 2


def test_staff_with_change_user_cannot_grant_privileges(reviewer, account):
    reviewer.user.user_permissions.set(Permission.objects.filter(codename="change_user"))
    form = {"username": "renamed", "is_active": "on", "is_superuser": "on", "is_staff": "on"}
    reviewer.post(f"/admin/auth/user/{account.pk}/change/", form)
    account.refresh_from_db()
    assert (account.username, account.is_superuser, account.is_staff) == ("renamed", False, False)


def test_unassigned_staff_see_notice_until_assigned(root, reviewer, account):
    AccountPolicy.objects.all().delete()
    assert "No account is assigned to you" in reviewer.get("/admin/").text
    policy = {"TOTAL_FORMS": 1, "INITIAL_FORMS": 0, "0-staff": reviewer.user.pk}
    form = {f"policy-{name}": value for name, value in policy.items()}
    root.post(f"/admin/auth/user/{account.pk}/change/", form | {"username": "family"})
    assert "Needs attention" in reviewer.get("/admin/").text
    assert ">family</div>" in root.get(f"/admin/auth/user/{reviewer.user.pk}/change/").text


def test_superuser_cannot_delete_or_demote_self(root):
    own_url = f"/admin/auth/user/{root.user.pk}"
    assert root.post(f"{own_url}/delete/", {"post": "yes"}).status_code == 403
    unchecked_form = {"username": "ruth", "policy-TOTAL_FORMS": 1, "policy-INITIAL_FORMS": 0}
    root.post(f"{own_url}/change/", unchecked_form)
    assert User.objects.filter(username="ruth", is_active=True, is_staff=True, is_superuser=True)


@pytest.mark.parametrize("page", ["", "auth/", "core/", "auth/user/"])
def test_users_and_keys_share_one_heading(root, page):
    response = root.get(f"/admin/{page}").text
    assert all(heading in response for heading in ("Users", "API keys"))
    assert "Authentication and Authorization" not in response


def test_dashboard_sums_tokens_of_assigned_accounts(root, reviewer, account):
    for owner in (account, account, ensure_account("stranger")):
        ClaudeCall.objects.create(account=owner, model="m", outcome="answered", input_tokens=1111)
    assert "3,333" in root.get("/admin/").text
    assert "2,222" in reviewer.get("/admin/").text


def test_account_page_exports_and_erases_account(root, account):
    issue_key(account=account)
    download = root.get(f"/admin/auth/user/{account.pk}/export/")
    assert "records/core.key.jsonl" in zipfile.ZipFile(io.BytesIO(download.getvalue())).namelist()

    root.post(f"/admin/auth/user/{account.pk}/delete/", {"post": "yes"})
    assert not User.objects.filter(username="family").exists()
    assert not Key.objects.exists()


def test_repeated_failed_logins_are_throttled(deployed, client, monkeypatch):
    monkeypatch.setattr("core.admin.site.FAILED_LOGIN_RATE", "5/9999d")
    for name in ("ana", "ben"):
        User.objects.create_superuser(name, password="right")

    def log_in(name, password):
        return client.post("/admin/login/", {"username": name, "password": password}).status_code

    assert [log_in("ana", "wrong") for _ in range(6)] == [200] * 5 + [429]
    assert log_in("ana", "right") == 429
    assert log_in("ben", "right") == 302


@pytest.mark.browser
@pytest.mark.template("seeded")
def test_dashboard_and_key_pages_are_accessible_on_phone(browser, instance):
    page = open_admin_page(browser, instance.serve(workers=1), PHONE_VIEWPORT)
    for url in ("/admin/", "/admin/core/key/add/"):
        page.goto(url)
        assert find_accessibility_violations(page) == []
        assert not has_horizontal_overflow(page)


def test_createsuperuser_initializes_deployment(bare_instance):
    instance = bare_instance
    result = instance.run(
        "createsuperuser", "--no-input", "--username=root", "--email=r@example.com"
    )
    assert "created" in result.stdout
