"""Importing a spreadsheet, with a preview first, and exporting an archive."""

import io
import json
from collections.abc import Mapping

from django import forms
from django.http import FileResponse, HttpRequest, HttpResponse, QueryDict

from core.admin.base import get_staff_caller
from core.admin.display import build_download
from core.admin.forms import AccountForm
from core.admin.imports import ImportAdmin, ImportResult, Preview, is_confirmed, list_row_errors
from core.admin.routes import model_route
from core.errors import InvalidRequest
from core.jobs.models import Upload
from core.limits import MAX_UPLOAD_BYTES, MIB
from signals_app.admin.books import handle_book_page
from signals_app.formats.cells import COLUMNS
from signals_app.formats.entries import Entries
from signals_app.formats.tables import UnmappedHeadingError
from signals_app.models import Fragment
from signals_app.services.fragment_export import export_fragments
from signals_app.services.fragment_import import create_parse_state, import_fragments, parse_file
from signals_app.services.indexing import refresh_index

PREVIEW_TEMPLATE = "admin/interact/import_preview.html"
PREVIEW_ROW_COUNT = 25
MAX_MAPPABLE_HEADINGS = 100
MAX_SKIPS_IN_MESSAGE = 5
COLUMN_NAMES = {column: column.replace("_", " ").capitalize() for column in COLUMNS} | {
    "content": "Content (the recollection)",
    "signal": "Signals (commas separate them)",
    "whole_signal": "One signal, commas and all",
    "start_seconds": "Time in the recording",
    "end_seconds": "End time",
    "private": "Private, if it says yes",
    "may_publish": "Private, unless it says yes",
}


class ColumnsForm(forms.Form):
    """Maps each of a file's headings to a column."""

    def __init__(self, data: QueryDict | None, headings: Mapping[str, str]) -> None:
        super().__init__(data, label_suffix="")
        choices = [("", "Not chosen"), ("ignore", "Ignore it"), *COLUMN_NAMES.items()]
        for index, (heading, column) in enumerate(list(headings.items())[:MAX_MAPPABLE_HEADINGS]):
            self.fields[f"column_{index}"] = forms.ChoiceField(
                label=heading, choices=choices, initial=column, required=False
            )

    def get_column_mapping(self) -> dict[str, str]:
        values = self.cleaned_data if self.is_valid() else {}
        return {
            str(self.fields[name].label): column.replace("ignore", "")
            for name, column in values.items()
            if column and column != self.fields[name].initial
        }


class ExportForm(AccountForm):
    format = forms.ChoiceField(choices=[("xlsx", "Excel"), ("csv", "CSV"), ("jsonl", "JSON Lines")])


class ImportExportAdmin(ImportAdmin[Fragment]):
    """The routes that `FragmentAdmin` inherits."""

    import_title = "Import fragments"
    import_help_text = (
        "CSV, XLSX or JSON Lines, a Taguette export, or a REFI-QDA project or codebook, of up to "
        f"{MAX_UPLOAD_BYTES // MIB} MiB. You can say in the preview what each column holds."
    )
    import_permissions = [f"signals_app.add_{name}" for name in ("fragment", "signal", "motiflink")]

    def process_upload(
        self, request: HttpRequest, upload: Upload, data: QueryDict | None
    ) -> Preview | ImportResult:
        entries, headings = _parse_upload(upload, {})
        form = ColumnsForm(data, headings)
        if mapping := form.get_column_mapping():
            entries, _ = _parse_upload(upload, mapping)
        if isinstance(entries, InvalidRequest):
            # Only an unmapped heading can be fixed in the preview. Invalid rows need a new file.
            if data is None and not isinstance(entries, UnmappedHeadingError):
                raise entries
            errors = list_row_errors(entries)
            return Preview(form, {"problems": errors}, PREVIEW_TEMPLATE, can_import=False)
        caller = get_staff_caller(request, upload.account)
        state = json.dumps(mapping) if mapping else ""
        dry_run = not is_confirmed(data, state)
        report = import_fragments(caller=caller, entries=entries, dry_run=dry_run)
        if dry_run:
            rows, encoding = report.rows[:PREVIEW_ROW_COUNT], entries.state.encoding
            context = {"report": report, "rows": rows, "encoding": encoding}
            return Preview(form, context, PREVIEW_TEMPLATE, state)
        refresh_index.schedule(upload.account_id)
        skipped = "".join(f" Skipped {text}." for text in report.skipped[:MAX_SKIPS_IN_MESSAGE])
        return ImportResult(
            f"Imported. New fragments: {report.fragments_added:,}. New signals: "
            f"{report.signals_added:,}. New links: {report.links_added:,}.{skipped}"
        )

    @model_route("book", "view", "signals_app.view_signal")
    def make_book(self, request: HttpRequest) -> HttpResponse | FileResponse:
        return handle_book_page(self, request)

    @model_route("export", "view", "signals_app.view_signal")
    def export_file(self, request: HttpRequest) -> HttpResponse | FileResponse:
        form = ExportForm(request)
        if not form.is_valid():
            lead = "The file holds every fragment, the private and pending ones too."
            return self.render_form_page(request, "Export fragments", form, "Download", lead=lead)
        account, suffix = form.cleaned_data["account"], form.cleaned_data["format"]
        return build_download(
            f"fragments.{suffix}", lambda path: export_fragments(account=account, path=path)
        )


def _parse_upload(
    upload: Upload, mapping: Mapping[str, str]
) -> tuple[Entries | InvalidRequest, dict[str, str]]:
    """Return the file's entries or its error, and in either case its headings."""
    state = create_parse_state(upload.account.username, mapping)
    file, encoding = io.BytesIO(upload.content), upload.encoding or None
    try:
        return parse_file(file, upload.name, encoding=encoding, state=state), state.headings
    except InvalidRequest as error:
        return error, state.headings
