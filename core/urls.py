from django.conf import settings
from django.urls import path
from django.utils.csp import CSP
from django.views.decorators.csp import csp_override
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from core.jobs import api as jobs
from core.mcp.api import McpView
from core.operations import api as operations
from core.speech import dictation

# Swagger UI sets inline styles. The split view serves its start-up script from a URL.
docs_view = csp_override(settings.SECURE_CSP | {"style-src": [CSP.SELF, CSP.UNSAFE_INLINE]})(
    SpectacularSwaggerSplitView.as_view(throttle_classes=())
)

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="docs")),
    *operations.public_router.build_urlpatterns(),
    *operations.router.build_urlpatterns(),
    *jobs.router.build_urlpatterns(),
    *dictation.router.build_urlpatterns(),
    path("mcp", McpView.as_view()),
    path("openapi.json", SpectacularJSONAPIView.as_view(throttle_classes=()), name="schema"),
    path("docs", docs_view, name="docs"),
]
