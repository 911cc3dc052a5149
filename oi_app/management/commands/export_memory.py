from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from core.operations.commands import AccountCommand, show_spinner


class Command(AccountCommand):
    help = "Write an account's memory as JSON Lines."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--format",
            choices=("soundings", "mcp"),
            default="soundings",
            help="`mcp` is the MCP memory server's, which has no place for metadata or validity.",
        )

    def handle(self, *args: object, file: Path, format: Any, **options: Any) -> None:
        from oi_app.services import import_export

        with show_spinner("Exporting"):
            count = import_export.export_memory(self.get_caller(options), path=file, format=format)
        self.stdout.write(f"Wrote {count} nodes and edges to {file}")
