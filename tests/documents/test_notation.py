import pytest

from core.documents import read_document
from tests.documents.builders import build_docx, build_run, compile_typst


def read_text(name, data):
    passages = read_document(name, data.encode() if isinstance(data, str) else data).passages
    return " ".join(passage.text for passage in passages)


def build_file(suffix, pieces):
    """`pieces` holds strings and (position, text) pairs."""
    template = {
        "html": "<{0}>{1}</{0}>",
        "md": "<{0}>{1}</{0}>",
        "pdf": '#{2}("{1}");',
        "docx": '<w:r><w:rPr><w:vertAlign w:val="{2}script"/></w:rPr><w:t>{1}</w:t></w:r>',
    }[suffix]
    source = "".join(
        template.format(*piece, piece[0].replace("sup", "super"))
        if isinstance(piece, tuple)
        else (build_run(piece) if suffix == "docx" else piece)
        for piece in pieces
    )
    if suffix == "pdf":
        return compile_typst(source)
    return build_docx(f"<w:p>{source}</w:p>") if suffix == "docx" else source


@pytest.mark.parametrize("suffix", ["html", "md", "docx", "pdf"])
@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        (["It has 10", ("sup", "4"), " cells."], "It has 10^4 cells."),
        (["It has 10", ("sup", "1"), ("sup", "2"), " cells."], "It has 10^12 cells."),
        (["It covers 40 m", ("sup", "2"), "."], "It covers 40 m^2."),
        (["It weighs 10", ("sup", "−3"), " g."], "It weighs 10^−3 g."),
        (["Built in 1987", ("sup", "3"), " here."], "Built in 1987 [3] here."),
        (["It cost 40.", ("sup", "3"), " We paid."], "It cost 40. We paid."),
        (["On the 4", ("sup", "th"), " day."], "On the 4th day."),
        (["Add H", ("sub", "2"), "O to 101", ("sub", "2"), "."], "Add H2O to 101_2."),
        (["Add 3", ("sup", "1"), "/", ("sub", "2"), " cups."], "Add 3 1/2 cups."),
    ],
)
def test_scripts_do_not_change_numbers(suffix, pieces, expected):
    assert read_text(f"a.{suffix}", build_file(suffix, pieces)) == expected


def build_omml(name, **children):
    inner = "".join(
        f"<w:{tag}>{text if text.startswith('<') else build_run(text)}</w:{tag}>"
        for tag, text in children.items()
    )
    return f"<w:{name}><w:{name}Pr/>{inner}</w:{name}>"


@pytest.mark.parametrize(
    ("equation", "expected"),
    [
        (build_omml("f", num="1", den="2"), "1/2"),
        (build_run("3") + build_omml("f", num="1", den="4"), "3 1/4"),
        (build_omml("f", num="a+b", den=build_omml("sSup", e="c", sup="2")), "(a+b)/(c^2)"),
        (build_omml("rad", deg="", e="16"), "√(16)"),
        (build_omml("rad", deg="3", e="27"), "27^(1/3)"),
        (build_run("2") + build_omml("d", e="3+4"), "2(3+4)"),
        (build_omml("nary", sub="0", sup="1", e="x"), "∫_0^1 x"),
    ],
)
def test_word_equation_is_linearized(equation, expected):
    data = build_docx(
        f"<w:p>{build_run('Take ')}<w:oMath>{equation}</w:oMath>{build_run('.')}</w:p>"
    )
    assert read_text("a.docx", data) == f"Take {expected}."


@pytest.mark.parametrize("name", ["a.html", "a.md"])
def test_mathml_is_linearized(name):
    equation = (
        "<math><semantics><mfrac><mn>1</mn><msup><mn>2</mn><mi>n</mi></msup></mfrac>"
        "<annotation>TeX source</annotation></semantics></math>"
    )
    assert read_text(name, f"Take 3{equation} of it.") == "Take 3 1/(2^n) of it."


def test_pdf_stacked_fractions_are_linearized():
    data = compile_typst("Take $1/2$ of it, or $3 1/4$ at most, or $15/100$.")
    assert read_text("a.pdf", data) == "Take 1/2 of it, or 3 1/4 at most, or 15/100."


def test_markdown_keeps_tex_and_prices():
    assert read_text("a.md", "It is $a*b*c$, or $5 to **$6**.") == "It is $a*b*c$, or $5 to $6."


@pytest.mark.parametrize(
    ("source", "expected"), [("2<sup>3<sup>4</sup></sup>", "2^(3^4)"), ("10<sup>4", "10^4")]
)
def test_nested_or_unclosed_superscript_stays_apart_from_base(source, expected):
    assert read_text("a.md", f"It is {source}") == f"It is {expected}"
