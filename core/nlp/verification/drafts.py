"""The input and output types of `verify_draft`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from core.nlp.quotations import normalize_quotation
from core.nlp.sentences import split_sentences
from core.nlp.words import extract_stems

# "flagged" is kept for review. "replaced" and "removed" failed, with and without a current source
# to fall back on. "added" is a sentence of a required source that no item covers.
ItemStatus = Literal["verified", "flagged", "replaced", "removed", "added"]

MAX_SENTENCE_LENGTH = 500


@dataclass(frozen=True)
class Source:
    id: str
    text: str
    # The question that `text` answers, or its heading.
    context: str = ""
    # Every term that identifies the author, such as "Ann Lee, sister".
    speaker: str = ""
    # False if superseded or overruled: an item that cites it fails.
    is_current: bool = True
    # If True and current, each sentence must be covered by an item.
    is_required: bool = False

    @cached_property
    def sentences(self) -> list[str]:
        return [span.text for span in split_sentences(self.text, MAX_SENTENCE_LENGTH)]

    @cached_property
    def stems(self) -> set[str]:
        return set(extract_stems(f"{self.text} {self.context} {self.speaker}"))

    @cached_property
    def _normalized_sentences(self) -> list[str]:
        return [normalize_quotation(sentence) for sentence in self.sentences]

    def locate_quote(self, quote: str | None) -> list[int]:
        """Return the indexes of the sentences that `quote` overlaps: all if None or not found."""
        target = f" {normalize_quotation(quote or '')} "
        start = f" {' '.join(filter(None, self._normalized_sentences))} ".find(target)
        indexes, offset = [], 0
        for index, sentence in enumerate(self._normalized_sentences):
            end = offset + len(sentence) + bool(sentence)
            if start < 0 or (start < end and offset < start + len(target) - 1):
                indexes.append(index)
            offset = end
        return indexes


class Citation(NamedTuple):
    source_id: str
    # A verbatim excerpt of the source. None cites the whole source.
    quote: str | None = None


@dataclass(frozen=True)
class DraftItem:
    # Unique in the draft, such as "requirements.3".
    path: str
    text: str
    citations: tuple[Citation, ...]
    # A title or label asserts nothing, so entailment is not checked, and it may be in title case.
    # Other items may quote it.
    is_heading: bool = False


@dataclass(frozen=True)
class Issue:
    path: str
    code: str
    message: str


@dataclass(frozen=True)
class VerificationPolicy:
    # Text that supplies names, figures and quotable labels to every item, such as a title.
    labels: tuple[str, ...] = ()
    # Nouns with which an item may count its sources, besides the speakers' terms: "accounts".
    source_nouns: frozenset[str] = frozenset()
    # False for text that is not English, which the NLI model misclassifies.
    use_nli: bool = True
    # True fails an item that would be flagged, for an application with no review step.
    is_strict: bool = False
    # Whether a sentence of an item is checked for entailment.
    is_claim: Callable[[DraftItem, str], bool] = lambda item, sentence: True
    # The application's own checks. Any issue fails the item.
    check_item: Callable[[DraftItem], Iterable[Issue]] = lambda item: ()


@dataclass(frozen=True)
class VerifiedItem:
    path: str
    # The sources' own words if `status` is "replaced" or "added"; empty if it is "removed".
    text: str
    citations: tuple[Citation, ...]
    status: ItemStatus
    issues: tuple[Issue, ...] = ()
    # If `status` is "flagged", the substrings of `text` to review.
    flagged_texts: tuple[str, ...] = ()

    @property
    def has_failed(self) -> bool:
        return self.status in ("replaced", "removed")


@dataclass(frozen=True)
class Verification:
    # One for each draft item, in order, followed by the added sentences.
    items: tuple[VerifiedItem, ...]
    # False if the NLI model was unavailable or disabled, so that only the exact checks ran.
    entailment_checked: bool

    @property
    def issues(self) -> list[Issue]:
        return [issue for item in self.items for issue in item.issues]

    @property
    def is_accepted(self) -> bool:
        """Whether the draft stands as written, with no item replaced, removed or added."""
        return all(item.status in ("verified", "flagged") for item in self.items)
