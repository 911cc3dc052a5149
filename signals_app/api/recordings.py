from django.http import HttpResponse
from rest_framework.request import Request

from core.accounts import Caller
from core.http.api import Router
from core.jobs.schemas import JobResponse
from core.speech import mp3_storage
from core.speech.responses import build_audio_response
from signals_app.api.base import ArchiveView
from signals_app.schemas.requests import RecordingUpload
from signals_app.schemas.responses import RecordingResponse
from signals_app.services import recordings
from signals_app.services.audio_clips import extract_clip
from signals_app.services.fragments import get_fragment
from signals_app.services.masking import can_see_names
from signals_app.services.sources import SourceOptions

router = Router(ArchiveView, scope="write")


@router.get("api/sources/<str:id>/recording")
def read_recording(caller: Caller, id: str) -> RecordingResponse:
    """Whether a source has a recording, and how much of it can be played."""
    return recordings.describe_recording(caller, id)


@router.post("api/sources/<str:id>/recording", status=202)
def attach_recording(caller: Caller, id: str, body: RecordingUpload) -> JobResponse:
    """Attach a recording to a transcript, replacing any earlier one."""
    name = str(body.file.name)
    recording_import = recordings.RecordingImport(
        caller, name, body.file, SourceOptions(), attach_to=id
    )
    return JobResponse.model_validate(recording_import.enqueue())


@router.delete("api/sources/<str:id>/recording")
def delete_recording(caller: Caller, id: str) -> None:
    """Erase a source's audio, and keep its text."""
    recordings.delete_recording(caller=caller, source_id=id)


@router.get(
    "api/fragments/<str:id>/audio", scope="read", responses={200: {mp3_storage.CONTENT_TYPE: bytes}}
)
def read_fragment_audio(caller: Caller, request: Request, id: str) -> HttpResponse:
    """The passage in its speaker's voice. Without `write`, only what readers may hear."""
    audio = extract_clip(get_fragment(caller, id), for_staff=can_see_names(caller))
    return build_audio_response(request, audio)
