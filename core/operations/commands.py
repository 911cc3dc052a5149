"""Base classes for commands. An expected error prints one line and exits with status 1."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import Error as DatabaseError

from core.accounts import DEFAULT_ACCOUNT, Caller, ensure_account, get_account, list_account_names
from core.operations import deployment

if TYPE_CHECKING:
    from rich.progress import Progress

ACCOUNT_HELP = f"Account name. Default: the only account, or {DEFAULT_ACCOUNT!r} if none exists."
MAX_LISTED_ACCOUNTS = 20


class SoundingsCommand(BaseCommand):
    needs_database = True
    # The checks import every view, which would add a second to each command. `check` runs them.
    requires_system_checks: list[str] = []

    def execute(self, *args: object, **options: object) -> str | None:
        try:
            if self.needs_database:
                deployment.require_ready()
            return super().execute(*args, **self.resolve_options(options))
        except Exception as error:
            if message := _format_error(error):
                raise CommandError(message) from error
            raise

    def resolve_options(self, options: dict[str, object]) -> dict[str, object]:
        """Return `options` with the defaults that depend on the database."""
        return options


class AccountCommand(SoundingsCommand):
    """A command scoped to one account. With `creates_account`, a missing one is created."""

    creates_account = False
    # The default where several accounts exist. None makes --account required then.
    fallback_account: str | None = None

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--account", help=ACCOUNT_HELP)

    def resolve_options(self, options: dict[str, object]) -> dict[str, object]:
        if options.get("account") is not None:
            return options
        if self.fallback_account and len(list_account_names()) > 1:
            return options | {"account": self.fallback_account}
        return options | {"account": get_default_account_name(can_create=self.creates_account)}

    def get_caller(self, options: Mapping[str, object], channel: str = "cli") -> Caller:
        lookup = ensure_account if self.creates_account else get_account
        return Caller.create_local(lookup(str(options["account"])), channel)


def get_default_account_name(*, can_create: bool = False) -> str:
    """Return the only account's name, or `DEFAULT_ACCOUNT` if none exists and `can_create`."""
    names = list_account_names()
    if len(names) > 1:
        listing = ", ".join(names[:MAX_LISTED_ACCOUNTS])
        if len(names) > MAX_LISTED_ACCOUNTS:
            listing += f" and {len(names) - MAX_LISTED_ACCOUNTS:,} more"
        raise CommandError(f"--account is required because several accounts exist: {listing}.")
    if not names and not can_create:
        raise CommandError(
            "No account exists yet. Load data first, with `soundings ingest` or "
            f"`soundings import_sources`, which create the account {DEFAULT_ACCOUNT!r}."
        )
    return names[0] if names else DEFAULT_ACCOUNT


def _format_error(error: Exception) -> str | None:
    from core.http.error_responses import is_database_outage, translate_exception

    if isinstance(error, DatabaseError) and is_database_outage(error):
        return f"The database cannot be used: {' '.join(str(error).split())}"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    translated = translate_exception(error)
    return translated.message if translated else None


def create_progress_bar() -> Progress:
    """Return a progress bar on stderr, disabled unless stderr is a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    return Progress(console=console, transient=True, disable=not console.is_terminal)


@contextmanager
def show_spinner(description: str) -> Iterator[None]:
    """Show an indeterminate progress bar while the block runs."""
    with create_progress_bar() as bar:
        bar.add_task(description, total=None)
        yield
