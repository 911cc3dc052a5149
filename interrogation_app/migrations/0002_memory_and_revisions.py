import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("interrogation_app", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Citation",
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
                ("node_id", models.CharField(db_index=True, max_length=255)),
                ("quote", models.TextField()),
                ("source", models.TextField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.RemoveConstraint(
            model_name="answer",
            name="one_standing_answer",
        ),
        migrations.AddField(
            model_name="answer",
            name="link",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="interrogation_app.stakeholderlink",
            ),
        ),
        migrations.AddField(
            model_name="question",
            name="asked_by",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="session",
            name="found_answers",
            field=models.JSONField(
                default=dict,
                editable=False,
                help_text="By a question's key, the statement that settles it.",
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="recalled_for",
            field=models.JSONField(
                default=list,
                editable=False,
                help_text="What has been looked up in the memory, by id.",
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="revision",
            field=models.PositiveIntegerField(
                default=0, editable=False, help_text="Rises with each change to what has been said."
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="share_memory",
            field=models.BooleanField(
                default=False,
                help_text="Whether link holders get the questions that quote the memory.",
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="use_memory",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="specification",
            name="remembered_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="specification",
            name="revision",
            field=models.PositiveIntegerField(
                default=0, help_text="The session's, when it was made."
            ),
        ),
        migrations.AlterField(
            model_name="question",
            name="source",
            field=models.CharField(
                choices=[
                    ("template", "template"),
                    ("llm", "llm"),
                    ("follow-up", "follow-up"),
                    ("challenge", "challenge"),
                    ("added", "added"),
                    ("volunteered", "volunteered"),
                    ("memory", "memory"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="specification",
            name="document",
            field=models.JSONField(help_text="As `rules/specification/shape.py` lays it out."),
        ),
        migrations.AddField(
            model_name="citation",
            name="question",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="citations",
                to="interrogation_app.question",
            ),
        ),
    ]
