"""Adding or removing one link, leaving a fragment's others as they are."""

from typing import Any

from django.db.models import QuerySet

from core.accounts import Caller, get_record
from signals_app.models import MotifLink
from signals_app.services.fragments import get_fragment, update_fragment
from signals_app.services.invalidation import lock_archive

LINK_FIELDS = ("signal_id", "link_type", "legibility_effect", "rationale")


def add_link(*, caller: Caller, fragment_id: object, signal_id: object, link_type: str) -> None:
    with lock_archive(caller.account):
        existing = _serialize_links(get_fragment(caller, fragment_id).links.all())
        added = {"signal_id": signal_id, "link_type": link_type}
        update_fragment(caller=caller, fragment_id=fragment_id, links=[*existing, added])


def remove_link(*, caller: Caller, link_id: object) -> None:
    with lock_archive(caller.account):
        link = get_record(MotifLink.objects.filter(fragment__account=caller.account), link_id)
        others = _serialize_links(link.fragment.links.exclude(pk=link.pk))
        update_fragment(caller=caller, fragment_id=link.fragment_id, links=others)


def _serialize_links(links: QuerySet[MotifLink]) -> list[Any]:
    return list(links.values(*LINK_FIELDS))
