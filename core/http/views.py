"""Django's error handlers."""

import sys

from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string

from core.errors import Forbidden, InvalidRequest, SoundingsError
from core.http.error_responses import build_error_response, translate_and_log
from core.observability import logs


def _render_error(request: HttpRequest, error: SoundingsError) -> HttpResponse:
    """Render HTML for a browser outside the API paths, and the JSON error body otherwise."""
    is_api_path = request.path.startswith(("/api/", "/oi/", "/memory/"))
    if not is_api_path and "text/html" in request.headers.get("Accept", ""):
        context = {"error": error, "in_admin": request.path.startswith("/admin/")}
        context["request_id"] = logs.request_id.get()
        return HttpResponse(render_to_string("pages/error.html", context), status=error.status)
    return build_error_response(error)


def handle_bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _render_error(request, InvalidRequest("The request is malformed, or too large."))


def handle_forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _render_error(
        request, Forbidden("Permission denied. A superuser can grant the permission.")
    )


def handle_not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _render_error(request, translate_and_log(Http404()))


def handle_server_error(request: HttpRequest) -> HttpResponse:
    # Django calls this while it handles the exception, but does not pass it.
    return _render_error(request, translate_and_log(sys.exception() or RuntimeError()))
