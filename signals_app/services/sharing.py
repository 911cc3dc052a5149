"""What people without an account may read and add, through a shared link."""

from core.accounts import Caller, get_record
from core.errors import Gone, NotFound
from signals_app.models import IS_EXCLUDED, Fragment, SharedLink, Synthesis
from signals_app.services.interaction import generate_synthesis
from signals_app.synthesis.constellation import Mode


def get_shared_synthesis(*, caller: Caller, link: SharedLink, mode: Mode) -> Synthesis:
    """Written from the archive as it stands, so it is never a rejected or withdrawn one."""
    synthesis = generate_synthesis(caller=caller, signal_id=link.signal_id, mode=mode)
    # A key's request follows a merge. A link must not: it was issued for one signal alone.
    if synthesis.signal_id != link.signal_id:
        raise Gone(
            "These recollections have been joined with others. Ask the person who sent this link "
            "for a new one."
        )
    return synthesis


def get_shared_fragment(link: SharedLink, fragment_id: str) -> Fragment:
    usable_ids = link.signal.links.filter(~IS_EXCLUDED).values("fragment")
    linked = Fragment.objects.filter(pk__in=usable_ids, status=Fragment.Status.PUBLISHED)
    try:
        return get_record(linked, fragment_id)
    except NotFound:
        raise NotFound("This recollection is not among those that are shared here.") from None
