"""Which person a question names, and which passages are by or about that person."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from uuid import UUID

from core.nlp.dictionary import is_dictionary_word
from core.nlp.language import is_english
from core.nlp.sentences import split_sentences
from core.nlp.words import fold_word, is_stopword, iter_words
from signals_app.archive.passages import Passage
from signals_app.masks import TITLES, Mask
from signals_app.models import Fragment

# The normalized words of one name.
type Name = frozenset[str]

THIRD_PERSON = frozenset({"he", "him", "his", "she", "her"})
# "My brother" and "your brother" introduce a person, who differs for each speaker.
POSSESSIVES = frozenset({"my", "our", "your"})
# A name after one of these is a place, an institution or a date.
NON_PERSON_MARKERS = frozenset({"the", "a", "an", "in", "at", "on", "during"})
INTERROGATIVES = frozenset({"what", "which", "who", "whom", "whose", "where", "when", "why", "how"})
# How many passages back a pronoun's antecedent may be.
ANTECEDENT_WINDOW = 12
OPENING_WORD_COUNT = 6


def iter_names(text: str) -> Iterator[tuple[Name, str]]:
    """Yield each run of capitalized words, with the word before it, or "" at a sentence's start."""
    for sentence in split_sentences(text):
        words: list[str] = []
        previous, end = "", 0
        for word in iter_words(sentence.text):
            is_name = word.text[0].isupper() and not (
                is_stopword(word.text) and (not end or _normalize_word(word.text) == "i")
            )
            if words and (not is_name or sentence.text[end : word.start].strip(" .-")):
                yield frozenset(words), previous
                words = []
            if is_name:
                words.append(_normalize_word(word.text))
            else:
                previous = fold_word(word.text)
            end = word.end
        if words:
            yield frozenset(words), previous


def iter_person_names(text: str) -> Iterator[tuple[Name, str]]:
    for name, previous in iter_names(text):
        # A capital at the start of a sentence is no evidence of a name.
        if previous not in NON_PERSON_MARKERS and (previous or not all(map(_is_word, name))):
            yield name, previous


def find_named_people(question: str, speakers: Iterable[str]) -> list[Name]:
    """Return the first name in `question`, and any that "and" or "or" joins to it."""
    words = set(split_words(question))
    # In another language, the first word is absent from the dictionary without being a name.
    names = [each for each in iter_person_names(question) if each[1] or is_english(question)]
    names = names[:1] + [each for each in names[1:] if each[1] in ("and", "or")]
    # A speaker may be named in lower case: "james", "the eldest daughter".
    return [name for name, _ in names] or [
        frozenset(shared)
        for name in map(parse_name, speakers)
        if (shared := name & words - TITLES)
        and (1 < len(shared) == len(name) or not any(map(_is_word, shared)))
    ]


def parse_name(text: str) -> Name:
    return frozenset(split_words(text))


def is_same_name(first: Name, second: Name) -> bool:
    """ "Ann" matches "Ann Lee". "Sam Lee" does not, and "Mr. Lee" does not match "Mrs. Lee"."""
    if first & TITLES and second & TITLES and not first & second & TITLES:
        return False
    shorter, longer = sorted((first - TITLES, second - TITLES), key=len)
    return bool(shorter) and shorter <= longer


def is_named(people: Sequence[Name], name: str) -> bool:
    return any(is_same_name(person, parse_name(name)) for person in people)


def select_about_people(
    people: Sequence[Name], passages: Iterable[Passage], subjects: dict[str, set[str]], mask: Mask
) -> Iterator[Passage]:
    """Yield the passages that one of `people` spoke, or is the subject of, or is named in.

    "He" and "she" refer to the person last named in the same source.
    """
    published = Fragment.objects.filter(status=Fragment.Status.PUBLISHED).select_related("source")
    published = published.order_by("page", "line", "start_seconds", "created_at", "pk")

    @cache
    def list_fragment_ids(source_id: str) -> list[str]:
        return [
            str(pk) for pk in published.filter(source=UUID(source_id)).values_list("pk", flat=True)
        ]

    def iter_context(passage: Passage) -> Iterator[Passage]:
        yield passage
        if passage.source and not THIRD_PERSON.isdisjoint(split_words(passage.text)):
            ids = list_fragment_ids(passage.source.id)
            index = ids.index(passage.fragment_id) if passage.fragment_id in ids else 0
            earlier = published.filter(pk__in=ids[:index][-ANTECEDENT_WINDOW:]).reverse()
            yield from (Passage.from_fragment(fragment, mask) for fragment in earlier)

    def is_about_people(passage: Passage) -> bool:
        for each in iter_context(passage):
            names = (name for name, _ in iter_names(f"{each.prompt}\n\n{each.quotation}"))
            if any(is_same_name(person, name) for name in names for person in people):
                return True
            # The interviewer's question, or the first words of the answer, may change the person.
            words = split_words(each.question) + split_words(each.quotation)[:OPENING_WORD_COUNT]
            if not POSSESSIVES.isdisjoint(words) or any(iter_person_names(each.question)):
                break
        return False

    for passage in passages:
        names = [passage.contributor_name, *subjects.get(passage.fragment_id, ())]
        if any(is_named(people, name) for name in names) or is_about_people(passage):
            yield passage


def _is_word(word: str) -> bool:
    return is_stopword(word) or is_dictionary_word(word)


def split_words(text: str) -> list[str]:
    return [_normalize_word(word.text) for word in iter_words(text)]


def _normalize_word(word: str) -> str:
    return fold_word(word).partition("'")[0]
