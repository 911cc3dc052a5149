from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("signals_app", "0005_apply_reader_privacy"),
        ("jobs", "0004_one_upload_model"),
    ]

    operations = [
        migrations.RunSQL(
            """
            INSERT INTO jobs_upload (id, created_at, account_id, purpose, name, encoding, content)
            SELECT id, created_at, account_id,
                CASE encoding WHEN 'book' THEN 'download' ELSE 'preview' END, name,
                CASE encoding WHEN 'book' THEN '' ELSE encoding END, content
            FROM signals_app_upload
            """
        ),
        migrations.DeleteModel("Upload"),
    ]
