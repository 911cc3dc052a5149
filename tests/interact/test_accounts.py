import pytest

from signals_app.hooks import InteractHooks
from signals_app.services.examples import derive_example_signal_id


@pytest.mark.parametrize("whose", ["another account's", "malformed"])
def test_an_id_that_is_not_this_accounts_is_not_found(archive, other_archive, cast, whose):
    ids = cast.signal, cast.friend, archive.ask(cast.signal)["metadata"]["synthesis_id"]
    signal, fragment, synthesis = ids if whose == "another account's" else ["nonsense"] * 3
    own, client = other_archive.signal("own"), other_archive.client
    before = archive.whole(), other_archive.whole()
    replies = [
        *(
            send(path, {})
            for path in (f"/api/signals/{signal}", f"/api/fragments/{fragment}")
            for send in (client.get, client.patch, client.delete)
        ),
        client.get(f"/api/fragments/{fragment}/versions"),
        client.get(f"/api/fragments/{fragment}/suggestions"),
        client.get(f"/api/fragments?signal_id={signal}"),
        client.get(f"/api/syntheses/{synthesis}"),
        client.post(f"/api/signals/{signal}/merge", {"into": own}),
        client.post(f"/api/signals/{own}/merge", {"into": signal}),
        client.post("/api/fragments", {"content": "x", "links": [{"signal_id": signal}]}),
        client.post("/api/interact", {"signal_id": signal, "mode": "ask_score"}),
    ]
    assert [reply.status_code for reply in replies] == [404] * len(replies)
    assert (archive.whole(), other_archive.whole()) == before
    assert other_archive.list("syntheses") == other_archive.list("signals/emerging") == []


def test_a_read_key_may_ask_but_not_write(client_for, cast):
    reader = client_for("family", ["read"])
    asked = reader.post("/api/interact", {"signal_id": cast.signal, "mode": "ask_score"})
    assert asked.status_code == reader.post("/api/interact/lint", {"text": "x"}).status_code == 200
    assert reader.delete(f"/api/fragments/{cast.friend}").status_code == 403


def test_seeding_gives_the_example_and_four_faults_once(archive, caller):
    for _ in range(2):
        InteractHooks().seed(caller)
    queue = archive.list("syntheses", needs_review="true")
    assert [synthesis["is_example"] for synthesis in queue] == [True] * 4
    found = {f["category"] for s in queue for f in s["metadata"]["lint_findings"]}
    assert found == {"causal", "arc", "romanticizing", "averaging"}
    metadata = archive.ask(str(derive_example_signal_id("family")))["metadata"]
    assert (len(metadata["sources"]), metadata["contradiction_detected"]) == (4, True)


def test_seeding_leaves_a_real_signal_of_the_same_name_alone(archive, caller):
    archive.signal("How she decided")
    InteractHooks().seed(caller)
    assert archive.list("fragments") == []


def test_an_accounts_export_imports(archive, other_archive, account, cast, run, tmp_path):
    InteractHooks().export_account(account, tmp_path)
    run("import_fragments", tmp_path / "fragments.jsonl", account="stranger")
    assert other_archive.whole() == archive.whole()


def test_a_key_that_cannot_write_sees_only_what_is_published(client_for, archive, cast):
    reader = client_for("family", ["read"])
    private = archive.fragment("Hers.", cast.signal, status="private")
    assert {f["id"] for f in reader.get("/api/fragments").json()["results"]} == set(cast.ids)
    for path in ("", "/versions", "/suggestions"):
        assert reader.get(f"/api/fragments/{private}{path}").status_code == 404
        assert archive.client.get(f"/api/fragments/{private}{path}").status_code == 200


def test_erasing_an_account_spares_the_others(archive, other_archive, account, cast):
    archive.ask(cast.signal)
    other_archive.fragment("Theirs.", other_archive.signal("theirs"))
    theirs = other_archive.whole()
    InteractHooks().erase_account(account)
    assert (archive.whole(), archive.list("syntheses")) == (({}, []), [])
    assert other_archive.whole() == theirs
