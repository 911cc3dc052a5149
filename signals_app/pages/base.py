"""What the pages of a signal's links share."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from core.links.pages import LinkPage
from signals_app.models import SharedLink
from signals_app.services.masking import load_mask


class SignalPage(LinkPage[SharedLink]):
    role: SharedLink.Role

    def get_links(self) -> QuerySet[SharedLink]:
        return SharedLink.objects.filter(role=self.role).select_related("signal__account")

    def show(self, template: str, status: int = 200, **context: Any) -> HttpResponse:
        signal, mask = self.link.signal, load_mask(self.caller.account)
        shown = {name: mask(getattr(signal, name)) for name in ("label", "subject", "definition")}
        context |= {"view": self, "signal": shown | {"allow_position": signal.allow_position}}
        return render(self.request, f"interact/{template}", context, status=status)
