"""Making a book of what is published. It is masked whoever asks, since it is made to be shared."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from core.accounts import Caller
from core.errors import Conflict, InvalidRequest
from core.files import write_atomically
from core.jobs.definitions import define_job
from core.jobs.execution import JobContext
from core.jobs.models import UNFINISHED_STATES, Job, Upload
from core.jobs.uploads import store_upload
from signals_app.book import select_writer
from signals_app.book.contents import Book, build_book
from signals_app.fuzzy_matching import fold
from signals_app.models import Fragment, Signal
from signals_app.services.book_contents import iter_interviews, load_front_matter, load_theme
from signals_app.services.invalidation import lock_archive
from signals_app.services.masking import load_mask
from signals_app.services.signals import query_signals_with_counts

Tracker = Callable[[Sequence[Signal]], Iterable[Signal]]


def export_book(
    *,
    caller: Caller,
    path: Path,
    subject: str = "",
    title: str = "",
    foreword: str = "",
    track: Tracker = iter,
    keep: Callable[[Path], None] | None = None,
) -> tuple[Book, list[str]]:
    """The book that was written, and what the caller should know. It runs the local models.

    `keep` is given the file at a moment when nothing in it has been withdrawn or masked since.
    """
    write, account = select_writer(path), caller.account
    with write_atomically(path) as draft:
        signals, mask = list_chapter_signals(caller, subject), load_mask(account)
        published = Fragment.objects.filter(account=account, status=Fragment.Status.PUBLISHED)
        before = set(published.values_list("pk", flat=True))
        themes = [load_theme(signal) for signal in track(signals)]
        included = published
        if subject:
            # Only a signal says whom a fragment is about.
            linked = published.filter(links__signal__in=signals)
            is_in_source = Q(source__in=linked.exclude(source=None).values("source"))
            included = published.filter(Q(pk__in=linked) | is_in_source)
        front_matter = load_front_matter(account, mask, title, foreword)
        book = build_book(front_matter, themes, list(iter_interviews(included, mask)))
        notes = write(book, draft)
        with lock_archive(account):
            if (
                before - set(published.values_list("pk", flat=True))
                or mask.people != load_mask(account).people
            ):
                raise Conflict("Something was withdrawn while the book was made. Make it again.")
            if keep:
                keep(draft)
    if not signals:
        notes.append(
            "Each interview has a chapter. Link fragments to signals to add chapters by theme, "
            "with differing accounts side by side."
        )
    if not all(theme.analysis.inference.can_infer for theme in themes):
        notes.append(
            "Without the local models, only accounts marked as differing are side by side."
        )
    return book, notes


@define_job("book_make", "Make a book")
def make_book(run: JobContext, subject: str) -> dict[str, Any]:
    def track(signals: Sequence[Signal]) -> Iterator[Signal]:
        for done, signal in enumerate(signals):
            run.report_progress(done, len(signals))
            yield signal

    def store_book(path: Path) -> None:
        with run.commit_step():
            content = path.read_bytes()
            account, purpose = run.caller.account, Upload.Purpose.DOWNLOAD
            store_upload(Upload(account=account, purpose=purpose, name=run.name, content=content))

    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, run.name)
        book, notes = export_book(
            caller=run.caller, path=path, subject=subject, track=track, keep=store_book
        )
    return {"chapters": len(book.chapters), "notes": notes}


def query_pending_book_jobs(accounts: QuerySet[User]) -> QuerySet[Job]:
    return Job.objects.filter(
        account__in=accounts, kind=make_book.kind, state__in=UNFINISHED_STATES
    )


def list_chapter_signals(caller: Caller, subject: str) -> list[Signal]:
    """Empty where no active signal has a fragment: that book has only the interviews."""
    counted = query_signals_with_counts(caller.account).filter(status=Signal.Status.ACTIVE)
    signals = list(counted.filter(fragment_count__gt=0).order_by("subject", "created_at", "pk"))  # type: ignore[misc]
    published = Fragment.objects.filter(account=caller.account, status=Fragment.Status.PUBLISHED)
    if not published.exists():
        raise InvalidRequest("This account has no published fragment to make a book of.")
    mask = load_mask(caller.account)
    chosen = [s for s in signals if fold(subject) in ("", fold(s.subject), fold(mask(s.subject)))]
    if subject and not chosen:
        known = ", ".join(sorted({signal.subject for signal in signals} - {""})[:20]) or "none"
        raise InvalidRequest(f"No signal is about “{subject}”. The subjects are: {known}.")
    return chosen


def list_book_warnings(book: Upload) -> list[str]:
    """Return the notes of the job that stored `book`."""
    jobs = Job.objects.filter(account=book.account_id, kind=make_book.kind, name=book.name)
    job = jobs.filter(finished_at__gte=book.created_at).order_by("finished_at").first()
    return job.result["notes"] if job and job.result else []
