"""Store chosen options apart from free text, and point contradictions at statements."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("interrogation_app", "0004_openspec_exports")]

    operations = [
        migrations.RemoveConstraint("contradiction", "one_per_pair"),
        migrations.AddField(
            "answer",
            "options",
            models.JSONField(default=list, help_text="The text of each chosen option."),
        ),
        migrations.AddField(
            "answer",
            "addition",
            models.TextField(blank=True, help_text="The free text beside the options."),
        ),
        migrations.AddField(
            "answer",
            "chatter_ids",
            models.JSONField(default=list, help_text="Its statements that are chatter."),
        ),
        migrations.AlterField(
            "answer",
            "text",
            models.TextField(blank=True, help_text="The options and the addition, or free text."),
        ),
        migrations.AlterField(
            "answer",
            "notes",
            models.TextField(blank=True, help_text="The reason. It is never a statement."),
        ),
        migrations.AddField(
            "contradiction",
            "first_statement_id",
            models.CharField(max_length=50, default=""),
            preserve_default=False,
        ),
        migrations.AddField(
            "contradiction",
            "second_statement_id",
            models.CharField(max_length=50, default=""),
            preserve_default=False,
        ),
        migrations.AddField(
            "contradiction", "second_text", models.TextField(default=""), preserve_default=False
        ),
        migrations.AddField(
            "contradiction",
            "is_moot",
            models.BooleanField(default=False, help_text="Open, but a side is not current."),
        ),
    ]
