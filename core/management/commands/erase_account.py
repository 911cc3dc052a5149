from django.core.management.base import CommandError, CommandParser

from core.memory import get_memory
from core.operations.account_data import erase_account
from core.operations.commands import AccountCommand, show_spinner
from core.purging import purge_erased_text


class Command(AccountCommand):
    help = "Erase an account and all of its data. This cannot be undone."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--yes", action="store_true", help="Confirm the erasure.")

    def handle(self, yes: bool, **options: object) -> None:
        caller = self.get_caller(options)
        account = caller.account
        if not yes:
            raise CommandError(f"This erases all data of {account}. Add --yes to confirm.")
        get_memory().authorize(caller, "erase")
        with show_spinner("Erasing"):
            erase_account(account)
            purge_erased_text()
        self.stdout.write(f"Erased {account}.")
