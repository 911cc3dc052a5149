from importlib import import_module
from typing import Any

from django.apps import apps
from django.contrib import admin
from django.contrib.admin.apps import SimpleAdminConfig
from django.core import checks


class AdminConfig(SimpleAdminConfig):
    """The site imports the apps' admin modules lazily, when its URLs are first resolved."""

    default_site = "core.admin.site.Site"

    def ready(self) -> None:
        super().ready()
        # The site lists users and groups beside keys, so their breadcrumbs should say the same.
        apps.get_app_config("auth").verbose_name = apps.get_app_config("core").verbose_name
        checks.register(_check_model_admins, checks.Tags.admin)


def discover_model_admins() -> None:
    """Register every model admin. `core.admin` loads before the models, so it cannot do this."""
    admin.autodiscover()
    import_module("core.admin.model_admins")
    import_module("core.admin.jobs")


def _check_model_admins(app_configs: Any, **kwargs: Any) -> list[Any]:
    """Django's own check may run before any model admin is registered."""
    discover_model_admins()
    return admin.site.check(app_configs)
