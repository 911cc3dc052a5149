from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from core.operations.commands import AccountCommand, show_spinner
from oi_app.governance import actions


class Command(AccountCommand):
    help = "Write an account's receipts, their signed head and the public key to one file."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)

    def handle(self, *args: object, file: Path, **options: Any) -> None:
        from oi_app.services import authorization, receipt_files

        caller = self.get_caller(options)
        authorization.authorize(caller, actions.READ_RECEIPTS)
        with show_spinner("Exporting"):
            count = receipt_files.export_receipts(caller.account, file)
        if not count:
            raise CommandError("This account has no chain of receipts.")
        self.stdout.write(
            f"Wrote {count} receipts. `soundings verify_receipts {file}` checks them."
        )
