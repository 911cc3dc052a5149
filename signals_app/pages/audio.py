"""A quotation in its speaker's voice."""

from django.http import HttpRequest, HttpResponse

from core.speech.responses import build_audio_response
from signals_app.pages.reader import ReaderPage
from signals_app.services import sharing
from signals_app.services.audio_clips import extract_clip


class FragmentAudioPage(ReaderPage):
    def get(self, request: HttpRequest, id: str) -> HttpResponse:
        fragment = sharing.get_shared_fragment(self.link, id)
        return build_audio_response(request, extract_clip(fragment, for_staff=False))
