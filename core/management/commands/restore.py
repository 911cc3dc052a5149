from pathlib import Path

from django.core.management.base import CommandParser

from core.operations import backups
from core.operations.commands import SoundingsCommand, show_spinner


class Command(SoundingsCommand):
    help = "Restore a backup's data and keys into SQLite or PostgreSQL, and migrate."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--replace", action="store_true", help="Overwrite a database that holds accounts."
        )

    def handle(self, file: Path, replace: bool, **options: object) -> None:
        with show_spinner("Restoring"):
            notes = backups.restore_backup(file, replace=replace)
        self.stdout.write("\n".join([f"Restored {file}.", *notes]))
