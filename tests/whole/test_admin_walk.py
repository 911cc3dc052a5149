"""Tenant isolation: staff of one account request every admin URL for another's records.

URLs and models are discovered at run time, so new ones are covered.
"""

import itertools
import re

import pytest
from django.contrib import admin
from django.contrib.auth.models import Permission, User
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.test import RequestFactory
from django.urls import URLResolver, reverse

from core.accounts import ensure_account
from core.models import SignedLink
from tests.support import workflows
from tests.support.records import fill_every_table, get_account_rows

MARKER = "zqstranger"


def iter_named_urls(patterns, parent_parameters=()):
    """Yield the name and parameter names of each named URL pattern."""
    for item in patterns:
        parameters = [*parent_parameters, *item.pattern.regex.groupindex]
        if isinstance(item, URLResolver):
            yield from iter_named_urls(item.url_patterns, parameters)
        elif item.name and item.name != "logout":
            yield item.name, parameters


def find_model_for_url(name):
    candidates = [
        m for m in get_account_rows(User(pk=0)) if name.startswith(f"{get_url_prefix(m)}_")
    ]
    return max(candidates, key=lambda model: len(get_url_prefix(model)), default=None)


def get_url_prefix(model):
    return model._meta.label_lower.replace(".", "_")


class OtherAccount:
    def __init__(self, client):
        call_command("seed_fixtures", account=MARKER, verbosity=0)
        self.account = ensure_account(MARKER)
        for path, body in [
            ("/api/signals", {"label": MARKER}),
            ("/api/fragments", {"content": MARKER}),
            ("/api/epics", {"content": MARKER}),
            ("/memory/nodes", workflows.make_node(MARKER, MARKER)),
        ]:
            assert client.post(path, body).status_code == 201
        fill_every_table(self.account, MARKER)
        self.rows = get_account_rows(self.account)
        self.records = {model: rows.last() for model, rows in self.rows.items() if rows.exists()}
        all_records = [record for rows in self.rows.values() for record in rows.all()]
        self.secrets = {MARKER}
        self.secrets |= {str(record.pk) for record in all_records if len(str(record.pk)) > 30}
        self.secrets |= {record.token for record in all_records if isinstance(record, SignedLink)}

    def snapshot_rows(self):
        return {model: list(rows.values()) for model, rows in self.rows.items()}

    def build_form_fields(self):
        """Map each possible form or filter field name to a primary key of this account."""
        candidates = {"account": self.account.pk}
        for model in self.rows:
            for field in model._meta.concrete_fields:
                if field.related_model in self.records:
                    candidates.setdefault(field.name, self.records[field.related_model].pk)
        return candidates | {
            model._meta.model_name: item.pk for model, item in self.records.items()
        }

    def find_leaks(self, response, request_text):
        body = b"".join(response.streaming_content) if response.streaming else response.content
        text = body.decode(errors="replace") + str(response.headers)
        return [secret for secret in self.secrets if secret in text and secret not in request_text]


@pytest.fixture
def other_account(client_for):
    return OtherAccount(client_for(MARKER))


def iter_requests(other_account, staff):
    """Yield (method, path, data, whether the path identifies a record of `other_account`)."""
    fields = other_account.build_form_fields()
    for name, parameters in iter_named_urls(admin.site.get_urls()):
        model = find_model_for_url(name)
        records = (
            [other_account.records[model]]
            if model in other_account.records
            else other_account.records.values()
        )
        if name == "app_list":
            paths = [f"/admin/{label}/" for label in ("core", "auth")]
        elif not parameters:
            paths = [reverse(f"admin:{name}")]
        elif model or not name.startswith(("auth_group", "oi_app_genome", "core_")):
            paths = [
                reverse(f"admin:{name}", kwargs=build_url_kwargs(parameters, item))
                for item in records
            ]
        else:
            continue  # Models shared by all accounts.
        for method, path in itertools.product(("get", "post"), paths):
            yield method, path, fields | {"post": "yes"}, bool(model and parameters)
        if not parameters:
            yield "get", paths[0], {}, False
            yield "get", paths[0], {"account": other_account.account.pk}, False
    request = RequestFactory().get("/")
    request.user = staff
    for model, record in other_account.records.items():
        yield from iter_builtin_requests(request, model, record, fields)


def build_url_kwargs(parameters, record):
    content_type_id = ContentType.objects.get_for_model(record).pk
    return {
        name: content_type_id if name == "content_type_id" else record.pk for name in parameters
    }


def iter_builtin_requests(request, model, record, fields):
    yield "get", f"/admin/r/{ContentType.objects.get_for_model(model).pk}/{record.pk}/", {}, True
    if not admin.site.is_registered(model):
        return
    changelist_url = reverse(f"admin:{get_url_prefix(model)}_changelist")
    for action in admin.site.get_model_admin(model).get_actions(request):
        action_data = {
            "action": action,
            "_selected_action": record.pk,
            "post": "yes",
            "_submit": "1",
        }
        yield "post", changelist_url, fields | action_data, False
    for field in (field for field in model._meta.fields if field.is_relation):
        source = {"app_label": model._meta.app_label, "model_name": model._meta.model_name}
        yield "get", "/admin/autocomplete/", source | {"field_name": field.name}, False
        if field.name in fields:
            yield "get", changelist_url, {field.name: fields[field.name]}, False


@pytest.mark.parametrize("every_permission", [False, True])
def test_staff_cannot_read_or_modify_other_account(reviewer, other_account, every_permission):
    if every_permission:
        reviewer.user.user_permissions.set(Permission.objects.all())
    reviewer.raise_request_exception = False
    before, failures, request_count = other_account.snapshot_rows(), [], 0
    for method, path, data, targets_other_account in iter_requests(other_account, reviewer.user):
        response = getattr(reviewer, method)(path, data)
        request_count += 1
        # An error message appears on the next page, and may echo the submitted ID.
        reviewer.cookies.pop("messages", None)
        is_denied = response.status_code in {403, 404, 405} or re.match(
            "/admin/", response.headers.get("Location", "")
        )
        leaks = other_account.find_leaks(response, f"{path} {data}")
        if leaks or response.status_code >= 500 or (targets_other_account and not is_denied):
            failures.append((method, path, response.status_code, leaks[:3]))
    assert failures == []
    assert other_account.snapshot_rows() == before
    assert request_count > 300


def test_find_leaks_detects_exposed_token(root, other_account):
    link = next(item for item in other_account.records.values() if isinstance(item, SignedLink))
    page = root.get(reverse(f"admin:{get_url_prefix(type(link))}_change", args=[link.pk]))
    assert link.token in other_account.find_leaks(page, "")
