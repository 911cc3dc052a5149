"""Whole fragments as readers and language models get them: masked, with their question."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from pydantic import BaseModel, Field

from core.nlp.sentences import split_sentences
from core.nlp.verification import Source
from signals_app.citations import Citation
from signals_app.masks import REDACTED_NAME, Mask
from signals_app.models import MAX_NAME_LENGTH, Fragment
from signals_app.services.masking import as_published, load_mask


@dataclass(frozen=True)
class Passage:
    fragment_id: str
    quotation: str
    prompt: str
    contributor_name: str
    contributor_relation: str
    kind: str
    year: int | None
    source: Citation | None

    @classmethod
    def from_fragment(cls, fragment: Fragment, mask: Mask) -> Passage:
        fields = as_published(fragment, mask)
        return cls(
            str(fragment.pk),
            fields["content"],
            **{name: fields[name] for name in cls.__match_args__[2:]},
        )

    @property
    def fields(self) -> dict[str, Any]:
        """The fields of `Passage`, without those of a subclass."""
        return {name: getattr(self, name) for name in Passage.__match_args__}

    @property
    def speaker_key(self) -> tuple[str, str]:
        """Equal only for one known speaker: two names may both be masked as "Mr. [name]"."""
        if not self.contributor_name or REDACTED_NAME in self.contributor_name:
            return self.contributor_name, self.source.id if self.source else self.fragment_id
        return self.contributor_name.casefold(), self.contributor_relation.casefold()

    @cached_property
    def question(self) -> str:
        """The last sentence of `prompt` that is a question, or else its last sentence."""
        sentences = [span.text for span in split_sentences(self.prompt, MAX_NAME_LENGTH)]
        return ([text for text in sentences if "?" in text] or sentences or [""])[-1].strip("… ")

    @property
    def text(self) -> str:
        return f"{self.question} {self.quotation}".strip()


class DraftCitation(BaseModel):
    source_id: str
    quote: str = Field(description="A short, exact, unbroken excerpt of that passage's `text`.")


def build_sources(passages: Iterable[Passage]) -> dict[Source, Passage]:
    """Number `passages` for a prompt. A number costs fewer tokens than a UUID."""
    return {
        Source(str(number), passage.quotation, passage.prompt, passage.contributor_name): passage
        for number, passage in enumerate(passages, 1)
    }


def serialize_sources(sources: Iterable[Source]) -> list[dict[str, str]]:
    return [
        {"source_id": s.id, "speaker": s.speaker, "asked": s.context, "text": s.text}
        for s in sources
    ]


def are_current(account: User, passages: Collection[Passage]) -> bool:
    """Return False if any of `passages` has since been withdrawn, edited or masked."""
    ids, mask = [passage.fragment_id for passage in passages], load_mask(account)
    fragments = Fragment.objects.filter(pk__in=ids, status=Fragment.Status.PUBLISHED)
    current = [Passage.from_fragment(each, mask) for each in fragments.select_related("source")]
    return {Passage(**each.fields) for each in passages} <= set(current)
