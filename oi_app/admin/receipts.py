"""Receipts and their chains.

They hold no users' text, and are where staff learn why requests are denied. So, as with
`verify_receipts`, reading them does not depend on the genome.
"""

import uuid
from typing import Any

from django.contrib import admin
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from core.admin.accounts import filter_selected_accounts, get_visible_accounts
from core.admin.base import READ_ONLY, Context, RecordChangeList, get_staff_caller
from core.admin.display import build_list_filter, render_badge
from core.admin.routes import model_route, record_route
from oi_app.admin import labels
from oi_app.admin.base import OIAdmin, PerAccountAdmin
from oi_app.models import Chain, Receipt
from oi_app.services import chains

MAX_DISPLAYED_CHAINS = 5


# Django's filters would scan every row to find these options.
DecisionFilter = build_list_filter(
    "decision",
    "decision",
    {"allow": ("Allowed", Q(decision="allow")), "deny": ("Denied", Q(decision="deny"))},
)
ActionFilter = build_list_filter(
    "action",
    "action",
    {name: (label, Q(action=name)) for name, label in labels.ACTION_LABELS.items()},
)


class ReceiptList(RecordChangeList):
    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        names = labels.resolve_actor_names({receipt.actor for receipt in self.result_list})
        for receipt in self.result_list:
            receipt.actor_name = names[receipt.actor]


@admin.register(Receipt)
class ReceiptAdmin(OIAdmin[Receipt]):
    disabled_permissions = READ_ONLY
    changelist_class = ReceiptList
    list_display = ["created_at", "action_label", "outcome", "account_name", "actor_name"]
    list_filter = [DecisionFilter, "created_at", ActionFilter]
    allowed_lookups = ("decision", "action", "created_at__gte", "created_at__lt")
    search_fields = ["id"]
    search_hint = "Search by a receipt's id."
    change_list_template = "admin/oi/receipt_list.html"

    @admin.display(description="action")
    def action_label(self, receipt: Receipt) -> str:
        return labels.ACTION_LABELS.get(receipt.action, receipt.action)

    @admin.display(description="decision")
    def outcome(self, receipt: Receipt) -> str:
        is_allowed, is_invalid = receipt.decision == "allow", chains.find_receipt_error(receipt)
        decision = render_badge(*(("Allowed", "good") if is_allowed else ("Denied", "warning")))
        warning = render_badge("Fails verification", "bad") if is_invalid else ""
        reason = labels.REASON_LABELS.get(receipt.reason, receipt.reason)
        return format_html("{} {} {}", decision, warning, reason)

    @admin.display(description="asked by")
    def actor_name(self, receipt: Any) -> str:
        return receipt.actor_name

    def get_search_results(
        self, request: HttpRequest, receipts: QuerySet[Receipt], term: str
    ) -> tuple[QuerySet[Receipt], bool]:
        try:
            return (receipts.filter(pk=uuid.UUID(term.strip())) if term else receipts), False
        except ValueError:
            return receipts.none(), False

    def get_list_context(self, request: HttpRequest) -> Context:
        accounts = chains.filter_accounts_with_receipts(filter_selected_accounts(request))
        broken = Exists(Chain.objects.filter(account=OuterRef("pk")).exclude(fault=""))
        first = list(accounts.order_by(broken.desc(), "username")[: MAX_DISPLAYED_CHAINS + 1])
        return {
            "chains": chains.load_chain_states(first[:MAX_DISPLAYED_CHAINS]),
            "more_chains": len(first) > MAX_DISPLAYED_CHAINS,
        }

    @record_route("change", "view")
    def show_receipt(self, request: HttpRequest, receipt: Receipt) -> HttpResponse:
        sequences = [receipt.sequence - 1, receipt.sequence + 1]
        neighbors = Receipt.objects.filter(account=receipt.account, sequence__in=sequences)
        return self.render_page(
            request,
            "admin/oi/receipt.html",
            f"Receipt {receipt.sequence:,} of {receipt.account}",
            receipt=receipt,
            account=receipt.account,
            action=self.action_label(receipt),
            outcome=self.outcome(receipt),
            actor=labels.resolve_actor_names([receipt.actor])[receipt.actor],
            fault=chains.find_receipt_error(receipt),
            beside=neighbors.order_by("sequence"),
        )


@admin.register(Chain)
class ChainAdmin(PerAccountAdmin[Chain]):
    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        accounts = self.paginate_accounts(
            request, chains.filter_accounts_with_receipts(get_visible_accounts(request))
        )
        context = {"accounts": accounts, "chains": chains.load_chain_states(accounts)}
        return self.render_page(request, "admin/oi/chains.html", "Receipt chains", **context)

    # Verification changes no receipt, so the view permission is enough.
    @model_route("verify", "view")
    def verify_chain(self, request: HttpRequest) -> HttpResponse:
        account = self.get_posted_account(request)
        return redirect(chains.verify_chain.submit(get_staff_caller(request, account)))
