from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.template.defaultfilters import pluralize

from core.documents import SUFFIXES
from core.operations.commands import AccountCommand, create_progress_bar
from core.purging import purge_erased_text


class Command(AccountCommand):
    help = "Put files and folders into an account's memory. Run it again when they change."
    creates_account = True

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("paths", type=Path, nargs="+", metavar="PATH")
        parser.add_argument(
            "--prune", action="store_true", help="Erase documents whose files are gone or ignored."
        )
        parser.add_argument(
            "--replace", action="store_true", help="Overwrite unrelated uploads of the same name."
        )
        parser.add_argument("--encoding", help="That of the text files, such as cp1251.")

    def handle(self, *args: object, paths: list[Path], prune: bool, **options: Any) -> None:
        from core.documents.discovery import discover_files
        from oi_app.services import ingestion

        # Checked first: with a mistyped path, --prune would erase the documents stored under it.
        if missing := [str(path) for path in paths if not path.exists()]:
            raise CommandError(f"{', '.join(missing)}: No such file or directory.")
        discovery = discover_files(paths, SUFFIXES)
        for line in discovery.describe_skipped():
            self.stderr.write(line)
        if not (discovery.files or discovery.errors or prune):
            extensions = ", ".join(sorted(SUFFIXES))
            raise CommandError(f"No documents were found. Supported extensions: {extensions}.")
        with create_progress_bar() as bar:
            task = bar.add_task("Ingesting", total=len(discovery.files))
            run = ingestion.Ingestion(
                self.get_caller(options),
                lambda done: bar.advance(task, done),
                options["encoding"],
                overwrite=options["replace"],
                unreadable=discovery.errors,
            )
            run.run(discovery.files)
            ignored_names = run.list_ignored(discovery.ignored_paths)
            if prune:
                run.prune(paths, ignored_names)
            elif ignored_names:
                listing = ", ".join(ignored_names)
                run.notes.append(f"Ignored but still stored (--prune erases them): {listing}.")
            if run.counts["old_passages"]:
                purge_erased_text()
        for line in run.notes + run.unreadable:
            self.stderr.write(line)
        counts = run.counts
        kinds = ", ".join(
            f"{counts[kind]:,} {kind}"
            for kind in ("added", "changed", "unchanged", "skipped", "pruned")
            if counts[kind] or kind == "added"
        )
        self.stdout.write(
            f"Documents: {kinds}. Passages: {counts['new_passages']:,} added, "
            f"{counts['old_passages']:,} erased."
        )
        if failed := len(run.unreadable):
            names = "; ".join(line.partition(": ")[0] for line in run.unreadable[:5])
            raise CommandError(f"{failed} file{pluralize(failed)} could not be read: {names}")
