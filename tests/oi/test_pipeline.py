"""Each route is found by walking the URL configuration, so a new one is covered unasked."""

import json
import re

import pytest
from django.db import OperationalError, connection
from django.urls import get_resolver

from core.errors import Forbidden
from oi_app.api.governed import GovernedView
from oi_app.models import Consent, Genome, Node, Receipt
from oi_app.services import memory, pipeline, receipts
from tests.oi.asking import add_node, attempt, refusal


def list_governed_routes(patterns=None, prefix="/"):
    """(method, path) of all that the URL configuration has under /oi or /memory."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        path = prefix + re.sub(r"<[^>]+>", "x", str(pattern.pattern))
        if hasattr(pattern, "url_patterns"):
            yield from list_governed_routes(pattern.url_patterns, path)
        elif re.match(r"/\^?(oi|memory)\b", path):
            view = pattern.callback.view_class
            yield from ((name, path) for name in view.http_method_names if hasattr(view, name))


ROUTES = list(list_governed_routes())
RIGHTS = {
    ("get", "/oi/consent"),
    ("post", "/oi/consent"),
    ("get", "/oi/receipts"),
    ("get", "/oi/receipts/x"),
    ("delete", "/memory/nodes/x"),
    ("delete", "/memory/documents/x"),
}


def request_all_routes(client):
    assert {("post", "/oi/interpret"), ("get", "/memory/nodes/x/edges")} | RIGHTS <= set(ROUTES)
    return {(method, path): getattr(client, method)(path) for method, path in ROUTES}


def list_codes(client):
    return {refusal(reply) for reply in request_all_routes(client).values()}


def list_reasons(client):
    return {route: r.json().get("reason") for route, r in request_all_routes(client).items()}


def test_every_route_needs_a_key(client, deployed):
    assert list_codes(client) == {(401, "UNAUTHENTICATED")}


def test_a_stop_denies_every_route_but_consent_erasure_and_receipts(api):
    api.post("/oi/consent", {"signal": "stop"})

    for route, reply in request_all_routes(api).items():
        if route in RIGHTS:
            assert reply.status_code in (200, 400, 404), route
        else:
            assert refusal(reply) == (403, "CDI_ACTION_DENIED"), route
            assert (reply.json()["reason"], reply.json()["alternative"]) == (
                "CONSENT_STOP_ACTIVE",
                None,
            )


def test_a_pause_denies_the_writes_alone(api):
    api.post("/oi/consent", {"signal": "pause"})
    writes = {route for route in ROUTES if route[0] != "get"} - RIGHTS - {("post", "/oi/interpret")}

    assert {
        route for route, reason in list_reasons(api).items() if reason == "CONSENT_PAUSED"
    } == writes
    assert "Reading" in api.post("/memory/nodes").json()["alternative"]


def test_a_missing_genome_denies_every_route(api):
    Genome.objects.all().delete()

    assert list_codes(api) == {(503, "GENOME_MISSING")}
    assert api.get("/health").status_code == 503


def test_a_tampered_genome_denies_every_route_at_once_and_until_it_is_mended(api):
    sound = Genome.objects.get().document
    assert attempt(api, "warm the cache").status_code == 200

    Genome.objects.update(document=sound.replace('"1.0.0"', '"1.0.1"'))
    assert list_codes(api) == {(503, "GENOME_MISSING")}
    assert api.get("/health").status_code == 503

    Genome.objects.update(document=sound)
    assert attempt(api, "again").status_code == 200


def test_a_database_outage_denies_every_route(api):
    def down(*_):
        raise OperationalError("connection refused")

    with connection.execute_wrapper(down):
        assert list_codes(api) == {(503, "GOVERNANCE_INIT_FAILED")}
        assert attempt(api, "anything").json()["message"] == "Memory backend unavailable"


def test_a_key_is_held_to_its_scopes(client_for):
    reader = client_for("family", ["read"])
    allowed = {route for route in ROUTES if route[0] == "get" or route[1] == "/oi/interpret"}

    denied = {
        route for route, reason in list_reasons(reader).items() if reason == "CAPABILITY_DENIED"
    }

    assert denied == set(ROUTES) - allowed | {("get", "/oi/consent")}


def test_a_stopped_agent_cannot_resume_itself(api, client_for):
    agent = client_for("family", ["read", "write"])
    api.post("/oi/consent", {"signal": "stop"})

    assert agent.post("/oi/consent", {"signal": "resume"}).status_code == 403
    assert api.get("/oi/consent").json()["state"] == "stopped"
    assert api.post("/oi/consent", {"signal": "resume"}).json()["state"] == "active"
    assert attempt(agent, "now").status_code == 200


def test_a_stop_holds_for_every_way_in_and_for_one_account(api, stranger, caller):
    api.post("/oi/consent", {"signal": "stop"})

    with pytest.raises(Forbidden, match="stopped"):
        memory.create_node(caller, {"type": "note"})
    assert attempt(stranger, "anything").status_code == 200


def test_a_view_that_would_skip_the_pipeline_cannot_be_defined():
    with pytest.raises(TypeError, match="skip governance"):
        type("Shortcut", (GovernedView,), {"get": lambda self, request: None})


def test_nothing_is_written_or_answered_without_its_receipt(api, monkeypatch):
    add_node(api, "kept", "harbour")

    def full(*_, **__):
        raise OperationalError("disk is full")

    monkeypatch.setattr(receipts, "append_receipt", full)

    assert api.post("/memory/nodes", {"id": "lost", "type": "note"}).status_code == 503
    assert refusal(attempt(api, "harbour")) == (503, "GOVERNANCE_INIT_FAILED")
    assert [node.public_id for node in Node.objects.all()] == ["kept"]


def test_interpretation_has_a_rate_of_its_own_for_each_key(api, client_for, settings):
    settings.OI_RATE, settings.API_RATE = "3/1000d", "2/1000d"

    assert [attempt(api, "tide").status_code for _ in range(4)] == [200, 200, 200, 429]
    assert int(attempt(api, "tide")["Retry-After"]) > 0
    assert [api.get("/memory/nodes").status_code for _ in range(3)] == [200, 200, 429]
    assert attempt(client_for("family"), "tide").status_code == 200


def test_a_flood_is_counted_and_not_stored(api, settings):
    settings.OI_RATE = "2/1000d"
    for _ in range(12):
        attempt(api, "tide")
    assert [r.reason for r in Receipt.objects.order_by("sequence")] == ["", "", "RATE_LIMITED"]

    assert api.post("/oi/consent", {"signal": "stop"}).json()["receipt"]["flooded"] == 9

    assert {attempt(api, "tide").status_code for _ in range(10)} == {403}
    assert Receipt.objects.filter(reason="CONSENT_STOP_ACTIVE").count() == 2


def test_an_interpretation_makes_few_queries(api, examples, django_assert_max_num_queries):
    attempt(api, "neural networks")

    with django_assert_max_num_queries(8):
        assert len(attempt(api, "neural networks").json()["citations"]) == 2


def test_the_schema_names_every_route_and_the_fields_that_clients_send(api):
    schema = json.loads(api.get("/openapi.json").content)

    for method, path in ROUTES:
        assert method in schema["paths"][path.replace("/x", "/{id}")]
    assert schema["components"]["schemas"]["EdgeWrite"]["required"] == ["from", "to", "type"]


def test_a_stop_holds_against_a_write_that_was_waiting_for_the_lock(api, monkeypatch):
    writing = pipeline.begin_write

    def after_a_stop(account):
        Consent.objects.create(account=account, state="stopped")
        return writing(account)

    monkeypatch.setattr(pipeline, "begin_write", after_a_stop)

    reply = api.post("/memory/nodes", {"type": "note"})

    assert (reply.status_code, reply.json()["reason"]) == (403, "CONSENT_STOP_ACTIVE")
    assert not Node.objects.exists()


def test_a_stop_is_not_refused_over_a_field_of_the_clients_own(api):
    reply = api.post("/oi/consent", {"signal": "stop", "reason": "The user asked"})

    assert reply.json()["state"] == "stopped"
