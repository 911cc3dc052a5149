import io
import json

import openpyxl
import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError

from core.errors import TooLarge
from signals_app.services.fragment_import import parse_file

CLEAN = """content,signal,contributor_name,link_type,year,status
"She sang, loudly.",her voice,Zoë,expresses,1984,published
"She sang, loudly.",Sundays,Zoë,complicates,1984,published
She hummed.,her voice,Tom,,,private
"""
TABLE = [
    ["content", "signal", "contributor_name", "link_type", "year", "status"],
    ["She sang, loudly.", "her voice", "Zoë", "expresses", 1984, "published"],
    ["She sang, loudly.", "Sundays", "Zoë", "complicates", 1984, "published"],
    ["She hummed.", "her voice", "Tom", None, None, "private"],
]
RECORDS = [dict(zip(TABLE[0], row, strict=True)) for row in TABLE[1:]]


def join_cells(separator):
    return "\n".join(separator.join(str(cell or "") for cell in row) for row in TABLE)


def build_workbook(*sheets, merged=None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    if merged:
        sheet.merge_cells(merged)
    book.save(file)
    return file.getvalue()


AS_PEOPLE_SAVE_IT = {
    "clean.csv": CLEAN,
    "windows.CSV": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "excel.csv": CLEAN.encode("cp1252"),
    "unicode text.txt": join_cells("\t").encode("utf-16"),
    "old mac.csv": CLEAN.replace("\n", "\r"),
    "semicolons.csv": "sep=;\n" + join_cells(";"),
    "tabs.tsv": join_cells("\t"),
    "title.csv": "Content\nMemories, 2020\n\n" + CLEAN + "\n,,,\n",
    "words.csv": CLEAN.replace("contributor_name,link_type", "Contributor Name , LINK-TYPE"),
    "cases.csv": CLEAN.replace("private", " Private").replace("her voice,Tom", "Her Voice,Tom"),
    "full stop.csv": CLEAN.replace("her voice,Tom", "her voice.,Tom"),
    "floats.csv": CLEAN.replace("1984", "1984.0"),
    "said once.csv": CLEAN.replace("complicates,1984,published", "complicates"),
    "decomposed.csv": CLEAN.replace("Sundays,Zoë", "Sundays,Zoe\u0308"),
    "pasted.csv": f"```csv\n{CLEAN}```\n",
    "summed.csv": CLEAN + "Total,,,,3968,\n",
    "joined.csv": CLEAN + CLEAN,
    "lines.jsonl": "\r\n\r\n".join(map(json.dumps, RECORDS)),
    "array.json": json.dumps(RECORDS, indent=1),
    "book.xlsx": build_workbook([["Notes"]], [["Title"], [], *([None, *row] for row in TABLE)]),
    "merged.xlsx": build_workbook(TABLE, merged="C2:C3"),
    "two sheets.xlsx": build_workbook(TABLE[:3], TABLE[::3]),
}


@pytest.mark.parametrize("name", AS_PEOPLE_SAVE_IT)
def test_all_file_formats_import_identically(archive, load, name):
    assert "Added 2 fragments, 2 signals and 3 links." in load(AS_PEOPLE_SAVE_IT[name], name=name)
    _, fragments = archive.whole()
    assert [(f["content"], f["contributor_name"], f["year"], f["status"]) for f in fragments] == [
        ("She sang, loudly.", "Zoë", 1984, "published"),
        ("She hummed.", "Tom", None, "private"),
    ]
    assert [[(k["signal"], k["link_type"]) for k in f["links"]] for f in fragments] == [
        [("her voice", "expresses"), ("Sundays", "complicates")],
        [("her voice", "expresses")],
    ]


REFUSED = [
    (".csv", CLEAN + ",her voice,Ann\n", "row 5, content is empty"),
    (".csv", CLEAN + "x,a,Ann,refutes\n", "row 5, link_type is 'refutes'. Choose one of"),
    (".csv", CLEAN + "x,a,Ann,,the 80s\n", "row 5, year is 'the 80s'"),
    (".csv", CLEAN + "x" * 10_001, "row 5, content is 10,001 characters"),
    (".csv", CLEAN + "x\0\n", "row 5, content holds a NUL"),
    (".csv", CLEAN + '"Never closed,a\nNext,a\n', "row 5, .* quotation marks"),
    (".csv", CLEAN + "She hummed.,b,Tom,,,published", "row 5, status is 'published', .* row 4"),
    (".csv", "content\nShe sang, loudly.\n", "row 2, there are more cells"),
    (".csv", CLEAN.replace("status", "staus"), "'staus' looks like `status`"),
    (".csv", "content,Content\na,b\n", "Two columns"),
    (".csv", "words,who\na,b\n", "No header with a `content` column"),
    (".csv", "content,signal,merged_into\na,b,b\n", "row 2, merged_into must name"),
    (".csv", CLEAN + "x,a,Ann,,74\n", "row 5, year is '74'"),
    (".csv", CLEAN + "x,a,Ann,,2999\n", "row 5, year is '2999'"),
    (".csv", "content,May we publish this?\na,No\n", "may say what must not be published"),
    (".csv", "content,Can we use it?\na,Yes please\nb,No thanks\n", "must not be published"),
    (".csv", "content,Private?\na,Ask me\n", "row 2, private is 'Ask me'"),
    (".xlsx", build_workbook([["content", "status"], ["a", "=Z9"]]), "row 2, status is a formula"),
    (
        ".xlsx",
        build_workbook([["content"], ["#REF!"]]),
        "row 2, content is a formula with an error",
    ),
    (".csv", "", "empty"),
    (".jsonl", '{"content": "a"}\n{"content": \n', "row 2, the line cannot be read"),
    (".jsonl", '{"content": "a"}\n5\n', "row 2, there must be an object"),
    (".jsonl", '{"content": "a", "signal": ["b", "c"]}', "row 1, signal holds several values"),
    (".jsonl", '{"content": "\\ud800"}', "row 1, .* lone surrogate"),
    (".jsonl", '{"signal": "b"}', "row 1, content is empty"),
    (".xlsx", build_workbook([*TABLE, ["x", "a", "b", "no"]]), "row 5, link_type"),
    (".xlsx", CLEAN, "not a zip"),
    (".docx", CLEAN, "must end in"),
]


@pytest.mark.parametrize(("suffix", "content", "message"), REFUSED, ids=[r[2] for r in REFUSED])
def test_invalid_file_reports_error_and_writes_nothing(load, suffix, content, message):
    with pytest.raises(CommandError, match=message):
        load(content, name=f"file{suffix}")
    assert not User.objects.exists()


def test_another_encoding_can_be_named(archive, load):
    load(CLEAN.encode("mac-roman"), "--encoding=mac-roman")
    assert archive.whole()[1][0]["contributor_name"] == "Zoë"


def test_dry_run_reports_and_writes_nothing(load):
    assert load(CLEAN, "--dry-run") == "Would add 2 fragments, 2 signals and 3 links.\n"
    assert not User.objects.exists()


def test_skipped_data_is_reported(load):
    printed = load("content,mood,link_type\nShe sang.,glad,complicates\n")
    assert "Skipped columns that are not used: 'mood'." in printed
    assert "Skipped the link in row 2, which names no signal." in printed


def test_same_words_from_two_people_are_two_fragments(load):
    table = "content,contributor_relation,signal\nKind.,son,a\nKind.,aunt,a\nKind.,Son,b\n"
    assert "2 fragments" in load(table)
    printed = load(table + "Kind.,aunt,a\n")
    assert ("Added 1 fragment," in printed, "row 5 as another witness" in printed) == (True, True)


def test_importing_again_undoes_no_edit_withdrawal_or_merge(api, archive, load):
    load(CLEAN)
    sang = archive.list("fragments")[1]["id"]
    api.patch(f"/api/fragments/{sang}", {"content": "She sang.", "status": "private"})
    sundays, voice = (signal["id"] for signal in archive.list("signals"))
    api.post(f"/api/signals/{sundays}/merge", {"into": voice})
    before = archive.whole()
    printed = load(CLEAN)
    assert "Added 0 fragments, 0 signals and 0 links." in printed
    assert "Skipped the status in row 2" in printed
    assert archive.whole() == before


def test_single_copy_row_is_not_duplicated(load):
    assert "Added 1 fragment," in load("content,copy\nKind.,2\n")
    assert "Added 0 fragments" in load("content,copy\nKind.,2\n")


def test_import_marks_syntheses_stale(archive, cast, load):
    reply = archive.ask(cast.signal)
    load("content,signal\nShe tossed a coin.,How She Decided\n")
    assert archive.stored(reply)["stale"]


def test_file_over_size_limit_is_rejected():
    with pytest.raises(TooLarge):
        parse_file(io.BytesIO(CLEAN.encode()), "upload.csv", max_bytes=10)
