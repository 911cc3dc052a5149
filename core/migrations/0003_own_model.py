from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0002_submission"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="cachedreply",
            options={
                "verbose_name": "cached model reply",
                "verbose_name_plural": "cached model replies",
            },
        ),
        migrations.AlterModelOptions(
            name="claudecall",
            options={"verbose_name": "model call"},
        ),
        migrations.AddField(
            model_name="accountpolicy",
            name="allowed_server",
            field=models.TextField(blank=True, editable=False),
        ),
        migrations.AddField(
            model_name="claudecall",
            name="engine",
            field=models.CharField(default="claude", max_length=10),
        ),
        migrations.AlterField(
            model_name="accountpolicy",
            name="allow_claude",
            field=models.BooleanField(
                default=True,
                help_text="When off, no language model gets this account's text, unless allowed below.",
                verbose_name="may send text to Claude",
            ),
        ),
    ]
