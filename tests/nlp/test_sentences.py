import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.nlp.sentences import split_sentences


def split_texts(text, **options):
    return [span.text for span in split_sentences(text, **options)]


@pytest.mark.parametrize(
    "expected",
    [
        ["Mr. Evans paid 2.5 dollars, e.g. in coins.", "He left."],
        ["Ann remembers: “We went. It rained.”", "Bo says: ‘Fine.’", "That was all."],
        ["“Why?” she asked.", 'He shouted "Stop!"', "Nobody did."],
        ["👍 Yes.", "It is wrapped\nover two lines."],
        ["It was 9 a.m. Monday when he came.", "We left at 5 p.m.", "The road was dark."],
        ["We sailed at 6 A.M. May 5th, at 7 a.m. 30 men followed.", "I left the U.S.", "It hurt."],
        ["I joined the U.S. Coast Guard at 8 a.m. Eastern time.", "He stayed."],
        ["她唱歌。", "他跳舞！"],
    ],
)
def test_sentence_boundaries(expected):
    assert split_texts(" ".join(expected)) == expected


def test_paragraph_break_after_abbreviation_is_a_boundary():
    assert split_texts("We left at 5 a.m.\n\nMary stayed.") == ["We left at 5 a.m.", "Mary stayed."]


def test_long_sentence_is_not_split_at_abbreviation():
    text = "In the spring of that year, he joined the U.S. Coast Guard at Boston"
    assert split_texts(text, max_length=50) == text.replace(", ", ",|").split("|")


def test_list_items_are_separate_sentences():
    assert split_texts("We need:\n- a lamp\n- a rope") == ["We need:", "- a lamp", "- a rope"]


def test_window_size_does_not_affect_boundaries():
    assert split_texts("Dr. Lee came at noon. " * 1000) == ["Dr. Lee came at noon."] * 1000


def test_long_sentence_splits_at_preferred_punctuation():
    text = "The tide came in over the flats, as it does; we ran for the wall"
    assert split_texts(text, max_length=50) == text.replace("; ", ";|").split("|")


@given(st.text("aB .!?\n\"“”'-1。👍\r\t", max_size=80), st.sampled_from([None, 10]))
def test_spans_have_correct_offsets_and_cover_text(text, max_length):
    spans = split_sentences(text, max_length)
    assert all(text[span.start : span.end] == span.text for span in spans)
    assert "".join("".join(span.text.split()) for span in spans) == "".join(text.split())
