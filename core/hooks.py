"""The interface through which project-wide operations call the apps without importing them.

An app subclasses `AppHooks`, and is registered in `settings.APP_HOOKS`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.module_loading import import_string

from core.accounts import Caller

if TYPE_CHECKING:
    from core.llm import Prompt
    from core.mcp import Toolset
    from core.search.collection import Collection


@dataclass(frozen=True)
class DashboardMetric:
    """One figure on the admin's home page, shown to staff who hold `permission`."""

    label: str
    count: int
    url: str
    permission: str


@dataclass(frozen=True)
class AdminLink:
    """A link to the admin's URL `route`, shown to staff who hold `permission`."""

    label: str
    route: str
    permission: str
    pk: object = None

    @property
    def url(self) -> str:
        return reverse(f"admin:{self.route}", args=[self.pk] if self.pk else [])


@dataclass(frozen=True)
class DashboardTask:
    """An app's main task on the admin's home page. The first of `links` performs `next_step`."""

    title: str
    description: str
    next_step: str
    links: Sequence[AdminLink]


class AppHooks:
    # The permissions of the Reviewer group, as "app_label.codename".
    reviewer_permissions: tuple[str, ...] = ()
    # The kinds of job that only a key with `write` may see.
    private_jobs: tuple[str, ...] = ()

    def initialize(self) -> None:
        """Prepare a new database. Runs once, unless an earlier `init` was interrupted."""

    def check_health(self) -> dict[str, str]:
        """Return the state of each dependency, or raise `Unavailable`."""
        return {}

    def seed(self, caller: Caller) -> None:
        """Load the app's examples. Running it twice adds nothing."""

    def get_toolset(self) -> Toolset | None:
        """The app's MCP tools. Import them here, as the SDK is slow to load."""
        return None

    def get_sample_prompts(self) -> dict[str, Prompt[Any]]:
        """Return one prompt for `check_model` per language model task, by task name."""
        return {}

    def get_dashboard_task(self, accounts: QuerySet[User]) -> DashboardTask | None:
        """Return the app's main task, with its next step for `accounts`."""
        return None

    def get_job_links(self, account: User, kind: str, record_id: str) -> list[AdminLink]:
        """Link to a finished job's output and next step. `record_id` is its result's `id`."""
        return []

    def get_staff_message(self, reason: str) -> str:
        """Return the admin's wording for an error's `reason`, or "" to keep the API's."""
        return ""

    def get_dashboard_metrics(self, accounts: QuerySet[User]) -> list[DashboardMetric]:
        """Return the counts of items in `accounts` that need review."""
        return []

    def export_account(self, account: User, output_directory: Path) -> None:
        """Write the files that the app's own import commands read back."""

    def erase_account(self, account: User) -> None:
        """Remove what deleting the user would not: files, and rows too many to cascade."""

    def get_search_collection(self) -> Collection | None:
        """The app's searchable records, whose indexes are purged, compacted and rebuilt."""
        return None

    def on_nodes_erased(self, account: User, node_ids: Sequence[str]) -> None:
        """Remove what quotes these nodes of the account's memory. Runs in their transaction."""

    def prune(self, accounts: QuerySet[User], before: datetime) -> dict[str, int]:
        """Delete temporary records older than `before`, and return their counts by kind."""
        return {}

    def prune_receipts(self, accounts: QuerySet[User], before: datetime) -> int:
        """Delete older receipts, leaving a signed checkpoint from which the chain verifies."""
        return 0


def iter_app_hooks() -> Iterator[AppHooks]:
    return (import_string(path)() for path in settings.APP_HOOKS)


def list_search_collections() -> list[Collection]:
    return [collection for app in iter_app_hooks() if (collection := app.get_search_collection())]


def get_staff_message(details: Mapping[str, object]) -> str:
    """Return the admin's wording for the error that has these `details`, or ""."""
    reason = str(details.get("reason", ""))
    return "".join(app.get_staff_message(reason) for app in iter_app_hooks()) if reason else ""
