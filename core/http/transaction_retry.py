"""Detects and retries transactions that conflict with a concurrent write or deletion."""

import time
from collections.abc import Callable

from django.db import DatabaseError, IntegrityError, connection

MAX_ATTEMPTS = 6
# PostgreSQL's foreign_key_violation, serialization_failure and deadlock_detected.
RETRYABLE_SQLSTATES = {"23503", "40001", "40P01"}


def is_transaction_conflict(error: BaseException) -> bool:
    """Whether a concurrent change rolled the transaction back, so that a retry may succeed."""
    cause = error.__cause__
    if isinstance(error, IntegrityError) and hasattr(cause, "sqlite_errorname"):
        return cause.sqlite_errorname == "SQLITE_CONSTRAINT_FOREIGNKEY"  # type: ignore[union-attr]
    # Only the message distinguishes saving a deleted row from a corrupt database file.
    if type(error) is DatabaseError and "did not affect any rows" in str(error):
        return True
    return getattr(cause, "sqlstate", None) in RETRYABLE_SQLSTATES


def retry_on_conflict[T](operation: Callable[[], T]) -> T:
    """Run `operation` up to MAX_ATTEMPTS times. A deletion conflicts with a concurrent insert."""
    for attempt in range(1, MAX_ATTEMPTS):
        try:
            return operation()
        except DatabaseError as error:
            if connection.in_atomic_block or not is_transaction_conflict(error):
                raise
            time.sleep(0.05 * attempt)
    return operation()
