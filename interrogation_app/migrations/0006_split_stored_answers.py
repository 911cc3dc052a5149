"""Fill the new fields. An earlier ruling removed a whole answer or line, and still does."""

from django.db import migrations
from django.db.migrations.state import StateApps


def split_options(text: str, options: list[str]) -> tuple[list[str], str]:
    """Return the `options` that `text` starts with, and the rest of `text`."""
    chosen = []
    while text:
        for option in sorted(options, key=len, reverse=True):
            stem = option.rstrip(" .;:,!")
            prefixes = [f"{stem}. ", f"{stem}, ", *([f"{option} "] if option != stem else [])]
            prefix = next((each for each in prefixes if text.startswith(each)), None)
            if prefix or text == option:
                chosen.append(option)
                text = text.removeprefix(prefix or option)
                break
        else:
            break
    return chosen, text


def split_answers(apps: StateApps, schema_editor: object) -> None:
    answers = apps.get_model("interrogation_app", "Answer").objects
    for answer in answers.select_related("question").iterator():
        frame = answer.question.frame
        options, addition = split_options(answer.text, answer.question.suggested_answers)
        # Text beside a ruling's option cancelled the ruling, so that answer stays free text.
        if options and not (addition and (frame["clash"] or frame.get("contests"))):
            answers.filter(pk=answer.pk).update(options=options, addition=addition)


def fill_contradictions(apps: StateApps, schema_editor: object) -> None:
    contradictions = apps.get_model("interrogation_app", "Contradiction").objects
    loser_ids = set()
    for row in contradictions.filter(resolution__startswith="keep").iterator():
        loser_id = row.first_id if row.resolution == "keep_second" else str(row.second_id)
        loser_ids.add((row.session_id, loser_id))
    for row in contradictions.select_related("second").iterator():
        sides = {(row.session_id, row.first_id), (row.session_id, str(row.second_id))}
        contradictions.filter(pk=row.pk).update(
            first_statement_id=row.first_id,
            second_statement_id=str(row.second_id),
            second_text=row.second.text,
            is_moot=not row.resolution and not sides.isdisjoint(loser_ids),
        )


class Migration(migrations.Migration):
    dependencies = [("interrogation_app", "0005_statement_statuses")]

    operations = [
        migrations.RunPython(split_answers, migrations.RunPython.noop),
        migrations.RunPython(fill_contradictions, migrations.RunPython.noop),
    ]
