"""Cached verification status of each account's receipt chain."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, QuerySet, Subquery
from django.utils import timezone

from core.database import open_snapshot
from core.errors import Conflict, Unavailable
from core.jobs.definitions import define_job, define_maintenance_job
from core.jobs.execution import JobContext
from oi_app.governance import receipts as rules
from oi_app.json_encoding import encode_compact
from oi_app.models import Chain, Receipt
from oi_app.services import keys, receipts

VERIFICATION_INTERVAL = timedelta(days=1)
_ENQUEUE_BATCH_SIZE = 10


@dataclass(frozen=True)
class ChainState:
    account: User
    chain: Chain
    fault: str

    @property
    def unchecked(self) -> int:
        return max(0, self.chain.length - self.chain.checked_length)


def filter_accounts_with_receipts(accounts: QuerySet[User]) -> QuerySet[User]:
    """Either a head or a receipt is enough, since the other may have been removed."""
    own = {"account": OuterRef("pk")}
    return accounts.filter(
        Exists(Chain.objects.filter(**own)) | Exists(Receipt.objects.filter(**own))
    )


def load_chain_states(accounts: Iterable[User]) -> list[ChainState]:
    """The last full check of each chain, and a check of its end as it stands now."""
    by_pk = {account.pk: account for account in accounts}
    newest = Receipt.objects.filter(account=OuterRef("pk")).order_by("-sequence").values("pk")[:1]
    ends = User.objects.filter(pk__in=by_pk).values(end=Subquery(newest))
    with open_snapshot():
        chains = Chain.objects.in_bulk(by_pk)
        lasts = {each.account_id: each for each in Receipt.objects.filter(pk__in=ends)}
    states = []
    for pk, account in by_pk.items():
        chain = chains.get(pk) or Chain(account=account)
        states.append(
            ChainState(account, chain, chain.fault or _check_chain_end(chain, lasts.get(pk)))
        )
    return states


def _check_chain_end(chain: Chain, last: Receipt | None) -> str:
    head = {name: getattr(chain, name) for name in receipts.HEAD_FIELDS} | {"account": chain.pk}
    end = receipts.serialize_receipt(last) if last else rules.GENESIS_ENTRY
    try:
        rules.check_end(end, head if chain.length else None, keys.get_receipt_keys())
    except (rules.BrokenChainError, Unavailable) as fault:
        return str(fault)
    return ""


def find_receipt_error(receipt: Receipt) -> str:
    """Describe the error in this receipt's hash or signature, if any."""
    try:
        rules.verify_receipt(receipts.serialize_receipt(receipt), keys.get_receipt_keys())
    except (rules.BrokenChainError, Unavailable) as fault:
        return str(fault)
    return ""


def verify_and_record_chain(account: User) -> int:
    """Verify the chain, store the result and return its length. Raises `BrokenChainError`."""
    chain, began = Chain.objects.get_or_create(account=account)[0], timezone.now()
    chain_query = Chain.objects.filter(account=account)
    try:
        count = receipts.verify_stored_chain(account)
    except rules.BrokenChainError as broken:
        chain_query.update(checked_at=began, checked_length=0, fault=str(broken))
        raise
    chain_query.update(checked_at=began, checked_length=chain.length, fault="")
    return count


@define_job("verify_chain", "Verify the receipts")
def verify_chain(run: JobContext) -> dict[str, int]:
    try:
        return {"receipts_verified": verify_and_record_chain(run.caller.account)}
    except rules.BrokenChainError as broken:
        raise Conflict(f"The chain is broken. {broken}", code="CHAIN_BROKEN") from None


@define_maintenance_job("verify_chain_unasked", "Verify the receipts")
def verify_chain_in_background(run: JobContext) -> None:
    with suppress(rules.BrokenChainError):
        verify_and_record_chain(run.caller.account)


def count_broken_chains(accounts: QuerySet[User]) -> int:
    """Count the chains known to be broken, and schedule verification of stale ones."""
    states, due = (
        load_chain_states(filter_accounts_with_receipts(accounts)),
        timezone.now() - VERIFICATION_INTERVAL,
    )
    stale = [each for each in states if not each.chain.checked_at or each.chain.checked_at < due]
    for each in stale[:_ENQUEUE_BATCH_SIZE]:
        verify_chain_in_background.schedule(each.account.pk)
    return sum(1 for each in states if each.fault)


def prune_chains(accounts: QuerySet[User], before: datetime) -> int:
    """Delete older receipts. A broken chain is evidence: it is left whole, and named at the end."""
    deleted, broken = 0, []
    for account in filter_accounts_with_receipts(accounts):
        try:
            deleted += _prune(account, before)
        except rules.BrokenChainError as fault:
            broken.append(f"The chain of {account} is broken, so it was not pruned. {fault}")
    if broken:
        raise Conflict(" ".join(broken), code="CHAIN_BROKEN")
    return deleted


def _prune(account: User, before: datetime) -> int:
    stored = receipts.query_receipts(account)
    # The newest stays, as it is what the head is checked against.
    newest = stored.aggregate(last=Max("sequence"))["last"] or 0
    old = stored.filter(created_at__lt=before, sequence__lt=newest)
    if (last := old.order_by("sequence").last()) is None:
        return 0
    verify_and_record_chain(account)
    checkpoint = rules.create_checkpoint(receipts.serialize_receipt(last), keys.get_signing_key())
    with transaction.atomic():
        chain = Chain.objects.select_for_update().get(account=account)
        # Another run may have pruned further meanwhile.
        if deleted := stored.filter(sequence__lte=last.sequence).delete()[0]:
            chain.checkpoint = encode_compact(checkpoint)
            chain.save(update_fields=["checkpoint"])
    return deleted
