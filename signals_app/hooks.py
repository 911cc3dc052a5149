from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse

from core.accounts import Caller
from core.hooks import AdminLink, AppHooks, DashboardMetric, DashboardTask
from signals_app.models import (
    Fragment,
    FragmentVersion,
    MotifLink,
    Recording,
    SearchEntry,
    Signal,
    Source,
    Synthesis,
    Transcript,
)

if TYPE_CHECKING:
    from core.llm import Prompt
    from core.mcp import Toolset
    from core.search.collection import Collection

ERASURE_BATCH_SIZE = 500
TASK_DESCRIPTION = (
    "A fragment is one passage that someone said. A signal is a theme, and becomes a chapter. "
    "A motif link puts a fragment under a signal."
)


def _build_link(label: str, route: str, verb: str = "view", pk: object = None) -> AdminLink:
    """`route` is "MODEL_PAGE", and the link requires the permission to `verb` that model."""
    return AdminLink(label, f"signals_app_{route}", f"signals_app.{verb}_{route.split('_')[0]}", pk)


IMPORT_LINK = _build_link("Import an interview", "source_import", "add")
THEMES_LINK = _build_link("Find themes", "signal_proposals")
BOOK_LINK = _build_link("Make a book", "fragment_book")


class InteractHooks(AppHooks):
    # Reviewers curate, and can withdraw a fragment. They cannot destroy one, or a signal.
    reviewer_permissions = (
        *(
            f"signals_app.{verb}_{model}"
            for model in (
                "signal",
                "fragment",
                "motiflink",
                "synthesis",
                "sharedlink",
                "source",
                "pseudonym",
            )
            for verb in ("view", "add", "change")
        ),
        "signals_app.delete_motiflink",
        "signals_app.view_fragmentversion",
    )
    # They name files and speakers, whom a pseudonym may hide from readers.
    private_jobs = ("book_make", "take_in_recording", "index_upkeep")

    def seed(self, caller: Caller) -> None:
        from signals_app.services.examples import seed_examples

        seed_examples(caller=caller)

    def get_toolset(self) -> Toolset:
        from signals_app.mcp_tools import toolset

        return toolset

    def get_sample_prompts(self) -> dict[str, Prompt[Any]]:
        from signals_app.services.samples import sample_prompts

        return sample_prompts()

    def get_dashboard_task(self, accounts: QuerySet[User]) -> DashboardTask:
        fragments = Fragment.objects.filter(account__in=accounts)
        ask_link = _build_link("Ask the archive", "signal_question")
        if fragments.filter(status=Fragment.Status.PUBLISHED).exists():
            next_step, links = "Group the fragments by theme.", [THEMES_LINK, BOOK_LINK]
            if MotifLink.objects.filter(signal__account__in=accounts).exists():
                next_step, links = "Make the book, or add to it first.", [BOOK_LINK, THEMES_LINK]
            links += [ask_link, IMPORT_LINK]
        elif fragments.filter(status=Fragment.Status.PENDING).exists():
            next_step = "Check the pending fragments, and publish them."
            links = [_build_link("Review fragments", "fragment_changelist"), IMPORT_LINK]
        else:
            next_step, links = "Import a transcript or a recording.", [IMPORT_LINK]
        return DashboardTask("Turn interviews into a book", TASK_DESCRIPTION, next_step, links)

    def get_job_links(self, account: User, kind: str, record_id: str) -> list[AdminLink]:
        if kind == "book_make":
            return [_build_link("Download the book", "fragment_book")]
        sources = Source.objects.filter(account=account)
        is_import = kind in ("take_in_recording", "import_scan") and record_id
        if not (is_import and (source := sources.filter(pk=record_id).first())):
            return []
        links = [_build_link(f"Read “{source}”", "source_change", pk=source.pk), THEMES_LINK]
        if recording := Recording.objects.filter(source=source).first():
            route, permission = "signals_app_recording_check", "signals_app.change_fragment"
            links.insert(0, AdminLink("Check beside the audio", route, permission, recording.pk))
        return links

    def get_dashboard_metrics(self, accounts: QuerySet[User]) -> list[DashboardMetric]:
        flagged = Synthesis.objects.filter(account__in=accounts, needs_review=True)
        pending = Fragment.objects.filter(account__in=accounts, status=Fragment.Status.PENDING)
        return [
            DashboardMetric(
                "flagged syntheses",
                flagged.count(),
                reverse("admin:signals_app_synthesis_changelist") + "?needs_review__exact=1",
                "signals_app.view_synthesis",
            ),
            DashboardMetric(
                "pending fragments",
                pending.count(),
                reverse("admin:signals_app_fragment_changelist") + "?status__exact=pending",
                "signals_app.view_fragment",
            ),
        ]

    def export_account(self, account: User, output_directory: Path) -> None:
        from signals_app.services.fragment_export import export_fragments
        from signals_app.services.recordings import export_recordings

        export_fragments(account=account, path=output_directory / "fragments.jsonl")
        export_recordings(account, output_directory)

    def prune(self, accounts: QuerySet[User], before: datetime) -> dict[str, int]:
        from signals_app.services.syntheses import prune_syntheses

        drafts = Recording.objects.filter(account__in=accounts, source=None, created_at__lt=before)
        unfinished = drafts.delete()[1].get(Recording._meta.label, 0)
        return {
            "unfinished recordings": unfinished,
            "unreviewed syntheses": prune_syntheses(accounts, before),
        }

    def get_search_collection(self) -> Collection:
        from signals_app.services.indexing import FRAGMENTS

        return FRAGMENTS

    def erase_account(self, account: User) -> None:
        # Nothing refers to these, so each goes in one statement, without being loaded.
        Synthesis.objects.filter(account=account).delete()
        MotifLink.objects.filter(signal__account=account).delete()
        FragmentVersion.objects.filter(fragment__account=account).delete()
        SearchEntry.objects.filter(account=account).delete()
        Transcript.objects.filter(source__account=account).delete()
        for model in (Fragment, Signal):
            records = model.objects.filter(account=account)
            while ids := list(records.values_list("pk", flat=True)[:ERASURE_BATCH_SIZE]):
                model.objects.filter(pk__in=ids).delete()
