"""The unsaved text of a session's page, kept in the browser's Django session until it is shown."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps

from django.core.signing import BadSignature, Signer
from django.http import HttpRequest, HttpResponseBase

from interrogation_app.models import Session

FIELD_PREFIXES = ("choice-", "answer-", "reason-", "seen-", "note-", "name")
SALT = "interrogation.draft"

type View = Callable[..., HttpResponseBase]


def get_draft_key(request: HttpRequest, session: Session) -> str:
    """The key is signed, so that only a page served to staff can store a draft without a login."""
    return Signer(salt=SALT).sign(f"{request.user.pk}:{session.pk}")


def save_draft(
    request: HttpRequest, session: Session, prefixes: tuple[str, ...] = FIELD_PREFIXES
) -> None:
    request.session[get_draft_key(request, session)] = _filter_fields(request, prefixes)


def pop_draft(request: HttpRequest, session: Session) -> dict[str, str]:
    return dict(request.session.pop(get_draft_key(request, session), {}))


def save_draft_before_login(view: View) -> View:
    """Wrap an admin `view`, so that a POST with an expired login keeps its draft."""

    @wraps(view)
    def wrapper(request: HttpRequest, **parameters: str) -> HttpResponseBase:
        if not request.user.is_authenticated and (key := request.POST.get("draft_key")):
            with suppress(BadSignature):
                Signer(salt=SALT).unsign(key)
                request.session[key] = _filter_fields(request, FIELD_PREFIXES)
        return view(request, **parameters)

    return wrapper


def _filter_fields(request: HttpRequest, prefixes: tuple[str, ...]) -> dict[str, str]:
    return {name: text for name, text in request.POST.dict().items() if name.startswith(prefixes)}
