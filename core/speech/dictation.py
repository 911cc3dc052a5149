"""Transcribe short dictated answers. Neither the audio nor the text is stored."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.utils.decorators import method_decorator
from django.views.decorators.csrf import csrf_exempt

from core import speech
from core.errors import InvalidRequest, TooLarge, Unavailable
from core.http import rate_limits
from core.http.api import Router
from core.http.error_responses import translate_and_log
from core.limits import MAX_UPLOAD_BYTES, MIB
from core.links.pages import HEADERS, LinkPage
from core.links.services import resolve_link
from core.models import SignedLink
from core.speech.schemas import TimedPassage, Transcription, TranscriptionRequest

MAX_DURATION_SECONDS = 600
# A transcription occupies a thread and the CPU for seconds, so limit the concurrency.
_TRANSCRIPTION_SEMAPHORE = threading.BoundedSemaphore(3)

router = Router()


def transcribe_dictation(file: IO[bytes], language: str = "") -> Transcription:
    with _acquire_transcription_slot():
        language = language or settings.SPEECH_LANGUAGE
        chunks = list(speech.transcribe(file, language=language, max_seconds=MAX_DURATION_SECONDS))
    passages = speech.build_document([word for chunk in chunks for word in chunk.words]).passages
    return Transcription(
        text=" ".join(passage.text for passage in passages),
        language=next((chunk.language for chunk in chunks if chunk.words), None),
        duration_seconds=round(chunks[-1].end, 2),
        passages=[TimedPassage.model_validate(passage) for passage in passages],
    )


@contextmanager
def _acquire_transcription_slot() -> Iterator[None]:
    if not _TRANSCRIPTION_SEMAPHORE.acquire(blocking=False):
        raise Unavailable(
            "Other recordings are being transcribed. Try again in a moment.",
            code="SPEECH_BUSY",
            retry_after=10,
        )
    try:
        if not connection.in_atomic_block:
            connection.close()  # Return the connection to the pool.
        yield
    finally:
        _TRANSCRIPTION_SEMAPHORE.release()


@router.post("api/transcriptions")
def create_transcription(body: TranscriptionRequest) -> Transcription:
    """Transcribe a short recording on this server. Nothing is stored."""
    return transcribe_dictation(body.file, body.language)


class DictationPage[L: SignedLink](LinkPage[L]):
    """The endpoint of `dictation.js`. List it before the page class that defines `links`."""

    @method_decorator(csrf_exempt)
    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            link = resolve_link(self.get_links(), kwargs["token"])
            rate_limits.enforce_rate_limit("link", f"link:{link.id.hex}", settings.LINK_RATE)
            length = str(request.META.get("CONTENT_LENGTH") or 0)
            if length.isdecimal() and int(length) > MAX_UPLOAD_BYTES:
                raise TooLarge(f"The recording exceeds the limit of {MAX_UPLOAD_BYTES // MIB} MiB.")
            if (file := request.FILES.get("file")) is None:
                raise InvalidRequest("The multipart field `file` is required.")
            return JsonResponse({"text": transcribe_dictation(file).text}, headers=HEADERS)
        except Exception as exception:
            error = translate_and_log(exception)
            return JsonResponse(error.to_dict(), status=error.status, headers=HEADERS)
