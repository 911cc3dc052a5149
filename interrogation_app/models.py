"""Epics, the sessions that question them, and the specifications that result."""

from typing import get_args

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse

from core.models import AccountRecord, Record, SignedLink, build_choices
from interrogation_app.choices import (
    SEVERITIES,
    Aggressiveness,
    Audience,
    Origin,
    Priority,
    QuestionType,
    Resolution,
)

STATUSES = ("pending", "in-progress", "waiting", "complete", "abandoned")


class Epic(AccountRecord):
    title = models.CharField(max_length=200)
    # A title that we took from the content follows the content when that is edited.
    title_is_given = models.BooleanField(default=False, editable=False)
    content = models.TextField()
    extracted_goals = models.JSONField(default=list)
    extracted_constraints = models.JSONField(default=list)
    extracted_acceptance_criteria = models.JSONField(default=list)
    extracted_stakeholders = models.JSONField(default=list)
    codebase_context = models.JSONField(null=True, blank=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        indexes = [models.Index(fields=["account", "-created_at"])]

    def __str__(self) -> str:
        return self.title


class Session(AccountRecord):
    epic = models.ForeignKey(Epic, on_delete=models.CASCADE, related_name="sessions")
    status = models.CharField(max_length=20, choices=build_choices(STATUSES), default="pending")
    round = models.PositiveSmallIntegerField(default=0)
    max_rounds = models.PositiveSmallIntegerField()
    escape_threshold = models.PositiveSmallIntegerField()
    aggressiveness = models.CharField(
        max_length=10, choices=build_choices(get_args(Aggressiveness))
    )
    questions_per_round = models.PositiveSmallIntegerField()
    challenge_mode = models.BooleanField()
    use_memory = models.BooleanField(default=False)
    share_memory = models.BooleanField(
        default=False, help_text="Whether link holders get the questions that quote the memory."
    )
    recalled_for = models.JSONField(
        default=list, editable=False, help_text="What has been looked up in the memory, by id."
    )
    found_answers = models.JSONField(
        default=dict,
        editable=False,
        help_text="By a question's key, the statement that settles it.",
    )
    system_model = models.JSONField(default=dict, editable=False)
    revision = models.PositiveIntegerField(
        default=0, editable=False, help_text="Rises with each change to what has been said."
    )
    clarity_score = models.PositiveSmallIntegerField(default=0)
    clarity_breakdown = models.JSONField(default=list)
    completeness_score = models.PositiveSmallIntegerField(default=0)
    ready_for_spec = models.BooleanField(default=False)
    blockers = models.JSONField(default=list)
    warnings = models.JSONField(default=list)
    requirement_numbers = models.JSONField(
        default=dict, editable=False, help_text="Keeps requirement ids the same across versions."
    )
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        indexes = [
            models.Index(fields=["account", "-created_at"]),
            models.Index(fields=["status", "updated_at"]),
        ]

    def __str__(self) -> str:
        return f"{self.epic}, {self.created_at:%Y-%m-%d %H:%M}"

    @property
    def listed_contradictions(self) -> list[Contradiction]:
        return [each for each in self.contradictions.all() if not each.is_moot]


class Round(Record):
    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="rounds")
    number = models.PositiveSmallIntegerField()
    clarity_before = models.PositiveSmallIntegerField()
    clarity_after = models.PositiveSmallIntegerField()
    engine = models.CharField(max_length=10, default="local")
    fallback_reason = models.CharField(max_length=30, blank=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint("session", "number", name="one_round_per_number")]

    def __str__(self) -> str:
        return f"Round {self.number}"


class Question(Record):
    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="questions")
    round = models.PositiveSmallIntegerField()
    position = models.PositiveIntegerField()
    key = models.TextField(editable=False)
    bank_key = models.TextField(help_text="Names the same question in every session.")
    text = models.TextField()
    context = models.TextField()
    type = models.CharField(max_length=20, choices=build_choices(get_args(QuestionType)))
    priority = models.CharField(max_length=20, choices=build_choices(get_args(Priority)))
    target_audience = models.CharField(max_length=10, choices=build_choices(get_args(Audience)))
    suggested_answers = models.JSONField(default=list)
    source = models.CharField(max_length=20, choices=build_choices(get_args(Origin)))
    asked_by = models.CharField(max_length=100, blank=True)
    generated_from = models.UUIDField(null=True, blank=True, help_text="An answer's id.")
    confidence = models.FloatField(null=True, blank=True)
    frame = models.JSONField(editable=False)
    is_open = models.BooleanField(default=True)
    clarity_gained = models.SmallIntegerField(null=True, blank=True)
    useful = models.BooleanField(null=True, blank=True)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint("session", "key", name="no_question_twice")]

    def __str__(self) -> str:
        return self.text

    @property
    def is_ruling(self) -> bool:
        """Whether it asks which of two statements holds."""
        return bool(self.frame["clash"] or self.frame.get("contests"))


class Citation(Record):
    """Words from the account's memory that a question quotes, or offers as its answer."""

    question = models.ForeignKey(Question, on_delete=models.CASCADE, related_name="citations")
    node_id = models.CharField(max_length=255, db_index=True)
    quote = models.TextField()
    source = models.TextField()

    def __str__(self) -> str:
        return self.quote


class Answer(Record):
    """Several stand for one question only where people answered it side by side."""

    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="answers")
    question = models.ForeignKey(Question, on_delete=models.CASCADE, related_name="answers")
    position = models.PositiveIntegerField()
    text = models.TextField(blank=True, help_text="The options and the addition, or free text.")
    options = models.JSONField(default=list, help_text="The text of each chosen option.")
    addition = models.TextField(blank=True, help_text="The free text beside the options.")
    notes = models.TextField(blank=True, help_text="The reason. It is never a statement.")
    chatter_ids = models.JSONField(default=list, help_text="Its statements that are chatter.")
    skipped = models.BooleanField(default=False)
    answered_by = models.CharField(max_length=100)
    link = models.ForeignKey(
        "StakeholderLink", null=True, blank=True, on_delete=models.SET_NULL, related_name="+"
    )
    superseded = models.BooleanField(default=False)
    validation = models.JSONField(null=True, blank=True)

    class Meta:
        ordering = ["position"]

    def __str__(self) -> str:
        return self.text or "(skipped)"

    def has_same_content(self, other: Answer) -> bool:
        names = ("text", "notes", "answered_by")
        return all(getattr(self, name) == getattr(other, name) for name in names)

    def is_by(self, name: str, link: StakeholderLink) -> bool:
        """Whether it is this link holder's own, perhaps as staff wrote it down for them."""
        return self.answered_by == name and self.link_id in (None, link.pk)


class Contradiction(Record):
    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="contradictions")
    first_id = models.CharField(max_length=40, help_text="An answer, or a line of the epic.")
    # A statement ID. One equal to `first_id` or `second_id` stands for that whole source.
    first_statement_id = models.CharField(max_length=50)
    first_text = models.TextField()
    first_speaker = models.CharField(max_length=100)
    second = models.ForeignKey(Answer, on_delete=models.CASCADE, related_name="+")
    second_statement_id = models.CharField(max_length=50)
    second_text = models.TextField()
    is_moot = models.BooleanField(default=False, help_text="Open, but a side is not current.")
    description = models.TextField()
    severity = models.CharField(max_length=10, choices=build_choices(SEVERITIES))
    resolution = models.CharField(
        max_length=20, choices=build_choices(get_args(Resolution)), blank=True
    )
    note = models.TextField(blank=True)
    resolved_by = models.CharField(max_length=150, blank=True)
    resolved_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["created_at", "first_id"]
        constraints = [
            models.UniqueConstraint(
                "first_statement_id", "second_statement_id", name="one_per_statement_pair"
            )
        ]

    def __str__(self) -> str:
        return self.description


class Specification(AccountRecord):
    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="specifications")
    version = models.PositiveIntegerField()
    document = models.JSONField(help_text="As `rules/specification/shape.py` lays it out.")
    revision = models.PositiveIntegerField(default=0, help_text="The session's, when it was made.")
    remembered_at = models.DateTimeField(null=True, blank=True)
    is_exported_to_openspec = models.BooleanField(default=False, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint("session", "version", name="one_per_version")]

    def __str__(self) -> str:
        return f"{self.document['title']}, version {self.version}"

    @property
    def is_out_of_date(self) -> bool:
        return self.revision != self.session.revision


class StakeholderLink(SignedLink):
    class Role(models.TextChoices):
        PM = "pm", "Product (pm)"
        DEV = "dev", "Development (dev)"

    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="links")
    role = models.CharField(
        max_length=3, choices=Role, help_text="They get this role's questions, and those for both."
    )

    def __str__(self) -> str:
        return f"Link for {self.label or self.role}"

    def get_absolute_url(self) -> str:
        return reverse("stakeholder", args=[self.token])

    @property
    def owner(self) -> User:
        return self.session.account
