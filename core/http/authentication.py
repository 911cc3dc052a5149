"""DRF's authentication, permission and throttle classes, for API keys."""

from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.contrib.auth.models import User
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.throttling import BaseThrottle

from core.accounts import DEMO_ACCOUNT, Caller, authenticate_key, get_account
from core.errors import Unauthenticated
from core.http import rate_limits

if TYPE_CHECKING:
    from rest_framework.request import Request


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Caller]:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
        if settings.DEMO and not scheme:
            caller = Caller.create_local(get_account(DEMO_ACCOUNT), "demo")
        elif scheme.lower() == "bearer" and secret.isprintable():
            caller = authenticate_key(secret.strip())
        else:
            raise Unauthenticated(
                "Send a key as `Authorization: Bearer KEY`. `soundings create_key` creates one."
            )
        return caller.account, caller


class HasScope(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        view.caller.require_scope(view.get_required_scope())
        return True


class KeyThrottle(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        rate_limits.enforce_rate_limit("api", view.caller.actor, settings.API_RATE)
        return True
