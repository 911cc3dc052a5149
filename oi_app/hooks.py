"""OI's part in project-wide work. Each method imports its own needs, to keep start-up quick."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from core.accounts import Caller
from core.hooks import AdminLink, AppHooks, DashboardMetric, DashboardTask
from core.memory import Decision, Memory, RetrievedNode, StoreResult
from oi_app.models import Document, FormerStaff, Graph, Node, Receipt

if TYPE_CHECKING:
    from core.llm import Prompt
    from core.mcp import Toolset
    from core.search.collection import Collection as SearchCollection

RECENT_PERIOD = timedelta(days=7)
ASK_LINK = AdminLink("Ask a question", "oi_app_node_interpret", "oi_app.view_node")
ADD_LINK = AdminLink("Add a document", "oi_app_document_add", "oi_app.add_document")


class OIHooks(AppHooks):
    reviewer_permissions = tuple(
        f"oi_app.view_{model}" for model in ("node", "edge", "document", "receipt", "chain")
    )

    def initialize(self) -> None:
        from oi_app.services import genomes, keys

        keys.initialize_keys()
        genomes.initialize_genome()

    def check_health(self) -> dict[str, str]:
        from oi_app.services import genomes, keys

        policy, _ = genomes.load_active_genome()
        keys.get_signing_key()
        return {"genome": policy.id}

    def seed(self, caller: Caller) -> None:
        from oi_app.services import examples

        examples.seed_examples(caller)

    def get_toolset(self) -> Toolset:
        from oi_app.mcp_tools import toolset

        return toolset

    def get_sample_prompts(self) -> dict[str, Prompt[Any]]:
        from oi_app.services import composition

        passages = {
            "billing": "Billing moved to Stripe in March.",
            "mail": "Mail goes by Postmark.",
        }
        return {
            "OI: compose": composition.build_prompt(
                "Where did billing move?", passages, {"billing"}
            )
        }

    def get_dashboard_task(self, accounts: QuerySet[User]) -> DashboardTask:
        next_step, links = "Add the first document.", [ADD_LINK]
        if Node.objects.filter(graph__account__in=accounts).exists():
            next_step, links = "Ask a question, or add more documents.", [ASK_LINK, ADD_LINK]
        description = "Each answer quotes a document, and opens it at that passage."
        return DashboardTask("Ask your documents", description, next_step, links)

    def get_job_links(self, account: User, kind: str, record_id: str) -> list[AdminLink]:
        if kind == "verify_chain":
            return [
                AdminLink("See the receipts", "oi_app_receipt_changelist", "oi_app.view_receipt")
            ]
        document = Document.objects.filter(graph=account.pk, public_id=record_id).first()
        if kind != "ingest" or document is None:
            return []
        route, permission = "oi_app_document_change", "oi_app.view_document"
        return [ASK_LINK, AdminLink("Read the document", route, permission, document.pk), ADD_LINK]

    def get_staff_message(self, reason: str) -> str:
        from oi_app.admin.labels import REMEDIES

        return REMEDIES.get(reason, "")

    def get_dashboard_metrics(self, accounts: QuerySet[User]) -> list[DashboardMetric]:
        from oi_app.services import chains

        since = (timezone.now() - RECENT_PERIOD).replace(microsecond=0)
        denials = Receipt.objects.filter(
            account__in=accounts, decision="deny", created_at__gte=since
        )
        query = {"decision": "deny", "created_at__gte": since.isoformat()}
        address = reverse("admin:oi_app_receipt_changelist", query=query)
        metrics = [
            DashboardMetric("recent denials", denials.count(), address, "oi_app.view_receipt")
        ]
        if broken := chains.count_broken_chains(accounts):
            address = reverse("admin:oi_app_receipt_changelist")
            label = f"broken receipt chain{pluralize(broken)}"
            metrics.insert(0, DashboardMetric(label, broken, address, "oi_app.view_receipt"))
        return metrics

    def prune_receipts(self, accounts: QuerySet[User], before: datetime) -> int:
        from oi_app.services import chains

        return chains.prune_chains(accounts, before)

    def export_account(self, account: User, output_directory: Path) -> None:
        from oi_app.services import import_export, receipt_files

        # `GraphMemory.permit` has asked governance, for the whole of the export.
        import_export.write_graph(Graph(account=account), output_directory / "memory.jsonl")
        receipt_files.export_receipts(account, output_directory / "receipts.jsonl")

    def erase_account(self, account: User) -> None:
        from oi_app.services import compaction

        compaction.erase_graph(account)

    def get_search_collection(self) -> SearchCollection:
        from oi_app.retrieval.collection import NODES

        return NODES


class GraphMemory(Memory):
    def authorize(self, caller: Caller, act: str) -> None:
        from oi_app.services import authorization

        for action in authorization.ACTIONS_BY_OPERATION[act]:
            authorization.authorize(caller, action)

    def store_decisions(
        self, caller: Caller, origin: str, title: str, decisions: Sequence[Decision]
    ) -> StoreResult:
        from oi_app.services.decisions import store_decisions

        return store_decisions(caller, origin, title, decisions)

    def retrieve_nodes(
        self, caller: Caller, texts: Sequence[str], limit: int = 3, skip_origin: str = ""
    ) -> list[list[RetrievedNode]]:
        from oi_app.services.decisions import search_memory

        return search_memory(caller, texts, limit, skip_origin)

    def answer_questions(
        self, caller: Caller, questions: Sequence[str], skip_origin: str = ""
    ) -> list[RetrievedNode | None]:
        from oi_app.services.decisions import answer_questions

        return answer_questions(caller, questions, skip_origin)

    def lock_nodes(self, caller: Caller, node_ids: Collection[str]) -> set[str]:
        from oi_app.services.graph import begin_write, locate

        with begin_write(caller.account) as change:
            located = locate(change.graph, node_ids)
        return {id for id, (_, is_placeholder) in located.items() if not is_placeholder}


@receiver(pre_delete, sender=User)
def record_former_staff(instance: User, **_: object) -> None:
    """Receipts know staff by number, and must still say who it was."""
    if instance.is_staff or instance.last_login:
        # One who has acted on no account, or only on their own, leaves nothing behind.
        acted = Receipt.objects.filter(actor__startswith=f"staff:{instance.pk}@")
        for account, actor in (
            acted.exclude(account=instance).values_list("account", "actor").distinct()
        ):
            FormerStaff.objects.create(account_id=account, actor=actor, name=instance.username)
