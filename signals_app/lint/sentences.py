"""A sentence, with its cues and what frames them: a speaker, a setting or a disclaimer."""

from bisect import bisect
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from core.nlp.sentences import split_sentences
from signals_app.lint.lexicon import CATEGORIES, is_in, load_phrase_matcher, lookup_concept
from signals_app.lint.phrases import Match
from signals_app.lint.tokens import BOUNDARY_TOKEN, STOP, Token, tokenize_sentence

# How many tokens on each side of a cue count as its context. The bound keeps the lint linear on
# text that never ends a sentence.
CONTEXT_WINDOW = 25


class Cue(NamedTuple):
    """Words that may be a fault. `kind` is the section of the data file that matched."""

    category: str
    kind: str
    start: int
    end: int
    # Positions of the nearby words that would make a mere hint count.
    topics: tuple[int, ...] = ()


class Sentence:
    def __init__(self, text: str, tokens: list[Token], previous: Sentence | None) -> None:
        # The whole text, into which the tokens point.
        self.text = text
        self.tokens = [BOUNDARY_TOKEN, *tokens, BOUNDARY_TOKEN]
        self.previous = previous

    @cached_property
    def cues(self) -> list[Cue]:
        return [cue for category in CATEGORIES for cue in self.find_cues(category)]

    def find_cues(self, category: str) -> list[Cue]:
        matches = load_phrase_matcher(category).matches(self.tokens)
        innocent = _collect_matched_indexes(matches, "innocent")
        matches = [match for match in matches if match.start not in innocent]
        matches = [self._trim_punctuation(match) for match in matches]
        topics = sorted(_collect_matched_indexes(matches, "topic"))
        return [
            Cue(category, match.kind, match.start, match.end, _find_nearby_topics(match, topics))
            for match in matches
            if match.kind != "topic"
            and (match.kind != "hint" or _find_nearby_topics(match, topics))
        ]

    def _trim_punctuation(self, match: Match) -> Match:
        """Without the punctuation that a phrase may require at either end."""
        words = [at for at in range(match.start, match.end) if STOP not in self.tokens[at].keys]
        return Match(match.kind, words[0], words[-1] + 1)

    @cached_property
    def frames(self) -> list[Match]:
        return [
            self._trim_punctuation(match)
            for match in load_phrase_matcher("frames").matches(self.tokens)
        ]

    @cached_property
    def _speakers(self) -> set[int]:
        return _collect_matched_indexes(self.frames, "speaker") - _collect_matched_indexes(
            self.frames, "crowd"
        )

    @cached_property
    def _settings(self) -> set[int]:
        return _collect_matched_indexes(self.frames, "setting")

    @property
    def is_attributed(self) -> bool:
        return bool(self._speakers)

    @cached_property
    def is_conditional(self) -> bool:
        return any(frame.kind == "conditional" for frame in self.frames)

    @cached_property
    def is_about_sources(self) -> bool:
        return any(is_in(token, "$source|signal|pattern") for token in self.tokens)

    def has_setting(self, cue: Cue) -> bool:
        return not self._settings.isdisjoint(
            range(cue.start - CONTEXT_WINDOW, cue.end + CONTEXT_WINDOW)
        )

    @cached_property
    def disclaimed(self) -> set[int]:
        """Positions in a clause about what is not claimed, as after "no fragment says"."""
        openings = {frame.start for frame in self.frames if frame.kind == "disclaimer"}
        positions, inside = set(), False
        for at, token in enumerate(self.tokens[:-1]):
            if is_in(token, "<stop>|but|yet|though|although|so"):
                inside = inside and token.word == "," and self.tokens[at + 1].word in ("or", "nor")
            inside = inside or at in openings
            if inside:
                positions.add(at)
        return positions

    @cached_property
    def _in_title_case(self) -> bool:
        words = [token for token in self.tokens if STOP not in token.keys]
        return sum(token.capitalised for token in words) > 0.75 * len(words)

    def is_name(self, at: int) -> bool:
        opens_clause = self.tokens[at - 1].word in ".:"
        return self.tokens[at].capitalised and not opens_clause and not self._in_title_case

    def get_offsets(self, cue: Cue) -> tuple[int, int]:
        return self.tokens[cue.start].start, self.tokens[cue.end - 1].end

    def find_clause(self, cue: Cue) -> tuple[int, int]:
        """The stretch around a cue that holds no punctuation."""
        start, end = cue.start, cue.end
        while cue.start - start < CONTEXT_WINDOW and STOP not in self.tokens[start - 1].keys:
            start -= 1
        while end - cue.end < CONTEXT_WINDOW and STOP not in self.tokens[end].keys:
            end += 1
        return start, end

    def extract_concepts(self, start: int, end: int) -> set[str]:
        """The meanings between two positions, leaving out the words that say who is speaking."""
        positions = range(max(start, 1), min(end, len(self.tokens)))
        tokens = (self.tokens[at] for at in positions if at not in self._speakers)
        return {
            key
            for token in tokens
            if STOP not in token.keys and (key := lookup_concept(token.word))
        }

    def extract_context(self, cue: Cue) -> set[str]:
        return self.extract_concepts(cue.start - CONTEXT_WINDOW, cue.start) | self.extract_concepts(
            cue.end, cue.end + CONTEXT_WINDOW
        )

    @cached_property
    def preceding(self) -> set[str]:
        """What "that is why" or "so" points back to."""
        if self.previous is None:
            return set()
        end = len(self.previous.tokens)
        return self.previous.extract_concepts(end - CONTEXT_WINDOW, end)


def _find_nearby_topics(match: Match, topics: list[int]) -> tuple[int, ...]:
    near = topics[
        bisect(topics, match.start - CONTEXT_WINDOW) : bisect(topics, match.end + CONTEXT_WINDOW)
    ]
    return tuple(at for at in near if not match.start <= at < match.end)


def _collect_matched_indexes(matches: list[Match], kind: str) -> set[int]:
    return {at for match in matches if match.kind == kind for at in range(match.start, match.end)}


def parse_sentences(text: str) -> Iterator[Sentence]:
    # The splitter refuses a lone surrogate, which JSON can carry.
    sentence, splittable = None, text.encode("utf-8", "replace").decode()
    for tokens in filter(None, map(tokenize_sentence, split_sentences(splittable))):
        sentence = Sentence(text, tokens, sentence)
        yield sentence
