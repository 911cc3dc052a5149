from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from core.errors import Conflict, InvalidRequest, NotFound
from core.operations.commands import AccountCommand, create_progress_bar
from oi_app.models import Node


class Command(AccountCommand):
    help = "Load a file from `export_memory`, or the MCP memory server's memory.jsonl."
    creates_account = True

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--skip-damaged",
            action="store_true",
            help="Leave out, and name, the lines that cannot be read.",
        )

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        from oi_app.services import import_export

        with create_progress_bar() as bar, bar.open(file, "rb", description="Importing") as opened:
            caller = self.get_caller(options)
            try:
                counts = import_export.import_memory(
                    caller, file=opened, skip_damaged=options["skip_damaged"]
                )
            except (InvalidRequest, Conflict, NotFound) as error:
                can_skip = isinstance(error, InvalidRequest) and not options["skip_damaged"]
                hint = " --skip-damaged leaves out such lines." if can_skip else ""
                raise CommandError(f"{error.message} Nothing was imported.{hint}") from None
        for line in counts.get("skipped", ()):
            self.stdout.write(f"Left out. {line}")
        for line in counts.get("warnings", ()):
            self.stdout.write(f"Warning. {line}")
        template = "Imported {nodes} nodes and {edges} edges; {unchanged} were already there."
        self.stdout.write(template.format(**counts))
        if counts["merged"]:
            self.stdout.write(f"Entities that gained observations: {counts['merged']}.")
        if missing := Node.objects.filter(graph_id=caller.account.pk, placeholder=True).count():
            self.stdout.write(f"Missing nodes that edges point to: {missing}. The edges are kept.")
