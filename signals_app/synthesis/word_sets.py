"""Parse whitespace-separated word lists."""


def parse_word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
