"""Language identification. The local models read only English."""

from core.nlp.words import is_stopword, iter_words

SAMPLE_LENGTH = 2000
MIN_WORD_COUNT = 4
MIN_STOPWORD_SHARE = 0.1


def is_english(text: str) -> bool:
    """Return False only if `text` is clearly in another language.

    The detector misreads short English text, such as a list of names, so English stopwords or
    a length under `MIN_WORD_COUNT` override it.
    """
    sample = text[:SAMPLE_LENGTH]
    words = [word.text for word in iter_words(sample) if word.text.isalpha()]
    if len(words) < MIN_WORD_COUNT:
        return True
    # "a", "in" and other short stopwords are words of many languages.
    if sum(is_stopword(word) for word in words if len(word) > 2) >= MIN_STOPWORD_SHARE * len(words):
        return True
    import chardet

    return chardet.detect(sample.encode(errors="replace"))["language"] in ("en", None)
