"""Making a book. A long one is made by a job, and waits here for an hour."""

import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django import forms
from django.http import FileResponse, HttpRequest
from django.shortcuts import redirect

from core.accounts import get_record
from core.admin.accounts import get_visible_accounts
from core.admin.base import AccountForm, get_staff_caller
from core.http.forms import capture_form_errors
from signals_app.admin.base import download
from signals_app.models import MAX_NAME_LENGTH
from signals_app.services.uploads import query_finished_books

if TYPE_CHECKING:
    from signals_app.admin.import_export import UploadAdmin

# Reading a chapter for differences takes a few seconds, and a proxy waits for sixty.
MAX_SYNCHRONOUS_CHAPTERS = 6
PAGE_INTRO = (
    "A chapter for each signal, a timeline, and the contributors and sources. It holds only what "
    "is published, under pseudonyms."
)


class BookForm(AccountForm):
    subject = forms.CharField(
        required=False,
        max_length=MAX_NAME_LENGTH,
        help_text="Only the signals about this person. Leave it empty for all of them.",
    )
    format = forms.ChoiceField(choices=[("pdf", "PDF"), ("docx", "Word"), ("html", "A web page")])


def handle_book_page(admin: UploadAdmin, request: HttpRequest) -> Any:
    from signals_app.services import books

    ready = query_finished_books(get_visible_accounts(request))
    if "ready" in request.GET:
        book = get_record(ready, request.GET["ready"])
        return FileResponse(io.BytesIO(book.content), as_attachment=True, filename=book.name)
    form = BookForm(request)
    if form.is_valid():
        caller, subject = (
            get_staff_caller(request, form.cleaned_data["account"]),
            form.cleaned_data["subject"],
        )
        name = f"recollections.{form.cleaned_data['format']}"

        def write(path: Path) -> None:
            for note in books.export_book(caller=caller, path=path, subject=subject)[1]:
                admin.message_user(request, f"About the book: {note}", "warning")

        with capture_form_errors(form):
            if 0 < len(books.list_chapter_signals(caller, subject)) <= MAX_SYNCHRONOUS_CHAPTERS:
                return download(name, write)
            books.make_book.submit(caller, {"subject": subject}, name=name)
            admin.message_user(request, "The book is being made. It will be listed on this page.")
            return redirect(admin.get_admin_url("book"))
    shown = {"form": form, "submit": "Make it", "lead": PAGE_INTRO, "ready": ready.defer("content")}
    shown["making"] = books.query_pending_book_jobs(get_visible_accounts(request))
    return admin.render_page(request, "admin/interact/book.html", "Make a book", **shown)
