import pytest

from signals_app.models import Fragment, MotifLink
from signals_app.services.fragments import publish_fragments, set_link_type


def test_fragment_is_published_by_default_and_may_link_in_several_ways(api, archive):
    signal = archive.signal("her laugh")
    links = [{"signal_id": signal}, {"signal_id": signal, "link_type": "complicates"}]
    made = api.post("/api/fragments", {"content": "She roared.", "links": links + links}).json()
    assert made["status"] == "published"
    assert sorted(link["link_type"] for link in made["links"]) == ["complicates", "expresses"]
    assert api.get(f"/api/signals/{signal}").json()["fragment_count"] == 1


def test_signal_named_outside_the_links_is_not_silently_dropped(api, archive):
    reply = api.post("/api/fragments", {"content": "She roared.", "signal_id": archive.signal("x")})
    assert reply.status_code == 400
    assert "links" in reply.json()["fields"]["signal_id"][0]


def test_unknown_field_is_ignored(archive):
    assert archive.fragment("She roared.", tape_number=4, context="at the wake")


@pytest.mark.parametrize(
    ("fields", "at_fault"),
    [
        ({"content": " "}, "content"),
        ({"content": "x" * 10_001}, "content"),
        ({"content": "a\0b"}, "content"),
        ({"content": 5}, "content"),
        ({"year": 10**30}, "year"),
        ({"kind": "rumour"}, "kind"),
        ({"status": ""}, "status"),
        ({"staus": "private"}, "staus"),
        ({"Status": "private"}, "Status"),
        ({"contributorName": "Ann"}, "contributorName"),
        ({"links": [{"signal_id": "x", "linkType": "complicates"}]}, "links.0.linkType"),
        ({"links": "all"}, "links"),
        ({"links": [{}]}, "links.0.signal_id"),
        ({"links": [{"signal_id": "x", "link_type": "refutes"}]}, "links.0.link_type"),
    ],
)
def test_bad_input_names_its_field_and_changes_nothing(api, archive, fields, at_fault):
    path = f"/api/fragments/{archive.fragment('Hers.')}"
    before = archive.whole()
    for reply in (api.post("/api/fragments", {"content": "x"} | fields), api.patch(path, fields)):
        assert (reply.status_code, list(reply.json()["fields"])) == (400, [at_fault])
    assert archive.whole() == before


def test_edits_keep_versions(api, archive):
    fragment = archive.fragment("First.", year=1980)
    path = f"/api/fragments/{fragment}"
    for change in ({"content": "Second."}, {"content": "Second."}, {"year": None}):
        api.patch(path, change)
    assert api.patch(path, {"status": "private"}).json()["version"] == 3
    versions = archive.list(f"fragments/{fragment}/versions")
    assert [(v["version"], v["content"], v["year"]) for v in versions] == [
        (1, "First.", 1980),
        (2, "Second.", 1980),
        (3, "Second.", None),
    ]


def test_put_without_a_status_does_not_publish(api, archive):
    fragment = archive.fragment("Hers.", status="private")
    assert api.put(f"/api/fragments/{fragment}", {"content": "Mine."}).json()["status"] == "private"


def test_replacing_links_keeps_timestamp_of_retained_link(api, archive, cast):
    linked_at = MotifLink.objects.get(fragment=cast.sibling).created_at
    other = archive.signal("her voice")
    links = [{"signal_id": cast.signal, "legibility_effect": "hardens"}, {"signal_id": other}]
    changed = api.patch(f"/api/fragments/{cast.sibling}", {"links": links}).json()
    assert [link["legibility_effect"] for link in changed["links"]] == ["hardens", None]
    assert MotifLink.objects.get(fragment=cast.sibling, signal=cast.signal).created_at == linked_at
    assert [f["id"] for f in archive.list("fragments", signal_id=other)] == [cast.sibling]


def test_marking_a_link_as_complicating_shows_the_contradiction(archive, caller):
    signal = archive.signal("her laugh")
    fragment = archive.fragment("She never laughed.", signal)
    before = archive.ask(signal)
    link = MotifLink.objects.get(fragment=fragment)
    set_link_type(caller=caller, link_id=link.pk, link_type="complicates")
    assert archive.stored(before)["stale"]
    assert archive.ask(signal)["metadata"]["contradiction_detected"]


def test_link_type_change_merges_duplicate(archive, caller):
    signal = archive.signal("her laugh")
    twin = {"signal_id": signal, "link_type": "complicates", "rationale": "Differs."}
    archive.fragment("She never laughed.", signal, twin)
    link = MotifLink.objects.get(link_type="expresses")
    set_link_type(caller=caller, link_id=link.pk, link_type="complicates")
    assert archive.list("fragments")[0]["links"] == [twin | {"legibility_effect": None}]


def test_publishing_takes_only_this_accounts_pending_fragments(
    archive, other_archive, caller, cast
):
    pending = archive.fragment("New.", cast.signal, status="pending")
    ids = [pending, archive.fragment("Hers.", status="private")]
    ids.append(other_archive.fragment("Theirs.", status="pending"))
    before = archive.ask(cast.signal)
    assert publish_fragments(caller=caller, fragment_ids=ids) == 1
    statuses = [Fragment.objects.get(pk=pk).status for pk in ids]
    assert statuses == ["published", "private", "pending"]
    assert archive.stored(before)["stale"]
