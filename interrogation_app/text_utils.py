"""Small operations on people's sentences, which keep their words."""

import re

from pydantic import BaseModel, ConfigDict

from core.nlp.sentences import split_sentences as sentence_spans
from core.nlp.words import extract_content_stems, fold_word, iter_words

QUOTE_LENGTH = 140

_STORY = re.compile(
    r"as (?:an?|the) (?P<role>[^,]{1,80}?),? (?:I|we)(?: want| need| would like|['’]d like| wish"
    r"| expect| (?=can |should |must )) ?(?P<want>.+?)"
    r"(?:,? (?:so that|so(?= I | we )|in order that|because) (?:so that )?(?P<benefit>.+?))?[.!]?",
    re.IGNORECASE,
)


class Story(BaseModel):
    """The parts of "As a ROLE, I want WANT, so that BENEFIT"."""

    model_config = ConfigDict(frozen=True)

    role: str
    want: str
    benefit: str | None = None


def parse_story(text: str) -> Story | None:
    match = _STORY.fullmatch(text[:2000])
    return Story(**match.groupdict()) if match else None


def extract_story_action(story: Story) -> str:
    """What the story's teller wants, without "to be able to"."""
    return re.sub(r"^(?:to |can |should |must )?(?:be able (?:to )?)?", "", story.want)


def split_sentence_texts(text: str) -> list[str]:
    return [" ".join(span.text.split()) for span in sentence_spans(text)]


def extract_content_words(text: str) -> set[str]:
    return set(extract_content_stems(text))


def normalize_text(text: str) -> str:
    """Equal for texts that differ only in case, spacing and punctuation."""
    return " ".join(fold_word(word.text) for word in iter_words(text))


def strip_terminator(text: str) -> str:
    return " ".join(text.split()).rstrip(" .;:,!")


def to_lowercase_initial(text: str) -> str:
    """For words that are known to open with no name. "API" stays as it is."""
    return text if text[1:2].isupper() else text[:1].lower() + text[1:]


def extract_excerpt(text: str, length: int = QUOTE_LENGTH) -> str:
    """Return `text` without its full stop, cut at a word and marked with "…" if over `length`."""
    text = strip_terminator(text)
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0] + "…"
