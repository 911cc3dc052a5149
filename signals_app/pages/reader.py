"""The pages that a reader's link opens."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from core.errors import Conflict, NotFound
from signals_app.models import MAX_CONTENT_LENGTH, SharedLink
from signals_app.pages.base import SignalPage
from signals_app.services import sharing
from signals_app.services.citations import load_cited_fragments, load_constellation
from signals_app.services.masking import load_mask
from signals_app.synthesis.constellation import Fragment, Mode
from signals_app.synthesis.layout import build_layout


class ReaderPage(SignalPage):
    role = SharedLink.Role.READER

    @property
    def mode(self) -> Mode:
        chosen = self.request.GET.get("mode") == "ask_position"
        return "ask_position" if chosen and self.link.signal.allow_position else "ask_score"


class SynthesisPage(ReaderPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        try:
            synthesis = sharing.get_shared_synthesis(
                caller=self.caller, link=self.link, mode=self.mode
            )
        except Conflict:
            # The archive changed repeatedly during composition.
            return self.show("unready.html", status=409)
        cited, signal = load_cited_fragments(synthesis), self.link.signal
        # Masked, so that no highlight depends on a hidden name.
        topic = load_mask(self.caller.account)(f"{signal.label} {signal.definition}")
        sections = build_layout(
            synthesis.sections,
            cited,
            self._build_fragment_url,
            synthesis.metadata["support"],
            topic=topic,
        )
        return self.show("reader.html", sections=sections, engine=synthesis.engine)

    def _build_fragment_url(self, fragment: Fragment, quoted: str) -> str:
        # Offsets, not the words, which a proxy would write in its log.
        start = max(fragment.content.find(quoted), 0)
        end = start + len(quoted) if quoted in fragment.content else 0
        query = {"mode": self.mode, "start": start, "end": end}
        return reverse("read-fragment", args=[self.link.token, fragment.id], query=query)


class QuotedSpan(forms.Form):
    start = forms.IntegerField(min_value=0, max_value=MAX_CONTENT_LENGTH)
    end = forms.IntegerField(min_value=0, max_value=MAX_CONTENT_LENGTH)


class FragmentPage(ReaderPage):
    def get(self, request: HttpRequest, id: str) -> HttpResponse:
        fragment_id = str(sharing.get_shared_fragment(self.link, id).pk)
        passages = load_constellation(self.link.signal)[0].fragments
        fragment = next((each for each in passages if fragment_id in each.cited_ids), None)
        if fragment is None:
            raise NotFound("This recollection is no longer shared.")
        span = QuotedSpan(request.GET)
        start, end = sorted(span.cleaned_data.values()) if span.is_valid() else (0, 0)
        words = fragment.content
        parts = {"before": words[:start], "quoted": words[start:end], "after": words[end:]}
        return self.show("fragment.html", fragment=fragment, words=parts)
