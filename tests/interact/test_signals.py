from datetime import timedelta

import pytest
from django.utils import timezone

from signals_app.models import MotifLink


def test_signal_is_created_changed_and_deleted(api):
    made = api.post("/api/signals", {"label": "her laugh"}).json()
    assert (made["status"], made["allow_position"], made["subject"]) == ("active", True, "")
    path = f"/api/signals/{made['id']}"
    changed = api.patch(path, {"definition": "Loud.", "allow_position": False}).json()
    assert changed == made | {"definition": "Loud.", "allow_position": False}
    assert api.put(path, {"label": "Her laugh"}).json() == changed | {"label": "Her laugh"}
    assert api.delete(path).status_code == 204
    assert api.get(path).status_code == 404


@pytest.mark.parametrize(
    ("first", "second"),
    [("Her Laugh", "her  laugh"), ("Её смех", "её СМЕХ"), ("é", "E\u0301"), ("Jo’s", "jo's.")],
)
def test_label_is_unique_for_its_subject_whatever_its_case(
    api, archive, other_archive, first, second
):
    archive.signal(first, subject="Ruth")
    reply = api.post("/api/signals", {"label": second, "subject": "ruth"})
    assert (reply.status_code, list(reply.json()["fields"])) == (400, ["label"])
    archive.signal(second, subject="Tom")
    other_archive.signal(second, subject="Ruth")


def test_deleting_a_signal_keeps_its_fragments(api, archive, cast):
    archive.ask(cast.signal)
    api.delete(f"/api/signals/{cast.signal}")
    assert [fragment["links"] for fragment in archive.list("fragments")] == [[]] * 4
    assert archive.list("syntheses") == []


LABELS = ["how she decided", "how she cooked", "her laugh", "как она решала", "彼女の決断の仕方"]
LABELS += ["café mornings", "उसकी हँसी", "كيف كانت تقرر", "어머니의 웃음소리"]


@pytest.mark.parametrize(
    ("query", "label"),
    [
        ("how she decidde", "how she decided"),
        ("hwo she desided", "how she decided"),
        ("howshedecided", "how she decided"),
        ("DECID", "how she decided"),
        ("monrin", "café mornings"),
        ("lauhg", "her laugh"),
        ("thundrous", "her laugh"),
        ("РИШАЛА", "как она решала"),
        ("決断", "彼女の決断の仕方"),
        ("彼女の決段の仕方", "彼女の決断の仕方"),
        ("cafe", "café mornings"),
        ("हंसी", "उसकी हँसी"),
        ("تقرير", "كيف كانت تقرر"),
        ("웃움소리", "어머니의 웃음소리"),
    ],
)
def test_search_tolerates_typos_in_any_script(archive, query, label):
    for each in LABELS:
        archive.signal(each, definition="A thunderous sound." if each == "her laugh" else "")
    assert [signal["label"] for signal in archive.list("signals", q=query)] == [label]


@pytest.mark.parametrize("query", ["submarine", "%", "she gardened"])
def test_search_excludes_dissimilar_signals(archive, cast, query):
    assert archive.list("signals", q=query) == []


def test_merge_counts_a_shared_fragment_once(api, archive, cast):
    twin = archive.signal("her decisions", allow_position=False)
    dissent = {"signal_id": twin, "legibility_effect": "fragments", "rationale": "It differs."}
    agreed = {"signal_id": cast.signal, "legibility_effect": "clarifies"}
    shared = archive.fragment("She never dithered.", dissent, agreed)
    only_there = archive.fragment("She tossed a coin.", twin)

    target = api.post(f"/api/signals/{twin}/merge", {"into": cast.signal}).json()

    assert (target["fragment_count"], target["allow_position"]) == (6, False)
    source = api.get(f"/api/signals/{twin}").json()
    assert (source["status"], source["merged_into"]) == ("merged", cast.signal)
    kept = dissent | {"signal_id": cast.signal, "link_type": "expresses"}
    assert api.get(f"/api/fragments/{shared}").json()["links"] == [kept]
    metadata = archive.ask(twin)["metadata"]
    assert metadata["link_stats"]["expresses"] == 4
    assert only_there in metadata["sources"]


def test_merges_are_acyclic_and_old_ids_resolve(api, archive):
    a, b, c = (archive.signal(label) for label in "abc")
    api.post(f"/api/signals/{a}/merge", {"into": b})
    api.post(f"/api/signals/{b}/merge", {"into": c})
    assert api.post(f"/api/signals/{c}/merge", {"into": a}).status_code == 400
    fragment = archive.fragment("Late.", a)
    assert api.get(f"/api/fragments/{fragment}").json()["links"][0]["signal_id"] == c


def test_emerging_ranks_recent_published_expressions(api, archive, cast):
    newer, old = archive.signal("newer"), archive.signal("old")
    for number in range(3):
        archive.fragment(f"Long ago {number}.", old)
    MotifLink.objects.filter(signal=old).update(created_at=timezone.now() - timedelta(days=91))
    archive.fragment("Short.", newer, archive.signal("retired", status="deprecated"))
    archive.fragment("x" * 500, newer)
    archive.fragment("Secret.", cast.signal, status="private")

    first, second = archive.list("signals/emerging", per_signal=1)

    assert [(row["signal_id"], row["expresses_count"]) for row in (first, second)] == [
        (newer, 2),
        (cast.signal, 2),
    ]
    assert [f["snippet"] for f in first["recent_fragments"]] == ["x" * 239 + "…"]
    assert [f["id"] for f in second["recent_fragments"]] == [cast.with_kids]
    assert [r["label"] for r in archive.list("signals/emerging", since_days=99, limit=1)] == ["old"]
    assert api.get("/api/signals/emerging?limit=0").status_code == 400
