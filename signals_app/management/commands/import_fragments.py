from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from core.limits import MAX_UNPACKED_BYTES
from core.operations.commands import AccountCommand, show_spinner
from signals_app.formats.cells import COLUMNS
from signals_app.formats.tables import UnmappedHeadingError, resolve_column
from signals_app.management.shared import (
    format_count,
    get_dry_run_caller,
    index_now,
    parse_key_value,
)
from signals_app.services.fragment_import import (
    ImportReport,
    create_parse_state,
    import_fragments,
    parse_file,
)

MAX_REPORT_LINES = 50
TARGETS = (*COLUMNS, "ignore")


class Command(AccountCommand):
    help = (
        "Add fragments from CSV, XLSX, JSON Lines, a Taguette export, or a REFI-QDA project or "
        "codebook. Importing twice adds nothing."
    )
    creates_account = True

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)
        parser.add_argument("--dry-run", action="store_true", help="Report, and write nothing.")
        parser.add_argument("--encoding", help="Overrides the detected encoding.")
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            type=parse_key_value,
            metavar="HEADING=COLUMN",
            help=f"Repeatable. COLUMN is one of: {', '.join(TARGETS)}.",
        )

    def handle(self, *args: Any, file: Path, dry_run: bool, **options: Any) -> None:
        state = create_parse_state(
            options["account"], dict(map(_parse_column_mapping, options["column"]))
        )
        with file.open("rb") as source, show_spinner("Importing"):
            try:
                entries = parse_file(
                    source,
                    file.name,
                    encoding=options["encoding"],
                    max_bytes=MAX_UNPACKED_BYTES,
                    state=state,
                )
            except UnmappedHeadingError as error:
                raise CommandError(f"{error.message} Use --column 'HEADING=COLUMN'.") from None
            caller = get_dry_run_caller(options["account"]) if dry_run else self.get_caller(options)
            report = import_fragments(caller=caller, entries=entries, dry_run=dry_run)
        self._print_report(report, dry_run)
        if state.encoding and not state.encoding.startswith(("utf", "ascii")):
            self.stdout.write(f"Read as {state.encoding}. If letters look wrong, use --encoding.")
        if not dry_run:
            index_now(caller.account)

    def _print_report(self, report: ImportReport, dry_run: bool) -> None:
        self.stdout.write(
            f"{'Would add' if dry_run else 'Added'} "
            f"{format_count(report.fragments_added, 'fragment')}, "
            f"{format_count(report.signals_added, 'signal')} and "
            f"{format_count(report.links_added, 'link')}."
        )
        if report.fragments_present:
            self.stdout.write(
                f"Already there: {format_count(report.fragments_present, 'fragment')}."
            )
        for lines in ([f"Skipped {text}." for text in report.skipped], report.notes):
            for line in lines[:MAX_REPORT_LINES]:
                self.stdout.write(line)
            if len(lines) > MAX_REPORT_LINES:
                self.stdout.write(f"And {len(lines) - MAX_REPORT_LINES:,} more like these.")


def _parse_column_mapping(pair: tuple[str, str]) -> tuple[str, str]:
    """Either order is understood."""
    is_reversed = pair[0] in TARGETS and pair[1] not in (*TARGETS, "")
    for heading, name in (pair[::-1], pair) if is_reversed else (pair, pair[::-1]):
        if (column := resolve_column(name)) is not None:
            return heading, column
    raise CommandError(f"{pair[1]!r} is no column. Choose one of: {', '.join(TARGETS)}.")
