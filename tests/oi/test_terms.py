import pytest
from hypothesis import given
from hypothesis import strategies as st

from oi_app.retrieval.terms import analyze_text, tokenize_query
from tests.oi.asking import ask, cited, note, store


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("She was running", "runs"),
        ("Un CAFÉ à Zürich", "cafe zurich"),
        ("cafe", "cafe\u0301"),
        ("Łódź, Tromsø", "lodz tromso"),
        ("Die Straße", "STRASSE"),
        ("Progress in AI", "What is AI?"),
        ("ＡＩ", "ai"),
        ("the boundary-layer effect", "boundary layer"),
        ("state of the art", "state-of-the-art"),
        ("my to-do list", "to-dos"),
        ("Caroline’s dog", "Caroline"),
        ("l'école", "école"),
        ("infor\u00admation", "information"),
        ("Written in C++.", "c++"),
        ("Python 3.11.", "3.11"),
        ("retrieval(RAG)", "RAG"),
        ("机器学习是人工智能的分支", "什么是人工智能？"),
        ("我的猫很可爱", "猫"),
        ("使用Python编程", "python"),
        ("東京タワーは高いです", "東京について"),
        ("これはすしです", "すし"),
        ("ガス", "ｶﾞｽ"),
        ("한국어를 배웁니다", "한국어"),
        ("ฉันชอบภาษาไทย", "ภาษา"),
        ("हिन्दी भाषा", "हिन्दी"),
        ("اللغة العَرَبِيَّة", "العربية"),
        ("שָׁלוֹם", "שלום"),
        ("Η Ελλάδα", "ΕΛΛΑΔΑ"),
    ],
)
def test_a_word_is_found_however_it_is_written(api, text, query):
    store(api, wanted=text, other="nothing alike")
    reply = ask(api, query)
    assert [citation["node_id"] for citation in reply["citations"]] == ["wanted"]
    assert reply["unmatched_terms"] == []


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("He said it again", "AI"),
        ("category", "cat"),
        ("What it doesn't explain", "Explain what it doesn't"),
        ("Vitamin C", "C++"),
        ("Python 3.12", "3.11"),
        ("कम", "काम"),
        ("かき", "かぎ"),
        ("人民工作", "人工"),
        ("text", "?!"),
    ],
)
def test_only_whole_terms_match(api, text, query):
    store(api, only=text)
    assert cited(api, query) == []


def test_values_match_at_any_depth_and_nothing_else_does(api):
    data = {"kestrel": [{"deep": ["heron", 1815, None]}]}
    store(api, note("swift", "", type="owl", data=data, metadata={"by": "wren"}))
    assert cited(api, "heron") == cited(api, "1815") == ["swift"]
    assert cited(api, "kestrel deep swift owl wren null") == []


@given(st.text())
def test_any_text_holds_its_own_terms(text):
    held = analyze_text(text).terms
    assert {word.term for word in tokenize_query(text)} <= set(held)
    assert " ".join(held).split() == held
