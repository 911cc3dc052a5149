"""Property tests: every input is parsed or rejected, and no words are lost or added."""

from hypothesis import given, settings
from hypothesis import strategies as st

from core.documents import SUFFIXES, chunk_passages, read_document
from core.errors import SoundingsError
from tests.documents.builders import build_docx, build_pdf

seeded_settings = settings(derandomize=True, database=None, deadline=None, max_examples=150)

TEXT = (  # noqa: SIM905
    "\n|\n\n| |\t|\f|\x00|\xad|ANN:|Bob Ng:|Mr. NG.|Q.|[00:01]|0:42|(1:02:03)|"
    "she sang|Did you?|op-|"
    "00:01.000 --> 00:02.000|WEBVTT\n|<v Ann>|>>|1|# |- |===|```|"
    '"|,|speaker,words\n|é|👍|说：|'
    "<table><tr>|<td rowspan=2>|<td>|<tr>|</table>|<li>|<h1>|<br>|<pre>|<nav>|<main>|[|]|{|}|"
    '{"role":"a","content":"b\\ud800"|,"time":1e999|,"start":"0:01"'
).split("|")
TAGS = ["p", "r", "t", "tbl", "tr", "tc", "del", "ins", "pPr", "rPr", "br", "txbxContent", "tcPr"]
TAGS += ["vMerge", "lastRenderedPageBreak"]

texts = st.lists(st.sampled_from(TEXT), max_size=30).map("".join)
markup = st.recursive(
    st.sampled_from(
        ["<w:p><w:r><w:t>ANN: Yes.</w:t></w:r></w:p>", "<w:r><w:t>so </w:t></w:r>", ""]
    ),
    lambda inner: st.builds(
        lambda tag, children: f"<w:{tag}>{''.join(children)}</w:{tag}>",
        st.sampled_from(TAGS),
        st.lists(inner, max_size=4),
    ),
)
positioned_words = st.tuples(
    st.sampled_from([40, 72, 90, 300]),
    st.integers(2, 64).map(lambda n: 12 * n),
    st.sampled_from(["1", "2", "- ", "ANN: Yes.", "op-", "-", "posite", "1 A note", "a ...... 3"]),
)


def check_document(name, data):
    try:
        document = read_document(name, data)
    except SoundingsError as error:
        assert error.message.startswith(name)
        return
    assert document.passages
    for passage in [*document.passages, *chunk_passages(document.passages, max_length=20)]:
        assert passage.text.strip()
        assert b"\x00" not in passage.text.encode()
        assert passage.slice(0).line == passage.line or passage.text != passage.text.strip()


@settings(seeded_settings, max_examples=400)
@given(st.sampled_from(sorted(SUFFIXES)), texts)
def test_arbitrary_text_is_parsed_or_rejected(suffix, text):
    check_document("a" + suffix, text.encode())


@seeded_settings
@given(texts, st.sampled_from(["transcript", "vtt_transcript"]))
def test_arbitrary_ohms_record_is_parsed_or_rejected(text, tag):
    record = f"<sync>1:|2(1)|1(1)</sync><{tag}><![CDATA[{text}]]></{tag}>"
    check_document("a.xml", f"<ROOT><record>{record}</record></ROOT>".encode())


@seeded_settings
@given(st.lists(markup, max_size=4))
def test_arbitrary_docx_markup_is_parsed_or_rejected(blocks):
    check_document("a.docx", build_docx("".join(blocks)))


@seeded_settings
@given(st.lists(st.lists(positioned_words, max_size=15), min_size=1, max_size=3))
def test_arbitrary_pdf_is_parsed_or_rejected(pages):
    check_document("a.pdf", build_pdf(*pages))


@seeded_settings
@given(
    st.lists(
        st.sampled_from(
            ["Did you?", "Yes, we did.", "I said: no.", "At 9:30, I left.", "So did I."]
        ),
        min_size=4,
        max_size=12,
    ),
    st.sampled_from([("ANN:", "BOB:"), ("Ann Lee:", "Bo:"), ("Mr. NG.", "Mrs. NG.")]),
    st.sampled_from([" ", "\n", "\r\n\r\n"]),
)
def test_generated_transcript_round_trips(utterances, labels, separator):
    turns = [(labels[n % 2], words) for n, words in enumerate(utterances)]
    text = separator.join(f"{label} {words}" for label, words in turns)
    passages = read_document("a.txt", text.encode()).passages
    assert [(p.speaker, p.text) for p in passages] == [
        (label[:-1], words) for label, words in turns
    ]
