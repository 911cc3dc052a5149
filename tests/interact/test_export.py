import csv

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from signals_app import formats
from signals_app.formats.cells import STANDARD_COLUMNS
from signals_app.formats.rows import ParseState

SUFFIXES = [".csv", ".xlsx", ".jsonl"]
AWKWARD = ["=SUM(A1)", "'=quoted", "''+1", "'Twas", "-dash", "@home", "007", "TRUE", "#N/A"]
AWKWARD += ['a "b", c;\td', "one\r\ntwo\rthree\nfour\u2028five", "bell\a _x000D_ 👩‍🔬", "content"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_export_then_import_gives_the_same_archive(
    api, archive, other_archive, cast, run, tmp_path, suffix
):
    closed = archive.signal("=closed", subject="Ruth", definition="-Hers", allow_position=False)
    archive.signal("no fragments yet", definition="Waiting.")
    archive.fragment("Old.", archive.signal("retired", status="deprecated"), status="pending")
    api.post(f"/api/signals/{archive.signal('twin')}/merge", {"into": closed})
    for text in AWKWARD:
        link = {"signal_id": closed, "link_type": "amplifies", "rationale": text}
        archive.fragment(text, link, contributor_name=text, year=1984, kind="quote")
    archive.fragment("Said twice.", cast.signal, closed)
    archive.fragment("Said twice.", status="private")
    path = tmp_path / f"archive{suffix}"

    run("export_fragments", path)
    assert "Skipped" not in run("import_fragments", path, account="stranger")

    assert other_archive.whole() == archive.whole()
    assert "Added 0 fragments, 0 signals and 0 links." in run("import_fragments", path)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_empty_archive_round_trips(account, run, tmp_path, suffix):
    run("export_fragments", tmp_path / f"none{suffix}")
    assert "Added 0 fragments" in run("import_fragments", tmp_path / f"none{suffix}")


def test_export_escapes_formulas(archive, run, tmp_path):
    archive.fragment("=1+1")
    for name in ("a.csv", "a.xlsx"):
        run("export_fragments", tmp_path / name)
    header, row = csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert (header, row[0]) == (list(STANDARD_COLUMNS), "'=1+1")
    cell = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    assert (tmp_path / "a.csv").stat().st_mode & 0o077 == 0


PIECES = st.sampled_from([*"'=\",;\r\n _", "_x000D", "_x005F_", "x005F_"])
TEXTS = st.lists(PIECES | st.characters(codec="utf-8", exclude_characters="\0"), max_size=8)


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(texts=st.lists(TEXTS.map("".join).map(str.strip).filter(bool), min_size=1))
def test_arbitrary_text_round_trips_in_all_formats(tmp_path, suffix, texts):
    path, rows = tmp_path / f"any{suffix}", [{"content": text} for text in texts]
    formats.select_writer(path)(path, list(STANDARD_COLUMNS), rows)
    with path.open("rb") as file:
        assert [row.cells for row in formats.read(file, path.name, None, ParseState()).rows] == rows
