import fcntl
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.db import IntegrityError, OperationalError, connection, transaction

from core.models import RateCounter

pytestmark = [
    pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite has the queue."),
    pytest.mark.django_db(transaction=True),
]


def insert_row(key):
    return RateCounter.objects.create(key=key, count=1, expires=0)


def insert_row_in_thread(key):
    def insert_and_close():
        try:
            return insert_row(key)
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        return pool.submit(insert_and_close).result()


@pytest.fixture(autouse=True)
def short_timeout(monkeypatch):
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.2)


def test_writer_times_out_during_transaction_and_succeeds_after():
    with transaction.atomic(), pytest.raises(OperationalError, match="locked"):
        insert_row_in_thread("early")
    assert insert_row_in_thread("late").key == "late"


def test_failed_write_or_transaction_releases_lock():
    insert_row("taken")
    with pytest.raises(IntegrityError):
        insert_row("taken")
    insert_row_in_thread("after a write")
    with pytest.raises(IntegrityError), transaction.atomic():
        insert_row("taken")
    insert_row_in_thread("after a transaction")
    assert RateCounter.objects.count() == 3


def test_writer_times_out_when_another_process_holds_lock():
    with Path(f"{connection.settings_dict['NAME']}.queue").open("ab") as lock_file:
        fcntl.flock(lock_file, fcntl.LOCK_EX)
        with pytest.raises(OperationalError, match="locked"):
            insert_row("early")
    assert insert_row_in_thread("late").key == "late"
