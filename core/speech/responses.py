"""HTTP responses for audio."""

import re

from django.http import HttpRequest, HttpResponse

from core.speech import mp3_storage

_RANGE = re.compile(r"bytes=(\d{1,12})-(\d{0,12})")


def build_audio_response(request: HttpRequest, data: bytes) -> HttpResponse:
    """Return `data` as MP3, honoring a `Range` header, which Safari requires."""
    # Disable caching, so that a withdrawal or a mask applies to the next request.
    headers = {"Accept-Ranges": "bytes", "Cache-Control": "no-store"}
    status, size = 200, len(data)
    if match := _RANGE.fullmatch(request.headers.get("Range", "")):
        first, last = int(match[1]), min(int(match[2] or size), size - 1)
        if first <= last:
            status, data = 206, data[first : last + 1]
            headers["Content-Range"] = f"bytes {first}-{last}/{size}"
    headers["Content-Length"] = str(len(data))
    return HttpResponse(data, mp3_storage.CONTENT_TYPE, status, headers=headers)
