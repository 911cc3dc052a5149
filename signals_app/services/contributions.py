"""Adding a recollection through a contributor's link."""

import json
import uuid
from typing import Any

from core.accounts import Caller
from signals_app.models import Fragment, MotifLink, SharedLink
from signals_app.services.fragments import create_fragment
from signals_app.services.invalidation import lock_archive


def submit_contribution(*, caller: Caller, link: SharedLink, differs: bool, **fields: Any) -> None:
    """Add a pending fragment to the link's signal.

    An identical submission is ignored, unless the earlier one was withdrawn.
    """
    fragment_id = uuid.uuid5(link.pk, json.dumps([differs, fields], sort_keys=True))
    link_type = MotifLink.Type.COMPLICATES if differs else MotifLink.Type.EXPRESSES
    with lock_archive(caller.account):
        while existing := Fragment.objects.filter(pk=fragment_id).first():
            if existing.status != Fragment.Status.PRIVATE:
                return
            fragment_id = uuid.uuid5(fragment_id, "again")
        create_fragment(
            caller=caller,
            id=fragment_id,
            status=Fragment.Status.PENDING,
            links=[{"signal_id": link.signal_id, "link_type": link_type}],
            **fields,
        )
