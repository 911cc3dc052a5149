from collections import Counter
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.management.base import CommandError, CommandParser
from django.utils import timezone

from core.accounts import get_account
from core.hooks import iter_app_hooks
from core.operations.commands import SoundingsCommand, show_spinner

MAX_DAYS = 36_500


class Command(SoundingsCommand):
    help = "Delete old unreviewed syntheses, finished jobs and caches; if asked, old receipts too."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--days", type=int, default=30, help="Days to keep. Default: 30.")
        parser.add_argument("--account", help="Prune only this account.")
        parser.add_argument(
            "--receipts",
            action="store_true",
            help="Delete older receipts too, leaving a signed checkpoint. Export them first.",
        )

    def handle(self, days: int, account: str, receipts: bool, **options: object) -> None:
        if not 0 <= days <= MAX_DAYS:
            raise CommandError(f"--days must be from 0 to {MAX_DAYS}.")
        cutoff = timezone.now() - timedelta(days=days)
        accounts = (
            User.objects.filter(pk=get_account(account).pk) if account else User.objects.all()
        )
        deleted: Counter[str] = Counter()
        with show_spinner("Pruning"):
            for app in iter_app_hooks():
                deleted.update(app.prune(accounts, cutoff))
            call_command("clearsessions")
        self.stdout.write(f"Deleted, from before {cutoff:%Y-%m-%d %H:%M} UTC:")
        for kind, count in sorted(deleted.items()):
            self.stdout.write(f"  {kind}: {count:,}")
        # Receipts go last, because a broken chain raises an error.
        if receipts:
            with show_spinner("Pruning receipts"):
                count = sum(app.prune_receipts(accounts, cutoff) for app in iter_app_hooks())
            self.stdout.write(f"  receipts: {count:,}")
