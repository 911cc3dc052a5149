"""Invariants of all of Interact's admin pages."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.accounts import ensure_account
from signals_app.models import Fragment, FragmentVersion, MotifLink, SharedLink, Signal, Synthesis

ADMIN = "/admin/signals_app"
LISTED = (Signal, Fragment, MotifLink, Synthesis, SharedLink)
LISTS = [f"{ADMIN}/{model._meta.model_name}/" for model in LISTED]
MARKUP = "<script>x</script>"


def fill(archive, text):
    """One record of each kind, with `text` wherever a user's text can go."""
    signal = archive.signal(text, subject=text, definition=text)
    people = {"contributor_name": text, "contributor_relation": text}
    link = {"signal_id": signal, "rationale": text}
    fragment = archive.fragment(f"Once, {text}.", link, **people)
    archive.client.patch(f"/api/fragments/{fragment}", {"content": f"She said {text} at night."})
    archive.ask(signal, query=text)
    archive.fragment(text, link, status="pending", **people)
    return signal, fragment, [archive.share(signal, r, label=text) for r in SharedLink.Role.values]


def list_record_urls():
    return [
        f"{ADMIN}/{model._meta.model_name}/{record.pk}/{page}/"
        for model, pages in {
            Signal: ["change", "ask", "merge", "delete"],
            Fragment: ["change", "delete"],
            FragmentVersion: ["change"],
            MotifLink: ["change", "delete"],
            Synthesis: ["change"],
            SharedLink: ["change"],
        }.items()
        for record in model.objects.all()
        for page in pages
    ]


def test_html_is_escaped(archive, root, account):
    signal, fragment, (reader, contributor) = fill(archive, MARKUP)
    review = f"{ADMIN}/synthesis/{Synthesis.objects.get().pk}/change/"
    Synthesis.objects.update(needs_review=True)
    file = SimpleUploadedFile("a.csv", f"content,signal\n{MARKUP},{MARKUP}".encode())
    addresses = [*LISTS, *list_record_urls(), *(f"{each}?signal={signal}" for each in LISTS[1:])]
    addresses += [reader, f"{reader}?mode=ask_position", f"{reader}/fragments/{fragment}"]
    pages = [
        root.post(review, {"decision": "approve", "note": MARKUP}, follow=True),
        root.post(
            f"{ADMIN}/fragment/import/", {"account": account.pk, "file": file, "_submit": ""}
        ),
        *(root.get(address, follow=True) for address in [*addresses, contributor]),
    ]
    assert {page.status_code for page in pages} == {200}
    pages += [root.post(url, {"content": MARKUP, "year": "x"}) for url in (contributor, reader)]
    assert [page.request["PATH_INFO"] for page in pages if MARKUP in page.text] == []


def test_staff_cannot_access_unassigned_account(other_archive, reviewer):
    signal, fragment, _ = fill(other_archive, "secret")
    before = other_archive.whole()
    search = "app_label=signals_app&model_name=motiflink&field_name=signal"
    addresses = [*LISTS, *list_record_urls(), *(f"{each}?signal={signal}" for each in LISTS[1:])]
    addresses += [f"/admin/autocomplete/?{search}", f"{ADMIN}/fragment/add/", "/admin/"]
    addresses += [f"{ADMIN}/fragment/{page}/" for page in ("import", "export")]
    pages = [reviewer.get(address, follow=True).text for address in addresses]
    assert [page for page in pages if "secret" in page or "stranger" in page] == []

    pending = Fragment.objects.get(status="pending").pk
    stranger = {"account": ensure_account("stranger").pk, "_submit": ""}
    reviewer.post(f"{ADMIN}/fragment/{pending}/publish/")
    reviewer.post(f"{ADMIN}/motiflink/{MotifLink.objects.first().pk}/complicates/")
    reviewer.post(f"{ADMIN}/fragment/", {"action": "withdraw", "_selected_action": [fragment]})
    reviewer.post(f"{ADMIN}/sharedlink/add/", {"signal": signal, "role": "reader", "days": 1})
    export = reviewer.post(f"{ADMIN}/fragment/export/", stranger | {"format": "csv"})
    assert "account" in export.context["form"].errors
    assert (other_archive.whole(), SharedLink.objects.count()) == (before, 2)


def test_reviewer_lacks_delete_permission(reviewer, cast):
    for record in (f"signal/{cast.signal}", f"fragment/{cast.friend}"):
        assert reviewer.post(f"{ADMIN}/{record}/delete/", {"post": "yes"}).status_code == 403


def test_changelist_query_count_is_constant(archive, reviewer):
    def queries(address):
        with CaptureQueriesContext(connection) as made:
            assert reviewer.get(address).status_code == 200
        return len(made)

    fill(archive, "first")
    Synthesis.objects.update(reviewer=reviewer.user, reviewed_at="2020-01-01T00:00Z")
    few = [queries(address) for address in LISTS]
    for number in range(3):
        fill(archive, f"more {number}")
    Synthesis.objects.update(reviewer=reviewer.user, reviewed_at="2020-01-01T00:00Z")
    assert [queries(address) for address in LISTS] == few


def test_signal_search_tolerates_typo(reviewer, archive, cast):
    archive.signal("her singing")
    [found] = reviewer.get(LISTS[0], {"q": "decidde"}).context["cl"].result_list
    assert str(found.pk) == cast.signal


@pytest.mark.parametrize("query", ["signal=nonsense", "signal=%00", "q=%00", "o=99", "p=99"])
def test_malformed_url_causes_no_server_error(reviewer, cast, query):
    assert {reviewer.get(f"{each}?{query}", follow=True).status_code for each in LISTS} == {200}


def test_link_search_matches_fragment_content(reviewer, cast):
    [found] = reviewer.get(f"{ADMIN}/motiflink/", {"q": "3am spouse"}).context["cl"].result_list
    assert str(found.fragment_id) == cast.at_3am
