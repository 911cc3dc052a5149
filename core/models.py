"""Account, key and bookkeeping models, and the abstract base models of the apps."""

import uuid
from collections.abc import Iterable

from django.contrib.auth.models import User
from django.core.signing import Signer
from django.db import models
from django.utils import timezone
from rest_framework_api_key.models import AbstractAPIKey

SCOPES = ("read", "write", "consent")


def all_scopes() -> list[str]:
    return list(SCOPES)


def build_choices(values: Iterable[str]) -> list[tuple[str, str]]:
    """Model choices from a closed set, such as `typing.get_args` of a rule's `Literal`."""
    return [(value, value) for value in values]


class Record(models.Model):
    """A row that clients address by an opaque id."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True


class AccountRecord(Record):
    account = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")

    class Meta:
        abstract = True


class SignedLink(Record):
    """An expiring URL that grants one role on one record, without an account.

    A subclass adds a foreign key to that record, and a `role` field with its own choices.
    """

    label = models.CharField(
        "for", max_length=200, blank=True, help_text="The name of the person it is for."
    )
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True, blank=True, editable=False)

    class Meta:
        abstract = True

    def get_absolute_url(self) -> str:
        """The path of the link's page, which holds `token`."""
        raise NotImplementedError

    @property
    def state(self) -> str:
        if self.revoked_at:
            return "revoked"
        return "expired" if self.expires_at <= timezone.now() else "active"

    @property
    def token(self) -> str:
        return self.get_signer().sign(self.id.hex)

    @classmethod
    def get_signer(cls) -> Signer:
        return Signer(salt=cls._meta.label, sep=".")

    @property
    def owner(self) -> User:
        """The account whose record the link opens."""
        raise NotImplementedError


class Deployment(models.Model):
    """A singleton row, created by the first `init`. After that, a missing key is an error."""

    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Set up {self.created_at:%Y-%m-%d}"


class AccountPolicy(models.Model):
    """Per-account settings. An account without a row has the defaults."""

    account = models.OneToOneField(User, on_delete=models.CASCADE, related_name="policy")
    allow_claude = models.BooleanField(
        "may send text to Claude",
        default=True,
        help_text="When off, no language model gets this account's text, unless allowed below.",
    )
    # The URL itself, so that the permission lapses if SOUNDINGS_LLM_URL changes.
    allowed_server = models.TextField(blank=True, editable=False)
    staff = models.ManyToManyField(
        User,
        blank=True,
        related_name="assigned_policies",
        limit_choices_to={"is_staff": True},
        help_text="Staff who see this account's records. Superusers see every account.",
    )

    class Meta:
        verbose_name_plural = "account policies"

    def __str__(self) -> str:
        return f"Policy of {self.account}"


class Key(AbstractAPIKey):
    account = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    scopes = models.JSONField(default=all_scopes)


class RateCounter(models.Model):
    key = models.CharField(primary_key=True, max_length=100)
    count = models.BigIntegerField()
    expires = models.BigIntegerField(db_index=True, help_text="Seconds since 1970.")

    def __str__(self) -> str:
        return self.key


class Submission(models.Model):
    """A form submission from the last minute, with its encrypted response once complete."""

    key = models.CharField(primary_key=True, max_length=64)
    sender = models.CharField(max_length=64)
    reply = models.TextField(editable=False)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.key


class ClaudeCall(AccountRecord):
    """The cost and outcome of one call to any language model. It holds no text."""

    engine = models.CharField(max_length=10, default="claude")
    purpose = models.CharField(max_length=50)
    model = models.CharField(max_length=100)
    outcome = models.CharField(max_length=30)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)

    class Meta:
        verbose_name = "model call"
        indexes = [models.Index(fields=["created_at"])]

    def __str__(self) -> str:
        return f"{self.purpose}: {self.outcome}"


class CachedReply(AccountRecord):
    digest = models.CharField(max_length=64)
    topic = models.CharField(max_length=100, help_text="The record that the reply is about.")
    # Empty while its call is in flight.
    reply = models.TextField()

    class Meta:
        verbose_name = "cached model reply"
        verbose_name_plural = "cached model replies"
        constraints = [models.UniqueConstraint("account", "digest", name="one_reply_per_call")]
        indexes = [models.Index(fields=["account", "topic"])]

    def __str__(self) -> str:
        return self.topic
