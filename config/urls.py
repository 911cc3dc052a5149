from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("", include("oi_app.urls")),
    path("", include("signals_app.urls")),
    path("", include("interrogation_app.urls")),
    path("", include("core.urls")),
    path("admin/", admin.site.urls),
]

handler400 = "core.http.views.handle_bad_request"
handler403 = "core.http.views.handle_forbidden"
handler404 = "core.http.views.handle_not_found"
handler500 = "core.http.views.handle_server_error"
