"""The syntheses that were returned, and their review."""

from django.contrib.auth.models import User
from django.db import models

from core.models import AccountRecord
from signals_app.models.limits import MAX_NOTE_LENGTH
from signals_app.models.signals import Signal


class Exclusion(models.Model):
    """A fragment that readers never get under this signal, whatever its links."""

    signal = models.ForeignKey(Signal, on_delete=models.CASCADE, related_name="exclusions")
    # Not a foreign key: a change of speaker role deletes a fragment, and can restore it by id.
    fragment_id = models.UUIDField()

    class Meta:
        constraints = [models.UniqueConstraint("signal", "fragment_id", name="one_exclusion")]

    def __str__(self) -> str:
        return str(self.fragment_id)


# A condition for querysets of `MotifLink`.
IS_EXCLUDED = models.Q(signal__exclusions__fragment_id=models.F("fragment_id"))


class Synthesis(AccountRecord):
    class Mode(models.TextChoices):
        ASK_SCORE = "ask_score"
        ASK_POSITION = "ask_position"

    class Review(models.TextChoices):
        UNREVIEWED = "unreviewed"
        APPROVED = "approved"
        REJECTED = "rejected"

    signal = models.ForeignKey(Signal, on_delete=models.CASCADE, related_name="syntheses")
    mode = models.CharField(max_length=12, choices=Mode)
    query = models.TextField(blank=True)
    engine = models.CharField(max_length=10)
    sections = models.JSONField()
    metadata = models.JSONField()
    fragment_versions = models.JSONField(
        default=dict, help_text="The version of each fragment that it was written from, by id."
    )
    # Of the request and the whole reply, so that asking again stores nothing new.
    reply_digest = models.CharField(max_length=64, editable=False)
    # Of the words alone, so that rejected words are known when an engine writes them again.
    wording_digest = models.CharField(max_length=64, editable=False)

    stale = models.BooleanField(default=False, help_text="Its signal or fragments have changed.")
    # Composed while a local model was unavailable. It becomes stale once the models load.
    awaits_models = models.BooleanField(db_default=False, default=False, editable=False)
    withdrawn = models.BooleanField(
        default=False, help_text="Its words were removed, because a fragment was withdrawn."
    )
    is_example = models.BooleanField(default=False, help_text="Written to show a fault.")

    needs_review = models.BooleanField(default=False)
    review_state = models.CharField(max_length=10, choices=Review, default=Review.UNREVIEWED)
    reviewer = models.ForeignKey(
        User, null=True, blank=True, on_delete=models.SET_NULL, related_name="+"
    )
    reviewed_at = models.DateTimeField(null=True, blank=True)
    review_note = models.TextField(max_length=MAX_NOTE_LENGTH, blank=True)
    # Staff regenerated after rejecting it, so it no longer prevents calls to a language model.
    is_superseded = models.BooleanField(db_default=False, default=False, editable=False)

    class Meta:
        verbose_name_plural = "syntheses"
        indexes = [
            models.Index(fields=["account", "-created_at"]),
            models.Index(fields=["needs_review", "-created_at"]),
            models.Index(fields=["review_state", "-created_at"]),
            models.Index(fields=["-created_at"]),
            models.Index(fields=["signal", "reply_digest"]),
        ]

    def __str__(self) -> str:
        return f"Synthesis of {self.signal}"
