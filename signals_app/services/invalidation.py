"""What a change to the archive does to the syntheses already written from it."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import batched
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction

from core import llm
from core.jobs.uploads import discard_uploads
from core.nlp.quotations import normalize_quotation
from core.nlp.words import is_stopword
from signals_app.models import (
    Fragment,
    FragmentVersion,
    MotifLink,
    SearchEntry,
    Synthesis,
    ThemeProposal,
)

# The cache topic of prompts that may contain any of the account's fragments.
ARCHIVE_TOPIC = "archive"
WITHDRAWN_NOTICE = "This synthesis was removed, because a recollection it drew on was withdrawn."
NOTE_REMOVED = "(Removed: it repeated words that were withdrawn.)"
# The metadata that holds no one's words. Whatever is not named here goes with them.
RETAINED_METADATA_KEYS = (
    "contradiction_detected",
    "link_stats",
    "prompt_version",
    "engine",
    "grouped_by",
    "dissent_checked",
    "entailment_checked",
    "draft_issues",
    "fallback_reason",
)
CLEARED_METADATA_KEYS = (
    "registers_found",
    "sources",
    "contradiction_basis",
    "lint_findings",
    "omitted_fragment_ids",
    "support",
)


@contextmanager
def lock_archive(account: User) -> Iterator[None]:
    """A transaction that has the account's archive to itself.

    Every write takes it, so a synthesis is stored either before a withdrawal, which then finds
    it, or after, when it can see that the fragment is gone.
    """
    with transaction.atomic():
        # `no_key` lets other apps go on inserting rows that refer to the account.
        list(User.objects.select_for_update(no_key=True).filter(pk=account.pk).values("pk"))
        yield


def iter_id_batches(fragments: Sequence[Fragment], size: int = 500) -> Iterator[list[UUID]]:
    return map(list, batched((fragment.pk for fragment in fragments), size))


def mark_syntheses_stale(signal_ids: Collection[UUID]) -> None:
    Synthesis.objects.filter(signal__in=signal_ids, stale=False).update(stale=True)


def evict_cached_responses(account: User, signal_ids: Collection[UUID]) -> None:
    llm.clear_account(account, ARCHIVE_TOPIC, *(f"signal:{signal_id}" for signal_id in signal_ids))


def invalidate_fragments(account: User, fragments: Sequence[Fragment]) -> None:
    """Invalidate the syntheses, cached replies and search entries derived from `fragments`."""
    for ids in iter_id_batches(fragments):
        linked = set(MotifLink.objects.filter(fragment__in=ids).values_list("signal_id", flat=True))
        mark_syntheses_stale(linked)
        evict_cached_responses(account, linked)
        SearchEntry.objects.filter(fragment__in=ids).delete()
        delete_proposals(account, ids)
    invalidate_adjacent_passages(account, fragments)


def invalidate_adjacent_passages(account: User, fragments: Sequence[Fragment]) -> None:
    """Invalidate the signals that quote any of `fragments`, unlinked, in a rejoined answer."""
    links = MotifLink.objects.filter(fragment__source__in={f.source_id for f in fragments})
    signal_ids = set(links.values_list("signal_id", flat=True))
    if signal_ids:
        evict_cached_responses(account, signal_ids)
        current = Synthesis.objects.filter(signal__in=signal_ids, stale=False)
        for ids in iter_id_batches(fragments, 200):
            current.filter(fragment_versions__has_any_keys=list(map(str, ids))).update(stale=True)


def delete_proposals(account: User, fragment_ids: Collection[UUID]) -> None:
    """Delete the stored theme proposals that contain any of `fragment_ids`."""
    proposals, ids = ThemeProposal.objects.filter(account=account), set(map(str, fragment_ids))
    proposals.filter(pk__in=[p.pk for p in proposals if ids.intersection(p.fragment_ids)]).delete()


def redact_syntheses(fragment: Fragment) -> None:
    """Empty every synthesis that drew on the fragment, under any signal it was ever linked to.

    A paraphrase cannot be traced to one source, so nothing of the text is kept. The reader's
    query and the reviewer's note go too, since either may quote it.
    """
    # A file that was previewed and left may hold the same words.
    discard_uploads(fragment.account_id)
    drew_on_it = Synthesis.objects.filter(
        account=fragment.account_id, fragment_versions__has_key=str(fragment.pk)
    )
    for synthesis in drew_on_it.iterator():
        synthesis.sections = build_redacted_sections(synthesis.mode, WITHDRAWN_NOTICE)
        synthesis.metadata = redact_metadata(synthesis.metadata)
        synthesis.query = synthesis.review_note = synthesis.reply_digest = ""
        synthesis.fragment_versions = {}
        synthesis.stale = synthesis.withdrawn = True
        synthesis.needs_review = False
        synthesis.save()
    redact_notes_and_queries([fragment])


def redact_notes_and_queries(fragments: Sequence[Fragment]) -> None:
    """Remove the review notes and queries, on any synthesis, that repeat these fragments' words.

    They repeat them if they share a phrase, or a word that no other fragment has.
    """
    account, going = fragments[0].account_id, {fragment.pk for fragment in fragments}
    remarked = Synthesis.objects.filter(account=account).exclude(query="", review_note="")
    remarks = list(remarked.values_list("pk", "query", "review_note"))
    if not remarks:
        return
    versions = [fragment.content for fragment in fragments]
    for ids in iter_id_batches(fragments):
        past = FragmentVersion.objects.filter(fragment__in=ids)
        versions += past.values_list("content", flat=True)
    phrases = {phrase for text in versions for phrase in _extract_ngrams(text)}
    own_words = {
        word
        for text in versions
        for word in normalize_quotation(text).split()
        if not is_stopword(word)
    }
    held = Fragment.objects.filter(account=account).order_by().values_list("pk", flat=True)
    is_its_alone = cache(
        lambda word: going.issuperset(held.filter(content__icontains=word)[: len(going) + 1])
    )

    def contains_withdrawn_text(remark: str) -> bool:
        shared = own_words.intersection(normalize_quotation(remark).split())
        return not phrases.isdisjoint(_extract_ngrams(remark)) or any(map(is_its_alone, shared))

    for pk, query, note in remarks:
        if contains_withdrawn_text(note):
            remarked.filter(pk=pk).update(review_note=NOTE_REMOVED)
        if contains_withdrawn_text(query):
            Synthesis.objects.filter(pk=pk).update(query="", reply_digest="", stale=True)


def _extract_ngrams(text: str) -> set[tuple[str, ...]]:
    found = normalize_quotation(text).split()
    runs = zip(found, found[1:], found[2:], strict=False)
    return {run for run in runs if not all(map(is_stopword, run))}


def build_redacted_sections(mode: str, notice: str) -> dict[str, Any]:
    """The mode's shape, holding nothing but the notice."""
    if mode == Synthesis.Mode.ASK_SCORE:
        return {
            "signal_description": notice,
            "registers": [],
            "conditions": [],
            "non_resolution_clause": "",
        }
    return {
        "hypothesis_framing": notice,
        "interior_tension": {"cost": "", "protects": ""},
        "functional_consequence": "",
        "boundary_clause": "",
    }


def redact_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    kept = {name: metadata[name] for name in RETAINED_METADATA_KEYS if name in metadata}
    return kept | {name: [] for name in CLEARED_METADATA_KEYS}
