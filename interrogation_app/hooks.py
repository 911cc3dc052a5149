"""Interrogation's part in project-wide work. Imports are late, to keep every command quick."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse

from core.accounts import Caller
from core.hooks import AdminLink, AppHooks, DashboardMetric, DashboardTask

if TYPE_CHECKING:
    from core.llm import Prompt
    from core.mcp import Toolset


class InterrogationHooks(AppHooks):
    # Reviewers run sessions from start to finish. They cannot delete an epic.
    reviewer_permissions = (
        *(
            f"interrogation_app.{verb}_{model}"
            for model in ("epic", "session", "stakeholderlink")
            for verb in ("view", "add", "change")
        ),
        *(
            f"interrogation_app.view_{model}"
            for model in (
                "round",
                "question",
                "citation",
                "answer",
                "contradiction",
                "specification",
            )
        ),
        "interrogation_app.add_specification",
    )

    def seed(self, caller: Caller) -> None:
        from interrogation_app.services.examples import seed_examples

        seed_examples(caller)

    def get_toolset(self) -> Toolset:
        from interrogation_app.mcp_tools import toolset

        return toolset

    def get_sample_prompts(self) -> dict[str, Prompt[Any]]:
        from interrogation_app.services.samples import sample_prompts

        return sample_prompts()

    def get_dashboard_task(self, accounts: QuerySet[User]) -> DashboardTask:
        from interrogation_app.models import Epic

        def build_link(label: str, model: str, pk: object) -> AdminLink:
            route = f"interrogation_app_{model}_change"
            return AdminLink(label, route, f"interrogation_app.view_{model}", pk)

        next_step = "Describe the idea in a few sentences."
        links = [
            AdminLink(
                "Describe an idea", "interrogation_app_epic_add", "interrogation_app.add_epic"
            )
        ]
        if epic := Epic.objects.filter(account__in=accounts).order_by("created_at").last():
            session = epic.sessions.exclude(status="abandoned").order_by("created_at").last()
            if session is None:
                verb, link = "Start a session on", build_link("Open the idea", "epic", epic.pk)
            elif specification := session.specifications.order_by("version").last():
                verb = "Read the specification of"
                link = build_link("Open the specification", "specification", specification.pk)
            else:
                verb = "Specify" if session.ready_for_spec else "Answer the questions on"
                link = build_link("Continue the session", "session", session.pk)
            next_step, links = f"{verb} “{epic}”.", [link, *links]
        description = "An idea is saved as an epic. A session asks about what it leaves unclear."
        return DashboardTask("Turn an idea into a specification", description, next_step, links)

    def get_dashboard_metrics(self, accounts: QuerySet[User]) -> list[DashboardMetric]:
        from interrogation_app.models import Contradiction, Session
        from interrogation_app.services.review_queues import filter_serious, filter_stalled

        return [
            DashboardMetric(
                "open contradictions",
                filter_serious(Contradiction.objects.filter(session__account__in=accounts)).count(),
                reverse("admin:interrogation_app_contradiction_changelist") + "?state=open",
                "interrogation_app.view_contradiction",
            ),
            DashboardMetric(
                "stalled sessions",
                filter_stalled(Session.objects.filter(account__in=accounts)).count(),
                reverse("admin:interrogation_app_session_changelist") + "?stalled=yes",
                "interrogation_app.view_session",
            ),
        ]

    def on_nodes_erased(self, account: User, node_ids: Sequence[str]) -> None:
        from interrogation_app.models import Citation

        if Citation.objects.filter(question__session__account=account).exists():
            from interrogation_app.services.erasure import erase_quotations

            erase_quotations(account, node_ids)

    def export_account(self, account: User, output_directory: Path) -> None:
        from interrogation_app.archive import write_account

        write_account(account, output_directory / "interrogation")

    def erase_account(self, account: User) -> None:
        from interrogation_app.services.epics import delete_epic, list_epics

        # One at a time, so that the cascade never holds more than one epic's rows in memory.
        for epic_id in list(list_epics(account).values_list("pk", flat=True)):
            delete_epic(caller=Caller.create_local(account, "cli"), epic_id=epic_id)
