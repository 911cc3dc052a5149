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
            name="Fragment",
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
                ("content", models.TextField(max_length=10000)),
                ("contributor_name", models.CharField(blank=True, max_length=200)),
                ("contributor_relation", models.CharField(blank=True, max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("moment", "Moment"),
                            ("pattern", "Pattern"),
                            ("quote", "Quote"),
                            ("observation", "Observation"),
                            ("secondhand", "Secondhand"),
                            ("other", "Other"),
                        ],
                        default="other",
                        max_length=11,
                    ),
                ),
                ("year", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                (
                    "updated_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("published", "Published"),
                            ("pending", "Pending"),
                            ("private", "Private"),
                        ],
                        default="published",
                        max_length=9,
                    ),
                ),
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
            name="FragmentVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("content", models.TextField(max_length=10000)),
                ("contributor_name", models.CharField(blank=True, max_length=200)),
                ("contributor_relation", models.CharField(blank=True, max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("moment", "Moment"),
                            ("pattern", "Pattern"),
                            ("quote", "Quote"),
                            ("observation", "Observation"),
                            ("secondhand", "Secondhand"),
                            ("other", "Other"),
                        ],
                        default="other",
                        max_length=11,
                    ),
                ),
                ("year", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("version", models.PositiveIntegerField(default=1, editable=False)),
                (
                    "updated_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "fragment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="past_versions",
                        to="signals_app.fragment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Signal",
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
                ("label", models.CharField(max_length=200)),
                (
                    "subject",
                    models.CharField(blank=True, help_text="Who is remembered.", max_length=200),
                ),
                ("definition", models.TextField(blank=True, max_length=5000)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("merged", "Merged"),
                            ("deprecated", "Deprecated"),
                        ],
                        default="active",
                        max_length=10,
                    ),
                ),
                (
                    "allow_position",
                    models.BooleanField(
                        default=True, help_text="Whether a reader may ask for an interpretation."
                    ),
                ),
                ("name_key", models.CharField(editable=False, max_length=64)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "merged_into",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="signals_app.signal",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SharedLink",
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
                        choices=[("reader", "Reader"), ("contributor", "Contributor")],
                        help_text="A reader sees the synthesis and its fragments. A contributor only adds one.",
                        max_length=11,
                    ),
                ),
                (
                    "signal",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="shared_links",
                        to="signals_app.signal",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="MotifLink",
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
                    "link_type",
                    models.CharField(
                        choices=[
                            ("expresses", "Expresses"),
                            ("amplifies", "Amplifies"),
                            ("complicates", "Complicates"),
                        ],
                        default="expresses",
                        max_length=11,
                    ),
                ),
                (
                    "legibility_effect",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("clarifies", "Clarifies"),
                            ("flattens", "Flattens"),
                            ("fragments", "Fragments"),
                            ("romanticizes", "Romanticizes"),
                            ("hardens", "Hardens"),
                        ],
                        max_length=12,
                        null=True,
                    ),
                ),
                ("rationale", models.TextField(blank=True, max_length=5000)),
                (
                    "fragment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to="signals_app.fragment",
                    ),
                ),
                (
                    "signal",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to="signals_app.signal",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Synthesis",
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
                    "mode",
                    models.CharField(
                        choices=[("ask_score", "Ask Score"), ("ask_position", "Ask Position")],
                        max_length=12,
                    ),
                ),
                ("query", models.TextField(blank=True)),
                ("engine", models.CharField(max_length=10)),
                ("sections", models.JSONField()),
                ("metadata", models.JSONField()),
                (
                    "fragment_versions",
                    models.JSONField(
                        default=dict,
                        help_text="The version of each fragment that it was written from, by id.",
                    ),
                ),
                ("reply_digest", models.CharField(editable=False, max_length=64)),
                ("wording_digest", models.CharField(editable=False, max_length=64)),
                (
                    "stale",
                    models.BooleanField(
                        default=False, help_text="Its signal or fragments have changed."
                    ),
                ),
                (
                    "withdrawn",
                    models.BooleanField(
                        default=False,
                        help_text="Its words were removed, because a fragment was withdrawn.",
                    ),
                ),
                (
                    "is_example",
                    models.BooleanField(default=False, help_text="Written to show a fault."),
                ),
                ("needs_review", models.BooleanField(default=False)),
                (
                    "review_state",
                    models.CharField(
                        choices=[
                            ("unreviewed", "Unreviewed"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                        ],
                        default="unreviewed",
                        max_length=10,
                    ),
                ),
                ("reviewed_at", models.DateTimeField(blank=True, null=True)),
                ("review_note", models.TextField(blank=True, max_length=5000)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "reviewer",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "signal",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="syntheses",
                        to="signals_app.signal",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "syntheses",
            },
        ),
        migrations.CreateModel(
            name="Upload",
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
                ("name", models.CharField(max_length=255)),
                ("encoding", models.CharField(max_length=20)),
                ("content", models.BinaryField()),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddIndex(
            model_name="fragment",
            index=models.Index(
                fields=["account", "-created_at"], name="signals_app_account_72a048_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="fragment",
            index=models.Index(
                fields=["status", "-created_at"], name="signals_app_status_58ceaa_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="fragment",
            index=models.Index(fields=["-created_at"], name="signals_app_created_072442_idx"),
        ),
        migrations.AddConstraint(
            model_name="fragmentversion",
            constraint=models.UniqueConstraint(
                models.F("fragment"), models.F("version"), name="one_row_per_version"
            ),
        ),
        migrations.AddIndex(
            model_name="signal",
            index=models.Index(
                fields=["account", "-created_at"], name="signals_app_account_5a8427_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="signal",
            index=models.Index(fields=["-created_at"], name="signals_app_created_1ecc1f_idx"),
        ),
        migrations.AddConstraint(
            model_name="signal",
            constraint=models.UniqueConstraint(
                models.F("account"), models.F("name_key"), name="one_signal_per_name"
            ),
        ),
        migrations.AddIndex(
            model_name="motiflink",
            index=models.Index(
                fields=["signal", "link_type", "-created_at"], name="signals_app_signal__b21928_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="motiflink",
            index=models.Index(fields=["-created_at"], name="signals_app_created_281378_idx"),
        ),
        migrations.AddConstraint(
            model_name="motiflink",
            constraint=models.UniqueConstraint(
                models.F("fragment"),
                models.F("signal"),
                models.F("link_type"),
                name="one_link_per_type",
            ),
        ),
        migrations.AddIndex(
            model_name="synthesis",
            index=models.Index(
                fields=["account", "-created_at"], name="signals_app_account_ad378e_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="synthesis",
            index=models.Index(
                fields=["needs_review", "-created_at"], name="signals_app_needs_r_7341e1_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="synthesis",
            index=models.Index(
                fields=["review_state", "-created_at"], name="signals_app_review__48ab6b_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="synthesis",
            index=models.Index(fields=["-created_at"], name="signals_app_created_0e1c95_idx"),
        ),
        migrations.AddIndex(
            model_name="synthesis",
            index=models.Index(
                fields=["signal", "reply_digest"], name="signals_app_signal__27f0ed_idx"
            ),
        ),
    ]
