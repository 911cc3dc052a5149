from django.urls import path

from signals_app import synthesis_urls
from signals_app.api import fragments, links, pseudonyms, recordings, signals, sources
from signals_app.pages import audio, contributor

urlpatterns = [
    # First, so that none of its names is taken for a signal's id.
    *synthesis_urls.urlpatterns,
    *signals.router.build_urlpatterns(),
    *links.router.build_urlpatterns(),
    *fragments.router.build_urlpatterns(),
    *sources.router.build_urlpatterns(),
    *recordings.router.build_urlpatterns(),
    *pseudonyms.router.build_urlpatterns(),
    path(
        "read/<str:token>/fragments/<str:id>/audio",
        audio.FragmentAudioPage.as_view(),
        name="read-sound",
    ),
    path("contribute/<str:token>", contributor.ContributorPage.as_view(), name="contributor"),
    path("contribute/<str:token>/transcribe", contributor.RecollectionDictationPage.as_view()),
]
