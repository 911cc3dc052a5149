from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import CommandParser
from django.db import connection

from core.accounts import get_account
from core.operations.commands import SoundingsCommand, show_spinner


class Command(SoundingsCommand):
    help = "Clear erased text from the bytes of this machine's indexes and of the SQLite files."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--account", help="Compact this account's index alone.")

    def handle(self, *args: object, account: str | None, **options: Any) -> None:
        from oi_app.services import compaction

        with show_spinner("Compacting"):
            compaction.compact([get_account(account)] if account else User.objects.all())
        if connection.vendor == "postgresql":
            self.stdout.write(
                "Compacted this machine's indexes. PostgreSQL's own files and log may keep erased "
                "text until it overwrites them."
            )
        else:
            self.stdout.write("Compacted the indexes and the database.")
