from django.core.management.base import CommandParser
from django.db import transaction

from core.accounts import ensure_account, issue_key
from core.models import SCOPES
from core.operations.commands import SoundingsCommand


class Command(SoundingsCommand):
    help = "Print a new API key, creating the account if it is new. The key is not shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("account")
        parser.add_argument(
            "--scopes",
            nargs="+",
            default=SCOPES,
            help=f"Any of {', '.join(SCOPES)}; all by default.",
        )
        parser.add_argument("--name", default="", help="What the key is for.")
        parser.add_argument("--days", type=int, help="Days until it expires; never by default.")

    def handle(
        self, account: str, scopes: list[str], name: str, days: int | None, **options: object
    ) -> None:
        scopes = " ".join(scopes).replace(",", " ").split()
        with transaction.atomic():
            key = issue_key(account=ensure_account(account), scopes=scopes, name=name, days=days)
        self.stdout.write(key)
