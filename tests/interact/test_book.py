import io

import docx
import lxml.html
import pytest
from django.core.management import CommandError

from core.documents import read_document
from core.jobs import worker
from signals_app.models import Synthesis

AWKWARD = '<b>She</b> #sang *"loudly"* $5 @home \a'


@pytest.fixture
def family(api, archive):
    singing = archive.signal("her singing", subject="Ruth", definition="In the car.")
    api.post(
        "/api/sources",
        {
            "name": "ann.txt",
            "content": "Q: Did she sing?\nAnn: Yes, always.\nQ: Really?",
            "interviewer": "Q",
        },
    )
    [ann] = archive.list("fragments")
    api.patch(f"/api/fragments/{ann['id']}", {"links": [{"signal_id": singing}], "year": 1974})
    differs = {"signal_id": singing, "link_type": "complicates"}
    archive.fragment("She only moved her lips.", differs, contributor_name="Tom", year=1962)
    archive.fragment("Kept back.", singing, status="private", contributor_name="Secret", year=1950)
    archive.fragment("Not yet read.", singing, status="pending")
    archive.fragment(AWKWARD, archive.signal("his lorry", subject="Joe"))


@pytest.mark.parametrize("name", ["book.html", "book.docx", "book.pdf"])
def test_a_book_holds_what_is_published_with_its_sources(run, family, tmp_path, name):
    assert "Wrote 5 chapters" in run("export_book", tmp_path / name)
    text = " ".join(p.text for p in read_document(name, (tmp_path / name).read_bytes()).passages)
    expected = ["Her singing (Ruth)", "Did she sing?", "Interview with Ann", AWKWARD[:-2]]
    assert [each for each in [*expected, "Timeline", "Contributors"] if each not in text] == []
    assert not any(each in text for each in ("Kept back", "Secret", "1950", "Not yet", "ann.txt"))


def test_differing_accounts_stand_side_by_side_and_years_in_order(run, family, tmp_path):
    for name in ("a.html", "a.docx"):
        run("export_book", tmp_path / name, "--subject=ruth")
    page = lxml.html.parse(tmp_path / "a.html")
    sides = ["Yes, always.", "She only moved her lips."]
    assert page.xpath("//*[@class='sides']/div//blockquote/text()") == sides
    assert page.xpath("//dt/text() | //h1/text()") == ["Recollections of Ruth", "1962", "1974"]
    assert page.xpath("//@src | //link") == []
    cells = docx.Document(tmp_path / "a.docx").tables[0].rows[0].cells
    assert [words in cell.text for words, cell in zip(sides, cells, strict=True)] == [True, True]


def test_a_marked_account_stands_beside_another_persons(run, archive, tmp_path):
    signal = archive.signal("his voice")
    archive.fragment("He was loud at table.", signal, contributor_name="Tom")
    archive.fragment("A quiet boy.", signal, contributor_name="Ann")
    differs = {"signal_id": signal, "link_type": "complicates"}
    archive.fragment("He was loud at school.", differs, contributor_name="Tom")
    run("export_book", tmp_path / "a.html")
    sides = lxml.html.parse(tmp_path / "a.html").xpath("//*[@class='sides']//blockquote/text()")
    assert sides == ["A quiet boy.", "He was loud at school."]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["a.txt"], "must end in"), (["a.pdf", "--subject=Rut"], "The subjects are: Joe, Ruth")],
)
def test_a_book_that_cannot_be_made_is_explained(run, family, tmp_path, arguments, message):
    with pytest.raises(CommandError, match=message):
        run("export_book", tmp_path / arguments[0], *arguments[1:])
    assert list(tmp_path.iterdir()) == []


def test_a_character_with_no_font_is_reported(run, archive, tmp_path):
    archive.fragment("She wrote \U000f0001.", archive.signal("letters"))
    assert "printed as boxes" in run("export_book", tmp_path / "a.pdf")


def test_staff_download_a_book(reviewer, account, family):
    form = {"account": account.pk, "format": "docx", "subject": "Joe", "_submit": ""}
    file = io.BytesIO(reviewer.post("/admin/signals_app/fragment/book/", form).getvalue())
    assert docx.Document(file).paragraphs[0].text == "Recollections of Joe"


def test_a_long_book_is_made_by_a_job_and_goes_with_a_withdrawal(
    api, archive, reviewer, account, family, monkeypatch
):
    monkeypatch.setattr("signals_app.admin.books.MAX_SYNCHRONOUS_CHAPTERS", 1)
    address = "/admin/signals_app/fragment/book/"
    form = {"account": account.pk, "format": "html", "_submit": ""}
    assert "is being made" in reviewer.post(address, form, follow=True).text
    worker.run_ready_jobs()
    [link] = lxml.html.fromstring(reviewer.get(address).text).xpath("//p/a/@href")
    assert b"Yes, always." in reviewer.get(address + link).getvalue()
    api.patch(f"/api/fragments/{archive.list('fragments')[-1]['id']}", {"status": "private"})
    assert reviewer.get(address + link).status_code == 302


def test_with_no_signal_each_contributor_has_a_chapter(run, archive, tmp_path):
    archive.fragment("She sang.", contributor_name="Tom")
    archive.fragment("She hummed.", contributor_name="Ann")
    archive.fragment("Kept back.", contributor_name="Ann", status="private")
    file = tmp_path / "book.html"
    assert "Wrote 2 chapters" in run("export_book", file)
    said = [
        (p.headings[-1], p.text)
        for p in read_document(file.name, file.read_bytes()).passages
        if p.headings
    ]
    assert [each for each in said if each[1].startswith(("She", "Kept"))] == [
        ("Ann", "She hummed."),
        ("Tom", "She sang."),
    ]


def test_full_interview_follows_an_approved_theme(api, archive, reviewer, account, run, tmp_path):
    long_answer = " ".join(f"We walked to field number {n} that year." for n in range(40))
    content = "Alan Price: Did she sing?\nAnn Lee: Yes, always.\nAlan Price: And then?\n"
    content += f"Ann Lee: {long_answer}"
    api.post("/api/sources", {"name": "a.txt", "content": content, "interviewers": ["Alan Price"]})
    signal = archive.signal("her singing")
    first = next(each for each in archive.list("fragments") if "always" in each["content"])
    api.patch(f"/api/fragments/{first['id']}", {"links": [{"signal_id": signal}]})
    synthesis = api.post("/api/interact", {"signal_id": signal, "mode": "ask_score"}).json()
    opening, path = synthesis["sections"]["signal_description"], tmp_path / "a.html"
    form = {"account": account.pk, "format": "html", "title": "Ruth", "foreword": "For the twins."}
    form |= {"note:Ann Lee": "Her eldest daughter.", "_submit": ""}
    assert b"For the twins." in reviewer.post("/admin/signals_app/fragment/book/", form).getvalue()

    run("export_book", path)
    assert opening not in lxml.html.parse(path).getroot().text_content()
    Synthesis.objects.update(review_state="approved")
    run("export_book", path, "--title=Our Ruth")

    page = lxml.html.parse(path)
    assert page.xpath("//h1/text() | //section/h2/text()") == [
        *("Our Ruth", "Foreword", "Her singing", "Interview with Ann Lee", "Contributors")
    ]
    assert page.xpath("//*[@id='chapter-2']/p/text()")[0] == opening
    assert page.xpath("//*[@id='chapter-3']/p/text()") == [
        "Interviewed by Alan Price.",
        "Her eldest daughter.",
    ]
    assert page.xpath("//*[@id='chapter-3']//blockquote/text()") == ["Yes, always.", long_answer]


def test_missing_foreword_file_is_an_error(run, family, tmp_path):
    with pytest.raises(CommandError, match="No such file"):
        run("export_book", tmp_path / "a.html", "--foreword=forword.md")


def test_approved_interpretation_is_not_printed(archive, run, tmp_path):
    signal = archive.signal("her singing")
    archive.fragment("She sang.", signal, contributor_name="Ann")
    boundary_clause = archive.ask(signal, "ask_position")["sections"]["boundary_clause"]
    Synthesis.objects.update(review_state="approved")
    run("export_book", tmp_path / "a.html")
    text = lxml.html.parse(tmp_path / "a.html").getroot().text_content()
    assert "She sang." in text
    assert boundary_clause not in text
