"""PowerPoint, Excel, OpenDocument text, and Word's automatic numbering."""

import io
import zipfile
from datetime import date

import openpyxl
import pptx
import pytest

from core.documents import UnreadableDocument, limits, read_document
from core.errors import TooLarge
from tests.documents.builders import build_docx, build_run


def serialize(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def build_zip(name, content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


def read_texts(name, data):
    return [passage.text for passage in read_document(name, data).passages]


def test_slides_have_page_numbers_notes_and_tables():
    deck = pptx.Presentation()
    first, hidden, last = (deck.slides.add_slide(deck.slide_layouts[1]) for _ in range(3))
    first.shapes.title.text, hidden.shapes.title.text = "Roadmap", "Draft"
    first.placeholders[1].text = "Ship billing\vin May\nMove 10"
    exponent = first.placeholders[1].text_frame.paragraphs[1].add_run()
    exponent.text = "4"
    exponent.font._element.set("baseline", "30000")
    first.notes_slide.notes_text_frame.text = "Legal must approve it."
    hidden.element.set("show", "0")
    table = last.shapes.add_table(3, 2, 0, 0, 900, 900).table
    for cell, text in zip(table.iter_cells(), ["Plan", "Seats", "Team", "5", "", "9"], strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    assert [(p.page, p.text) for p in read_document("a.pptx", serialize(deck)).passages] == [
        (1, "Roadmap"),
        (1, "Ship billing in May"),
        (1, "Move 10^4"),
        (1, "Legal must approve it."),
        (3, "Slide 3"),
        (3, "Plan: Team | Seats: 5"),
        (3, "Plan: Team | Seats: 9"),
    ]


def test_sheet_rows_have_column_names_and_formatted_values():
    workbook = openpyxl.Workbook()
    sheet = workbook.create_sheet("Budget")
    sheet.append([None, "Item", "Cost", "Share", "Due", "Zip"])
    sheet.append([None, "Pump", 1200, 0.15, date(2026, 5, 1), 2134])
    for name, number_format in {"C2": "[$€-407]#,##0", "D2": "0%", "F2": "00000"}.items():
        sheet[name].number_format = number_format
    workbook.active["A1"], workbook.active.sheet_state = "Draft", "hidden"
    workbook.active = sheet
    _, row = read_document("a.xlsx", serialize(workbook)).passages
    assert (row.headings, row.line) == (("Budget",), 2)
    assert row.text == "Item: Pump | Cost: €1200 | Share: 15% | Due: 2026-05-01 | Zip: 02134"


def test_sheet_tables_keep_their_own_headers_under_titles():
    workbook = openpyxl.Workbook()
    titles = [["Report"], ["Exported", "today"], []]
    costs = [["Item", "Cost", "Tax", "Year"], ["Pump", 5, 1], [], ["Other"], ["Hose", 2], []]
    for row in [*titles, *costs, ["Staff"], ["Name", "Hours"], ["Ann", 8]]:
        workbook.active.append(row)
    assert read_texts("a.xlsx", serialize(workbook))[1:] == [
        "Report",
        "Exported today",
        "Item: Pump | Cost: 5 | Tax: 1",
        "Item: Other",
        "Item: Hose | Cost: 2",
        "Staff",
        "Name: Ann | Hours: 8",
    ]


def test_opendocument_drops_deletions_and_comments_and_moves_footnotes():
    content = """<document-content xmlns="urn:a" xmlns:t="urn:t">
    <style t:name="T1"><text-properties t:text-position="super 58%"/></style><body><text>
    <tracked-changes><p>Deleted</p></tracked-changes><h t:outline-level="2">Pump</h>
    <p>It<s/>moves<note><note-citation>1</note-citation><note-body><p>In May.</p></note-body></note>
    10<span t:style-name="T1">4</span><annotation><p>Check</p></annotation> litres.</p>
    <table><table-header-rows><table-row><table-cell><p>Plan</p></table-cell>
    <table-cell><p>Seats</p></table-cell></table-row></table-header-rows>
    <table-row><table-cell><p>Team</p></table-cell><table-cell><p>5</p></table-cell></table-row>
    </table></text></body></document-content>"""
    assert read_texts("a.odt", build_zip("content.xml", content)) == [
        "Pump",
        "It moves 10^4 litres.",
        "Plan: Team | Seats: 5",
        "In May.",
    ]


def build_numbered_docx(*paragraphs):
    formats = [("decimal", "%1."), ("lowerLetter", "%1(%2)"), ("upperRoman", "%3"), ("bullet", "o")]
    levels = "".join(
        f'<w:lvl w:ilvl="{index}"><w:start w:val="1"/><w:numFmt w:val="{name}"/>'
        f'<w:lvlText w:val="{label}"/></w:lvl>'
        for index, (name, label) in enumerate(formats)
    )
    numbering = f"""<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>
    <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
    <w:num w:numId="2"><w:abstractNumId w:val="0"/>
    <w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>"""
    body = "".join(
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'
        f"</w:pPr>{build_run(text)}</w:p>"
        for list_id, depth, text in paragraphs
    )
    return build_docx(body, numbering=numbering)


def test_word_numbers_count_nest_and_restart():
    positions = [(1, 0), (1, 1), (1, 1), (1, 2), (1, 3), (1, 0), (1, 1), (2, 0), (2, 0)]
    data = build_numbered_docx(*((*position, "x") for position in positions))
    expected = ["1. x", "1(a) x", "1(b) x", "I x", "x", "2. x", "2(a) x", "7. x", "8. x"]
    assert read_texts("a.docx", data) == expected


@pytest.mark.parametrize("member", ["ppt/presentation.xml", "xl/workbook.xml", "content.xml"])
def test_oversized_or_damaged_archive_is_rejected(member, monkeypatch):
    with pytest.raises(UnreadableDocument, match="damaged"):
        read_document("a", build_zip(member, "<a>"))
    with pytest.raises(TooLarge, match="tags"):
        read_document("a", build_zip(member, "<" * (limits.MAX_TAGS + 1)))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(TooLarge, match="unpacked"):
        read_document("a", build_zip(member, " " * 3000))
