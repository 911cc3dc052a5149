from datetime import UTC, datetime

import pytest

from core.documents import UnreadableDocument, limits, read_document
from core.errors import TooLarge
from tests.documents.builders import (
    build_docx,
    build_hebrew_pdf,
    build_paragraphs,
    build_pdf,
    build_run,
    compile_typst,
)


def read_structure(name, data):
    passages = read_document(name, data.encode() if isinstance(data, str) else data).passages
    return [(p.kind, p.headings, p.text) for p in passages]


HANDBOOK = [
    ("heading", (), "Billing"),
    ("paragraph", ("Billing",), "Invoices go out monthly."),
    ("heading", ("Billing",), "Plans"),
    ("item", ("Billing", "Plans"), "Pay by card."),
    ("row", ("Billing", "Plans"), "Plan: Basic | Seats: 5 | Price: Free"),
    ("row", ("Billing", "Plans"), "Plan: Team | Price: 40 euros"),
]
ROWS = [("Plan", "Seats", "Price"), ("Basic", "5", "Free"), ("Team", "", "40 euros")]


def test_markdown_structure_is_parsed():
    table = "|Plan|Seats|Price|\n|-|-|-|\n|Basic|5|Free|\n|Team||40<br>euros|"
    text = (
        f"# Billing\n\n<p>Invoices go out monthly.</p>\n\n## Plans\n\n- Pay by *card*.\n\n{table}"
    )
    assert read_structure("a.md", text) == HANDBOOK


def test_markdown_drops_strikethrough_and_keeps_literal_markup():
    text = "It ~~never~~ takes <b>a</b> List<String> of <query terms>, 5*3*2 in *all*."
    assert (
        read_structure("a.md", text)[0][2]
        == "It takes a List<String> of <query terms>, 5*3*2 in all."
    )


def test_plain_text_structure_is_parsed():
    text = "Billing\n=======\nInvoices go out month-\nly.\n\nPlans\n-----\n\n* Pay by\n  card."
    assert read_structure("a.txt", text) == HANDBOOK[:4]


def test_html_structure_is_parsed():
    rows = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in ROWS)
    page = (
        "<title>Help</title><script>track()</script><nav>Home</nav>\n<h1>Billing</h1>\n<div>\n"
        "Invoices go <del>in</del><b>out</b>&nbsp;monthly.<!-- x --><span hidden>Draft</span></div>"
        f"<h2>Plans</h2><ul><li><p>Pay by card.</ul><table>{rows}</table><footer>Legal</footer>"
    )
    assert read_structure("a.html", page) == HANDBOOK
    document = read_document("a.html", page.encode())
    assert (document.title, document.passages[1].line) == ("Help", 4)


def test_docx_accepts_tracked_changes_and_resolves_custom_styles():
    styles = (
        '<w:style w:styleId="H1"><w:name w:val="heading 1"/></w:style>'
        '<w:style w:styleId="Own"><w:name w:val="Ours"/><w:basedOn w:val="H1"/></w:style>'
        '<w:style w:styleId="T"><w:name w:val="toc 1"/></w:style>'
    )
    rows = "".join(
        "<w:tr>" + "".join(f"<w:tc>{build_paragraphs(cell)}</w:tc>" for cell in row) + "</w:tr>"
        for row in ROWS
    )
    body = (
        f'<w:p><w:pPr><w:pStyle w:val="T"/></w:pPr>{build_run("Billing 1")}</w:p>'
        f'<w:p><w:pPr><w:pStyle w:val="Own"/></w:pPr>{build_run("Billing")}</w:p>'
        f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{build_run('Invoices go')}</w:p>"
        f"<w:sdt><w:p>{build_run('out ')}<w:del><w:r><w:delText>weekly</w:delText></w:r></w:del>"
        f"<w:moveFrom>{build_run('never')}</w:moveFrom><w:ins>{build_run('monthly.')}</w:ins></w:p></w:sdt>"
        '<w:p><w:pPr><w:outlineLvl w:val="1"/></w:pPr>'
        "<w:r><w:lastRenderedPageBreak/><w:t>Plans</w:t></w:r></w:p>"
        f'<w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>'
        f"{build_run('Pay by card.')}</w:p>"
        f"<w:tbl>{rows}<w:tr><w:trPr><w:del/></w:trPr><w:tc>{build_paragraphs('Old')}</w:tc></w:tr></w:tbl>"
    )
    data = build_docx(
        body, styles=styles, footnotes=f"<w:footnote>{build_paragraphs('Net.')}</w:footnote>"
    )
    assert read_structure("a.docx", data) == [*HANDBOOK, ("footnote", (), "Net.")]
    assert [p.page for p in read_document("a.docx", data).passages] == [1, 1, 2, 2, 2, 2, None]


def test_pdf_structure_is_parsed():
    data = compile_typst(
        '#set page(numbering: "1")\n= Billing\nInvoices go out monthly.#footnote[Net of tax.]\n'
        "== Plans\n- Pay by card.\n"
        "#table(columns: 3, [*Plan*], [*Seats*], [*Price*], [Basic], [5], [Free], [Team], [], "
        "[40 euros])"
    )
    assert read_structure("a.pdf", data) == [*HANDBOOK, ("footnote", (), "Net of tax.")]


def test_multi_column_pdf_preserves_word_order():
    story = " ".join(
        f"In {1900 + n} her grandmother remembered everything differently, including the "
        "extraordinary arrangements for travelling."
        for n in range(40)
    )
    data = compile_typst(
        '#set page("a5", columns: 2, header: [A memoir], numbering: "1 of 1")\n'
        f"#set par(justify: true)\n{story}"
    )
    (passage,) = read_document("a.pdf", data).passages
    assert passage.text == story
    assert (passage.page, passage.slice(len(story) - 10).page) == (1, 3)


def test_pdf_removes_headers_and_footers_and_keeps_hard_hyphens():
    def page(number, *lines):
        body = [(72, 100 + 12 * n, line) for n, line in enumerate(lines)]
        margin = [(40, 100 + 12 * n, str(n + 1)) for n in range(len(lines))]
        return [(72, 40, f"Annual report {number}"), *body, *margin, (300, 760, str(number))]

    data = build_pdf(
        page(1, "Her sister thought that it was a non-", "normal thing, and she said the op-"),
        page(2, "posite of what was said by her sister", "Margaret in the spring of that year."),
    )
    assert [p.text for p in read_document("a.pdf", data).passages] == [
        "Her sister thought that it was a non-normal thing, and she said the opposite of what was "
        "said by her sister Margaret in the spring of that year."
    ]


def test_short_reply_at_page_top_is_not_removed_as_header():
    lines = ["ANN: Yes.", "BOB: And did she sing?", "ANN: She did.", "BOB: Loudly?"]
    page = [(72, 72 + 24 * n, line) for n, line in enumerate(lines * 7)]
    assert len(read_document("a.pdf", build_pdf(page, page, page)).passages) == 84


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_windows_encodings_are_decoded(encoding):
    text = "Zoë’s café was “the best”\r\nin town."
    assert read_document("a.txt", text.encode(encoding)).passages[0].text == text.replace(
        "\r\n", " "
    )


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", build_pdf([]), "scan"),
        ("a.pdf", b"%PDF-1.4 and no more", "damaged"),
        ("a.docx", build_docx(build_paragraphs("Hello"))[:60], "damaged"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "Save it as .docx"),
        ("a.txt", b" \n", "no text"),
        ("a.html", b"", "no text"),
        ("a.html", b"<div>" * 5000 + b"Deep", "nested"),
        ("a.srt", b"Hello", "no captions"),
        ("a.jsonl", b'{"role": "user", "content": "Hi"}\n{"role":', "Line 2"),
        ("a.json", b'{"name": "a-package", "version": "1"}', "not a chat log"),
        ("a.json", b"[" * 100_000, "nested"),
        ("a.xml", b"<project/>", "OHMS"),
        ("a.xml", b"<ROOT><record>", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_error_names_file_and_cause(name, data, cause):
    with pytest.raises(UnreadableDocument, match=f"^{name}: .*{cause}"):
        read_document(name, data)


@pytest.mark.parametrize(
    ("limit", "name", "data", "unit"),
    [
        ("MAX_BYTES", "a.txt", b"words", "bytes"),
        ("MAX_CHARACTERS", "a.txt", b"words", "characters"),
        ("MAX_LINES", "a.md", b"a\nb\nc\nd", "lines"),
        ("MAX_PAGES", "a.pdf", build_pdf([], [], []), "pages"),
        ("MAX_UNPACKED_BYTES", "a.docx", build_docx(""), "bytes of text once unpacked"),
        ("MAX_TAGS", "a.html", b"<p>a<p>b<p>c", "tags"),
        ("MAX_COLUMNS", "a.csv", b"a,b,c", "columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limit_error_names_limit_and_unit(monkeypatch, limit, name, data, unit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(TooLarge, match=f"more than 2 {unit}"):
        read_document(name, data)


def test_xml_external_entity_is_not_resolved(tmp_path):
    (secret_file := tmp_path / "private").write_text("the private words")
    data = (
        f'<!DOCTYPE r [<!ENTITY x SYSTEM "{secret_file.as_uri()}">]>'
        "<ROOT><record><transcript>Hello &x;</transcript></record></ROOT>"
    )
    assert read_structure("a.xml", data) == [("paragraph", (), "Hello")]


def test_markdown_treats_no_break_space_after_marker_as_space():
    text = "#\xa0Plans\n\n-\xa0Team\n-\xa0Solo\n"
    assert [(p.kind, p.text) for p in read_document("a.md", text.encode()).passages] == [
        ("heading", "Plans"),
        ("item", "Team"),
        ("item", "Solo"),
    ]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Renée paid £40 for ½ of the crème brûlée."),
        ("cp1252", "Mein Großvater führte die Bäckerei in Köln."),
        ("cp1250", "Mój dziadek mieszkał w Łodzi i pracował w księgarni."),
        ("cp1251", "Мой дед жил в деревне и работал учителем."),
        ("cp1253", "Ο παππούς μου ζούσε σε ένα μικρό χωριό."),
        ("cp1255", "סבא שלי גר בכפר קטן ועבד בשדה."),
        ("cp1256", "كان جدي يعيش في قرية صغيرة."),
        ("cp932", "祖父は小さな村に住んでいました。"),
    ],
)
def test_windows_code_page_is_detected(encoding, text):
    document = read_document("a.txt", text.encode(encoding))
    assert document.passages[0].text == text
    assert bool(document.notes) == (encoding != "cp1252")


def test_right_to_left_pdf_gives_paragraphs_in_reading_order():
    lines = ["סבא שלי נולד בשנת 8491 בכפר קטן ועבר אל", "העיר kroY weN עם אמא שלו.", "שם פתח חנות."]
    assert [
        p.text for p in read_document("a.pdf", build_hebrew_pdf(*(x[::-1] for x in lines))).passages
    ] == [
        "סבא שלי נולד בשנת 1948 בכפר קטן ועבר אל העיר New York עם אמא שלו.",
        "שם פתח חנות.",
    ]


def test_right_to_left_phrase_in_english_pdf_keeps_word_order():
    data = build_hebrew_pdf(f"She said {'שלום עליכם'[::-1]} and left.")
    assert read_document("a.pdf", data).passages[0].text == "She said שלום עליכם and left."


def test_obsidian_markup_is_removed_outside_code():
    text = (
        "> [!tip]- Valve\n> Turn it.\n\n%%Old\n\nnote%%\n\n![[a.png]]\n\n"
        "Ask [[People/Ivo B|Ivo]] or [[People/Ann#Work]] in ==May==. ^id-1\n\n"
        "Use `[[a]]` if a == b.\n\n```\n%%time\nx = [[1]] %%\n```"
    )
    assert [(p.text, p.line) for p in read_document("a.md", text.encode()).passages] == [
        ("Valve", 1),
        ("Turn it.", 2),
        ("Ask Ivo or Ann > Work in May.", 10),
        ("Use [[a]] if a == b.", 12),
        ("%%time\nx = [[1]] %%", 14),
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("notes/2024-05-20.md", datetime(2024, 5, 20, tzinfo=UTC)),
        ("2024-05-20-plumber.txt", datetime(2024, 5, 20, tzinfo=UTC)),
        ("2024-13-20.md", None),
        ("2999-01-01.md", None),
    ],
)
def test_file_name_dates_passages(name, expected):
    assert read_document(name, b"Met the plumber.").passages[0].said_at == expected


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n{}"),
        ("a.csv", "speaker,words\nAnn,{}"),
        ("a.html", "<p>{}</p>"),
        ("a.md", "{}"),
        ("a.eml", "Content-Type: text/html\n\n{}"),
    ],
)
@pytest.mark.parametrize("digit", "09")
def test_character_reference_with_5000_digits_is_read(name, template, digit):
    text = (
        read_document(name, template.format(f"Tea &#{digit * 5000}; &amp; cake").encode())
        .passages[0]
        .text
    )
    assert (text[:4], text[-7:]) == ("Tea ", " & cake")
