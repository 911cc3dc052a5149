import django.utils.timezone
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def move_queue_into_jobs(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Set each job's queue, and drop django-tasks-db's table, whose rows held only a job's ID."""
    if schema_editor.connection.vendor == "postgresql":
        # PostgreSQL refuses to alter a table that has deferred checks pending.
        schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")
    jobs = apps.get_model("jobs", "Job").objects
    jobs.filter(is_upkeep=True).update(queue_name="maintenance")
    jobs.filter(arguments={"attended": True}).update(is_foreground=True, arguments={})
    jobs.update(run_after=models.F("created_at"))
    schema_editor.execute("DROP TABLE IF EXISTS django_tasks_database_dbtaskresult")
    schema_editor.execute("DELETE FROM django_migrations WHERE app = 'django_tasks_database'")


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_job_kind")]

    operations = [
        migrations.RemoveConstraint("job", "one_upkeep_of_a_kind"),
        migrations.RenameField("job", "asked_again", "rerun_requested"),
        migrations.RemoveField("job", "task_id"),
        migrations.RemoveField("job", "claim"),
        migrations.AddField(
            "job",
            "queue_name",
            models.CharField(
                choices=[("default", "Default"), ("maintenance", "Maintenance")],
                default="default",
                max_length=20,
            ),
        ),
        migrations.AddField("job", "is_foreground", models.BooleanField(default=False)),
        migrations.AddField(
            "job", "run_after", models.DateTimeField(default=django.utils.timezone.now)
        ),
        migrations.AddField("job", "worker_id", models.PositiveIntegerField(null=True)),
        migrations.RunPython(move_queue_into_jobs),
        migrations.RemoveField("job", "is_upkeep"),
        migrations.AddIndex(
            "job", models.Index(fields=["state", "queue_name", "run_after"], name="job_queue")
        ),
        migrations.AddConstraint(
            "job",
            models.UniqueConstraint(
                fields=["account", "kind"],
                condition=models.Q(queue_name="maintenance"),
                name="one_maintenance_job_per_kind",
            ),
        ),
    ]
