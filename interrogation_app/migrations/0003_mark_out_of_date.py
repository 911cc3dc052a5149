from django.db import migrations
from django.db.migrations.state import StateApps
from django.db.models import Exists, OuterRef


def mark_out_of_date(apps: StateApps, schema_editor: object) -> None:
    """A specification is out of date if an answer or a ruling came after it."""
    Answer, Contradiction, Session, Specification = (
        apps.get_model("interrogation_app", name)
        for name in ("Answer", "Contradiction", "Session", "Specification")
    )
    session, made = OuterRef("session"), OuterRef("created_at")
    answered = Exists(Answer.objects.filter(session=session, created_at__gt=made))
    ruled = Exists(Contradiction.objects.filter(session=session, resolved_at__gt=made))
    Session.objects.update(revision=1)
    Specification.objects.filter(~answered, ~ruled).update(revision=1)


class Migration(migrations.Migration):
    dependencies = [("interrogation_app", "0002_memory_and_revisions")]

    operations = [migrations.RunPython(mark_out_of_date, migrations.RunPython.noop)]
