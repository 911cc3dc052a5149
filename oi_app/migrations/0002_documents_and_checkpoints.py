import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("oi_app", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        # The only model that there had been.
        migrations.AddField(
            model_name="embedding",
            name="model",
            field=models.CharField(
                default="Xenova/all-MiniLM-L6-v2@751bff37182d",
                help_text="The model that made all its vectors.",
                max_length=200,
            ),
            preserve_default=False,
        ),
        migrations.CreateModel(
            name="FormerStaff",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("actor", models.CharField(max_length=100, unique=True)),
                ("name", models.CharField(max_length=150)),
            ],
            options={
                "verbose_name_plural": "former staff",
            },
        ),
        migrations.RemoveField(
            model_name="embedding",
            name="claimed_until",
        ),
        migrations.RemoveField(
            model_name="embedding",
            name="worker",
        ),
        migrations.AddField(
            model_name="chain",
            name="checkpoint",
            field=models.TextField(blank=True, help_text="Signed, where pruned receipts ended."),
        ),
        migrations.AddField(
            model_name="receipt",
            name="model",
            field=models.CharField(
                blank=True, help_text="A language model that it used.", max_length=200
            ),
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "public_id",
                    models.CharField(
                        help_text="A hash of its name.", max_length=16, verbose_name="id"
                    ),
                ),
                ("name", models.CharField(max_length=512)),
                (
                    "path",
                    models.TextField(
                        blank=True, help_text="Where `ingest` found it, for `--prune`."
                    ),
                ),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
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
        migrations.AddField(
            model_name="node",
            name="document",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="passages",
                to="oi_app.document",
            ),
        ),
        migrations.AddIndex(
            model_name="node",
            index=models.Index(
                condition=models.Q(("document__isnull", False)),
                fields=["document"],
                name="node_documents",
            ),
        ),
        migrations.AddField(
            model_name="formerstaff",
            name="account",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=models.UniqueConstraint(
                fields=("graph", "public_id"), name="one_document_per_name"
            ),
        ),
    ]
