"""What an app defines to make its records searchable."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from django.db import models


@dataclass(frozen=True)
class Document:
    """One record as it is indexed. A collection's documents all have the same field names."""

    # The primary key of the record's `StoredVector`.
    key: int
    # Equal scores are ordered by this.
    id: str
    term_frequencies: Mapping[str, float]
    length: int
    # Empty if the document must have no vector.
    embedding_text: str
    # Exact values, for filters.
    tags: Iterable[str] = ()
    numbers: Mapping[str, int] = field(default_factory=dict)
    texts: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def embedding_digest(self) -> str:
        text = self.embedding_text
        return hashlib.blake2b(text.encode(), digest_size=16).hexdigest() if text.strip() else ""


class StoredVector(models.Model):
    """A document's embedding. It is costly to compute, so it is in the database, not the index."""

    model = models.CharField(max_length=200, blank=True, help_text="The embedding model's name.")
    digest = models.CharField(max_length=32, blank=True, help_text="Of the embedded text.")
    codes = models.BinaryField()

    class Meta:
        abstract = True


class Collection(ABC):
    # The subdirectory of `index/`.
    name: str
    # An index with another value is rebuilt. Change it whenever `load_documents` changes.
    format: str
    vector_model: type[StoredVector]
    # The error code when the index cannot be written.
    write_error_code = "UNAVAILABLE"

    @abstractmethod
    def get_version(self, account_id: int) -> str:
        """Identify the account's current records, even after a restore. "" means none."""

    @abstractmethod
    def list_changed_keys(
        self, account_id: int, since: str, indexed_keys: Iterable[int]
    ) -> Iterable[int]:
        """Return the keys added, changed or deleted after version `since`, or all if it is ""."""

    def is_in_history(self, account_id: int, version: str) -> bool:
        """Return False if a restore discarded `version`, so that changes since it are unknown."""
        return True

    @abstractmethod
    def load_documents(self, account_id: int, keys: Sequence[int]) -> Iterable[Document]:
        """Return a document for each of `keys` that still exists."""

    @abstractmethod
    def save_vectors(self, account_id: int, vectors: Mapping[int, Mapping[str, object]]) -> None:
        """Store the `StoredVector` field values for each key that still exists."""
