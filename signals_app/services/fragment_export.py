"""Writing an archive in the columns that `import_fragments` reads back."""

from collections import defaultdict
from pathlib import Path

from django.contrib.auth.models import User

from core.database import open_snapshot
from core.files import write_atomically
from signals_app import formats
from signals_app.formats.cells import EXTRA_COLUMNS, LOCATION_COLUMNS, STANDARD_COLUMNS
from signals_app.formats.entries import FRAGMENT_FIELDS, LINK_FIELDS, SIGNAL_FIELDS
from signals_app.formats.rows import Cells
from signals_app.models import MotifLink, Signal, Source
from signals_app.services.fragment_import import iter_keyed_fragments
from signals_app.services.signals import query_signals


def export_fragments(*, account: User, path: Path) -> int:
    """Write every fragment, whatever its status, and return the number of rows."""
    write = formats.select_writer(path)
    with open_snapshot():
        rows = _build_rows(account)
    extra = [column for column in EXTRA_COLUMNS if any(column in row for row in rows)]
    with write_atomically(path) as draft:
        write(draft, [*STANDARD_COLUMNS, *extra], rows)
    return len(rows)


def _build_rows(account: User) -> list[Cells]:
    ordered = query_signals(account).select_related("merged_into").order_by("created_at", "pk")
    signals = {signal.pk: _serialize_signal(signal) for signal in ordered}
    unlinked = dict(signals)
    links = defaultdict(list)
    for link in MotifLink.objects.filter(signal__account=account).order_by("created_at", "pk"):
        links[link.fragment_id].append(
            signals[link.signal_id] | _serialize_fields(link, LINK_FIELDS)
        )
        unlinked.pop(link.signal_id, None)
    rows = []
    sources = dict(Source.objects.filter(account=account).values_list("pk", "name"))
    fields = FRAGMENT_FIELDS | {name: name for name in LOCATION_COLUMNS if name != "source"}
    for (_, copy), fragment in iter_keyed_fragments(account):
        cells = _serialize_fields(fragment, fields)
        cells |= _serialize_fields(fragment, {"year": "year_as_written"})
        cells |= {"copy": copy} if copy > 1 else {}
        cells |= {"source": sources[fragment.source_id]} if fragment.source_id else {}
        rows += [cells | link_cells for link_cells in links[fragment.pk] or [{}]]
    return rows + [{"signal_status": "active"} | cells for cells in unlinked.values()]


def _serialize_signal(signal: Signal) -> Cells:
    cells = _serialize_fields(signal, SIGNAL_FIELDS)
    if signal.status == Signal.Status.ACTIVE:
        del cells["signal_status"]
    columns = {"merged_into": "label", "merged_into_subject": "subject"}
    return cells | (_serialize_fields(signal.merged_into, columns) if signal.merged_into else {})


def _serialize_fields(record: object, fields: dict[str, str]) -> Cells:
    values = {column: getattr(record, name) for column, name in fields.items()}
    return {column: value for column, value in values.items() if value not in ("", None)}
