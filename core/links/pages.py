"""The base view of signed-link pages. They need no JavaScript and set no cookie."""

from functools import partial
from typing import Any

from django.conf import settings
from django.core.exceptions import BadRequest, SuspiciousOperation
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.http.multipartparser import MultiPartParserError
from django.shortcuts import render
from django.utils.decorators import method_decorator
from django.views import View
from django.views.decorators.csrf import csrf_exempt

from core.accounts import Caller
from core.errors import TooLarge
from core.http import idempotency, rate_limits
from core.http.error_responses import translate_and_log
from core.limits import MAX_BODY_BYTES, MIB
from core.links.services import resolve_link
from core.models import SignedLink
from core.observability import logs

HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Robots-Tag": "noindex",
}


# The URL's token is the only credential, so CSRF has no cookie to exploit.
@method_decorator(csrf_exempt, name="dispatch")
class LinkPage[L: SignedLink](View):
    """Needs a `<str:token>` in its route. Sets `self.link` and `self.caller` for the handlers."""

    link: L
    caller: Caller
    # Name prefixes of the fields whose text the error page shows when a POST fails.
    preserved_field_prefixes: tuple[str, ...] = ()
    # True if the page's service deduplicates submissions itself.
    is_idempotent = False

    def get_links(self) -> QuerySet[L]:
        """Return the links, filtered by role, that may open this page."""
        raise NotImplementedError

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            self._authenticate(request, kwargs.pop("token"))
            view = partial(super().dispatch, request, *args, **kwargs)
            should_deduplicate = request.method == "POST" and not self.is_idempotent
            response = (
                idempotency.deduplicate_submission(request, self.caller.actor, view)
                if should_deduplicate
                else view()
            )
        except Exception as exception:
            error = translate_and_log(exception)
            context = {
                "error": error,
                "request_id": logs.request_id.get(),
                "unsent": [] if _is_body_too_large(request) else self._get_unsaved_text(),
            }
            response = render(request, "pages/error.html", context, status=error.status)
        for name, value in HEADERS.items():
            response[name] = value
        return response

    def _authenticate(self, request: HttpRequest, token: str) -> None:
        self.link = resolve_link(self.get_links(), token)
        self.caller = Caller.create_local(self.link.owner, f"link:{self.link.id.hex}")
        rate_limits.enforce_rate_limit("link", self.caller.actor, settings.LINK_RATE)
        if _is_body_too_large(request):
            raise TooLarge(
                f"The form exceeds the limit of {MAX_BODY_BYTES // MIB} MiB. Send less at once."
            )

    def _get_unsaved_text(self) -> list[str]:
        """Return the submitted text, so that an expired link or an outage does not lose it."""
        try:
            form = self.request.POST.dict()
        except SuspiciousOperation, BadRequest, MultiPartParserError:
            return []
        return [
            str(form[name])
            for name in form
            if name.startswith(self.preserved_field_prefixes) and form[name]
        ]


def _is_body_too_large(request: HttpRequest) -> bool:
    length = str(request.META.get("CONTENT_LENGTH") or 0)
    return length.isdecimal() and int(length) > MAX_BODY_BYTES
