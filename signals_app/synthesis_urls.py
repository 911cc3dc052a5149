"""The routes that ask the archive, and that show its answers."""

from django.urls import path

from signals_app.api import questions, syntheses
from signals_app.pages import reader

urlpatterns = [
    *syntheses.router.build_urlpatterns(),
    *syntheses.unmasked_router.build_urlpatterns(),
    *questions.router.build_urlpatterns(),
    path("read/<str:token>", reader.SynthesisPage.as_view(), name="reader"),
    path(
        "read/<str:token>/fragments/<str:id>", reader.FragmentPage.as_view(), name="read-fragment"
    ),
]
