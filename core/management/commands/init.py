from django.conf import settings
from django.core.management.base import CommandParser

from core.operations import deployment
from core.operations.commands import SoundingsCommand


class Command(SoundingsCommand):
    help = "Create the data directory and migrate. A new database also gets keys and a genome."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--fresh",
            action="store_true",
            help="Create an empty database if the previous one is missing. Deletes nothing.",
        )

    def handle(self, fresh: bool, **options: object) -> None:
        if fresh and deployment.is_initialized():
            self.stdout.write("The database exists, so it is kept unchanged.")
        deployment.initialize(fresh=fresh)
        self.stdout.write(f"Soundings is set up. Its data directory is {settings.HOME}")
