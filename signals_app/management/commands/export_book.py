import os
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from core.operations.commands import AccountCommand, create_progress_bar
from signals_app.management.shared import format_count


class Command(AccountCommand):
    help = "Write what is published as a book, in one .html, .docx or .pdf file, with pseudonyms."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)
        parser.add_argument("--subject", default="", help="Only the signals about this person.")
        parser.add_argument("--title", default="", help="Default: the one saved in the admin.")
        parser.add_argument(
            "--foreword",
            default="",
            metavar="FILE_OR_TEXT",
            help="A document, or the text itself. Default: the one saved in the admin.",
        )

    def handle(self, *args: Any, file: Path, subject: str, **options: Any) -> None:
        from signals_app.services.books import export_book

        with create_progress_bar() as bar:
            book, notes = export_book(
                caller=self.get_caller(options),
                path=file,
                subject=subject,
                title=options["title"],
                foreword=_read_foreword(options["foreword"]),
                track=partial(bar.track, description="Reading the chapters"),
            )
        wrote = f"Wrote {format_count(len(book.chapters), 'chapter')} to {file}."
        self.stdout.write("\n".join([wrote, *notes]))


def _read_foreword(argument: str) -> str:
    """A single word is a file name, so that a mistyped one is not printed as the foreword."""
    from core.documents import read_document

    if not argument or (" " in argument and not os.path.isfile(argument)):  # noqa: PTH113
        return argument
    passages = read_document(argument, Path(argument).read_bytes()).passages
    return "\n\n".join(passage.text for passage in passages)
