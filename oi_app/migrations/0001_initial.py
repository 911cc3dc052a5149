import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Chain",
            fields=[
                (
                    "account",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("length", models.BigIntegerField(default=0)),
                ("last_id", models.CharField(default="", max_length=36)),
                ("hash", models.CharField(default="", max_length=64)),
                ("key_id", models.CharField(default="", max_length=64)),
                ("signature", models.CharField(default="", max_length=88)),
                (
                    "flooded",
                    models.BigIntegerField(
                        default=0,
                        help_text="Requests past a rate that the next receipt will count.",
                    ),
                ),
                ("checked_at", models.DateTimeField(blank=True, null=True)),
                ("checked_length", models.BigIntegerField(default=0)),
                ("fault", models.TextField(blank=True)),
            ],
            options={
                "verbose_name": "receipt chain",
            },
        ),
        migrations.CreateModel(
            name="Consent",
            fields=[
                (
                    "account",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("active", "active"),
                            ("paused", "paused"),
                            ("stopped", "stopped"),
                        ],
                        max_length=10,
                    ),
                ),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "verbose_name_plural": "consent",
            },
        ),
        migrations.CreateModel(
            name="Graph",
            fields=[
                (
                    "account",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("revision", models.BigIntegerField(default=0)),
                (
                    "token",
                    models.CharField(
                        default="", help_text="That of the latest revision.", max_length=32
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Node",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.CharField(max_length=512, verbose_name="id")),
                ("type", models.CharField(blank=True, max_length=255)),
                ("data", models.TextField(default="{}")),
                ("metadata", models.TextField(default="{}")),
                ("valid_from", models.DateTimeField(blank=True, null=True)),
                (
                    "valid_to",
                    models.DateTimeField(
                        blank=True,
                        help_text="The stated end, or a successor's start if that is sooner.",
                        null=True,
                    ),
                ),
                ("stated_valid_to", models.DateTimeField(blank=True, null=True)),
                (
                    "placeholder",
                    models.BooleanField(
                        default=False,
                        help_text="Only the end of an imported relation: never listed or cited.",
                    ),
                ),
                (
                    "revision",
                    models.BigIntegerField(help_text="The graph's revision at its last change."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "graph",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="nodes",
                        to="oi_app.graph",
                    ),
                ),
                (
                    "supersedes",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="successors",
                        to="oi_app.node",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                (
                    "graph",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="oi_app.graph",
                    ),
                ),
                ("revision", models.BigIntegerField(default=0)),
                ("node_pk", models.BigIntegerField(default=0)),
                ("worker", models.CharField(blank=True, max_length=32)),
                ("claimed_until", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Genome",
            fields=[
                (
                    "id",
                    models.CharField(
                        editable=False, max_length=64, primary_key=True, serialize=False
                    ),
                ),
                ("document", models.TextField(editable=False)),
                ("active", models.BooleanField(default=False, editable=False)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("active", True)),
                        fields=("active",),
                        name="one_active_genome",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Edge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.CharField(max_length=512, verbose_name="id")),
                ("type", models.CharField(blank=True, max_length=255)),
                ("metadata", models.TextField(default="{}")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "graph",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="edges",
                        to="oi_app.graph",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="edges_out",
                        to="oi_app.node",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="edges_in",
                        to="oi_app.node",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Receipt",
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
                ("sequence", models.BigIntegerField()),
                ("actor", models.CharField(max_length=100)),
                ("action", models.CharField(max_length=50)),
                (
                    "decision",
                    models.CharField(choices=[("allow", "allow"), ("deny", "deny")], max_length=10),
                ),
                ("reason", models.CharField(blank=True, max_length=50)),
                ("genome_id", models.CharField(blank=True, max_length=64)),
                ("graph_revision", models.BigIntegerField()),
                (
                    "flooded",
                    models.BigIntegerField(
                        default=0,
                        help_text="Requests past a rate since the receipt before, which got none.",
                    ),
                ),
                ("salt", models.CharField(max_length=32)),
                ("request_hash", models.CharField(max_length=64)),
                ("reply_hash", models.CharField(max_length=64)),
                ("previous_id", models.CharField(blank=True, max_length=36)),
                ("previous_hash", models.CharField(blank=True, max_length=64)),
                ("key_id", models.CharField(blank=True, max_length=64)),
                ("hash", models.CharField(max_length=64)),
                ("signature", models.CharField(blank=True, max_length=88)),
                (
                    "account",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.BigIntegerField()),
                ("token", models.CharField(max_length=32)),
                (
                    "graph",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="oi_app.graph",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredReply",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key_hash", models.CharField(max_length=64)),
                ("request_hash", models.CharField(blank=True, max_length=64)),
                ("status", models.PositiveSmallIntegerField()),
                (
                    "body",
                    models.TextField(
                        blank=True, help_text="Emptied when a node that it names is erased."
                    ),
                ),
                (
                    "graph",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="oi_app.graph",
                    ),
                ),
                ("nodes", models.ManyToManyField(related_name="+", to="oi_app.node")),
            ],
            options={
                "verbose_name_plural": "stored replies",
            },
        ),
        migrations.CreateModel(
            name="Tombstone",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("node_pk", models.BigIntegerField()),
                ("revision", models.BigIntegerField()),
                (
                    "graph",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="oi_app.graph",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ConversationTerm",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "conversation",
                    models.CharField(help_text="A hash of the client's id for it.", max_length=64),
                ),
                ("turn", models.PositiveIntegerField()),
                ("term", models.CharField(max_length=200)),
                ("written", models.CharField(max_length=200)),
                (
                    "graph",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="oi_app.graph",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["graph", "conversation"], name="conversation_terms"),
                    models.Index(fields=["graph", "term"], name="term_conversations"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Vector",
            fields=[
                (
                    "node",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="oi_app.node",
                    ),
                ),
                (
                    "revision",
                    models.BigIntegerField(help_text="The node's revision when it was embedded."),
                ),
                (
                    "digest",
                    models.CharField(
                        help_text="Of the text, which is embedded only once.", max_length=32
                    ),
                ),
                ("codes", models.BinaryField()),
                (
                    "graph",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="oi_app.graph",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="node",
            index=models.Index(fields=["graph", "revision", "id"], name="node_changes"),
        ),
        migrations.AddIndex(
            model_name="node",
            index=models.Index(fields=["graph", "id"], name="node_order"),
        ),
        migrations.AddIndex(
            model_name="node",
            index=models.Index(
                condition=models.Q(("supersedes__isnull", False)),
                fields=["supersedes"],
                name="node_successors",
            ),
        ),
        migrations.AddConstraint(
            model_name="node",
            constraint=models.UniqueConstraint(
                fields=("graph", "public_id"), name="one_node_per_id"
            ),
        ),
        migrations.AddConstraint(
            model_name="edge",
            constraint=models.UniqueConstraint(
                fields=("graph", "public_id"), name="one_edge_per_id"
            ),
        ),
        migrations.AddConstraint(
            model_name="edge",
            constraint=models.UniqueConstraint(
                fields=("source", "target", "type"), name="one_edge_per_type"
            ),
        ),
        migrations.AddIndex(
            model_name="receipt",
            index=models.Index(
                condition=models.Q(("decision", "deny")),
                fields=["created_at"],
                name="recent_denials",
            ),
        ),
        migrations.AddConstraint(
            model_name="receipt",
            constraint=models.UniqueConstraint(
                fields=("account", "sequence"), name="one_receipt_per_place"
            ),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(
                models.F("graph"), models.F("number"), name="one_token_per_revision"
            ),
        ),
        migrations.AddConstraint(
            model_name="storedreply",
            constraint=models.UniqueConstraint(
                fields=("graph", "key_hash"), name="one_reply_per_key"
            ),
        ),
        migrations.AddIndex(
            model_name="tombstone",
            index=models.Index(fields=["graph", "revision"], name="node_erasures"),
        ),
        migrations.AddIndex(
            model_name="vector",
            index=models.Index(fields=["graph", "revision"], name="vector_changes"),
        ),
    ]
