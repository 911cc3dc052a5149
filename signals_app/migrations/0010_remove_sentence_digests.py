"""Separate from 0009, since PostgreSQL cannot alter a table after writes in one transaction."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("signals_app", "0009_convert_rejections")]

    operations = [
        migrations.RemoveField("synthesis", "rejected_sentences"),
        migrations.RemoveField("synthesis", "variant"),
    ]
