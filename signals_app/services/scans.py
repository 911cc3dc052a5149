"""Importing a scan or photograph as a job, because OCR is too slow for a request."""

from dataclasses import asdict
from typing import Any

from core.accounts import Caller
from core.documents import read_document
from core.jobs.definitions import define_job
from core.jobs.execution import JobContext
from core.jobs.models import Job
from signals_app.services.sources import SourceOptions, import_source, validate_options


def enqueue_scan(caller: Caller, name: str, data: bytes, options: SourceOptions) -> Job:
    validate_options(name, options)
    return import_scan.submit(caller, {"name": name, "options": asdict(options)}, upload=data)


@define_job("import_scan", "Read a scan")
def import_scan(run: JobContext, name: str, options: dict[str, Any]) -> None:
    document = read_document(name, run.read_upload(), use_ocr=True)
    with run.commit_step():
        report = import_source(
            caller=run.caller, name=name, document=document, options=SourceOptions(**options)
        )
        # A `read` key can list jobs, so the result has nothing that may be a masked name.
        run.finish(report.model_dump(include={"id", "status", "fragments_added"}))
