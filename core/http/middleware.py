import ipaddress
import logging
import re
import time
import uuid
from collections.abc import Callable
from http import HTTPMethod

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse

from core.errors import Forbidden, InvalidRequest
from core.http.error_responses import build_error_response
from core.observability import logs, metrics

log = logging.getLogger("soundings.requests")


class Middleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response


class ObservabilityMiddleware(Middleware):
    """Assigns each request an ID, and records it in the log and the metrics."""

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # The ID is logged, so a proxy's X-Request-Id is used only if it is well-formed.
        header = request.META.get("HTTP_X_REQUEST_ID", "")
        request_id = header if re.fullmatch(r"[0-9a-fA-F-]{16,64}", header) else uuid.uuid4().hex
        token = logs.request_id.set(request_id)
        start_time = time.perf_counter()
        try:
            response = self.get_response(request)
            self._record_request(request, response, time.perf_counter() - start_time)
        finally:
            logs.request_id.reset(token)
        response["X-Request-Id"] = request_id
        return response

    def _record_request(self, request: HttpRequest, response: HttpResponse, seconds: float) -> None:
        # Log the route pattern: the path can contain a link token or a node ID.
        route = "/" + request.resolver_match.route if request.resolver_match else "other"
        method = request.method if request.method in HTTPMethod.__members__ else "other"
        status = response.status_code
        metrics.REQUESTS.labels(method, route, status).inc()
        metrics.REQUEST_SECONDS.labels(route).observe(seconds)
        milliseconds = round(seconds * 1000, 1)
        log.info(
            "request",
            extra={"method": method, "route": route, "status": status, "ms": milliseconds},
        )


class HostMiddleware(Middleware):
    """Rejects unknown hosts. The demo needs no key, so it also rejects cross-origin requests."""

    def __call__(self, request: HttpRequest) -> HttpResponse:
        try:
            host = request.get_host()
        except DisallowedHost:
            remedy = "Use localhost." if settings.DEMO else "Add it to SOUNDINGS_ALLOWED_HOSTS."
            return build_error_response(InvalidRequest(f"This host name is not served. {remedy}"))
        if settings.DEMO and not _is_local_same_origin(request, host):
            return build_error_response(
                Forbidden("The demo accepts only same-origin requests from loopback.")
            )
        if "\0" in request.path:
            return build_error_response(InvalidRequest("The path contains a NUL character."))
        return self.get_response(request)


def _is_local_same_origin(request: HttpRequest, host: str) -> bool:
    server_origin = f"http://{host}"
    return (
        ipaddress.ip_address(request.META["REMOTE_ADDR"]).is_loopback
        and request.headers.get("Origin", server_origin) == server_origin
    )
