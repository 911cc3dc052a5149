from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandError, CommandParser
from django.db import transaction

from core import documents, speech
from core.documents.discovery import discover_files
from core.errors import SoundingsError
from core.operations.commands import AccountCommand, create_progress_bar
from signals_app.management.recordings import import_recording
from signals_app.management.shared import (
    format_count,
    get_dry_run_caller,
    index_now,
    parse_key_value,
)
from signals_app.models import Fragment

if TYPE_CHECKING:
    from signals_app.schemas.responses import SourceImportResponse
    from signals_app.services.sources import SourceOptions, SourceReport

REMEDIES = {
    "SOURCE_EXISTS": " Use --attach-to, --name or --replace.",
    "SOURCE_DIFFERS": " Use --name or --replace.",
    "SOURCE_DUPLICATE": " Use --replace or --keep-both.",
}


class Command(AccountCommand):
    help = (
        "Add transcripts, letters and recordings, each narrator's turn as a fragment. A corrected "
        "file replaces the source of the same name, keeping links and withdrawals."
    )
    creates_account = True

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("files", nargs="+", type=Path, metavar="FILE", help="A file or a directory.")
        add("--interviewer", action="append", default=[], metavar="NAME", help="Repeatable.")
        add("--contributor", default="", metavar="NAME", help="Whose words, if the file is silent.")
        add("--status", default="", choices=Fragment.Status.values, help="Published by default.")
        add("--speaker", action="append", default=[], type=parse_key_value, metavar="LABEL=NAME")
        add("--name", default="", help="The source's name, or that of the one this file corrects.")
        add("--replace", action="store_true", help="Even if the earlier file is wholly different.")
        add("--keep-both", action="store_true", help="Even if another source has the same text.")
        add("--attach-to", default="", metavar="SOURCE", help="The transcript of this recording.")
        add("--encoding", help="Overrides the detected encoding of text files.")
        add("--dry-run", action="store_true", help="Report, and write nothing.")

    def handle(self, *args: Any, files: list[Path], dry_run: bool, **options: Any) -> None:
        from signals_app.services.sources import SourceOptions

        discovery = discover_files(files, documents.SUFFIXES | speech.SUFFIXES)
        for line in discovery.describe_skipped():
            self.stderr.write(line)
        if not (discovery.files or discovery.errors):
            raise CommandError("There is no file there that can be read.")
        names_by_path = _assign_source_names([file.path for file in discovery.files])
        if len(names_by_path) > 1 and (
            options["name"] or options["speaker"] or options["attach_to"]
        ):
            raise CommandError("--name, --speaker and --attach-to are about one file at a time.")
        source_options = SourceOptions(
            interviewers=options["interviewer"],
            contributor=options["contributor"].strip(),
            status=options["status"],
            title=options["name"].strip(),
            speakers=[{"label": label, "name": name} for label, name in options["speaker"]],
            replace=options["replace"],
            keep_both=options["keep_both"],
        )
        failures = list(discovery.errors)
        with create_progress_bar() as bar:
            for path, name in bar.track(names_by_path.items(), description="Importing"):
                try:
                    if speech.is_recording(name) or options["attach_to"]:
                        report = import_recording(
                            self, path, name, source_options, bar, dry_run, options
                        )
                    else:
                        report = self._import(path, name, source_options, dry_run, options)
                    self._print_report(report, dry_run)
                except SoundingsError as error:
                    message = error.message.removeprefix(f"{path.name}: ")
                    failures.append(f"{name}: {message}{REMEDIES.get(error.code, '')}")
                except OSError as error:
                    failures.append(f"{path}: {error.strerror}.")
        if not dry_run and len(failures) < len(names_by_path) + len(discovery.errors):
            index_now(self.get_caller(options).account)
        if failures:
            raise CommandError("\n".join(failures))

    def _import(
        self,
        path: Path,
        name: str,
        source_options: SourceOptions,
        dry_run: bool,
        options: dict[str, Any],
    ) -> SourceReport:
        from signals_app.services.sources import import_source

        with path.open("rb") as file:
            data = file.read(documents.MAX_BYTES + 1)
        document = documents.read_document(
            path.name, data, encoding=options["encoding"], use_ocr=True
        )
        # A refusal must not leave a new account behind.
        with nullcontext() if dry_run else transaction.atomic():
            return import_source(
                caller=get_dry_run_caller(options["account"])
                if dry_run
                else self.get_caller(options),
                name=name,
                document=document,
                options=source_options,
                dry_run=dry_run,
                index_later=False,
            )

    def _print_report(self, report: SourceImportResponse, dry_run: bool) -> None:
        count = format_count(report.fragments_added, "fragment")
        outcome = f"{'would add' if dry_run else 'added'} {count}"
        if report.fragments_added:
            outcome += f", {report.status}"
        if report.replaced:
            outcome += (
                f"; {report.fragments_changed:,} changed and {report.fragments_removed:,} removed"
            )
        lines = [f"{report.name}: {outcome}." if report.speakers else f"{report.name}:"]
        passages: Counter[tuple[str, str]] = Counter()
        for speaker in report.speakers:
            passages[speaker.name or "No name", speaker.role] += speaker.passages
        for (name, role), number in passages.items():
            lines.append(f"  {name}: {format_count(number, 'passage')}, {role.replace('_', ' ')}")
        for name in report.suggested_interviewers:
            lines.append(
                f"  {name} seems to be the interviewer. To keep their words out of the "
                f'recollections, import it again with --interviewer "{name}".'
            )
        self.stdout.write("\n".join([*lines, *(f"  {note}" for note in report.notes)]))


def _assign_source_names(paths: list[Path]) -> dict[Path, str]:
    """Each file with its source's name. Namesakes are told apart by their folders."""
    name_counts = Counter(path.name for path in paths)
    return {path: path.name if name_counts[path.name] == 1 else path.as_posix() for path in paths}
