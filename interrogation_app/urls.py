from django.urls import path

from interrogation_app import pages
from interrogation_app.api import epics, links, sessions, specifications, validation

urlpatterns = [
    *epics.router.build_urlpatterns(),
    *sessions.router.build_urlpatterns(),
    *specifications.router.build_urlpatterns(),
    *links.router.build_urlpatterns(),
    *validation.router.build_urlpatterns(),
    path("answer/<str:token>", pages.StakeholderPage.as_view(), name="stakeholder"),
    path("answer/<str:token>/transcribe", pages.SpokenAnswer.as_view()),
]
