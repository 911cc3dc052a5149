import os

from django.core.signals import request_started
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
application = get_wsgi_application()

from core.purging import start_purge_thread  # noqa: E402 (needs the app registry)

# Another WSGI server has no job worker to purge. A thread started on import would not survive fork.
request_started.connect(start_purge_thread)
