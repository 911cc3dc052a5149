from datetime import timedelta

from django.conf import settings
from django.core.signing import BadSignature
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from core.errors import Gone, NotFound
from core.models import SignedLink

DEFAULT_DAYS = 14
MAX_DAYS = 365


def issue_link[L: SignedLink](model: type[L], *, days: float = DEFAULT_DAYS, **fields: object) -> L:
    return model._default_manager.create(expires_at=timezone.now() + timedelta(days=days), **fields)


def revoke_links[L: SignedLink](links: QuerySet[L]) -> int:
    return links.filter(revoked_at=None).update(revoked_at=timezone.now())


def build_link_url(link: SignedLink, request: HttpRequest) -> str:
    path = link.get_absolute_url()
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def resolve_link[L: SignedLink](links: QuerySet[L], token: str) -> L:
    """Return the active link in `links` that `token` identifies, or raise NotFound or Gone."""
    try:
        link = links.filter(pk=links.model.get_signer().unsign(token)).first()
    except BadSignature:
        link = None
    if link is None or not link.owner.is_active:
        raise NotFound("This link is not valid. Check that it was copied whole.")
    if link.state == "revoked":
        raise Gone("This link has been revoked. Ask the person who sent it for a new one.")
    if link.state == "expired":
        raise Gone("This link has expired. Ask the person who sent it for a new one.")
    return link
