"""Translates exceptions to SoundingsError, and renders those as JSON error responses."""

import errno
import logging

from django.core.exceptions import ObjectDoesNotExist, RequestDataTooBig, SuspiciousOperation
from django.db import DatabaseError, InterfaceError, OperationalError
from django.http import Http404, JsonResponse
from rest_framework import exceptions
from rest_framework.response import Response

from core import errors
from core.http.transaction_retry import is_transaction_conflict

log = logging.getLogger("soundings.errors")

STORAGE_ERRNOS = {errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO, errno.EFBIG}
READ_ONLY_TRANSACTION = "25006"


def is_database_outage(error: BaseException) -> bool:
    # SQLite reports a corrupt file as a bare DatabaseError. The other subclasses indicate bugs.
    is_outage = isinstance(error, OperationalError | InterfaceError) or type(error) is DatabaseError
    is_read_only = getattr(error.__cause__, "sqlstate", None) == READ_ONLY_TRANSACTION
    return is_read_only or (is_outage and not is_transaction_conflict(error))


def translate_exception(error: BaseException) -> errors.SoundingsError | None:
    """Return the equivalent SoundingsError, or None if `error` is unexpected."""
    if isinstance(error, errors.SoundingsError):
        return error
    if isinstance(error, exceptions.ParseError):
        return errors.MalformedBody(str(error.detail))
    if isinstance(error, exceptions.APIException):
        translated = errors.SoundingsError(str(error.detail), code=error.default_code.upper())
        translated.status = error.status_code
        return translated
    if isinstance(error, Http404):
        return errors.NotFound("No route matches this path. Check the path and its trailing slash.")
    if isinstance(error, RequestDataTooBig):
        return errors.TooLarge("The form is too large.")
    if isinstance(error, SuspiciousOperation):
        return errors.MalformedBody("The request is malformed, or has too many parts.")
    return _translate_storage_error(error)


def _translate_storage_error(error: BaseException) -> errors.SoundingsError | None:
    if isinstance(error, ObjectDoesNotExist):
        return errors.NotFound("A required record was deleted by a concurrent request.")
    if is_transaction_conflict(error):
        return errors.Conflict(
            "A concurrent request changed or deleted a required record. Try again.",
            code="CHANGED_MEANWHILE",
            retry_after=1,
        )
    if is_database_outage(error):
        return errors.Unavailable(
            "The database cannot be reached or written. Check that it is running and that its "
            "disk has free space, then try again.",
            code="DATABASE_UNAVAILABLE",
            retry_after=5,
        )
    if isinstance(error, OSError) and error.errno in STORAGE_ERRNOS:
        return errors.Unavailable(
            f"The disk cannot be written ({error.strerror}). Free disk space, then try again.",
            code="STORAGE_UNAVAILABLE",
            retry_after=30,
        )
    return None


def translate_and_log(error: BaseException) -> errors.SoundingsError:
    translated = translate_exception(error) or errors.SoundingsError(
        "Soundings failed unexpectedly. Give the operator the request ID (X-Request-Id)."
    )
    if translated is not error and translated.status >= 500:
        log.error("request failed", exc_info=error, extra={"code": translated.code})
    elif isinstance(error, ObjectDoesNotExist):
        log.warning("record gone", exc_info=error)  # A race condition, unless it recurs.
    return translated


def _build_headers(error: errors.SoundingsError) -> dict[str, str]:
    headers = {"WWW-Authenticate": "Bearer"} if error.status == 401 else {}
    if error.retry_after is not None:
        headers["Retry-After"] = str(error.retry_after)
    return headers


def exception_handler(exception: Exception, context: dict[str, object]) -> Response:
    error = translate_and_log(exception)
    return Response(error.to_dict(), status=error.status, headers=_build_headers(error))


def build_error_response(error: errors.SoundingsError) -> JsonResponse:
    """Render `error` for a failure outside a DRF view."""
    return JsonResponse(error.to_dict(), status=error.status, headers=_build_headers(error))
