"""Matches the phrase notation of `data/lint/` (see its README) against tokens.

No phrase can repeat without bound, so the work at each token is bounded too.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from signals_app.lint.tokens import Token, compute_stem, load_data_file

# More tokens than any phrase spans.
BLOCK = 32
GAP = "*? *? *? *?"
FORWARD, BACKWARD = 1, -1


@dataclass(frozen=True)
class Slot:
    """One position in a phrase. A choice of several words is in the order it will be read."""

    single: frozenset[str]
    several: tuple[tuple[str, ...], ...]
    first_keys: frozenset[str]
    optional: bool
    forbidden: bool

    def find_next_positions(self, tokens: Sequence[Token], at: int, step: int) -> list[int]:
        """Every position that reading this slot from `at` can lead to."""
        reached = []
        if 0 <= at < len(tokens) and not self.first_keys.isdisjoint(tokens[at].keys):
            if not self.single.isdisjoint(tokens[at].keys):
                reached.append(at + step)
            reached += [
                at + step * len(keys)
                for keys in self.several
                if _matches_keys(keys, tokens, at, step)
            ]
        if self.forbidden:
            return [] if reached else [at]
        return [at, *reached] if self.optional else reached


def _matches_keys(keys: tuple[str, ...], tokens: Sequence[Token], at: int, step: int) -> bool:
    return 0 <= at + step * (len(keys) - 1) < len(tokens) and all(
        key in tokens[at + step * index].keys for index, key in enumerate(keys)
    )


def _expand_alternatives(names: Iterable[str]) -> Iterator[tuple[str, ...]]:
    for name in names:
        if name.startswith("$"):
            yield from _expand_alternatives(load_data_file("classes")[name[1:]].split())
        else:
            yield tuple(
                f"~{compute_stem(key[1:])}" if key[0] == "~" else key for key in name.split("_")
            )


@cache
def compile_slot(source: str, step: int = FORWARD) -> Slot:
    choices = {keys[::step] for keys in _expand_alternatives(source.strip("!?").split("|"))}
    return Slot(
        single=frozenset(keys[0] for keys in choices if len(keys) == 1),
        several=tuple(keys for keys in choices if len(keys) > 1),
        first_keys=frozenset(keys[0] for keys in choices),
        optional=source.endswith("?"),
        forbidden=source.startswith("!"),
    )


def _compile_slots(source: str, step: int) -> tuple[Slot, ...]:
    return tuple(compile_slot(part, step) for part in source.replace("...", GAP).split()[::step])


def _match_slots(slots: tuple[Slot, ...], tokens: Sequence[Token], at: int, step: int) -> set[int]:
    positions = {at}
    for each in slots:
        positions = {
            after for now in positions for after in each.find_next_positions(tokens, now, step)
        }
        if not positions:
            break
    return positions


class Match(NamedTuple):
    kind: str
    start: int
    end: int


@dataclass(frozen=True)
class Phrase:
    kind: str
    before: tuple[Slot, ...]
    body: tuple[Slot, ...]
    after: tuple[Slot, ...]

    @cached_property
    def needs(self) -> list[frozenset[str]]:
        """One key of each must be present."""
        others = (*self.before, *self.body[1:], *self.after)
        return [one.first_keys for one in others if not (one.optional or one.forbidden)]

    def matches_at(self, start: int, tokens: Sequence[Token]) -> list[Match]:
        if self.before and not _match_slots(self.before, tokens, start - 1, BACKWARD):
            return []
        ends = _match_slots(self.body, tokens, start, FORWARD)
        ends = {end for end in ends if _match_slots(self.after, tokens, end, FORWARD)}
        return [Match(self.kind, start, min(ends))] if ends else []


class PhraseMatcher:
    """The phrases of one data file, indexed by their first word. Each section is a kind."""

    def __init__(self, name: str) -> None:
        self._starting: dict[str, list[Phrase]] = defaultdict(list)
        for kind, section in load_data_file(name).items():
            for source in filter(str.strip, re.split(r"\n| / ", section)):
                before, body, after = (
                    re.split("[{}]", source) if "{" in source else ("", source, "")
                )
                phrase = Phrase(
                    kind,
                    _compile_slots(before, BACKWARD),
                    _compile_slots(body, FORWARD),
                    _compile_slots(after, FORWARD),
                )
                if phrase.body[0].optional or phrase.body[0].forbidden:
                    raise ValueError(f"{name}.yaml: {source!r} must begin with a required word.")
                for key in phrase.body[0].first_keys:
                    self._starting[key].append(phrase)

    def matches(self, tokens: Sequence[Token]) -> list[Match]:
        found: set[Match] = set()
        for block in range(0, len(tokens), BLOCK):
            near = {
                key for t in tokens[max(0, block - BLOCK) : block + 2 * BLOCK] for key in t.keys
            }
            # Most phrases need a word that is nowhere near, and are passed over without being read.
            possible = {
                key: [
                    one for one in self._starting[key] if not any(map(near.isdisjoint, one.needs))
                ]
                for key in near & self._starting.keys()
            }
            for start, token in enumerate(tokens[block : block + BLOCK], block):
                for phrase in (phrase for key in token.keys for phrase in possible.get(key, ())):
                    found.update(phrase.matches_at(start, tokens))
        return sorted(found)
