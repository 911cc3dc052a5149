"""Temporary uploads: previews that await confirmation, and generated files that await download."""

from collections.abc import Iterable
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from core.errors import TooLarge
from core.jobs.models import Upload
from core.limits import MAX_UPLOAD_BYTES, MIB

UPLOAD_TTL = timedelta(hours=1)
# A job's input is deleted with its job, and never expires.
TEMPORARY_PURPOSES = (Upload.Purpose.PREVIEW, Upload.Purpose.DOWNLOAD)


def store_upload(upload: Upload) -> None:
    """Save `upload`, and delete every account's expired uploads."""
    if len(upload.content) > MAX_UPLOAD_BYTES:
        raise TooLarge(f"The file is past the limit of {MAX_UPLOAD_BYTES // MIB} MiB. Split it.")
    cutoff = timezone.now() - UPLOAD_TTL
    Upload.objects.filter(purpose__in=TEMPORARY_PURPOSES, created_at__lt=cutoff).delete()
    upload.save()


def query_uploads(accounts: QuerySet[User], purpose: Upload.Purpose) -> QuerySet[Upload]:
    """Return the unexpired uploads of `accounts`, newest first."""
    uploads = Upload.objects.filter(account__in=accounts, purpose=purpose)
    return uploads.filter(created_at__gte=timezone.now() - UPLOAD_TTL).order_by("-created_at")


def discard_uploads(account_id: int, purposes: Iterable[str] = TEMPORARY_PURPOSES) -> None:
    """Delete the account's temporary uploads, which may contain text that is being erased."""
    Upload.objects.filter(account=account_id, purpose__in=purposes).delete()
