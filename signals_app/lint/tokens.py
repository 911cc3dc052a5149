"""Words and punctuation, each with the keys by which a phrase can match it."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import yaml

from core.nlp import words
from core.nlp.spans import Span

DATA_DIRECTORY = Path(__file__).parents[1] / "data" / "lint"

_LETTER = r"(?:[^\W_]|[\u0300-\u036f\u00ad])"
# "She'd" is she + 'd and "didn't" is did + n't. A hyphen only separates words.
_WORD = rf"n['’]t\b|(?<=\w)['’](?:s|d|ll|re|ve|m)\b|{_LETTER}+?(?=n['’]t\b)|{_LETTER}+"
WORD = re.compile(_WORD, re.IGNORECASE)
_TOKEN = re.compile(rf"(?P<word>{_WORD})|(?P<pause>[.!?…。]+|[,;:()—–]|--| - )", re.IGNORECASE)
_CONTRACTIONS = {"n't": "not", "ca": "can", "wo": "will", "'ve": "have", "'re": "are"}
_SHAPES = {
    "<ly>": re.compile(r"...ly$"),
    "<ing>": re.compile(r"..(?<!th)ing$"),
    "<ed>": re.compile(r"..[^e]ed$"),
    "<adjective>": re.compile(r"...(?:ful|ous|ive|less|ish|[ai]ble|istic|hearted|minded)$"),
    "<quality>": re.compile(r"...(?:(?<!busi)(?<!wit)(?<!har)(?<!ill)ness|ity|ism)$"),
    "<number>": re.compile(r"^\d"),
}
_OPENING_MARKS = tuple("\"'“‘„«")
STOP = "<stop>"


class Token(NamedTuple):
    word: str
    keys: frozenset[str]
    start: int
    end: int
    capitalised: bool = False


def _make_punctuation_token(mark: str, start: int, end: int) -> Token:
    return Token(mark, frozenset((mark, STOP)), start, end)


BOUNDARY_TOKEN = _make_punctuation_token(".", 0, 0)


@cache
def load_data_file(name: str) -> dict[str, str]:
    sections: dict[str, str] = yaml.safe_load((DATA_DIRECTORY / f"{name}.yaml").read_text("utf-8"))
    return {key: re.sub(r"#.*", "", body) for key, body in sections.items()}


@lru_cache(maxsize=50_000)
def normalize_word(word: str) -> str:
    word = unicodedata.normalize("NFKC", word).casefold().replace("’", "'").replace("\u00ad", "")
    return _CONTRACTIONS.get(word, word)


@cache
def _load_lemmas() -> dict[str, str]:
    groups = (group.split("/") for group in load_data_file("meanings")["irregular"].split())
    return {form: group[0] for group in groups for form in group}


@lru_cache(maxsize=50_000)
def compute_stem(word: str) -> str:
    return word if word.startswith("'") else words.get_stem(_load_lemmas().get(word, word))


@lru_cache(maxsize=50_000)
def _compute_match_keys(word: str) -> frozenset[str]:
    shapes = (shape for shape, ending in _SHAPES.items() if ending.search(word))
    return frozenset((word, f"~{compute_stem(word)}", "*", *shapes))


def split_words(text: str) -> list[str]:
    return [normalize_word(word) for word in WORD.findall(text)]


def tokenize_sentence(sentence: Span) -> list[Token]:
    """Any dash, bracket or stop within the sentence reads as ","."""
    tokens: list[Token] = []
    for match in _TOKEN.finditer(sentence.text):
        written, start, end = match[0], sentence.start + match.start(), sentence.start + match.end()
        if match.lastgroup == "word":
            # A capital that opens a quotation is no sign of a name.
            opens_quotation = sentence.text.endswith(_OPENING_MARKS, 0, match.start())
            word, capitalised = normalize_word(written), written.istitle() and not opens_quotation
            keys = (
                _compute_match_keys(word) | {"<capital>"}
                if capitalised
                else _compute_match_keys(word)
            )
            tokens.append(Token(word, keys, start, end, capitalised))
        elif not (written == "." and tokens and tokens[-1].capitalised):  # "Mr. Rich"
            tokens.append(_make_punctuation_token(written if written in ";:" else ",", start, end))
    return tokens[:-1] if tokens and tokens[-1].word == "," else tokens
