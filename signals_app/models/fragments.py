"""Fragments, their earlier versions, and their links to signals."""

from django.db import models
from django.utils import timezone
from django.utils.text import Truncator

from core.models import AccountRecord, Record
from signals_app.citations import Citation
from signals_app.models.limits import (
    MAX_APPROXIMATE_YEAR_LENGTH,
    MAX_CONTENT_LENGTH,
    MAX_NAME_LENGTH,
    MAX_NOTE_LENGTH,
    MAX_PROMPT_LENGTH,
)
from signals_app.models.signals import Signal
from signals_app.models.sources import Source


class Recollection(models.Model):
    """What a contributor said. A change to any of it makes a new version."""

    class Kind(models.TextChoices):
        MOMENT = "moment"
        PATTERN = "pattern"
        QUOTE = "quote"
        OBSERVATION = "observation"
        SECONDHAND = "secondhand"
        OTHER = "other"

    content = models.TextField(max_length=MAX_CONTENT_LENGTH)
    contributor_name = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    contributor_relation = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    kind = models.CharField(max_length=11, choices=Kind, default=Kind.OTHER)
    year = models.PositiveSmallIntegerField(null=True, blank=True)
    version = models.PositiveIntegerField(default=1, editable=False)
    updated_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True


class Fragment(AccountRecord, Recollection):
    class Status(models.TextChoices):
        PUBLISHED = "published"
        PENDING = "pending"
        PRIVATE = "private"

    class PromptState(models.TextChoices):
        VISIBLE = "visible"
        # It may repeat unpublished text.
        WITHHELD = "withheld"
        # It may repeat deleted text, so the state cannot be recomputed.
        LOCKED = "locked"
        # Staff rewrote it while it was withheld.
        REVIEWED = "reviewed"

    status = models.CharField(max_length=9, choices=Status, default=Status.PUBLISHED)
    # Taken out of sight by someone, as opposed to never yet published.
    withdrawn = models.BooleanField(db_default=False, default=False, editable=False)
    # Such as "c. 1962" or "1960s", for which `year` alone would claim too much.
    year_as_written = models.CharField(
        max_length=MAX_APPROXIMATE_YEAR_LENGTH,
        blank=True,
        db_default="",
        default="",
        editable=False,
    )

    prompt = models.TextField(
        max_length=MAX_PROMPT_LENGTH,
        blank=True,
        db_default="",
        default="",
        help_text="What an interviewer had asked. It is never quoted as a recollection.",
    )
    prompt_state = models.CharField(
        max_length=8, choices=PromptState, db_default="visible", default="visible", editable=False
    )
    source = models.ForeignKey(
        Source, null=True, blank=True, on_delete=models.CASCADE, related_name="fragments"
    )
    page = models.PositiveIntegerField(null=True, blank=True)
    line = models.PositiveIntegerField(null=True, blank=True)
    start_seconds = models.FloatField(null=True, blank=True)
    end_seconds = models.FloatField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["account", "status"]),
            models.Index(fields=["account", "-created_at"]),
            models.Index(fields=["status", "-created_at"]),
            models.Index(fields=["-created_at"]),
        ]

    def __str__(self) -> str:
        return Truncator(" ".join(self.content[:200].split())).chars(60)

    @property
    def prompt_withheld(self) -> bool:
        return self.prompt_state in (self.PromptState.WITHHELD, self.PromptState.LOCKED)

    @property
    def published_prompt(self) -> str:
        return "" if self.prompt_withheld else self.prompt

    @property
    def citation(self) -> Citation | None:
        """Where it was said. Fetch many with `select_related("source")`."""
        if self.source is None:
            return None
        location = self.page, self.line, self.start_seconds, self.end_seconds
        return Citation(str(self.source_id), self.source.name, *location)


class FragmentVersion(Recollection):
    """A fragment as it stood before an edit."""

    fragment = models.ForeignKey(Fragment, on_delete=models.CASCADE, related_name="past_versions")

    class Meta:
        constraints = [models.UniqueConstraint("fragment", "version", name="one_row_per_version")]

    def __str__(self) -> str:
        return f"Version {self.version}"


class MotifLink(Record):
    class Type(models.TextChoices):
        EXPRESSES = "expresses"
        AMPLIFIES = "amplifies"
        COMPLICATES = "complicates"

    class Effect(models.TextChoices):
        CLARIFIES = "clarifies"
        FLATTENS = "flattens"
        FRAGMENTS = "fragments"
        ROMANTICIZES = "romanticizes"
        HARDENS = "hardens"

    fragment = models.ForeignKey(Fragment, on_delete=models.CASCADE, related_name="links")
    signal = models.ForeignKey(Signal, on_delete=models.CASCADE, related_name="links")
    link_type = models.CharField(max_length=11, choices=Type, default=Type.EXPRESSES)
    # Null rather than empty, as clients send and receive it.
    legibility_effect = models.CharField(max_length=12, choices=Effect, null=True, blank=True)  # noqa: DJ001
    rationale = models.TextField(max_length=MAX_NOTE_LENGTH, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint("fragment", "signal", "link_type", name="one_link_per_type")
        ]
        indexes = [
            models.Index(fields=["signal", "link_type", "-created_at"]),
            models.Index(fields=["-created_at"]),
        ]

    def __str__(self) -> str:
        return self.link_type

    def merge_duplicate(self, twin: MotifLink) -> None:
        """Take what this link lacks from a twin that is about to go."""
        self.rationale = self.rationale or twin.rationale
        # This effect marks a contradiction, which joining two links must not hide.
        if not self.legibility_effect or twin.legibility_effect == self.Effect.FRAGMENTS:
            self.legibility_effect = twin.legibility_effect
