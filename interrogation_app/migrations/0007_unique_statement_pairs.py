"""PostgreSQL cannot alter a table in the transaction that updated its rows."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("interrogation_app", "0006_split_stored_answers")]

    operations = [
        migrations.AddConstraint(
            "contradiction",
            models.UniqueConstraint(
                models.F("first_statement_id"),
                models.F("second_statement_id"),
                name="one_per_statement_pair",
            ),
        ),
    ]
