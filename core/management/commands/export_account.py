from pathlib import Path

from django.core.management.base import CommandParser

from core.files import write_atomically
from core.operations.account_data import export_account
from core.operations.commands import AccountCommand, show_spinner


class Command(AccountCommand):
    help = "Write all of an account's data to a zip file."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: object) -> None:
        account = self.get_caller(options).account
        with show_spinner("Exporting"), write_atomically(file) as temporary_path:
            export_account(account, temporary_path)
        self.stdout.write(f"Wrote {file}.")
