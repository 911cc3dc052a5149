"""Spans of a fragment, for the NLI model to compare. Readers always get the whole fragment."""

from dataclasses import dataclass

from core.nlp.sentences import split_sentences
from core.nlp.words import extract_content_stems, extract_stems, fold_word, iter_words
from signals_app.synthesis.constellation import Fragment
from signals_app.synthesis.word_sets import parse_word_set

MAX_SENTENCE_LENGTH = 420
OPENING_WORD_COUNT = 4
OTHER_PERSON_PRONOUNS = parse_word_set("he she they his her their him them we")
EVIDENTIAL_STEMS = frozenset(
    extract_stems("""
        say said tell told hear heard claim rumour rumor story talk gossip
        remember recall think thought believe guess know knew see saw sure
    """)
)


@dataclass(frozen=True)
class Passage:
    fragment: Fragment
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.fragment.content[self.start : self.end].strip()

    @property
    def question(self) -> str:
        """The interviewer's question, if it has content words and this span starts the answer."""
        is_opening = not self.fragment.content[: self.start].strip()
        question = self.fragment.question
        return question if is_opening and extract_content_stems(question) else ""

    @property
    def statement(self) -> str:
        return " ".join(f"{self.question} {self.text}".split())


def to_passage(fragment: Fragment) -> Passage:
    return Passage(fragment, 0, len(fragment.content))


def split_fragment(fragment: Fragment) -> list[Passage]:
    spans = split_sentences(fragment.content, MAX_SENTENCE_LENGTH)
    passages = [Passage(fragment, s.start, s.end) for s in spans if any(iter_words(s.text))]
    return passages or [to_passage(fragment)]


def is_about_its_speaker(passage: Passage) -> bool:
    """Return True for "I was born in 1950", and False for "I think so" or "I nursed him"."""
    words = [fold_word(word.text).partition("'")[0] for word in iter_words(passage.text)]
    return (
        "i" in words[:OPENING_WORD_COUNT]
        and OTHER_PERSON_PRONOUNS.isdisjoint(words)
        and EVIDENTIAL_STEMS.isdisjoint(extract_stems(passage.text))
    )
