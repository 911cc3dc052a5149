from importlib import import_module

from django.apps import AppConfig


class OIConfig(AppConfig):
    name = "oi_app"
    verbose_name = "Memory"
    admin_stylesheet = "oi/admin.css"

    def ready(self) -> None:
        # Connects its signal receiver.
        import_module("oi_app.hooks")
