"""What Interact's commands share."""

from argparse import ArgumentTypeError

from django.contrib.auth.models import User
from django.template.defaultfilters import pluralize

from core.accounts import Caller
from core.operations.commands import create_progress_bar


def parse_key_value(argument: str) -> tuple[str, str]:
    left, sign, right = argument.rpartition("=")
    if not sign:
        raise ArgumentTypeError(f"{argument!r} needs an = between its two parts.")
    return left.strip(), right.strip()


def format_count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"


def get_dry_run_caller(account_name: str) -> Caller:
    """Return a caller without creating its account. A new account reads as an empty archive."""
    account = User.objects.filter(username=account_name).first()
    return Caller.create_local(account or User(pk=0, username=account_name), "cli")


def index_now(account: User) -> None:
    """So that the first search finds everything. If this is interrupted, that search resumes it."""
    from signals_app.services.indexing import index_fragments

    with create_progress_bar() as bar:
        task = bar.add_task("Indexing for search", total=None)
        index_fragments(account, lambda done, total: bar.update(task, completed=done, total=total))
