from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import CommandError, CommandParser

from core.accounts import get_account
from core.operations import deployment
from core.operations.commands import SoundingsCommand, get_default_account_name, show_spinner
from oi_app.governance.receipts import BrokenChainError, Entry, verify
from oi_app.governance.signatures import PublicKey
from oi_app.services import chains, receipts
from oi_app.services.receipt_files import open_export


class Command(SoundingsCommand):
    help = "Check each account's chain of receipts, or an exported one, and name the first fault."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, nargs="?", help="From `export_receipts`.")
        parser.add_argument("--account", help="Check this account alone.")
        parser.add_argument(
            "--head",
            type=Path,
            help="An earlier export, or its first line: the chain must hold it.",
        )
        parser.add_argument(
            "--public-key", type=PublicKey.parse, help="Trust this key, and not the file's own."
        )

    def handle(self, *args: object, file: Path | None, head: Path | None, **options: Any) -> None:
        kept = None
        if head:
            with open_export(head) as (kept, *_):
                pass
        if file:
            self._check_file(file, options["public_key"], kept)
        elif options["public_key"]:
            raise CommandError("--public-key is for checking a file.")
        else:
            deployment.require_ready()
            self._check_accounts(options["account"], kept)

    def _check_file(self, file: Path, trusted: PublicKey | None, kept: Entry | None) -> None:
        with show_spinner("Verifying"), open_export(file) as (head, checkpoint, listed, entries):
            keys = {key.id: key for key in ([trusted] if trusted else listed)}
            try:
                count = verify(entries, head, keys, kept, checkpoint)
            except BrokenChainError as fault:
                raise CommandError(str(fault)) from None
        signer = keys[head["key_id"]]
        self.stdout.write(f"{count} receipts verified. The head is signed by the key {signer}")

    def _check_accounts(self, name: str | None, kept: Entry | None) -> None:
        if name:
            accounts = [get_account(name)]
        elif kept:
            accounts = [get_account(get_default_account_name())]
        else:
            accounts = list(chains.filter_accounts_with_receipts(User.objects.order_by("username")))
        faults = []
        for account in accounts:
            try:
                with show_spinner(f"Verifying {account}"):
                    count = (
                        receipts.verify_stored_chain(account, kept)
                        if kept
                        else chains.verify_and_record_chain(account)
                    )
                self.stdout.write(f"{account}: {count} receipts verified.")
            except BrokenChainError as fault:
                faults.append(f"{account}: {fault}")
        if faults:
            raise CommandError("\n".join(faults))
        if not accounts:
            self.stdout.write("There are no receipts yet.")
