from pathlib import Path
from typing import Any, get_args

from django.core.management.base import CommandParser

from core.accounts import DEFAULT_ACCOUNT
from core.operations.commands import AccountCommand
from interrogation_app.choices import Format


class Command(AccountCommand):
    help = "Turn an epic into a specification by answering questions in the terminal."
    creates_account = True
    fallback_account = DEFAULT_ACCOUNT

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add(
            "epic_file",
            nargs="?",
            type=Path,
            help="Markdown, text, Word, PDF, HTML, or an exported zip.",
        )
        add("--codebase", type=Path, metavar="DIR", help="The code that it will be built in.")
        add("--challenge", action="store_true", help="Also challenge the epic's assumptions.")
        add("--use-memory", action="store_true", help="Check it against the account's memory.")
        add("--resume", metavar="ID", help="Go on with this session.")
        add("--out", type=Path, metavar="FILE", help="Write the specification here, not on screen.")
        add("--format", choices=get_args(Format), help="By default, what --out's ending suggests.")

    def handle(self, *args: Any, **options: Any) -> None:
        from rich.console import Console

        from interrogation_app.terminal.cli_session import CliSession
        from interrogation_app.terminal.screen import Screen

        CliSession(Screen(Console(file=options.get("stdout")))).run(options)
