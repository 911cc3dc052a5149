import pytest
from django.contrib.auth.models import Group, Permission
from django.core.files.uploadedfile import SimpleUploadedFile

from core.jobs.models import Upload
from signals_app.models import Fragment, MotifLink, Signal, Synthesis
from tests.support.forms import extract_form_data

ADMIN = "/admin/signals_app"


def form_on(page):
    """What a browser would send back if nothing were touched."""
    forms = [page.context["adminform"].form]
    for inline in page.context["inline_admin_formsets"]:
        forms += [inline.formset.management_form, *inline.formset.forms]
    fields = [field for form in forms for field in form if field.value() is not None]
    sent = {field.html_name: str(field.value()).replace("\n", "\r\n") for field in fields}
    return sent | {f.html_initial_name: f.value() for f in fields if f.field.show_hidden_initial}


def edit(client, address, **changes):
    return client.post(address, form_on(client.get(address)) | changes)


def list_link_types(archive, fragment):
    links = archive.client.get(f"/api/fragments/{fragment}").json()["links"]
    return [(link["signal_id"], link["link_type"]) for link in links]


def test_signal_is_created_once_and_updated(archive, reviewer, account):
    fields = {"account": account.pk, "label": "her singing"}
    assert edit(reviewer, f"{ADMIN}/signal/add/", **fields).status_code == 302
    again = edit(reviewer, f"{ADMIN}/signal/add/", **fields | {"label": "Her Singing"})
    assert "Another signal has this label" in again.text

    [signal] = archive.list("signals")
    reply = archive.ask(signal["id"])
    edit(reviewer, f"{ADMIN}/signal/{signal['id']}/change/", label="her songs", allow_position="")
    assert archive.list("signals")[0] == signal | {"label": "her songs", "allow_position": False}
    assert archive.stored(reply)["stale"]


def test_row_button_sets_link_type_to_complicates(archive, reviewer, cast):
    reply = archive.ask(cast.signal)
    address = f"{ADMIN}/motiflink/{MotifLink.objects.get(fragment=cast.friend).pk}/complicates/"
    assert address in reviewer.get(f"{ADMIN}/motiflink/?signal={cast.signal}").text
    assert reviewer.get(address).status_code == 405
    reviewer.post(address)
    assert list_link_types(archive, cast.friend) == [(cast.signal, "complicates")]
    assert archive.stored(reply)["stale"]


def test_fragments_are_linked_and_unlinked_in_bulk(archive, reviewer, cast):
    other = archive.signal("her nights")
    form = {"action": "link_to", "_selected_action": [cast.at_3am], "_submit": ""}
    reviewer.post(f"{ADMIN}/fragment/", form | {"signal": other, "link_type": "amplifies"})
    assert list_link_types(archive, cast.at_3am) == [
        (cast.signal, "complicates"),
        (other, "amplifies"),
    ]

    first = MotifLink.objects.get(link_type="complicates").pk
    form = {"action": "delete_selected", "_selected_action": [first], "post": "yes"}
    reviewer.post(f"{ADMIN}/motiflink/", form)
    assert list_link_types(archive, cast.at_3am) == [(other, "amplifies")]


def test_signals_are_merged(archive, reviewer, cast):
    other = archive.signal("deciding")
    address = f"{ADMIN}/signal/{cast.signal}/merge/"
    assert "into itself" in reviewer.post(address, {"into": cast.signal, "_submit": ""}).text
    reviewer.post(address, {"into": other, "_submit": ""})
    assert len(archive.ask(other)["metadata"]["sources"]) == 4


def test_publishing_leaves_private_fragments_private(archive, reviewer, cast):
    one, two, private = (
        archive.fragment("Words.", cast.signal, status=status)
        for status in ("pending", "pending", "private")
    )
    reviewer.post(f"{ADMIN}/fragment/{one}/publish/")
    reviewer.post(f"{ADMIN}/fragment/", {"action": "publish", "_selected_action": [two, private]})
    assert [str(f.pk) for f in Fragment.objects.exclude(status="published")] == [private]


def test_add_form_creates_fragment_with_link(archive, reviewer, account, cast):
    fields = {"account": account.pk, "content": "New.", "links-0-signal": cast.signal}
    assert edit(reviewer, f"{ADMIN}/fragment/add/", **fields).status_code == 302
    assert list_link_types(archive, Fragment.objects.get(content="New.").pk) == [
        (cast.signal, "expresses")
    ]


def test_unchanged_form_creates_no_version(archive, reviewer, cast):
    fragment = archive.fragment("First.\nLine.", cast.signal)
    address = f"{ADMIN}/fragment/{fragment}/change/"
    edit(reviewer, address, **{"links-0-link_type": "amplifies"})
    assert list_link_types(archive, fragment) == [(cast.signal, "amplifies")]
    edit(reviewer, address, content="Second.", **{"links-0-DELETE": "on"})
    assert list_link_types(archive, fragment) == []
    versions = archive.list(f"fragments/{fragment}/versions")
    assert [version["content"] for version in versions] == ["First.\nLine.", "Second."]
    assert "First." in reviewer.get(address).text


def test_content_is_editable_with_view_only_link_permission(archive, reviewer, cast):
    Group.objects.get().permissions.remove(Permission.objects.get(codename="change_motiflink"))
    changes = {"content": "Edited.", "links-0-link_type": "complicates"}
    edit(reviewer, f"{ADMIN}/fragment/{cast.friend}/change/", **changes)
    assert Fragment.objects.get(pk=cast.friend).content == "Edited."
    assert list_link_types(archive, cast.friend) == [(cast.signal, "amplifies")]


def test_stale_form_does_not_undo_withdrawal(api, reviewer, cast):
    address = f"{ADMIN}/fragment/{cast.friend}/change/"
    opened = form_on(reviewer.get(address))
    api.patch(f"/api/fragments/{cast.friend}", {"status": "private"})
    reviewer.post(address, opened | {"year": 1990})
    assert Fragment.objects.values_list("status", "year").get(pk=cast.friend) == ("private", 1990)


@pytest.mark.parametrize("action", ["withdraw", "delete_selected"])
def test_withdrawal_invalidates_stored_syntheses(archive, root, cast, action):
    reply = archive.ask(cast.signal)
    form = {"action": action, "_selected_action": [cast.at_3am], "post": "yes"}
    root.post(f"{ADMIN}/fragment/", form)
    assert "3am" not in str(archive.stored(reply))


def test_cross_account_link_is_rejected(other_archive, root, cast):
    theirs = {"links-0-signal": other_archive.signal("theirs")}
    assert "same account" in edit(root, f"{ADMIN}/fragment/{cast.friend}/change/", **theirs).text


def test_signal_page_generates_synthesis(api, reviewer, cast):
    address, form = f"{ADMIN}/signal/{cast.signal}/ask/", {"mode": "ask_position", "_submit": ""}
    assert "Only a reading" in reviewer.post(address, form, follow=True).text
    api.patch(f"/api/signals/{cast.signal}", {"allow_position": False})
    assert "mode" in reviewer.post(address, form).context["form"].errors
    assert Synthesis.objects.count() == 1


def preview(client, account, content, name="notes.csv"):
    form = {"account": account.pk, "file": SimpleUploadedFile(name, content), "_submit": ""}
    return client.post(f"{ADMIN}/fragment/import/", form)


def test_import_is_previewed_and_confirmed_once(reviewer, account):
    page = preview(reviewer, account, b"content,signal\nShe sang.,singing\nShe hummed.,singing")
    assert "2 fragments" in page.text
    assert "She hummed." in page.text
    assert not Fragment.objects.exists()
    form = {"upload": page.context["upload"].pk}
    for told in ("New fragments: 2", "already used"):
        assert told in reviewer.post(f"{ADMIN}/fragment/confirm/", form, follow=True).text
    assert [model.objects.count() for model in (Fragment, Signal, Upload)] == [2, 1, 0]


def test_invalid_file_lists_row_errors_and_is_deleted(reviewer, account):
    page = preview(reviewer, account, b"content,year\nOne.,1990\nTwo.,soon").text
    assert "In row 3, year" in page
    assert "must end in" in preview(reviewer, account, b"x", "notes.pdf").text
    assert not Upload.objects.exists()


def test_upload_is_deleted_on_discard_or_withdrawal(api, reviewer, account, cast):
    upload = preview(reviewer, account, b"content\nOne.").context["upload"]
    reviewer.post(f"{ADMIN}/fragment/confirm/", {"upload": upload.pk, "_discard": ""})
    assert (Upload.objects.count(), Fragment.objects.count()) == (0, 4)
    preview(reviewer, account, b"content\nOne.")
    api.delete(f"/api/fragments/{cast.friend}")
    assert not Upload.objects.exists()


def test_export_round_trips(archive, other_archive, root, account, cast, load):
    form = {"account": account.pk, "format": "xlsx", "_submit": ""}
    load(root.post(f"{ADMIN}/fragment/export/", form).getvalue(), name="a.xlsx", account="stranger")
    assert other_archive.whole() == archive.whole()


def test_suggestion_form_links_signal(archive, other_archive, reviewer):
    garden = archive.signal("her garden", definition="Planting and <i>pruning</i>.")
    theirs = other_archive.signal("pruning roses")
    fragment = archive.fragment("She pruned the roses every March.")
    address = f"{ADMIN}/fragment/{fragment}/suggest/"
    assert address in reviewer.get(f"{ADMIN}/fragment/{fragment}/change/").text
    page = reviewer.get(address).text
    assert (garden in page, theirs in page, "<i>" in page) == (True, False, False)

    for signal in (theirs, garden):
        reviewer.post(address, {"signal": signal, "link_type": "complicates"})
    assert list_link_types(archive, fragment) == [(garden, "complicates")]


def test_reviewer_sees_no_link_to_account_page(reviewer, cast):
    for record in (f"signal/{cast.signal}", f"fragment/{cast.friend}"):
        page = reviewer.get(f"{ADMIN}/{record}/change/").text
        assert (">family</div>" in page, "/admin/auth/" in page) == (True, False)


def test_save_and_continue_opens_the_new_fragment(reviewer):
    form = extract_form_data(reviewer.get(f"{ADMIN}/fragment/add/")) | {"content": "She sang."}
    page = reviewer.post(f"{ADMIN}/fragment/add/", form | {"_continue": ""}, follow=True)
    assert page.context["original"] == Fragment.objects.get()
    assert "She sang." in str(list(page.context["messages"]))


def test_single_account_is_preselected_even_if_it_is_the_login(root):
    assert extract_form_data(root.get(f"{ADMIN}/signal/add/"))["account"] == [str(root.user.pk)]


def test_reader_link_state_reports_merge(api, archive, reviewer):
    old, new = archive.signal("singing"), archive.signal("her voice")
    archive.share(old, "reader")
    api.post(f"/api/signals/{old}/merge", {"into": new})
    assert archive.list(f"signals/{old}/links")[0]["state"] == "merged"
    assert "closed by a merge" in reviewer.get(f"{ADMIN}/sharedlink/").text


def test_concurrently_deleted_link_shows_conflict(api, reviewer, cast):
    address = f"{ADMIN}/fragment/{cast.friend}/change/"
    form = extract_form_data(reviewer.get(address))
    api.patch(f"/api/fragments/{cast.friend}", {"links": []})
    assert "changed elsewhere" in reviewer.post(address, form).text
