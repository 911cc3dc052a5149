"""Record the embedding model on each vector. The index now determines which nodes need one."""

from collections.abc import Iterable
from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models


def copy_model_names(apps: Apps, schema_editor: object) -> None:
    vectors = apps.get_model("oi_app", "Vector").objects
    rows: Iterable[dict[str, Any]] = apps.get_model("oi_app", "Embedding").objects.values()  # type: ignore[assignment]
    for embedding in rows:
        vectors.filter(graph=embedding["graph_id"]).update(model=embedding["model"])


class Migration(migrations.Migration):
    dependencies = [("oi_app", "0002_documents_and_checkpoints")]

    operations = [
        migrations.RemoveIndex("vector", "vector_changes"),
        migrations.RemoveField("vector", "revision"),
        migrations.AddField(
            "vector",
            "model",
            models.CharField(blank=True, help_text="The embedding model's name.", max_length=200),
        ),
        migrations.AlterField(
            "vector",
            "digest",
            models.CharField(blank=True, help_text="Of the embedded text.", max_length=32),
        ),
        migrations.AlterField(
            "vector",
            "graph",
            models.ForeignKey("oi_app.graph", on_delete=models.CASCADE, related_name="+"),
        ),
        migrations.RunPython(copy_model_names),
        migrations.RemoveField("embedding", "model"),
        migrations.RemoveField("embedding", "node_pk"),
        migrations.RemoveField("embedding", "revision"),
    ]
