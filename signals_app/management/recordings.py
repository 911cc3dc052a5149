"""Running a recording's import job in the foreground, with no upload size limit."""

import uuid
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from core import speech
from core.errors import InvalidRequest, NotFound
from core.operations.commands import AccountCommand
from signals_app.models import Source

if TYPE_CHECKING:
    from signals_app.schemas.responses import SourceImportResponse
    from signals_app.services.sources import SourceOptions


def import_recording(
    command: AccountCommand,
    path: Path,
    name: str,
    source_options: SourceOptions,
    bar: Any,
    dry_run: bool,
    options: dict[str, Any],
) -> SourceImportResponse:
    from core.jobs.foreground import run_in_foreground
    from signals_app.services.recordings import RecordingImport, run_recording_import

    if not speech.is_recording(name):
        raise InvalidRequest("Only a recording can be attached to a source.")
    with path.open("rb") as file:
        # A dry run or a refusal must not leave a new account behind.
        with transaction.atomic():
            caller = command.get_caller(options)
            attach_to = options["attach_to"] and _resolve_source_id(
                caller.account, options["attach_to"]
            )
            recording_import = RecordingImport(caller, name, file, source_options, attach_to)
            preview = recording_import.check()
            transaction.set_rollback(dry_run)
        if dry_run:
            return preview
        # The same file finds what an interrupted run had done.
        draft_id = uuid.uuid5(
            uuid.NAMESPACE_OID, f"{caller.account.pk} {recording_import.compute_digest()}"
        )
        task = bar.add_task(name, total=None)
        try:
            with run_in_foreground(run_recording_import, caller) as run:

                def report_progress(done: float, total: float) -> None:
                    run.report_progress(done, total)
                    bar.update(task, completed=done, total=total)

                return recording_import.execute(run, draft_id, report_progress, index_later=False)
        finally:
            bar.remove_task(task)


def _resolve_source_id(account: User, name_or_id: str) -> str:
    sources = Source.objects.filter(account=account)
    source = sources.filter(Q(name=name_or_id) | Q(transcript__file_name=name_or_id)).first()
    if source is None and name_or_id not in map(str, sources.values_list("pk", flat=True)):
        raise NotFound(f"There is no source named “{name_or_id}”. Import the transcript first.")
    return str(source.pk) if source else name_or_id
