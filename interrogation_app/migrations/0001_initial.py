import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("round", models.PositiveSmallIntegerField()),
                ("position", models.PositiveIntegerField()),
                ("key", models.TextField(editable=False)),
                (
                    "bank_key",
                    models.TextField(help_text="Names the same question in every session."),
                ),
                ("text", models.TextField()),
                ("context", models.TextField()),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("scope", "scope"),
                            ("constraint", "constraint"),
                            ("success", "success"),
                            ("technical", "technical"),
                            ("risk", "risk"),
                            ("clarification", "clarification"),
                            ("stakeholder", "stakeholder"),
                            ("timeline", "timeline"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "priority",
                    models.CharField(
                        choices=[
                            ("critical", "critical"),
                            ("important", "important"),
                            ("nice-to-have", "nice-to-have"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "target_audience",
                    models.CharField(
                        choices=[("pm", "pm"), ("dev", "dev"), ("both", "both")], max_length=10
                    ),
                ),
                ("suggested_answers", models.JSONField(default=list)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("template", "template"),
                            ("llm", "llm"),
                            ("follow-up", "follow-up"),
                            ("challenge", "challenge"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "generated_from",
                    models.UUIDField(blank=True, help_text="An answer's id.", null=True),
                ),
                ("confidence", models.FloatField(blank=True, null=True)),
                ("frame", models.JSONField(editable=False)),
                ("is_open", models.BooleanField(default=True)),
                ("clarity_gained", models.SmallIntegerField(blank=True, null=True)),
                ("useful", models.BooleanField(blank=True, null=True)),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Epic",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("title", models.CharField(max_length=200)),
                ("title_is_given", models.BooleanField(default=False, editable=False)),
                ("content", models.TextField()),
                ("extracted_goals", models.JSONField(default=list)),
                ("extracted_constraints", models.JSONField(default=list)),
                ("extracted_acceptance_criteria", models.JSONField(default=list)),
                ("extracted_stakeholders", models.JSONField(default=list)),
                ("codebase_context", models.JSONField(blank=True, null=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("position", models.PositiveIntegerField()),
                ("text", models.TextField(blank=True)),
                ("notes", models.TextField(blank=True)),
                ("skipped", models.BooleanField(default=False)),
                ("answered_by", models.CharField(max_length=100)),
                ("superseded", models.BooleanField(default=False)),
                ("validation", models.JSONField(blank=True, null=True)),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="interrogation_app.question",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "pending"),
                            ("in-progress", "in-progress"),
                            ("waiting", "waiting"),
                            ("complete", "complete"),
                            ("abandoned", "abandoned"),
                        ],
                        default="pending",
                        max_length=20,
                    ),
                ),
                ("round", models.PositiveSmallIntegerField(default=0)),
                ("max_rounds", models.PositiveSmallIntegerField()),
                ("escape_threshold", models.PositiveSmallIntegerField()),
                (
                    "aggressiveness",
                    models.CharField(
                        choices=[("low", "low"), ("medium", "medium"), ("high", "high")],
                        max_length=10,
                    ),
                ),
                ("questions_per_round", models.PositiveSmallIntegerField()),
                ("challenge_mode", models.BooleanField()),
                ("clarity_score", models.PositiveSmallIntegerField(default=0)),
                ("clarity_breakdown", models.JSONField(default=list)),
                ("completeness_score", models.PositiveSmallIntegerField(default=0)),
                ("ready_for_spec", models.BooleanField(default=False)),
                ("blockers", models.JSONField(default=list)),
                ("warnings", models.JSONField(default=list)),
                (
                    "requirement_numbers",
                    models.JSONField(
                        default=dict,
                        editable=False,
                        help_text="Keeps requirement ids the same across versions.",
                    ),
                ),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "epic",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sessions",
                        to="interrogation_app.epic",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Round",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("number", models.PositiveSmallIntegerField()),
                ("clarity_before", models.PositiveSmallIntegerField()),
                ("clarity_after", models.PositiveSmallIntegerField()),
                ("engine", models.CharField(default="local", max_length=10)),
                ("fallback_reason", models.CharField(blank=True, max_length=30)),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rounds",
                        to="interrogation_app.session",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.AddField(
            model_name="question",
            name="session",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="questions",
                to="interrogation_app.session",
            ),
        ),
        migrations.CreateModel(
            name="Contradiction",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "first_id",
                    models.CharField(help_text="An answer, or a line of the epic.", max_length=40),
                ),
                ("first_text", models.TextField()),
                ("first_speaker", models.CharField(max_length=100)),
                ("description", models.TextField()),
                (
                    "severity",
                    models.CharField(
                        choices=[
                            ("potential", "potential"),
                            ("likely", "likely"),
                            ("definite", "definite"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "resolution",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("keep_first", "keep_first"),
                            ("keep_second", "keep_second"),
                            ("not_a_conflict", "not_a_conflict"),
                        ],
                        max_length=20,
                    ),
                ),
                ("note", models.TextField(blank=True)),
                ("resolved_by", models.CharField(blank=True, max_length=150)),
                ("resolved_at", models.DateTimeField(blank=True, null=True)),
                (
                    "second",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="interrogation_app.answer",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="contradictions",
                        to="interrogation_app.session",
                    ),
                ),
            ],
            options={
                "ordering": ["created_at", "first_id"],
            },
        ),
        migrations.AddField(
            model_name="answer",
            name="session",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="answers",
                to="interrogation_app.session",
            ),
        ),
        migrations.CreateModel(
            name="Specification",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("version", models.PositiveIntegerField()),
                (
                    "document",
                    models.JSONField(help_text="As `rules/specification_shape.py` lays it out."),
                ),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="specifications",
                        to="interrogation_app.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StakeholderLink",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "label",
                    models.CharField(
                        blank=True,
                        help_text="The name of the person it is for.",
                        max_length=200,
                        verbose_name="for",
                    ),
                ),
                ("expires_at", models.DateTimeField()),
                ("revoked_at", models.DateTimeField(blank=True, editable=False, null=True)),
                (
                    "role",
                    models.CharField(
                        choices=[("pm", "Product (pm)"), ("dev", "Development (dev)")],
                        help_text="They get this role's questions, and those for both.",
                        max_length=3,
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to="interrogation_app.session",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddIndex(
            model_name="epic",
            index=models.Index(
                fields=["account", "-created_at"], name="interrogati_account_533bd7_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                fields=["account", "-created_at"], name="interrogati_account_13d2cb_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                fields=["status", "updated_at"], name="interrogati_status_f40cec_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="round",
            constraint=models.UniqueConstraint(
                models.F("session"), models.F("number"), name="one_round_per_number"
            ),
        ),
        migrations.AddConstraint(
            model_name="question",
            constraint=models.UniqueConstraint(
                models.F("session"), models.F("key"), name="no_question_twice"
            ),
        ),
        migrations.AddConstraint(
            model_name="contradiction",
            constraint=models.UniqueConstraint(
                models.F("first_id"), models.F("second"), name="one_per_pair"
            ),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(
                models.F("question"),
                condition=models.Q(("superseded", False)),
                name="one_standing_answer",
            ),
        ),
        migrations.AddConstraint(
            model_name="specification",
            constraint=models.UniqueConstraint(
                models.F("session"), models.F("version"), name="one_per_version"
            ),
        ),
    ]
