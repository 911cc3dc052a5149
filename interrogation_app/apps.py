from django.apps import AppConfig


class InterrogationConfig(AppConfig):
    name = "interrogation_app"
    verbose_name = "Interrogation"
    admin_stylesheet = "interrogation/admin.css"
