import atexit

from django.apps import AppConfig
from django.conf import settings

from core.database import close_pool, release_connection
from core.nlp.models import blocking, heap, hub


class CoreConfig(AppConfig):
    name = "core"
    verbose_name = "Accounts"

    def ready(self) -> None:
        hub.get_source = lambda: settings.LOCAL_MODELS
        blocking.release_resources = release_connection
        heap.set_single_arena()
        atexit.register(close_pool)
