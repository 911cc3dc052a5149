from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("interrogation_app", "0007_unique_statement_pairs"),
    ]

    operations = [
        migrations.AddField(
            model_name="session",
            name="system_model",
            field=models.JSONField(default=dict, editable=False),
        ),
    ]
