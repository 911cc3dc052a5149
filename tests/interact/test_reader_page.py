import html
import re

import lxml.html
import pytest
from django.utils.html import strip_tags

from signals_app.synthesis.sections import iter_text_fields
from tests.interact.test_claude_synthesis import make_valid_draft
from tests.support.claude import make_message_response


def extract_text(page):
    return " ".join(html.unescape(strip_tags(page.text)).split())


def extract_quotations(page):
    found = re.findall(r'<a class="quoted" href="([^"]+)">(.*?)</a>', page.text)
    return [(html.unescape(address), html.unescape(text)) for address, text in found]


@pytest.fixture
def url(archive, cast):
    return archive.share(cast.signal, "reader")


@pytest.mark.parametrize("mode", ["ask_score", "ask_position"])
def test_every_word_of_the_synthesis_is_shown(archive, client, cast, url, mode):
    shown = extract_text(client.get(url, {"mode": mode}))
    texts = [text for _, text in iter_text_fields(archive.ask(cast.signal, mode)["sections"])]
    assert [text for text in texts if text not in shown] == []


def test_each_quotation_opens_its_fragment_at_the_quoted_words(client, cast, url):
    opened = set()
    for address, text in dict(extract_quotations(client.get(url))).items():
        page = client.get(address)
        assert f"<mark>{html.escape(text[1:-1])}</mark>" in page.text
        opened.add(str(page.context["fragment"].id))
    assert opened == set(cast.ids)


@pytest.mark.parametrize("mode", ["ask_score", "ask_position"])
def test_model_text_is_labelled_and_linked(claude, client, cast, url, mode):
    claude.set_responses(make_message_response(make_valid_draft(cast, mode)))
    page = client.get(url, {"mode": mode})
    assert "written by Claude" in page.text
    assert any(cast.at_3am in address for address, _ in extract_quotations(page))
    assert (cast.with_kids if mode == "ask_score" else cast.friend) in page.text


def test_only_this_signals_published_fragments_open(archive, other_archive, client, cast, url):
    closed = [
        archive.fragment("Hidden.", cast.signal, status="pending"),
        archive.fragment("Hidden.", cast.signal, status="private"),
        archive.fragment("Hidden.", archive.signal("another")),
        other_archive.fragment("Hidden."),
        "nonsense",
    ]
    assert {client.get(f"{url}/fragments/{id}").status_code for id in closed} == {404}
    assert "Hidden" not in client.get(url).text
    assert "opposite" in client.get(f"{url}/fragments/{cast.friend}?start=x&end=-1").text


def test_interpretation_is_a_choice_that_a_signal_can_close(api, client, cast, url):
    assert "?mode=ask_position" in client.get(url).text
    assert "No conclusion" not in client.get(url).text
    assert "No conclusion" in client.get(url, {"mode": "ask_position"}).text

    api.patch(f"/api/signals/{cast.signal}", {"allow_position": False})
    page = client.get(url, {"mode": "ask_position"})
    assert page.status_code == 200
    assert not re.search("No conclusion|ask_position|interpretation", page.text)


def test_withdrawal_applies_immediately(api, client, cast, url):
    assert "3am" in client.get(url).text
    api.patch(f"/api/fragments/{cast.at_3am}", {"status": "private"})
    assert "3am" not in client.get(url).text + client.get(f"{url}/fragments/{cast.at_3am}").text


def test_merge_does_not_widen_a_link(api, archive, client, cast):
    small = archive.signal("small")
    url = archive.share(small, "reader")
    assert "No recollections have been shared yet" in client.get(url).text
    api.post(f"/api/signals/{small}/merge", {"into": cast.signal})
    page = client.get(url)
    assert (page.status_code, "3am" in page.text) == (410, False)
    assert client.get(f"{url}/fragments/{cast.at_3am}").status_code == 404


@pytest.mark.parametrize(
    ("label", "expected"), [("her singing", ["She was singing <loudly>."]), ("his lorry", [])]
)
def test_long_passage_is_collapsed_whole_with_a_highlight(archive, client, label, expected):
    filler = " ".join(f"We walked to field number {n} that year." for n in range(12))
    content, signal = f"{filler} She was singing <loudly>. {filler}", archive.signal(label)
    archive.fragment(content, signal, contributor_name="Ann")
    archive.fragment("She hummed.", signal, contributor_name="Tom")
    page = lxml.html.fromstring(client.get(archive.share(signal, "reader")).text)
    [passage] = page.xpath("//details[not(@open)]/blockquote")
    assert passage.text_content() == f"“{content}”"
    assert page.xpath("//mark/text()") == expected
    assert page.xpath("//section/blockquote/a/text()") == ["“She hummed.”"]
