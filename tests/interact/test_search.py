from importlib import import_module

import numpy as np
import pytest
from django.apps import apps
from django.db import transaction

from core.accounts import Caller
from core.nlp.embeddings import MODEL
from core.purging import purge_erased_text
from core.search import storage
from core.search.segments import hash_term
from core.search.vectors import get_vectors, load_vectors
from signals_app.models import Fragment, SearchEntry
from signals_app.services.indexing import FRAGMENTS, update_index
from signals_app.services.search import load_published_vectors, retrieve_candidates


@pytest.fixture
def populated_archive(archive):
    signal = archive.signal("her voice")
    archive.fragment("She sang in the car.", signal, contributor_name="Ann Lee", year=1962)
    archive.fragment("She grew dahlias by the shed.", contributor_name="Zoë Lee", year=1970)
    archive.fragment("Yes, always.", contributor_name="Ann", prompt="Did she grow dahlias?")
    return archive


def search_contents(archive, **query):
    return [fragment["content"] for fragment in archive.list("fragments", **query)]


@pytest.mark.parametrize(
    ("query", "starts"),
    [
        ({"q": "dahlia"}, ["She grew", "Yes, alw"]),
        ({"q": "dahlia", "contributor": "ann"}, ["Yes, alw"]),
        ({"q": "submarine"}, []),
        ({"q": "in"}, ["She sang"]),
        ({"contributor": "lee"}, ["She grew", "She sang"]),
        ({"contributor": "zoe"}, ["She grew"]),
        ({"contributor": "An"}, []),
        ({"year_from": 1963}, ["She grew"]),
        ({"year_from": 1962, "year_to": 1962}, ["She sang"]),
        ({"unlinked": "true"}, ["Yes, alw", "She grew"]),
        ({"unlinked": "false", "q": "car shed"}, ["She sang"]),
    ],
    ids=str,
)
def test_filters(populated_archive, query, starts):
    assert [content[:8] for content in search_contents(populated_archive, **query)] == starts


@pytest.mark.parametrize("query", ["year_from=x", "year_from=9&year_to=8", "unlinked=perhaps"])
def test_invalid_filter_returns_400(api, query):
    assert api.get(f"/api/fragments?{query}").status_code == 400


def test_response_reports_ranking_method_and_ignored_fields(api, populated_archive):
    response = api.get("/api/fragments?q=dahlias&yaer=1962&limit=1").json()
    assert (response["ranked_by"], response["unembedded"], response["ignored"]) == (
        "wording",
        3,
        ["yaer"],
    )
    assert [f["content"] for f in api.get(response["next"]).json()["results"]] == ["Yes, always."]


def test_search_follows_edits_withdrawals_and_deletions(
    api, account, populated_archive, other_archive
):
    other_archive.fragment("He sang too.")
    (sang,) = populated_archive.list("fragments", q="sang")
    path, caller = f"/api/fragments/{sang['id']}", Caller.create_local(account, "cli")
    api.patch(path, {"content": "She hummed."})
    assert (
        search_contents(populated_archive, q="sang"),
        search_contents(populated_archive, q="humming"),
    ) == ([], ["She hummed."])
    assert len(retrieve_candidates(caller, "hummed").fragments) == 1
    api.patch(path, {"status": "private"})
    assert (
        search_contents(populated_archive, q="hummed"),
        retrieve_candidates(caller, "hummed").fragments,
    ) == (
        ["She hummed."],
        [],
    )
    api.delete(path)
    assert search_contents(populated_archive, q="hummed") == []


def test_deleted_entries_are_recreated(populated_archive):
    before = search_contents(populated_archive, q="dahlias")
    SearchEntry.objects.all().delete()
    assert search_contents(populated_archive, q="dahlias") == before != []


def test_semantic_match_needs_no_shared_term(local_models, account, populated_archive):
    assert set(search_contents(populated_archive, q="flowers")) == {
        "She grew dahlias by the shed.",
        "Yes, always.",
    }
    assert search_contents(populated_archive, q="quarterly tax invoice") == []
    SearchEntry.objects.update(model="an earlier model")
    storage.delete_index(FRAGMENTS, account.pk)
    ids, vectors = load_published_vectors(account)
    assert vectors.shape == (len(ids), 384) == (3, 384)
    assert not SearchEntry.objects.filter(model="an earlier model").exists()


def test_selective_filter_finds_matches_beyond_initial_candidates(populated_archive, monkeypatch):
    monkeypatch.setattr("signals_app.services.search.INITIAL_CANDIDATE_COUNT", 1)
    assert search_contents(populated_archive, q="dahlia", contributor="ann") == ["Yes, always."]


def test_empty_filters_match_everything(archive):
    archive.fragment("She sang.")
    empty = dict.fromkeys(["q", "contributor", "source_id", "year_from", "year_to", "unlinked"], "")
    assert len(archive.list("fragments", **empty)) == 1


def test_purge_removes_terms_of_deleted_fragment(api, account, populated_archive):
    def has_term_on_disk():
        paths = storage.get_directory(FRAGMENTS, account.pk).iterdir()
        term_hash = hash_term("sang").to_bytes(8, "little", signed=True)
        return any(term_hash in path.read_bytes() for path in paths)

    [fragment] = populated_archive.list("fragments", q="sang")
    api.delete(f"/api/fragments/{fragment['id']}")
    assert has_term_on_disk()
    purge_erased_text()
    assert not has_term_on_disk() and len(search_contents(populated_archive, q="dahlias")) == 2


def test_restored_database_is_not_searched_by_discarded_text(api, populated_archive):
    [fragment] = populated_archive.list("fragments", q="sang")
    path = f"/api/fragments/{fragment['id']}"
    with transaction.atomic():
        api.patch(path, {"content": "She hummed."})
        assert search_contents(populated_archive, q="hummed") == ["She hummed."]
        transaction.set_rollback(True)
    api.patch(path, {"content": "She whistled."})
    assert (
        search_contents(populated_archive, q="hummed"),
        search_contents(populated_archive, q="whistled"),
    ) == ([], ["She whistled."])


def test_migration_keeps_half_precision_vectors(account, populated_archive):
    vector = np.linspace(-0.09, 0.09, 384)
    for fragment in Fragment.objects.all():
        codes = vector.astype("<f2").tobytes()
        SearchEntry.objects.create(
            account=account, fragment=fragment, model=MODEL.name, codes=codes
        )
    migration = import_module("signals_app.migrations.0007_search_entry_vectors")
    migration.convert_entries(apps, None)
    index = update_index(account)
    assert list(load_vectors(FRAGMENTS, index)) == []
    assert get_vectors(index, [0])[0] / 400 == pytest.approx(vector, abs=0.002)
