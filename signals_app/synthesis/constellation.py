"""A signal and its published passages, with no dependency on the database."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from core.nlp.sentences import split_sentences
from signals_app.citations import Citation
from signals_app.masks import REDACTED_NAME

Mode = Literal["ask_score", "ask_position"]
LINK_TYPES = ("expresses", "amplifies", "complicates")
MAX_QUESTION_LENGTH = 240


@dataclass(frozen=True)
class Link:
    link_type: str = "expresses"
    legibility_effect: str | None = None


@dataclass(frozen=True)
class Fragment:
    id: str
    content: str
    contributor_name: str = ""
    contributor_relation: str = ""
    kind: str = "other"
    year: int | None = None
    # Its links to this signal alone.
    links: tuple[Link, ...] = (Link(),)
    year_as_written: str = ""
    # An interviewer's words, which are no one's recollection.
    prompt: str = ""
    source: Citation | None = None
    # If `content` is an answer rejoined from chunks: all their ids, and those linked to the signal.
    chunk_ids: tuple[str, ...] = ()
    linked_chunk_ids: tuple[str, ...] = ()

    @property
    def cited_ids(self) -> tuple[str, ...]:
        return self.linked_chunk_ids or (self.id,)

    @property
    def statement(self) -> str:
        return f"{self.question} {self.content}".strip()

    @cached_property
    def question(self) -> str:
        """The last sentences of `prompt`, up to MAX_QUESTION_LENGTH characters."""
        sentences = split_sentences(self.prompt, MAX_QUESTION_LENGTH)
        starts = (s.start for s in sentences if sentences[-1].end - s.start <= MAX_QUESTION_LENGTH)
        return self.prompt[next(starts, 0) :].strip()

    @property
    def when(self) -> str:
        """The year of the event, as the contributor wrote it."""
        return self.year_as_written or str(self.year or "")

    def is_linked_as(self, link_type: str) -> bool:
        return any(link.link_type == link_type for link in self.links)

    def has_effect(self, effect: str) -> bool:
        return any(link.legibility_effect == effect for link in self.links)

    @property
    def complicates(self) -> bool:
        """Whether a link has `link_type` complicates or `legibility_effect` fragments."""
        return self.is_linked_as("complicates") or self.has_effect("fragments")

    @property
    def contributor(self) -> tuple[str, str]:
        """Equal for two fragments that, as far as the record shows, have one author."""
        return self.contributor_name.casefold(), self.contributor_relation.casefold()

    @property
    def voice(self) -> tuple[str, str]:
        """Equal only where the record shows one author: two unnamed sisters may be two people."""
        if REDACTED_NAME in self.contributor_name:
            # Two people's names may both be masked as "Mr. [name]".
            return self.contributor_name, self.source.id if self.source else self.id
        return self.contributor if self.contributor_name else ("", self.id)


@dataclass(frozen=True)
class Constellation:
    signal_id: str
    label: str
    subject: str = ""
    definition: str = ""
    # Each fragment once, oldest first.
    fragments: tuple[Fragment, ...] = ()

    @property
    def heading(self) -> str:
        """The label and the start of the definition, for relevance scoring."""
        return f"{self.label}. {self.definition[:400]}" if self.definition else self.label

    def link_stats(self) -> dict[str, Any]:
        links = [link for fragment in self.fragments for link in fragment.links]
        types = Counter(link.link_type for link in links)
        effects = Counter(link.legibility_effect for link in links if link.legibility_effect)
        return {name: types[name] for name in LINK_TYPES} | {"legibility_effects": dict(effects)}
