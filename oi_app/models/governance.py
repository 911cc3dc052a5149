"""Genomes, consent and receipts."""

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from core.models import Record, build_choices


class Genome(models.Model):
    """A signed policy. Only `active` ever changes; any other change fails verification."""

    id = models.CharField(primary_key=True, max_length=64, editable=False)
    document = models.TextField(editable=False)
    active = models.BooleanField(default=False, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["active"], condition=models.Q(active=True), name="one_active_genome"
            )
        ]

    def __str__(self) -> str:
        return self.id[:12]


class Consent(models.Model):
    """An account without one has given consent."""

    account = models.OneToOneField(
        User, primary_key=True, on_delete=models.CASCADE, related_name="+"
    )
    state = models.CharField(max_length=10, choices=build_choices(["active", "paused", "stopped"]))
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "consent"

    def __str__(self) -> str:
        return f"{self.account}: {self.state}"


class Chain(models.Model):
    """The signed head of an account's receipts, without which the last could vanish unseen."""

    account = models.OneToOneField(
        User, primary_key=True, on_delete=models.CASCADE, related_name="+"
    )
    length = models.BigIntegerField(default=0)
    last_id = models.CharField(max_length=36, default="")
    hash = models.CharField(max_length=64, default="")
    key_id = models.CharField(max_length=64, default="")
    signature = models.CharField(max_length=88, default="")
    flooded = models.BigIntegerField(
        default=0, help_text="Requests past a rate that the next receipt will count."
    )
    checkpoint = models.TextField(blank=True, help_text="Signed, where pruned receipts ended.")
    # What the last reading of the whole chain found, as that is too slow to repeat for each page.
    checked_at = models.DateTimeField(null=True, blank=True)
    checked_length = models.BigIntegerField(default=0)
    fault = models.TextField(blank=True)

    class Meta:
        verbose_name = "receipt chain"

    def __str__(self) -> str:
        return f"Receipts of {self.account}"


class Receipt(Record):
    """One decision. It holds no user text, so erasure leaves the chain whole."""

    account = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+", db_index=False)
    sequence = models.BigIntegerField()
    actor = models.CharField(max_length=100)
    action = models.CharField(max_length=50)
    decision = models.CharField(max_length=10, choices=build_choices(["allow", "deny"]))
    reason = models.CharField(max_length=50, blank=True)
    genome_id = models.CharField(max_length=64, blank=True)
    graph_revision = models.BigIntegerField()
    flooded = models.BigIntegerField(
        default=0, help_text="Requests past a rate since the receipt before, which got none."
    )
    model = models.CharField(max_length=200, blank=True, help_text="A language model that it used.")
    salt = models.CharField(max_length=32)
    request_hash = models.CharField(max_length=64)
    reply_hash = models.CharField(max_length=64)
    previous_id = models.CharField(max_length=36, blank=True)
    previous_hash = models.CharField(max_length=64, blank=True)
    key_id = models.CharField(max_length=64, blank=True)
    hash = models.CharField(max_length=64)
    signature = models.CharField(max_length=88, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["account", "sequence"], name="one_receipt_per_place")
        ]
        indexes = [
            models.Index(
                fields=["created_at"], name="recent_denials", condition=models.Q(decision="deny")
            )
        ]

    def __str__(self) -> str:
        return f"{self.sequence}: {self.decision} {self.action}"


class FormerStaff(models.Model):
    """The name of a deleted member of staff, whom an account's receipts know by number."""

    account = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    actor = models.CharField(max_length=100, unique=True)
    name = models.CharField(max_length=150)

    class Meta:
        verbose_name_plural = "former staff"

    def __str__(self) -> str:
        return self.actor
