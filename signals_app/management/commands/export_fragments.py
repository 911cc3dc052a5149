from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.template.defaultfilters import pluralize

from core.operations.commands import AccountCommand, create_progress_bar
from signals_app.services.fragment_export import export_fragments


class Command(AccountCommand):
    help = "Write an account's fragments, private ones too, as .csv, .xlsx or .jsonl."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with create_progress_bar() as progress:
            progress.add_task("Exporting", total=None)
            rows = export_fragments(account=self.get_caller(options).account, path=file)
        self.stdout.write(f"Wrote {rows:,} row{pluralize(rows)} to {file}.")
