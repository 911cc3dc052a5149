"""Invariants of every model admin."""

import pytest
from django.contrib import admin
from django.core.management import call_command

from core.accounts import ensure_account
from core.admin.base import ScopedAdmin

INVALID_IDS = ["nonsense", "9" * 30, "\0"]
ADMINS = [
    model_admin
    for model_admin in admin.site._registry.values()
    if isinstance(model_admin, ScopedAdmin)
]


def test_reviewer_cannot_access_other_accounts_records(reviewer):
    other_account = ensure_account("stranger")
    call_command("seed_fixtures", account="stranger", verbosity=0)
    autocomplete_count = 0
    for model_admin in (
        model_admin for model_admin in ADMINS if model_admin.opts.model_name != "genome"
    ):
        changelist = reviewer.get(
            model_admin.get_admin_url("changelist"), {"account": other_account.pk}, follow=True
        )
        assert (
            "stranger" not in changelist.text + reviewer.get(model_admin.get_admin_url("add")).text
        ), model_admin
        if other_record := model_admin.model.objects.order_by("pk").last():
            for page in ("change", "history", "delete"):
                assert reviewer.get(
                    model_admin.get_admin_url(page, other_record.pk)
                ).status_code in {
                    302,
                    403,
                    404,
                }, model_admin
        for field in (field for field in model_admin.opts.fields if field.is_relation):
            source = {
                "app_label": model_admin.opts.app_label,
                "model_name": model_admin.opts.model_name,
            }
            response = reviewer.get("/admin/autocomplete/", source | {"field_name": field.name})
            if response.status_code == 200:
                autocomplete_count += 1
                assert response.json()["results"] == [], field
    assert autocomplete_count


@pytest.mark.parametrize("invalid_id", INVALID_IDS)
def test_invalid_id_in_url_or_form_causes_no_server_error(root, invalid_id):
    root.raise_request_exception = False
    failures = []
    for model_admin in ADMINS:
        related = {field.name: invalid_id for field in model_admin.opts.fields if field.is_relation}
        responses = [
            root.get(model_admin.get_admin_url("add"), related),
            root.post(model_admin.get_admin_url("add"), related),
            root.get(model_admin.get_admin_url("changelist"), {"q": invalid_id}),
            root.get(
                model_admin.get_admin_url("changelist"),
                {f"{model_admin.account_field}__id__exact": invalid_id},
            ),
            root.get(model_admin.get_admin_url("change", invalid_id)),
        ]
        failures += [
            (str(model_admin), n)
            for n, response in enumerate(responses)
            if response.status_code >= 500
        ]
    assert failures == []


def test_empty_changelist_shows_hint(reviewer):
    url, hint = "/admin/signals_app/fragment/", "Import a file of recollections"
    empty_html = reviewer.get(url).text
    assert (hint in empty_html, "Show all" in empty_html, 'name="action"' in empty_html) == (
        True,
        False,
        False,
    )
    assert hint not in reviewer.get(url, {"q": "tide"}).text


@pytest.mark.parametrize("model", ["signals_app/signal", "interrogation_app/epic", "core/key"])
def test_single_account_is_preselected(root, account, model):
    assert f'<option value="{account.pk}" selected>' in root.get(f"/admin/{model}/add/").text
