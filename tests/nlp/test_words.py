from core.nlp.words import extract_content_stems, extract_stems, is_negation, iter_words


def test_stems_ignore_case_diacritics_and_inflection():
    assert extract_stems("Cafés") == extract_stems("cafe") == extract_stems("café’s")


def test_iter_words_returns_offsets_in_any_script():
    text = "C++ didn't 唱歌 2.5"
    tokens = [text[word.start : word.end] for word in iter_words(text)]
    assert tokens == ["C++", "didn't", "唱", "歌", "2.5"]


def test_content_stems_exclude_stopwords():
    assert extract_content_stems("What are the tides doing?") == ["tide"]


def test_is_negation_matches_contractions():
    assert [word for word in ("Never", "won’t", "note", "know") if is_negation(word)] == [
        "Never",
        "won’t",
    ]
