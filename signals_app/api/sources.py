from rest_framework.request import Request
from rest_framework.response import Response

from core import documents, speech
from core.accounts import Caller
from core.http.api import Router, build_response
from core.http.pagination import paginate_by_cursor
from core.jobs.schemas import JobResponse
from core.limits import MAX_BULK_BODY_BYTES
from core.schemas import Page, PageQuery
from signals_app.api.base import ArchiveView
from signals_app.schemas.requests import SourceCreate, SourceUpdate
from signals_app.schemas.responses import SourceDetail, SourceImportResponse, SourceResponse
from signals_app.services import recordings, scans, sources

router = Router(ArchiveView, scope="write")


@router.get("api/sources")
def list_sources(caller: Caller, request: Request, query: PageQuery) -> Page[SourceResponse]:
    """List sources, newest first. It needs the `write` scope."""
    return paginate_by_cursor(
        request, query, sources.query_sources(caller), SourceResponse.model_validate
    )


@router.post(
    "api/sources",
    responses={200: SourceImportResponse, 201: SourceImportResponse, 202: JobResponse},
    max_json_bytes=MAX_BULK_BODY_BYTES,
)
def create_source(caller: Caller, body: SourceCreate) -> Response:
    """Import a transcript, letter or document, or replace its earlier version (200).

    A recording or scan is transcribed as a job (202), whose result has the source's `id`.
    """
    options = sources.SourceOptions(
        interviewers=body.interviewers + body.interviewer,
        contributor=body.contributor,
        status=body.status,
        title=body.name if body.file else "",
        speakers=[speaker.model_dump() for speaker in body.speakers],
        replace=body.replace,
        keep_both=body.keep_both,
    )
    name = str(body.file.name) if body.file else body.name
    if body.file and speech.is_recording(name):
        recording_import = recordings.RecordingImport(caller, name, body.file, options)
        if body.dry_run:
            return build_response(recording_import.check(), 200)
        return build_response(JobResponse.model_validate(recording_import.enqueue()), 202)
    try:
        document = _read_document(name, body)
    except documents.OcrRequired:
        if body.dry_run or not body.file:
            raise
        body.file.seek(0)
        job = scans.enqueue_scan(caller, name, body.file.read(), options)
        return build_response(JobResponse.model_validate(job), 202)
    report = sources.import_source(
        caller=caller, name=name, document=document, options=options, dry_run=body.dry_run
    )
    status = 200 if report.replaced or report.dry_run else 201
    return build_response(report, status)


def _read_document(name: str, body: SourceCreate) -> documents.Document:
    if body.file:
        return documents.read_document(name, body.file.read(), encoding=body.encoding)
    file_name = name if name.lower().endswith(tuple(documents.SUFFIXES)) else f"{name}.txt"
    return documents.read_document(file_name, body.content.encode(), encoding="utf-8")


@router.get("api/sources/<str:id>")
def read_source(caller: Caller, id: str) -> SourceDetail:
    """Read a source's speakers, and its passages that were not withdrawn."""
    return sources.load_source_detail(caller, id)


@router.patch("api/sources/<str:id>")
def update_source(caller: Caller, id: str, body: SourceUpdate) -> SourceDetail:
    """Rename a source, or correct its speakers' names, relations and roles."""
    sources.update_source(caller=caller, source_id=id, **body.model_dump())
    return read_source(caller, id)


@router.delete("api/sources/<str:id>")
def delete_source(caller: Caller, id: str) -> None:
    """Delete a source and its fragments."""
    sources.delete_source(caller=caller, source_id=id)
