"""Sources, their transcripts, and the hashes of removed records."""

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from core.models import AccountRecord
from signals_app.models.limits import MAX_SOURCE_NAME_LENGTH


class Source(AccountRecord):
    """An interview, a letter or a document. The file itself is not kept."""

    name = models.CharField(max_length=MAX_SOURCE_NAME_LENGTH, help_text="Shown beside quotations.")
    machine_transcribed = models.BooleanField(default=False, editable=False)
    updated_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint("account", "name", name="one_source_per_name")]

    def __str__(self) -> str:
        return self.name


class Transcript(models.Model):
    """A source's speakers and turns. It is a separate table, so that citations load quickly."""

    source = models.OneToOneField(
        Source, primary_key=True, on_delete=models.CASCADE, related_name="transcript"
    )
    # By which a corrected file is known after staff have renamed the source.
    file_name = models.CharField(max_length=MAX_SOURCE_NAME_LENGTH)
    # What its new fragments are given, so that correcting a pending interview publishes nothing.
    status = models.CharField(max_length=9, default="published")
    speakers = models.JSONField(default=list)
    # A narrator's words are in their fragment alone, so that a withdrawal has one place to look.
    outline = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.file_name


class Removal(models.Model):
    """A keyed hash or fingerprint of a removed record, which no import may restore."""

    account = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint("account", "digest", name="one_row_per_removal")]

    def __str__(self) -> str:
        return self.digest
