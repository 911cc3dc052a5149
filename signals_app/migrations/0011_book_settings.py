import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("signals_app", "0010_remove_sentence_digests"),
    ]

    operations = [
        migrations.CreateModel(
            name="BookSettings",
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
                ("title", models.CharField(blank=True, max_length=200)),
                ("foreword", models.TextField(blank=True, max_length=10000)),
                ("notes", models.JSONField(default=dict)),
            ],
        ),
    ]
