import pytest

from core.documents import read_document
from tests.documents.builders import build_docx, build_paragraphs, compile_typst

COLUMN_NAMES = ["Adults", "Children"] * 2
DATA_ROW = ["Mill", "410", "120", "530", "175"]


def build_word_row(cells, properties=()):
    padded = [*properties, *[""] * len(cells)]
    inner = (
        f"<w:tc><w:tcPr>{padded[n]}</w:tcPr>{build_paragraphs(c)}</w:tc>"
        for n, c in enumerate(cells)
    )
    return f"<w:tr>{''.join(inner)}</w:tr>"


SPAN = '<w:gridSpan w:val="2"/>'
TWO_ROW_HEADERS = {
    "a.csv": "Museum,2023,,2024,\n,Adults,Children,Adults,Children\nMill,410,120,530,175",
    "b.csv": ",2023,,2024,\nMuseum,Adults,Children,Adults,Children\nMill,410,120,530,175",
    "c.csv": "Museum,2023,2023,2024,2024\n,Adults,Children,Adults,Children\nMill,410,120,530,175",
    "a.md": "|Museum|2023||2024||\n|-|-|-|-|-|\n||Adults|Children|Adults|Children|\n"
    "|Mill|410|120|530|175|",
    "a.html": "<table><tr><td rowspan=2>Museum<td colspan=2>2023<td colspan=2>2024"
    f"<tr><td>{'<td>'.join(COLUMN_NAMES)}<tr><td>{'<td>'.join(DATA_ROW)}</table>",
    "a.docx": "<w:tbl>"
    + build_word_row(["Museum", "2023", "2024"], ['<w:vMerge w:val="restart"/>', SPAN, SPAN])
    + build_word_row(["", *COLUMN_NAMES], ["<w:vMerge/>"])
    + build_word_row(DATA_ROW)
    + "</w:tbl>",
    "a.pdf": "The museum counts its visitors at the door in each year.\n"
    "#table(columns: 5, table.cell(rowspan: 2)[Museum], table.cell(colspan: 2)[2023], "
    "table.cell(colspan: 2, align: center)[2024], "
    + ", ".join(f"[{cell}]" for cell in COLUMN_NAMES + DATA_ROW)
    + ")",
}


def read_rows(name, source):
    encode = {"docx": build_docx, "pdf": compile_typst}.get(name.partition(".")[2], str.encode)
    return [p.text for p in read_document(name, encode(source)).passages if p.kind == "row"]


@pytest.mark.parametrize("name", TWO_ROW_HEADERS)
def test_each_cell_gets_both_header_rows(name):
    assert read_rows(name, TWO_ROW_HEADERS[name]) == [
        "Museum: Mill | 2023 Adults: 410 | 2023 Children: 120 | 2024 Adults: 530 | "
        "2024 Children: 175"
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "Name,Job,\nAnn,cook,left\nBo,maid,",
            ["Name: Ann | Job: cook | left", "Name: Bo | Job: maid"],
        ),
        ("Price list,\nItem,Euros\nTea,3", ["Item: Tea | Euros: 3"]),
        (
            ",Sales,,,\n,UK,,US,\nShop,Old,New,Old,New\nA,1,,,4",
            ["Shop: A | Sales UK Old: 1 | Sales US New: 4"],
        ),
    ],
)
def test_header_row_count(source, expected):
    assert read_rows("a.csv", source) == expected
