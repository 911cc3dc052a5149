"""Keep only the vector in a search entry, with one byte per dimension."""

import secrets
from itertools import batched

from django.apps.registry import Apps
from django.db import migrations, models


def convert_entries(apps: Apps, schema_editor: object) -> None:
    import numpy as np

    entries = apps.get_model("signals_app", "SearchEntry").objects
    for keys in batched(entries.exclude(model="").values_list("pk", flat=True), 500):
        for key, content in entries.filter(pk__in=keys).values_list("pk", "codes"):
            vector = np.frombuffer(content, "<f2").astype(np.float32)
            codes = np.rint(vector * 400).clip(-127, 127).astype(np.int8)
            entries.filter(pk=key).update(codes=codes.tobytes())
    # Sequential IDs would recur, for other text, in another backup of an earlier release.
    entries.update(id=models.F("id") + 2**60 + secrets.randbits(60))


class Migration(migrations.Migration):
    dependencies = [("signals_app", "0006_move_uploads_to_jobs")]

    operations = [
        migrations.RemoveField("searchentry", "published"),
        migrations.RemoveField("searchentry", "terms"),
        migrations.RenameField("searchentry", "vector", "codes"),
        migrations.AddField(
            "searchentry",
            "digest",
            models.CharField(blank=True, help_text="Of the embedded text.", max_length=32),
        ),
        migrations.AlterField(
            "searchentry",
            "model",
            models.CharField(blank=True, help_text="The embedding model's name.", max_length=200),
        ),
        migrations.RunPython(convert_entries),
    ]
