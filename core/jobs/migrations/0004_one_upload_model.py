import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0003_one_row_per_job"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RenameModel("Upload", "OldUpload"),
        migrations.CreateModel(
            name="Upload",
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
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("job_input", "Job Input"),
                            ("preview", "Preview"),
                            ("download", "Download"),
                        ],
                        max_length=20,
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=255)),
                ("encoding", models.CharField(blank=True, max_length=20)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                ("content", models.BinaryField()),
            ],
            options={"abstract": False},
        ),
        migrations.RunSQL(
            """
            INSERT INTO jobs_upload (id, created_at, account_id, purpose, job_id, name, encoding, content)
            SELECT job.id, job.created_at, job.account_id, 'job_input', job.id, '', '', source.content
            FROM jobs_oldupload source JOIN jobs_job job ON job.id = source.job_id
            """
        ),
        migrations.DeleteModel("OldUpload"),
    ]
