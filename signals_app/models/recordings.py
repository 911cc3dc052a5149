"""A source's audio. It is stored in the database, so backups and all instances have it."""

from django.db import models

from core.models import AccountRecord
from signals_app.models.sources import Source


class Recording(AccountRecord):
    """With no `source`, it is a draft that an interrupted import resumes."""

    source = models.OneToOneField(
        Source, null=True, on_delete=models.CASCADE, related_name="recording"
    )
    digest = models.CharField(max_length=64, help_text="Of the file as it came.")
    seconds = models.FloatField(null=True, help_text="Set once all its pieces are stored.")
    # Emptied when it gets its source: from then on, the words are in the fragments alone.
    heard = models.JSONField(default=list)
    heard_until = models.FloatField(default=0)
    # By fragment, where a written transcript's words were found in it.
    spans = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Recording of {self.source}" if self.source else "Unfinished recording"


class RecordingPiece(models.Model):
    """One minute of audio, in the format of `core.speech.mp3_storage`."""

    recording = models.ForeignKey(Recording, on_delete=models.CASCADE, related_name="pieces")
    number = models.PositiveIntegerField()
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint("recording", "number", name="one_row_per_piece")]

    def __str__(self) -> str:
        return f"Minute {self.number + 1}"
