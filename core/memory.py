"""An account's memory graph, as the rest of the project may use it.

OI implements `Memory`, so every call passes its genome, consent and redaction. A denial is a
`SoundingsError` that has its receipt already: call outside any transaction, which would undo that.
An app that keeps a quotation removes it in `AppHooks.on_nodes_erased`.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from django.conf import settings
from django.utils.module_loading import import_string

from core.accounts import Caller


@dataclass(frozen=True)
class Decision:
    """`key` says what was decided about, and `text` must be understood by itself."""

    key: str
    text: str
    metadata: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class StoreResult:
    node_ids: list[str]
    added: int
    superseded: int
    retired: int
    unchanged: int


@dataclass(frozen=True)
class RetrievedNode:
    node_id: str
    quote: str
    # The citation, such as "adr-7.md, line 12, Storage".
    source: str
    # For a decision, the `origin` that was passed to `store_decisions`.
    origin: str
    # Cosine similarity (0 with no model) from `retrieve_nodes`; support from `answer_questions`.
    score: float
    answer: str = ""
    # The heading path, such as "Storage > Decision".
    heading: str = ""


class Memory(ABC):
    @abstractmethod
    def authorize(self, caller: Caller, act: Literal["export", "erase"]) -> None:
        """Raise unless the caller may export or erase the whole account, memory included."""

    @abstractmethod
    def store_decisions(
        self, caller: Caller, origin: str, title: str, decisions: Sequence[Decision]
    ) -> StoreResult:
        """Make these the origin's decisions. Changed ones are superseded and missing ones end."""

    @abstractmethod
    def retrieve_nodes(
        self, caller: Caller, texts: Sequence[str], limit: int = 3, skip_origin: str = ""
    ) -> list[list[RetrievedNode]]:
        """For each text, the current nodes that are nearest to it, under one receipt."""

    @abstractmethod
    def answer_questions(
        self, caller: Caller, questions: Sequence[str], skip_origin: str = ""
    ) -> list[RetrievedNode | None]:
        """For each question, memory's answer: None if it has none, or several that conflict."""

    @abstractmethod
    def lock_nodes(self, caller: Caller, node_ids: Collection[str]) -> set[str]:
        """Lock the nodes, and return the IDs that exist. Call it before storing quotations.

        None can be erased until the transaction ends, so an erasure always finds what was stored.
        """


def get_memory() -> Memory:
    return import_string(settings.MEMORY_BACKEND)()
