"""Imports publish nothing withheld, lose nothing silently, and are atomic."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.db import connection

from tests.interact.test_admin_curating import ADMIN, preview
from tests.interact.test_import import build_workbook
from tests.interact.test_sources import INTERVIEW, SENSITIVE_TEXT
from tests.support.forms import extract_form_data

SHEET = f'content,contributor_name\n"{SENSITIVE_TEXT}",Ann Le\nShe sang in the car.,Tom\n'
EXTENDED_INTERVIEW = INTERVIEW + "\nMr. PRICE. What else?\n\nMrs. LEE. She had a second family.\n"


def list_contents(archive, **query):
    return sorted(each["content"] for each in archive.list("fragments", limit=500, **query))


def get_fragment_url(archive, text):
    [fragment] = [each for each in archive.list("fragments") if text in each["content"]]
    return f"/api/fragments/{fragment['id']}"


def post_source(api, content=INTERVIEW, name="lee.txt", **fields):
    return api.post("/api/sources", {"name": name, "content": content, **fields})


def set_role(api, source_id, role):
    speakers = [{"label": "Mrs. LEE", "role": role}]
    assert api.patch(f"/api/sources/{source_id}", {"speakers": speakers}).status_code == 200


@pytest.fixture
def source_id(api):
    return post_source(api, interviewer="Price").json()["id"]


@pytest.mark.parametrize("action", ["private", "pending", "edit", "anonymize", "delete"])
@pytest.mark.parametrize("correction", [("Ann Le", "Ann Lee"), ("Ann Le", ""), (", and", " AND")])
def test_corrected_row_is_not_republished(api, archive, load, action, correction):
    load(SHEET)
    url = get_fragment_url(archive, "church")
    edits = {"edit": {"content": "She borrowed."}, "anonymize": {"contributor_name": "Anonymous"}}
    if action == "delete":
        api.delete(url)
    else:
        api.patch(url, edits.get(action, {"status": action}))
    expected = list_contents(archive, status="published")
    assert "row 2" in load(SHEET.replace(*correction))
    assert list_contents(archive, status="published") == expected
    assert "Added 0 fragments" in load(SHEET.replace(*correction))


def test_reworded_withdrawn_row_is_private_and_new_row_is_published(api, archive, load):
    load(SHEET)
    api.patch(get_fragment_url(archive, "church"), {"status": "private"})
    load(SHEET.replace("money", "coins").replace("Le\n", "Lee\n") + "She knew the street.,Bo\n")
    expected = ["She knew the street.", "She sang in the car."]
    assert list_contents(archive, status="published") == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "content,Happy for it to go in the book?\nOne.,Yes\nTwo.,No\nThree.,Ask me\n"),
        ("a.csv", "content,,year\nOne.,Yes,1990\nTwo.,No,1991\n"),
        ("a.csv", "content,Q7\nOne.,1\nTwo.,0\n"),
        ("a.jsonl", '{"content": "One.", "agreed": false}'),
    ],
)
def test_unmapped_yes_no_column_stops_import(archive, load, name, content):
    with pytest.raises(CommandError, match="must not be published"):
        load(content, name=name)
    assert list_contents(archive) == []


def test_admin_imports_only_a_previewed_mapping(archive, reviewer, account):
    page = preview(reviewer, account, b"Memory,Agreed\nOne.,Yes\nTwo.,No\n")
    assert ">Import</button>" not in page.text
    for mapping in ({"column_0": "content"}, {"column_1": "ignore"}, {"column_1": "may_publish"}):
        page = reviewer.post(f"{ADMIN}/fragment/confirm/", extract_form_data(page) | mapping)
        assert list_contents(archive) == []
    reviewer.post(f"{ADMIN}/fragment/confirm/", extract_form_data(page))
    assert list_contents(archive, status="published") == ["One."]


@pytest.mark.parametrize("title_rows", [[], [["Memories"]], [["Memories", "2020"], []]])
@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_unheaded_cell_does_not_move_header(archive, reviewer, account, name, title_rows):
    rows = [["Memory", "Who", "Where", ""], *([f"Row {n}.", "Ann", "Hull", ""] for n in range(6))]
    rows[4][3] = "check this"
    rows = title_rows + rows
    content = build_workbook(rows) if name == "a.xlsx" else "\n".join(map(",".join, rows)).encode()
    page = preview(reviewer, account, content, name)
    page = reviewer.post(
        f"{ADMIN}/fragment/confirm/", extract_form_data(page) | {"column_0": "content"}
    )
    assert f"under no heading (rows: 1), starting with row {5 + len(title_rows)}" in page.text
    assert ("above the header" in page.text) == bool(title_rows)
    reviewer.post(f"{ADMIN}/fragment/confirm/", extract_form_data(page))
    assert list_contents(archive) == [f"Row {n}." for n in range(6)]


def test_sheet_with_other_headings_is_reported_and_mappable(archive, reviewer, account):
    content = build_workbook([["content"], ["One."]], [["Story", "Teller"], ["Two.", "Tom"]])
    page = preview(reviewer, account, content, "a.xlsx")
    assert "(rows: 2), which has no `content` column" in page.text
    page = reviewer.post(
        f"{ADMIN}/fragment/confirm/", extract_form_data(page) | {"column_1": "content"}
    )
    reviewer.post(f"{ADMIN}/fragment/confirm/", extract_form_data(page))
    assert list_contents(archive) == ["One.", "Two."]


@pytest.mark.parametrize("name", ["lee.txt", "lee v2.txt"])
def test_admin_reupload_keeps_speakers_and_privacy(
    api, archive, reviewer, account, source_id, name
):
    api.patch(f"/api/sources/{source_id}", {"speakers": [{"label": "Lee", "name": "Anonymous"}]})
    for fragment in archive.list("fragments"):
        api.patch(f"/api/fragments/{fragment['id']}", {"status": "private"})
    file = SimpleUploadedFile(name, EXTENDED_INTERVIEW.encode())
    form = {"account": account.pk, "file": file, "_submit": ""}
    page = reviewer.post(f"{ADMIN}/source/import/", form)
    reviewer.post(f"{ADMIN}/source/confirm/", extract_form_data(page))
    actual = [(each["contributor_name"], each["status"]) for each in archive.list("fragments")]
    assert actual == [("Anonymous", "private")] * 5


def test_admin_previews_again_when_name_selects_another_source(api, archive, reviewer, account):
    post_source(api, "Q: Did she sing?\nAnn: Yes.", interviewer="Q", status="private")
    file = SimpleUploadedFile("v2.txt", b"Q: Did she sing?\nAnn: Yes.\nQ: Where?\nAnn: In jail.")
    form = {"account": account.pk, "file": file, "_submit": ""}
    page = reviewer.post(f"{ADMIN}/source/import/", form)
    page = reviewer.post(f"{ADMIN}/source/confirm/", extract_form_data(page) | {"title": "lee.txt"})
    assert list_contents(archive) == ["Yes."]
    reviewer.post(f"{ADMIN}/source/confirm/", extract_form_data(page))
    assert (
        list_contents(archive) == list_contents(archive, status="private") == ["In jail.", "Yes."]
    )


def test_relabelled_speakers_keep_role_and_name(api, archive, source_id):
    api.patch(f"/api/sources/{source_id}", {"speakers": [{"label": "Lee", "name": "Anonymous"}]})
    post_source(api, INTERVIEW.replace("Mr. PRICE", "Mr. PRYCE").replace("Mrs. LEE", "Mrs. LEIGH"))
    assert [each["contributor_name"] for each in archive.list("fragments")] == ["Anonymous"] * 4


@pytest.mark.parametrize("role", ["interviewer", "left_out"])
def test_role_round_trip_restores_fragments(api, archive, source_id, role):
    url = get_fragment_url(archive, "In the car")
    link = {"signal_id": archive.signal("singing"), "rationale": "Her own words."}
    api.patch(url, {"links": [link], "year": 1962, "content": "In the car mostly."})
    api.patch(get_fragment_url(archive, "church"), {"status": "pending"})
    expected = archive.list("fragments"), api.get(f"{url}/versions").json()
    set_role(api, source_id, role)
    assert list_contents(archive, status="published") == []
    assert post_source(api).status_code == 200
    set_role(api, source_id, "narrator")
    assert (archive.list("fragments"), api.get(f"{url}/versions").json()) == expected


def test_restored_fragment_follows_merge_deletion_and_correction(api, archive, source_id):
    merged, deleted, target = map(archive.signal, ["singing", "cars", "music"])
    url = get_fragment_url(archive, "In the car")
    api.patch(url, {"links": [{"signal_id": merged}, {"signal_id": deleted}]})
    set_role(api, source_id, "interviewer")
    api.post(f"/api/signals/{merged}/merge", {"into": target})
    api.delete(f"/api/signals/{deleted}")
    post_source(api, INTERVIEW.replace("the car", "the van"))
    set_role(api, source_id, "narrator")
    fragment = api.get(url).json()
    assert [link["signal_id"] for link in fragment["links"]] == [target]
    assert fragment["content"].startswith("In the van")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Mother sang to us every night.", "The farm was sold in the spring."),
        (
            "Q: Where were you born, and when?\nAnn: In Leeds, in 1950.\nQ: And then?\nAnn: Work.",
            "Q: Where were you born, and when?\nTom: In Leeds, in 1948.\nQ: And then?\nTom: War.",
        ),
        (INTERVIEW, INTERVIEW[:75]),
    ],
)
def test_different_file_of_same_name_requires_replace(api, archive, first, second):
    post_source(api, first)
    expected = list_contents(archive)
    assert post_source(api, second).json()["error"] == "SOURCE_DIFFERS"
    assert list_contents(archive) == expected
    assert post_source(api, second, replace=True).status_code == 200


def test_corrected_file_under_new_name_is_not_duplicated(archive, run, tmp_path, source_id):
    path = tmp_path / "lee final.txt"
    path.write_text(EXTENDED_INTERVIEW.replace("money", "coins").replace("car", "van"))
    with pytest.raises(CommandError, match=r"“lee\.txt” has mostly the same.*--keep-both"):
        run("import_sources", path)
    assert "added 1 fragment, published; 2 changed" in run("import_sources", path, "--replace")
    run("import_sources", path, "--keep-both", "--name=Copy")
    assert [each["name"] for each in archive.list("sources")] == ["Copy", "lee.txt"]


LARGE_SHEET = SHEET.replace("name\n", "name,signal\n") + "".join(
    f"Row {n}.,Ann,voice\n" for n in range(1100)
)


def count_rows(table):
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT COUNT(*) FROM signals_app_{table}")
        return cursor.fetchone()[0]


def test_large_import_is_rolled_back_when_publishing_fails(account, load):
    def fail_on_links(execute, sql, *args):
        if sql.startswith('INSERT INTO "signals_app_motiflink"'):
            raise RuntimeError("Injected failure")
        return execute(sql, *args)

    with connection.execute_wrapper(fail_on_links), pytest.raises(RuntimeError, match="Injected"):
        load(LARGE_SHEET)
    assert list(map(count_rows, ["fragment", "signal", "motiflink"])) == [0, 0, 0]


def test_large_import_respects_writes_made_while_staging(archive, load, monkeypatch):
    monkeypatch.setattr("signals_app.management.commands.import_fragments.index_now", id)
    pending_writes = [True]

    def write_during_staging(execute, sql, *args):
        if sql.startswith("CREATE TEMP") and pending_writes and pending_writes.pop():
            archive.fragment("Row 7.", archive.signal("voice"), contributor_name="Ann")
            archive.fragment(SENSITIVE_TEXT, contributor_name="Ann Lee", status="private")
        return execute(sql, *args)

    with connection.execute_wrapper(write_during_staging):
        load(LARGE_SHEET)
    assert pending_writes == []
    assert list(map(count_rows, ["fragment", "signal", "motiflink"])) == [1103, 1, 1100]
    assert SENSITIVE_TEXT not in list_contents(archive, status="published", contributor="Ann Le")


def test_second_table_with_reordered_columns_is_refused(load):
    with pytest.raises(CommandError, match="row 4, a table with other columns"):
        load(SHEET + "contributor_name,content\nBo,She dug.\n")


def test_excerpt_under_new_name_does_not_truncate_source(api, archive):
    post_source(
        api, f"{SENSITIVE_TEXT}\n\n" + "We spent every summer at the farm by the river. " * 5
    )
    expected = list_contents(archive)
    assert (
        post_source(api, SENSITIVE_TEXT, "excerpt.txt", replace=True).json()["error"]
        == "SOURCE_DIFFERS"
    )
    assert list_contents(archive) == expected


@pytest.mark.parametrize(
    "correction", [("money", "coins"), ("church", "chruch"), ("She ", "Mother once ")]
)
def test_reworded_deleted_row_is_private_with_note(api, archive, load, correction):
    load(SHEET)
    api.delete(get_fragment_url(archive, "church"))
    reworded = SENSITIVE_TEXT.replace(*correction)
    output = load(
        SHEET.replace(SENSITIVE_TEXT, reworded) + "She walked to the church on Sundays.,Bo\n"
    )
    assert "row 2 is private" in output
    assert list_contents(archive, status="private") == [reworded]
    assert len(list_contents(archive, status="published")) == 2


def test_reworded_deleted_passage_is_private_in_another_source(api, archive):
    api.delete(f"/api/fragments/{archive.fragment(SENSITIVE_TEXT)}")
    post_source(api, SENSITIVE_TEXT.replace("money", "coins"))
    assert [each["status"] for each in archive.list("fragments")] == ["private"]


TOPIC_SHEET = "content,signal\nShe sang.,Singing\n"


def test_label_without_subject_selects_existing_signal(api, archive, load):
    signal_id = archive.signal("singing", subject="Ruth")
    load(TOPIC_SHEET)
    assert [(s["id"], s["fragment_count"]) for s in archive.list("signals")] == [(signal_id, 1)]
    api.delete(f"/api/signals/{signal_id}")
    assert "since it was deleted" in load(TOPIC_SHEET)


def test_label_of_several_subjects_is_refused(archive, load):
    for subject in ("Ruth", "Tom"):
        archive.signal("singing", subject=subject)
    with pytest.raises(CommandError, match=r"row 2.*'Ruth' or 'Tom'"):
        load(TOPIC_SHEET)
    assert list_contents(archive) == []
