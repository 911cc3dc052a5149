from django.apps import AppConfig


class SignalsConfig(AppConfig):
    name = "signals_app"
    verbose_name = "Interact"
    admin_stylesheet = "interact/admin.css"
