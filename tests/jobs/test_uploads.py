"""The `Upload` table, which holds job inputs, import previews and downloads."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from core.jobs import uploads
from core.jobs.hooks import JobHooks
from core.jobs.models import Job, Upload
from core.operations.account_data import erase_account


@pytest.fixture
def job(account):
    return Job.objects.create(account=account, kind="ingest")


@pytest.fixture
def expired_uploads(account, job):
    created_at = timezone.now() - uploads.UPLOAD_TTL - timedelta(seconds=1)
    for purpose in Upload.Purpose:
        owner = job if purpose == Upload.Purpose.JOB_INPUT else None
        Upload.objects.create(account=account, purpose=purpose, job=owner, created_at=created_at)


def list_purposes():
    return sorted(Upload.objects.values_list("purpose", flat=True))


def test_discard_uploads_keeps_job_inputs(account, expired_uploads):
    uploads.discard_uploads(account.pk)
    assert list_purposes() == ["job_input"]


def test_prune_keeps_job_inputs(expired_uploads):
    assert JobHooks().prune(User.objects.all(), timezone.now())["import previews"] == 2
    assert list_purposes() == ["job_input"]


def test_expired_uploads_are_hidden_and_then_deleted(account, expired_uploads):
    assert not uploads.query_uploads(User.objects.all(), Upload.Purpose.PREVIEW)
    uploads.store_upload(Upload(account=account, purpose=Upload.Purpose.PREVIEW, content=b"new"))
    assert list_purposes() == ["job_input", "preview"]


def test_erase_account_deletes_every_upload(account, expired_uploads):
    erase_account(account)
    assert list_purposes() == []


def test_migrations_move_the_rows_of_both_old_tables(transactional_db, account, job):
    loader = MigrationLoader(None)
    state = loader.project_state(
        [("jobs", "0003_one_row_per_job"), ("signals_app", "0005_apply_reader_privacy")]
    )
    job_upload, preview = (state.apps.get_model(app, "Upload") for app in ("jobs", "signals_app"))
    migrations = [
        loader.get_migration("jobs", "0004_one_upload_model"),
        loader.get_migration("signals_app", "0006_move_uploads_to_jobs"),
    ]
    with connection.constraint_checks_disabled(), transaction.atomic():
        with connection.schema_editor() as editor:
            editor.delete_model(Upload)
            editor.create_model(job_upload)
            editor.create_model(preview)
        job_upload.objects.create(job_id=job.pk, content=b"\0job")
        for name, encoding in (("a.csv", "cp1252"), ("b.pdf", "book")):
            preview.objects.create(
                account_id=account.pk, name=name, encoding=encoding, content=name.encode()
            )
        connection.check_constraints()
        for migration in migrations:
            with connection.schema_editor() as editor:
                state = migration.apply(state, editor)
        rows = Upload.objects.filter(account=account).order_by("name")
        actual = list(rows.values_list("purpose", "job", "name", "encoding", "content"))
        transaction.set_rollback(True)
    assert actual == [
        ("job_input", job.pk, "", "", b"\0job"),
        ("preview", None, "a.csv", "cp1252", b"a.csv"),
        ("download", None, "b.pdf", "", b"b.pdf"),
    ]
