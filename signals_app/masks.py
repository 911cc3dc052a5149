"""Replacing people's names with their pseudonyms.

A match that may refer to a different person is withheld: it is neither shown nor renamed.
"""

import calendar
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import regex

from core.nlp.dictionary import is_dictionary_word
from core.nlp.spans import Span
from core.nlp.words import MAX_WORD_LENGTH, fold_word, is_stopword, iter_words

# For a part of a name that several people share, or that the pseudonym has no part for.
REDACTED_NAME = "[name]"
REDACTED_ADDRESS = "[address]"
MIN_SUBSTRING_LENGTH = 3
TITLES = frozenset({"mr", "mrs", "ms", "miss", "dr", "prof", "rev", "sir", "jr", "sr", "st"})
DATE_WORDS = frozenset(name.lower() for name in (*calendar.day_name, *calendar.month_name))
# In "Aunt Ann" only "Ann" is the name.
KINSHIP_TERMS = frozenset({"aunt", "auntie", "uncle", "cousin", "grandma", "grandpa", "granny"})
# Values under these keys are the program's words, not anyone's.
WIRE_KEYS = frozenset(
    {"id", "next", "url", "kind", "status", "mode", "engine", "role", "field", "category", "rule"}
    # A reader's own words, in which a pseudonym would confirm a guess.
    | {"ignored"}
    # A span of masked text. Without its context, "Lee" of "Lee Oswald" would match.
    | {"answer"}
    # Composed from masked text. A model may echo a reader's guess in them.
    | {"sections", "registers_found", "lint_findings", "draft_issues"}
)

_NAME_SEPARATOR = regex.compile(r"[\s_]*|[.'’\-‐‑]\s*")
_CONTRACTION = regex.compile(r"['’](?:s|d|ll|ve)$", regex.IGNORECASE)
# A file's name runs its words together, as in "AnnLee2.docx".
_LABEL_WORD = regex.compile(r"\p{Lu}?[\p{Ll}\p{M}]+|\p{Lu}+(?!\p{Ll})|\p{L}\p{M}*")
_ADDRESS = regex.compile(r"(?<![\w.+%-])(?:[\w.+%-]*+@|https?://|www\.)[\w.+%/?=&#~@-]*\w")
_SPELLED_WORD = regex.compile(r"(?<![\w'’])(\p{L})(?:[\s\p{Pd}.,]{1,3}(\p{L})(?!\w)){2,}")
_WORD_GAP = regex.compile(r"[ \u00a0]+|[ ]*\r?\n[ ]*")
_TITLE_GAP = regex.compile(r"\.?[\s_]*")

Name = tuple[str, ...]


class Person(NamedTuple):
    name: str
    pseudonym: str
    other_names: Sequence[str] = ()
    # Phrases in which a match is left unmasked.
    exceptions: Sequence[str] = ()
    # Case-folded titles of this person. If empty, any title may be theirs.
    titles: Sequence[str] = ()


class Match(NamedTuple):
    """`context_start` includes a preceding title. `replacement` is None for an unmasked match."""

    start: int
    end: int
    replacement: str | None
    context_start: int


class Mask:
    """An idempotent callable that replaces names in a text."""

    def __init__(
        self,
        people: Iterable[Person] = (),
        load_hidden_sources: Callable[[Mask], Collection[str]] | None = None,
    ) -> None:
        people = self.people = sorted(people)
        full_names = _resolve_ambiguous_names(
            name for person in people for name in _iter_full_names(person)
        )
        self._replacements = (
            _resolve_ambiguous_names(part for person in people for part in _iter_name_parts(person))
            | full_names
        )
        self._plural_surnames = _resolve_ambiguous_names(
            name for person in people for name in _iter_plural_surnames(person)
        )
        self._handles = {handle for person in people for handle in _build_handles(person)}
        self._surname_titles = {
            key: person.titles
            for person in people
            for key in map(_normalize_name, _extract_proper_words(person.name)[1:])
            if key not in full_names
        }
        self._first_words = {name[0] for name in self._replacements | self._plural_surnames if name}
        joined_names = ("".join(name) for name in self._replacements)
        self._substrings = {name for name in joined_names if len(name) >= MIN_SUBSTRING_LENGTH}
        self._max_token_count = max(map(len, self._replacements), default=0)
        listed = (name for person in people for name in person.other_names)
        self._in_any_case = {_normalize_name(name) for name in listed if name.islower()}
        self._exceptions = list(_compile_exceptions(people))
        self._get_hidden_sources = load_hidden_sources and cache(lambda: load_hidden_sources(self))

    def __bool__(self) -> bool:
        return bool(self._replacements)

    def __call__(self, text: str) -> str:
        return _replace_matches(text, self.find_matches(text))

    def label(self, text: str) -> str:
        """Mask a contributor's name, in which capitals and spaces cannot be relied on."""
        if not self:
            return text
        text = _replace_matches(text, self.find_matches(text, is_label=True))
        tokens = [
            Span(match.start(), match.end(), match[0]) for match in _LABEL_WORD.finditer(text)
        ]
        matches = self._find_names(text, tokens, is_label=True)
        return _replace_matches(text, self._apply_exceptions(text, matches))

    def label_source(self, source_id: object, name: str) -> str:
        """Return `name`, or a neutral label if the name or a narrator of the source is masked."""
        is_hidden = self._get_hidden_sources and str(source_id) in self._get_hidden_sources()
        if is_hidden or self.label(name) != name or self._has_embedded_name(name):
            return f"Source {str(source_id)[:8]}"
        return name

    def contains_name(self, text: str) -> bool:
        return any(match.replacement for match in self.find_matches(text))

    def mask_recursively(self, value: Any, key: str = "") -> Any:
        """Mask every string in a response of nested dictionaries and lists."""
        is_empty = not (self or self._get_hidden_sources)
        if is_empty or key in WIRE_KEYS or key.endswith(("_id", "_ids")):
            return value
        if isinstance(value, dict):
            if key == "source" and "name" in value:
                return value | {"name": self.label_source(value["id"], value["name"])}
            return {name: self.mask_recursively(inner, str(name)) for name, inner in value.items()}
        if isinstance(value, list | tuple):
            return [self.mask_recursively(item, key) for item in value]
        if not isinstance(value, str):
            return value
        return self.label(value) if key == "contributor_name" else self(value)

    def can_contain_name(self, text: str) -> bool:
        """A prefilter with no false negatives, which avoids tokenizing most texts."""
        accented = [] if text.isascii() else [run for run in text.split() if not run.isascii()]
        if any(len(run) > MAX_WORD_LENGTH // 2 for run in accented):
            return True
        folded = " ".join([text.lower(), *map(fold_word, accented)])
        return any(word in folded for word in self._first_words) or any(self._find_spelled(text))

    def find_matches(self, text: str, *, is_label: bool = False) -> list[Match]:
        """Return the non-overlapping matches in `text`, in order."""
        if not self or not self.can_contain_name(text):
            return []
        candidates = [
            *self._find_addresses(text),
            *self._find_spelled(text),
            *self._find_names(text, list(iter_words(text)), is_label=is_label),
        ]
        matches: list[Match] = []
        for match in sorted(candidates, key=lambda match: (match.start, -match.end)):
            if not matches or match.start >= matches[-1].end:
                matches.append(match)
        return list(self._apply_exceptions(text, matches))

    def _apply_exceptions(self, text: str, matches: Iterable[Match]) -> Iterator[Match]:
        spans = [hit.span() for pattern in self._exceptions for hit in pattern.finditer(text)]
        for match in matches:
            is_excepted = any(a <= match.context_start and match.end <= b for a, b in spans)
            yield match._replace(replacement=None) if is_excepted else match

    def _has_embedded_name(self, text: str) -> bool:
        """Whether a non-dictionary word contains a name, as in "vpetermantape"."""
        tokens = (fold_word(token) for token in _LABEL_WORD.findall(text))
        return any(
            any(name in token for name in self._substrings) and not _is_word(token)
            for token in tokens
        )

    def _find_addresses(self, text: str) -> Iterator[Match]:
        for hit in _ADDRESS.finditer(text):
            address = "".join(fold_word(word.text) for word in iter_words(hit[0]))
            if any(name in address for name in self._substrings):
                yield Match(hit.start(), hit.end(), REDACTED_ADDRESS, hit.start())

    def _find_spelled(self, text: str) -> Iterator[Match]:
        """Find names that are spelled letter by letter, as in "V-i-o-l-a"."""
        for hit in _SPELLED_WORD.finditer(text):
            offsets = hit.starts(1) + hit.starts(2)
            letters = "".join(fold_word(text[offset])[:1] or " " for offset in offsets)
            for name in self._substrings:
                for run in regex.finditer(regex.escape(name), letters):
                    start, end = offsets[run.start()], offsets[run.end() - 1] + 1
                    # "a-n-n" in "H-e-r-r-m-a-n-n" is part of another word.
                    has_prefix = run.start() > 0 and text[start - 1] == "-"
                    has_suffix = run.end() < len(letters) and text[end] == "-"
                    if not (has_prefix or has_suffix):
                        yield Match(start, end, REDACTED_NAME, start)

    def _find_names(self, text: str, tokens: list[Span], *, is_label: bool) -> Iterator[Match]:
        """Yield the longest name that starts at each token."""
        # Machine captions, and some people, write no capitals at all.
        any_case = is_label or text.islower()
        tokens = [_strip_contraction(token) for token in tokens]
        keys = [fold_word(token.text) for token in tokens]
        end = 0
        for index, token in enumerate(tokens):
            if token.start < end:
                continue
            if length := self._measure_full_name(text, tokens, keys, index):
                end = tokens[index + length - 1].end
                replacement = self._replacements[tuple(keys[index : index + length])]
                yield Match(token.start, end, replacement, token.start)
            elif match := self._match_word(text, tokens, index, any_case):
                yield match

    def _measure_full_name(self, text: str, tokens: list[Span], keys: list[str], index: int) -> int:
        """Return the token count of the longest multi-word name at `index`, or 0."""
        if keys[index] in self._first_words:
            for length in range(min(self._max_token_count, len(tokens) - index), 1, -1):
                gaps = (text[a.end : b.start] for a, b in pairwise(tokens[index : index + length]))
                is_name = tuple(keys[index : index + length]) in self._replacements
                if is_name and all(map(_NAME_SEPARATOR.fullmatch, gaps)):
                    return length
        return 0

    def _match_word(
        self, text: str, tokens: list[Span], index: int, any_case: bool
    ) -> Match | None:
        token = tokens[index]
        word = fold_word(token.text)
        key = (word,) if (word,) in self._replacements else (word.removesuffix("s"),)
        previous = tokens[index - 1] if index else Span(0, 0, "")
        match = Match(token.start, token.end, REDACTED_NAME, token.start)
        if (word,) in self._plural_surnames and fold_word(previous.text) == "the":
            is_ordinary = _is_word(token.text) and not any_case
            return None if is_ordinary else match._replace(replacement=self._plural_surnames[word,])
        if key not in self._replacements:
            undecorated = word.strip("0123456789")
            is_handle = undecorated in self._handles or (undecorated,) in self._replacements
            return match if is_handle and not _is_word(word) else None

        gap = text[previous.end : token.start]
        title = fold_word(previous.text) if _TITLE_GAP.fullmatch(gap) else ""
        has_title = title in TITLES
        is_inflected = key != (word,)
        # "Rose" is a name, and "rose" is not.
        if key not in self._in_any_case and _is_word(token.text):
            is_cued = has_title or title in KINSHIP_TERMS or (any_case and not is_inflected)
            if not is_cued or is_stopword(word):
                return None
        if is_inflected and is_stopword(word):
            return None
        if has_title:
            match = match._replace(context_start=previous.start)

        following = tokens[index + 1] if index + 1 < len(tokens) else Span(0, 0, "")
        precedes_name = self._is_other_name(following, text[token.end : following.start])
        if key not in self._surname_titles:
            is_certain = not precedes_name and not self._is_other_name(previous, gap)
        elif precedes_name and not has_title and not is_inflected:
            # The surname is another person's given name, as in "Lee Oswald", unless it continues
            # a masked name, as in "Ann M. Lee Smith".
            nearby = {(fold_word(other.text),) for other in tokens[max(index - 2, 0) : index]}
            continues_name = any(name in self._replacements for name in nearby)
            if continues_name or _can_be_indirect_object(
                previous, tokens[index + 1 : index + 3], text
            ):
                return match
            return match._replace(replacement=None)
        else:
            titles = self._surname_titles[key]
            is_own_title = has_title and (not titles or title in titles)
            is_certain = (is_own_title and not precedes_name) or (any_case and len(tokens) == 1)
        if not is_certain:
            return match
        return match._replace(replacement=self._replacements[key] + "'s" * is_inflected)

    def _is_other_name(self, token: Span, gap: str) -> bool:
        """Whether `token` is an unmasked proper name, separated from a match by `gap`."""
        word = fold_word(token.text)
        return (
            bool(_WORD_GAP.fullmatch(gap))
            and len(word) > 1
            and token.text[0].isupper()
            and (word,) not in self._replacements
            and word not in TITLES | KINSHIP_TERMS | DATE_WORDS
            and not _is_word(word)
        )


def find_titles(name: str, texts: Iterable[str]) -> list[str]:
    """Return the titles that occur in `name`, or directly before the full name in `texts`."""
    parts = r"\s+".join(map(regex.escape, _extract_proper_words(name)))
    pattern = regex.compile(rf"\b(\L<titles>)\.?\s+{parts}\b", regex.IGNORECASE, titles=TITLES)
    return sorted({fold_word(title) for text in (name, *texts) for title in pattern.findall(text)})


def _can_be_indirect_object(previous: Span, following: Sequence[Span], text: str) -> bool:
    """Return whether the name between these tokens may be a noun phrase of its own.

    That holds after a main verb, if the next name is a possessive or the subject of a verb, as in
    "I told Peterman Marguerite was ill".
    """
    if is_stopword(previous.text) or not is_dictionary_word(fold_word(previous.text), "VERB"):
        return False
    name, word = following[0], fold_word(following[-1].text)
    if fold_word(text[name.start : name.end + 2]).count("'"):
        return True
    is_adjacent = text[name.end : following[-1].start].isspace()
    is_predicate = is_dictionary_word(word, "VERB") or word.endswith("n't")
    return is_adjacent and (is_predicate or is_dictionary_word(word, "ADV"))


def _replace_matches(text: str, matches: Iterable[Match]) -> str:
    pieces, offset = [], 0
    for match in matches:
        if match.replacement is not None:
            pieces += [text[offset : match.start], match.replacement]
            offset = match.end
    return "".join([*pieces, text[offset:]])


def _compile_exceptions(people: Sequence[Person]) -> Iterator[regex.Pattern[str]]:
    """An exception applies only if every person with a name in it lists it."""
    for phrase in {phrase for person in people for phrase in person.exceptions}:
        others = (person for person in people if phrase not in person.exceptions)
        names = (
            name
            for person in others
            for name, _ in (*_iter_name_parts(person), *_iter_full_names(person))
        )
        if not any(set(name) <= set(_normalize_name(phrase)) for name in names):
            body = r"\s+".join(map(regex.escape, phrase.split()))
            yield regex.compile(rf"(?<!\w){body}(?!\w)", regex.IGNORECASE)


def _build_handles(person: Person) -> list[str]:
    """Return the user names that the name gives, such as "vpeterman"."""
    parts = [fold_word(part) for part in _extract_proper_words(person.name)]
    if len(parts) < 2:
        return []
    first, last = parts[0], parts[-1]
    return [first + last, last + first, first[0] + last]


def _is_word(text: str) -> bool:
    return text.islower() and (is_stopword(text) or is_dictionary_word(text))


def _strip_contraction(word: Span) -> Span:
    bare = _CONTRACTION.sub("", word.text)
    return Span(word.start, word.start + len(bare), bare)


def _normalize_name(name: str) -> Name:
    return tuple(fold_word(word.text) for word in iter_words(name))


def _iter_full_names(person: Person) -> Iterator[tuple[Name, str]]:
    parts, pseudonym_parts = _extract_proper_words(person.name), _split_pseudonym(person.pseudonym)
    names = [person.name, *person.other_names]
    if len(parts) > 1:
        names += ["".join(parts), f"{parts[0]} {parts[-1]}"]
    for name in names:
        is_nickname = (
            name in person.other_names
            and len(_normalize_name(name)) == 1
            and len(pseudonym_parts) > 1
        )
        if key := _normalize_name(name):
            yield key, pseudonym_parts[0] if is_nickname else person.pseudonym


def _iter_name_parts(person: Person) -> Iterator[tuple[Name, str]]:
    """Map the given name and the surname to the corresponding parts of the pseudonym."""
    parts, pseudonym_parts = _extract_proper_words(person.name), _split_pseudonym(person.pseudonym)
    shared_parts = set(map(_normalize_name, _extract_proper_words(person.pseudonym)))
    for index, part in enumerate(parts):
        if _normalize_name(part) in shared_parts:
            continue
        # Each half of a hyphenated name, and a spelling without its apostrophe.
        for half in part.split("-"):
            for variant in map(_normalize_name, (half, regex.sub("['’]", "", half))):
                if len("".join(variant)) >= MIN_SUBSTRING_LENGTH and variant not in {
                    _normalize_name(part),
                    *shared_parts,
                }:
                    yield variant, REDACTED_NAME
        if index == 0:
            yield (
                _normalize_name(part),
                pseudonym_parts[0] if len(pseudonym_parts) > 1 else person.pseudonym,
            )
        else:
            is_surname = index == len(parts) - 1 and len(pseudonym_parts) > 1
            yield _normalize_name(part), pseudonym_parts[-1] if is_surname else REDACTED_NAME


def _iter_plural_surnames(person: Person) -> Iterator[tuple[Name, str]]:
    """Yield the plural surname, as in "the Lees", with its replacement."""
    shown_as = dict(_iter_name_parts(person))
    for surname in _extract_proper_words(person.name)[1:][-1:]:
        if replacement := shown_as.get(_normalize_name(surname)):
            yield (
                _normalize_name(_to_plural(surname)),
                replacement if replacement == REDACTED_NAME else _to_plural(replacement),
            )


def _to_plural(name: str) -> str:
    return name + ("es" if name.lower().endswith(("s", "x", "z", "ch", "sh")) else "s")


def _split_pseudonym(pseudonym: str) -> list[str]:
    """A description, such as "the eldest daughter", has no first name or surname."""
    return [pseudonym] if pseudonym.islower() else _extract_proper_words(pseudonym)


def _extract_proper_words(name: str) -> list[str]:
    """Return the words of `name`, except titles, initials and particles such as "van"."""
    bare = (word.strip('.,()"“”') for word in name.split())
    return [
        word
        for index, word in enumerate(bare)
        if sum(map(str.isalpha, word)) > 1
        and fold_word(word) not in (TITLES if index else TITLES | KINSHIP_TERMS)
        and (name.islower() or not word.islower())
    ]


def _resolve_ambiguous_names(pairs: Iterable[tuple[Name, str]]) -> dict[Name, str]:
    shown_as: dict[Name, str] = {}
    for name, replacement in pairs:
        shown_as[name] = (
            replacement if shown_as.get(name, replacement) == replacement else REDACTED_NAME
        )
    return shown_as
