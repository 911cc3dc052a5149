import re

import pytest
from django.contrib.auth.models import Group, Permission

from signals_app.hooks import InteractHooks
from signals_app.models import Synthesis

LIST = "/admin/signals_app/synthesis/"


def page_of(synthesis):
    return f"{LIST}{synthesis.pk}/change/"


def list_states():
    return list(Synthesis.objects.order_by("created_at").values_list("review_state", flat=True))


@pytest.fixture
def queue(caller):
    InteractHooks().seed(caller)
    return list(Synthesis.objects.order_by("created_at"))


def test_review_page_highlights_finding_and_lists_cited_fragments(reviewer, queue):
    page = reviewer.get(f"{LIST}queue/", follow=True).text
    assert re.search(r'<mark data-faults="causal">because', page)
    assert page.count('id="fragment-') == 4


def test_decision_is_recorded_and_redirects_to_next_synthesis(reviewer, queue):
    for position, decision in enumerate(["approve", "reject", "regenerate"]):
        reply = reviewer.post(page_of(queue[position]), {"decision": decision, "note": "Why."})
        assert reply.url == page_of(queue[position + 1])
    assert list_states() == ["approved", "rejected", "rejected", "unreviewed", "unreviewed"]
    assert re.search(
        r"Rejected by reviewer, .* UTC. Note: Why.", reviewer.get(page_of(queue[1])).text
    )

    last = reviewer.post(page_of(queue[3]), {"decision": "approve"}, follow=True)
    assert "Nothing is waiting" in last.text


def test_review_queue_wraps_around(reviewer, queue):
    assert reviewer.post(page_of(queue[3]), {"decision": "approve"}).url == page_of(queue[0])


def test_failed_decision_shows_error_and_keeps_note(reviewer, root, queue):
    assert "Say why" in reviewer.post(page_of(queue[0]), {"decision": "reject", "note": " "}).text
    too_long = reviewer.post(page_of(queue[0]), {"decision": "reject", "note": "word " * 1200})
    assert "word " * 1199 in too_long.text
    assert list_states()[0] == "unreviewed"

    root.post(page_of(queue[0]), {"decision": "reject", "note": "No."})
    assert (
        "Undo the rejection first" in reviewer.post(page_of(queue[0]), {"decision": "approve"}).text
    )
    assert list_states()[0] == "rejected"


def test_bulk_rejection_asks_for_a_note_and_bulk_approval_reports_refusals(reviewer, queue):
    form = {"action": "reject", "_selected_action": [queue[0].pk, queue[1].pk]}
    assert f'value="{queue[1].pk}"' in reviewer.post(LIST, form | {"index": 0}).text
    assert set(list_states()) == {"unreviewed"}
    reviewer.post(LIST, form | {"_submit": "", "note": "Invented."})

    form = {"action": "approve", "_selected_action": [s.pk for s in queue[1:]]}
    page = reviewer.post(LIST, form, follow=True).text
    assert "Approved: 2." in page
    assert "1 refused" in page
    assert list_states() == ["rejected", "rejected", "approved", "approved"]


def test_oversized_selection_changes_nothing(reviewer, queue, monkeypatch):
    monkeypatch.setattr("signals_app.admin.syntheses.MAX_REGENERATION_COUNT", 3)
    form = {"action": "regenerate", "_selected_action": [s.pk for s in queue]}
    assert "at most 3" in reviewer.post(LIST, form, follow=True).text
    assert set(list_states()) == {"unreviewed"}


def test_view_only_staff_cannot_submit_decision(reviewer, queue):
    Group.objects.get().permissions.set(Permission.objects.filter(codename="view_synthesis"))
    assert "Approve" not in reviewer.get(page_of(queue[0])).text
    assert reviewer.post(page_of(queue[0]), {"decision": "approve"}).status_code == 403


def test_cited_fragments_are_shown_as_they_were_until_withdrawn(api, archive, reviewer, cast):
    archive.ask(cast.signal)
    address = page_of(Synthesis.objects.get())
    api.patch(f"/api/fragments/{cast.at_3am}", {"content": "I found her up at dawn."})
    cited = reviewer.get(address).text.partition("Cited fragments")[2]
    assert ("3am" in cited, "dawn" in cited) == (True, False)

    api.delete(f"/api/fragments/{cast.at_3am}")
    page = reviewer.get(address).text
    assert ("3am" in page, "was withdrawn" in page) == (False, True)


def test_dashboard_counts_pending_reviews(archive, other_archive, reviewer, queue):
    for each in (archive, other_archive):
        each.fragment("New.", status="pending")
    waiting = {item.label: item for item in reviewer.get("/admin/").context["attention"]}
    for label, count in (("flagged syntheses", 4), ("pending fragments", 1)):
        assert waiting[label].count == count
        assert reviewer.get(waiting[label].url).context["cl"].result_count == count


def test_reviewer_excludes_fragment_and_includes_it_again(archive, reviewer, cast):
    before = archive.ask(cast.signal)
    url = page_of(Synthesis.objects.get())
    page = reviewer.post(url, {"exclude": cast.friend}, follow=True).text
    assert f'name="include" value="{cast.friend}"' in page
    assert "the opposite" not in str(archive.ask(cast.signal))
    reviewer.post(url, {"include": cast.friend})
    assert archive.ask(cast.signal) == before
