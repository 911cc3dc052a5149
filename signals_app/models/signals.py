"""Signals, and the links through which they are shared."""

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse

from core.models import AccountRecord, SignedLink
from signals_app.models.limits import MAX_NAME_LENGTH, MAX_NOTE_LENGTH


class Signal(AccountRecord):
    class Status(models.TextChoices):
        ACTIVE = "active"
        MERGED = "merged"
        DEPRECATED = "deprecated"

    label = models.CharField(max_length=MAX_NAME_LENGTH)
    subject = models.CharField(
        max_length=MAX_NAME_LENGTH, blank=True, help_text="Who is remembered."
    )
    definition = models.TextField(max_length=MAX_NOTE_LENGTH, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    allow_position = models.BooleanField(
        default=True, help_text="Whether a reader may ask for an interpretation."
    )
    merged_into = models.ForeignKey(
        "self", null=True, blank=True, on_delete=models.SET_NULL, related_name="+"
    )
    # A digest of the folded subject and label. SQLite's own LOWER() knows only ASCII.
    name_key = models.CharField(max_length=64, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint("account", "name_key", name="one_signal_per_name")]
        indexes = [
            models.Index(fields=["account", "-created_at"]),
            models.Index(fields=["-created_at"]),
        ]

    def __str__(self) -> str:
        return f"{self.label} ({self.subject})" if self.subject else self.label


class SharedLink(SignedLink):
    class Role(models.TextChoices):
        READER = "reader"
        CONTRIBUTOR = "contributor"

    signal = models.ForeignKey(Signal, on_delete=models.CASCADE, related_name="shared_links")
    role = models.CharField(
        max_length=11,
        choices=Role,
        help_text="A reader sees the synthesis and its fragments. A contributor only adds one.",
    )

    def __str__(self) -> str:
        return f"Link for a {self.role}"

    def get_absolute_url(self) -> str:
        return reverse(self.role, args=[self.token])

    @property
    def state(self) -> str:
        """A reader's link was issued for one signal, so it does not follow a merge."""
        is_merged = self.role == self.Role.READER and self.signal.merged_into_id
        return "merged" if is_merged and super().state == "active" else super().state

    @property
    def owner(self) -> User:
        return self.signal.account
