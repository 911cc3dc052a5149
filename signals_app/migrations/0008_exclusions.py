"""Add exclusions, which replace the digests of rejected sentences."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("signals_app", "0007_search_entry_vectors")]

    operations = [
        migrations.CreateModel(
            name="Exclusion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fragment_id", models.UUIDField()),
                (
                    "signal",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exclusions",
                        to="signals_app.signal",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            "exclusion",
            models.UniqueConstraint(
                models.F("signal"), models.F("fragment_id"), name="one_exclusion"
            ),
        ),
        migrations.AddField(
            "synthesis",
            "is_superseded",
            models.BooleanField(db_default=False, default=False, editable=False),
        ),
    ]
