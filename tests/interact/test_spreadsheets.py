"""Forms and other programs' spreadsheets, which are read more strictly than our own exports."""

import datetime
import io
import shutil
import subprocess
import zipfile

import openpyxl
import pytest
from django.core.management import CommandError

from signals_app.formats.cells import STANDARD_COLUMNS
from signals_app.models import Removal
from tests.interact.test_admin_curating import ADMIN, preview
from tests.interact.test_import import build_workbook
from tests.support.forms import extract_form_data

FORM = """Timestamp,Name,What do you remember?,What did she cook?,May we publish this?
3/4/2024 10:11:12,Ann,She sang.,Leeks.,"Yes, of course"
3/4/2024 10:15:00,Tom,She hummed.,,
"""
MAPPED = ["Name=contributor_name", "What do you remember?=content", "content=What did she cook?"]


def list_fragments(archive, *fields):
    return [tuple(fragment[name] for name in fields) for fragment in archive.whole()[1]]


def list_signal_labels(archive):
    return [[link["signal"] for link in links] for (links,) in list_fragments(archive, "links")]


def test_forms_questions_are_mapped(archive, load):
    with pytest.raises(CommandError, match=r"'What do you remember\?'.*--column"):
        load(FORM)
    flags = [f"--column={each}" for each in MAPPED]
    with pytest.raises(CommandError, match="must not be published"):
        load(FORM, *flags)
    with pytest.raises(CommandError, match="no column headed 'Nmae'"):
        load("content\na\n", "--column=Nmae=contributor_name")
    assert "could not be read (3)" in load(FORM, *flags, "--column=May we publish this=may_publish")
    assert list_fragments(archive, "contributor_name", "prompt", "content", "status") == [
        ("Ann", "What do you remember?", "She sang.", "published"),
        ("Ann", "What did she cook?", "Leeks.", "published"),
        ("Tom", "What do you remember?", "She hummed.", "private"),
    ]


def test_form_timestamp_is_not_a_source_location(archive, load):
    sent = datetime.datetime(2024, 3, 5, 14, 14)
    load(
        build_workbook([["Timestamp", "content", "page"], [sent, "She sang.", sent]]),
        name="form.xlsx",
    )
    assert list_fragments(archive, "source") == [(None,)]


def test_column_option_is_normalized_like_heading(archive, load):
    flags = ["--column=Memory=Content", "--column=Name=contributor", "--column=year=Time"]
    load('Memory,Name,Time,signal\nShe sang.,Ann,1962,"how she sang, and why"', *flags)
    assert list_fragments(archive, "content", "contributor_name", "year") == [
        ("She sang.", "Ann", 1962)
    ]
    assert list_signal_labels(archive) == [["how she sang, and why"]]


def test_invalid_source_field_does_not_abort_import(load):
    printed = load('{"content": "She sang.", "source": {"app": "notes"}}', name="a.jsonl")
    assert ("Added 1 fragment" in printed, "`source` that could not" in printed) == (True, True)


def test_date_that_shows_only_its_year_is_that_year(archive, load):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["content", "year"])
    book.active.append(["She sang.", datetime.date(1962, 1, 1)])
    book.active["B2"].number_format = "yyyy"
    book.save(saved)
    load(saved.getvalue(), name="a.xlsx")
    assert list_fragments(archive, "year", "year_as_written") == [(1962, "")]


def test_preview_requests_column_mapping(archive, reviewer, account):
    page = preview(reviewer, account, FORM.encode("utf-16"))
    assert ("Say which column" in page.text, "--column" in page.text) == (True, False)
    form = extract_form_data(page) | {"column_1": "contributor_name", "column_2": "content"}
    page = reviewer.post(f"{ADMIN}/fragment/confirm/", form)
    assert ("must not be published" in page.text, list_fragments(archive)) == (True, [])
    chosen = extract_form_data(page) | {"column_4": "may_publish"}
    page = reviewer.post(f"{ADMIN}/fragment/confirm/", chosen | {"_preview": ""})
    assert ("2 fragments" in page.text, "utf-16" in page.text, list_fragments(archive)) == (
        True,
        True,
        [],
    )
    reviewer.post(f"{ADMIN}/fragment/confirm/", extract_form_data(page))
    assert list_fragments(archive, "contributor_name", "status") == [
        ("Ann", "published"),
        ("Tom", "private"),
    ]


def test_private_column_sets_status(archive, load):
    load("content,Private?\na,Yes\nb,\nc,no\n")
    assert list_fragments(archive, "status") == [("private",), ("published",), ("published",)]


def test_approximate_years_and_locations_round_trip(archive, other_archive, load, run, tmp_path):
    load(
        "content,year,Source,Page,Time\n"
        "a,c. 1962,Diary,pp. 12-13,\nb,1960s,Tape 1,,1:02:03\nc,3/4/1971,,1.207,\nd,?,,,\n"
    )
    locations = [
        s and (s["name"], s["page"], s["start_seconds"])
        for (s,) in list_fragments(archive, "source")
    ]
    assert locations == [
        ("Diary", 12, None),
        ("Tape 1", None, 3723),
        ("fragments.csv", 1207, None),
        None,
    ]
    years = [(1962, "c. 1962"), (1960, "1960s"), (1971, "3/4/1971"), (None, "")]
    assert list_fragments(archive, "year", "year_as_written") == years
    run("export_fragments", tmp_path / "all.xlsx")
    run("import_fragments", tmp_path / "all.xlsx", account="stranger")
    assert other_archive.whole() == archive.whole()


def test_list_is_several_signals_unless_it_is_known_as_one(archive, load):
    archive.signal("Loud, then quiet")
    printed = load('content,signal\na,"singing, cooking"\nb,"loud, then quiet"\n')
    load('content,signal\nc,"faith, hope"\n', "--column=signal=whole_signal")
    assert "Read 'singing, cooking' as 2 signals" in printed
    assert list_signal_labels(archive) == [
        ["singing", "cooking"],
        ["Loud, then quiet"],
        ["faith, hope"],
    ]


def test_own_exports_are_parsed_exactly(archive, load):
    load(",".join(STANDARD_COLUMNS) + '\na,"loud, then quiet",,,,,,,74\nb,,,,,,,,2999\n')
    assert (list_fragments(archive, "year"), list_signal_labels(archive)) == (
        [(74,), (2999,)],
        [["loud, then quiet"], []],
    )


def test_second_import_restores_nothing_that_was_removed(api, archive, load):
    table = "content,signal\nShe sang.,voice\nShe stole.,voice\nShe dug.,garden\n"
    load(table)
    _, stole, sang = (f"/api/fragments/{f['id']}" for f in archive.list("fragments"))
    api.patch(sang, {"links": []})
    api.delete(stole)
    api.delete(f"/api/signals/{archive.list('signals', q='garden')[0]['id']}")
    before = archive.whole()
    printed = load(table)
    assert archive.whole() == before
    for skipped in ("link in row 2", "fragment in row 3", "signal 'garden'"):
        assert f"Skipped the {skipped}" in printed
    assert "stole" not in str(list(Removal.objects.values()))


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice Calc")
@pytest.mark.slow
def test_workbook_that_libreoffice_saved(archive, load, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Content", "Contributor", "Year", "Private?", "Source", "Time"])
    book.active.append(
        ['="She sang "&"in Zoë\'s car."', "Ann", "=1900+62", "=1>2", "Tape", 0.52083334]
    )
    book.active.append(["She hummed.", None, '=""', "=2>1"])
    book.active["F2"].number_format = "h:mm"
    book.active.merge_cells("B2:B3")
    drafts = book.create_sheet("Drafts")
    drafts.append(["content"])
    drafts.append(["Not for anyone."])
    drafts.sheet_state = "hidden"
    book.save(tmp_path / "typed.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", "saved", "typed.xlsx"]
    subprocess.run(["soffice", profile, *convert], cwd=tmp_path, check=True, timeout=200)

    printed = load((tmp_path / "saved/typed.xlsx").read_bytes(), name="saved.xlsx")

    assert "Skipped the hidden sheet 'Drafts'." in printed
    assert list_fragments(archive, "content", "contributor_name", "year", "status") == [
        ("She sang in Zoë's car.", "Ann", 1962, "published"),
        ("She hummed.", "Ann", None, "private"),
    ]
    assert list_fragments(archive, "source")[0][0]["start_seconds"] == 12 * 60 + 30


def replace_sheet_ending(rows, after):
    """A workbook that openpyxl itself would take too long to write."""
    file, plain = io.BytesIO(), build_workbook([["content", "contributor"], ["a", "Ann"], ["b"]])
    with zipfile.ZipFile(io.BytesIO(plain)) as old, zipfile.ZipFile(file, "w", 8) as new:
        for name in old.namelist():
            ending = f"{rows}</sheetData>{after}".encode() if "sheet2" in name else b"</sheetData>"
            new.writestr(name, old.read(name).replace(b"</sheetData>", ending))
    return file.getvalue()


def test_distant_cell_and_large_merged_range_fit_budget(archive, load):
    far = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    merged = '<mergeCells><mergeCell ref="B2:XFD1048576"/></mergeCells>'
    load(replace_sheet_ending(far, merged), name="far.xlsx")
    assert list_fragments(archive, "content", "contributor_name") == [("a", "Ann"), ("b", "Ann")]


def test_repeated_merged_ranges_are_rejected(load):
    rows = "".join(f'<row r="{n}"><c r="A{n}"><v>{n}</v></c></row>' for n in range(4, 2000))
    merged = "<mergeCells>" + '<mergeCell ref="B2:B1048576"/>' * 2000 + "</mergeCells>"
    with pytest.raises(CommandError, match="far more text"):
        load(replace_sheet_ending(rows, merged), name="merged.xlsx")
