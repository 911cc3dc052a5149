from pathlib import Path

from django.core.management.base import CommandError, CommandParser

from core.operations import backups, deployment
from core.operations.commands import SoundingsCommand, show_spinner


class Command(SoundingsCommand):
    help = "Write the database, keys and your files to one zip. The server may keep running."
    # Initializing would back up an empty database for a mistyped path, and migrations may be
    # pending.
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: object) -> None:
        deployment.check_database_not_lost()
        if not deployment.is_initialized():
            raise CommandError("No database found. Check SOUNDINGS_HOME and DATABASE_URL.")
        with show_spinner("Backing up"):
            backups.write_backup(file)
        self.stdout.write(f"Wrote {file}. It holds the keys and all data, so keep it private.")
