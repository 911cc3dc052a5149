from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from core.models import Key


def create_key(*arguments):
    call_command("create_key", *arguments, stdout=(output := StringIO()))
    return output.getvalue()


def get_metrics(client, authorization):
    return client.get("/metrics", headers={"Authorization": authorization})


def test_create_key_prints_only_the_key_and_stores_only_its_hash(deployed, client):
    (key,) = create_key("new-account").splitlines()
    assert get_metrics(client, f"Bearer {key}").status_code == 200
    assert key.partition(".")[2] not in str(list(Key.objects.values()))


@pytest.mark.parametrize(
    "header", ["", "Bearer", "Bearer nope", "Basic abc", "Bearer \0", "Bearer é"]
)
def test_invalid_authorization_returns_401(deployed, client, header):
    response = get_metrics(client, header)
    assert (response.status_code, response.json()["reason_code"]) == (401, "UNAUTHENTICATED")
    assert response["WWW-Authenticate"] == "Bearer"


def test_valid_prefix_with_wrong_secret_returns_401(deployed, client):
    prefix = create_key("family").partition(".")[0]
    assert get_metrics(client, f"Bearer {prefix}.guess").status_code == 401


def test_expired_key_is_rejected(deployed, client):
    key = create_key("family", "--days=1").strip()
    assert get_metrics(client, f"Bearer {key}").status_code == 200
    Key.objects.update(expiry_date=timezone.now() - timedelta(seconds=1))
    assert "expired" in get_metrics(client, f"Bearer {key}").json()["message"]


def test_key_of_deactivated_account_returns_401(api, account):
    account.is_active = False
    account.save()
    assert api.get("/metrics").status_code == 401


def test_missing_scope_is_rejected(client_for):
    assert client_for("family", ["write"]).get("/metrics").json()["error"] == "SCOPE_MISSING"


def test_unknown_scope_is_rejected_and_creates_no_account(deployed, django_user_model):
    with pytest.raises(CommandError, match="read, write, consent"):
        create_key("family", "--scopes", "read,admin")
    assert not django_user_model.objects.exists()


def test_account_name_differing_only_in_case_is_rejected(account):
    with pytest.raises(CommandError, match="'family' differs only in case"):
        create_key("Family")


def test_revoked_key_returns_401(api):
    assert api.get("/metrics").status_code == 200
    Key.objects.update(revoked=True)
    assert api.get("/metrics").status_code == 401
