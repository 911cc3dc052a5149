from django.core.management.base import CommandError, CommandParser

from core.operations import deployment, server
from core.operations.commands import SoundingsCommand


class Command(SoundingsCommand):
    help = "Run `init`, then serve the API, the admin and their static files."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=3000)
        parser.add_argument(
            "--workers", type=int, default=2, help="Process count; about 1 per core."
        )

    def handle(self, host: str, port: int, workers: int, **options: object) -> None:
        if workers < 1:
            raise CommandError("--workers must be 1 or more.")
        deployment.initialize()
        listener = server.bind_socket(host, port)
        self.stdout.write(f"Serving on {server.get_socket_url(listener)}")
        self.stdout.flush()
        server.serve(listener, workers)
