from django.db import migrations, models
from django.db.migrations.state import StateApps


def strip_module_paths(apps: StateApps, schema_editor: object) -> None:
    """Replace each dotted function path with its last component, which the API shows as `kind`."""
    jobs = apps.get_model("jobs", "Job").objects
    for path in set(jobs.values_list("kind", flat=True)):
        jobs.filter(kind=path).update(kind=path.rpartition(".")[2])


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [
        migrations.RemoveConstraint("job", "one_upkeep_of_a_kind"),
        migrations.RenameField("job", "function", "kind"),
        migrations.AddConstraint(
            "job",
            models.UniqueConstraint(
                fields=["account", "kind"],
                condition=models.Q(is_upkeep=True),
                name="one_upkeep_of_a_kind",
            ),
        ),
        migrations.RunPython(strip_module_paths),
    ]
