from functools import partial

import pytest
from django.db import transaction

from core.jobs.models import Job
from core.jobs.worker import run_ready_jobs
from core.nlp.embeddings import MODEL
from core.search import storage
from oi_app.models.retrieval import Vector
from oi_app.retrieval.collection import NODES
from oi_app.services import indexing, interpretation
from tests.oi.asking import ask, attempt, cited, note, store

NOTES = {
    "clinic": "The physician examined the patient",
    "garage": "The mechanic repaired the car engine",
    "kitchen": "Knead the dough and let it rise",
}
MANY = {f"n{number}": f"Shipping record {number}" for number in range(100)}
HYBRID = {"retrieval": "hybrid"}


@pytest.fixture
def embedded(local_models, monkeypatch):
    """Every text that the model is given."""
    texts, embed = [], local_models.embed
    monkeypatch.setattr(local_models, "embed", lambda given: texts.extend(given) or embed(given))
    return texts


def test_hybrid_without_model_returns_503(api):
    store(api, **NOTES)
    response = attempt(api, "physician", **HYBRID)
    assert (response.status_code, response.json()["error"]) == (503, "MODEL_UNAVAILABLE")


def test_hybrid_matches_synonyms_but_not_unrelated_queries(api, embedded):
    assert cited(api, "doctor", **HYBRID) == []
    store(api, empty="", **NOTES)
    assert cited(api, "doctor") == []
    [citation] = ask(api, "doctor", **HYBRID)["citations"]
    assert citation["quote"] == NOTES["clinic"] and citation["why"].startswith("Similar in meaning")
    assert cited(api, "nonexistent topic xyz", **HYBRID) == []


def test_hybrid_respects_updates_erasure_validity_and_conditions(api, embedded):
    store(api, note("past", "A surgeon and a nurse", valid_to="2000-01-01"), **NOTES)
    assert cited(api, "doctor", **HYBRID) == ["clinic"]
    assert "past" in cited(api, "doctor", as_of="1999-01-01", **HYBRID)
    assert cited(api, "physician type:other", syntax="query", **HYBRID) == []
    api.post("/memory/nodes/kitchen", {"data": {"text": "Seeing a medical practitioner"}})
    api.delete("/memory/nodes/clinic")
    assert cited(api, "doctor", **HYBRID) == ["kitchen"]
    assert Vector.objects.count() == 3


def test_a_text_is_embedded_once_and_ties_break_by_id(api, account, embedded, monkeypatch):
    monkeypatch.setattr(indexing, "MAX_SYNCHRONOUS_EMBEDDINGS", 500)
    store(api, **{f"n{number:03}": NOTES["clinic"] for number in reversed(range(100))})
    before = ask(api, "doctor", limit=2, **HYBRID)
    assert [citation["node_id"] for citation in before["citations"]] == ["n000", "n001"]
    api.post("/memory/nodes/n000", {"metadata": {"seen": True}})
    storage.rebuild_index(NODES, account.pk)
    assert ask(api, "doctor", limit=2, **HYBRID) == before
    assert embedded.count(NOTES["clinic"]) == 1


def test_restored_database_uses_its_own_vectors(api, embedded):
    store(api, **NOTES)
    with transaction.atomic():
        api.post("/memory/nodes/clinic", {"data": {"text": "The yacht rounded the cape"}})
        assert cited(api, "doctor", **HYBRID) == []
        transaction.set_rollback(True)
    assert cited(api, "doctor", **HYBRID) == ["clinic"]


@pytest.fixture
def committing(django_capture_on_commit_callbacks):
    return partial(django_capture_on_commit_callbacks, execute=True)


def test_first_request_schedules_embedding_and_later_writes_are_embedded(api, embedded, committing):
    with committing():
        store(api, **MANY)
    assert cited(api, "shipping") and not Job.objects.exists()
    with committing():
        response = attempt(api, "doctor", **HYBRID)
    assert (response.status_code, response.json()["error"]) == (503, "INDEX_NOT_READY")
    assert int(response["Retry-After"]) > 0
    run_ready_jobs()
    assert Vector.objects.count() == len(MANY)
    with committing():
        api.post("/memory/nodes", note("clinic", NOTES["clinic"]))
    run_ready_jobs()
    assert Vector.objects.count() == len(MANY) + 1
    assert cited(api, "doctor", **HYBRID) == ["clinic"]


def test_answer_waits_for_embedding_or_returns_503(api, account, embedded, monkeypatch):
    store(api, **MANY, **NOTES)
    question = "Who repaired the engine?"
    with monkeypatch.context() as patch:
        patch.setattr(interpretation, "EMBEDDING_TIMEOUT_SECONDS", 0.01)
        assert attempt(api, question, answer=True).json()["error"] == "INDEX_NOT_READY"

    monkeypatch.setattr(
        indexing.time, "sleep", lambda _: list(indexing.prepare_embedding(account.pk)[1])
    )
    assert ask(api, question, answer=True)["answer"]["node_id"] == "garage"


def test_vectors_of_another_model_are_recomputed(api, account, embedded):
    store(api, **NOTES)
    before = ask(api, "doctor", **HYBRID)
    assert set(Vector.objects.values_list("model", flat=True)) == {MODEL.name}
    Vector.objects.update(model="another", codes=bytes(384))
    storage.delete_index(NODES, account.pk)

    assert ask(api, "doctor", **HYBRID) == before
    assert set(Vector.objects.values_list("model", flat=True)) == {MODEL.name}


def test_smaller_limit_returns_a_prefix_with_the_same_grounding(api, embedded):
    store(api, nurse="A surgeon and a nurse", visit="Seeing a medical practitioner", **NOTES)
    short, long = (ask(api, "doctor patient", limit=limit, **HYBRID) for limit in (1, 100))
    assert len(long["citations"]) > 2
    assert (short["citations"], short["grounding"]) == (long["citations"][:1], long["grounding"])
