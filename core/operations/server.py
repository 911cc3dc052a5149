"""The production server: gunicorn with threaded workers."""

import socket

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.core.servers.basehttp import get_internal_wsgi_application
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from core.database import close_pool
from core.errors import Unavailable
from core.jobs import process
from core.limits import WORKER_THREADS

# The access log would print paths, which can hold a link's token.
GUNICORN_LOGGERS = {
    "gunicorn.error": {"level": "ERROR", "handlers": ["stderr"], "propagate": False},
    "gunicorn.access": {"level": "ERROR", "handlers": ["null"], "propagate": False},
}


class Server(BaseApplication):
    def __init__(self, options: dict[str, object]) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIHandler:
        # Import every view now, once, rather than in each worker during its first request.
        get_resolver().check()
        return get_internal_wsgi_application()


def bind_socket(host: str, port: int) -> socket.socket:
    """Bind before gunicorn starts, which would retry a port in use five times."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise Unavailable(f"Cannot listen on {host} port {port}: {error}.") from None


def get_socket_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def serve(listener: socket.socket, workers: int) -> None:
    # Workers are forked, and must inherit no database connection.
    close_pool()
    with process.start_supervisor(listener):
        _serve_http(listener, workers)


def _serve_http(listener: socket.socket, workers: int) -> None:
    Server(
        {
            "bind": f"fd://{listener.detach()}",
            "workers": workers,
            "worker_class": "gthread",
            "threads": WORKER_THREADS,
            "preload_app": True,
            "timeout": 120,
            "graceful_timeout": 10,
            "keepalive": 75,
            "limit_request_line": 8190,
            "control_socket_disable": True,
            "logconfig_dict": settings.LOGGING
            | {"loggers": settings.LOGGING["loggers"] | GUNICORN_LOGGERS},
        }
    ).run()
