"""Previewing, saving and deleting pseudonyms."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import batched
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet

from core.accounts import Caller, get_record
from core.errors import InvalidRequest
from core.jobs.models import Upload
from core.jobs.uploads import discard_uploads
from signals_app.masks import Mask, find_titles
from signals_app.models import Fragment, Pseudonym, SearchEntry, Signal, Source
from signals_app.schemas.responses import NameMatch, PseudonymPreview
from signals_app.services.indexing import BATCH_SIZE, refresh_index
from signals_app.services.invalidation import (
    delete_proposals,
    evict_cached_responses,
    lock_archive,
    mark_syntheses_stale,
)
from signals_app.services.masking import find_hidden_sources, load_mask, to_person
from signals_app.services.signals import query_signals

MAX_PREVIEW_GROUPS = 200
EXAMPLE_MARGIN = 40


def query_pseudonyms(caller: Caller) -> QuerySet[Pseudonym]:
    caller.require_scope("write")
    return Pseudonym.objects.filter(account=caller.account)


def validate_pseudonym(record: Pseudonym) -> None:
    others = list(Pseudonym.objects.filter(account=record.account_id).exclude(pk=record.pk))
    if any(other.name.casefold() == record.name.casefold() for other in others):
        raise InvalidRequest.from_field("name", "This person already has a pseudonym.")
    mask = Mask(map(to_person, [*others, record]))
    if mask.label(record.name) == record.name:
        raise InvalidRequest.from_field("pseudonym", "It would leave the name as it is.")
    for each in (record, *others):
        if mask.contains_name(each.pseudonym):
            raise InvalidRequest.from_field(
                "pseudonym", f"“{each.pseudonym}” holds a name that is hidden. Choose another."
            )


def preview_pseudonym(record: Pseudonym) -> PseudonymPreview:
    """Validate `record` and report what it matches in the archive. Nothing is saved."""
    validate_pseudonym(record)
    person = to_person(record)._replace(titles=_detect_titles(record).split())
    others = Pseudonym.objects.filter(account=record.account_id).exclude(pk=record.pk)
    own_mask, full_mask = Mask([person]), Mask([person, *map(to_person, others)])
    groups: dict[tuple[str, str], NameMatch] = {}

    def count_match(text: str, replacement: str, example: str) -> None:
        text, replacement, example = (" ".join(s.split()) for s in (text, replacement, example))
        group = NameMatch(text=text, shown_as=replacement, count=0, example=example)
        groups.setdefault((text, replacement), group).count += 1

    for text, is_label in _iter_texts(record.account_id):
        offsets = {match.start for match in own_mask.find_matches(text, is_label=is_label)}
        for match in full_mask.find_matches(text, is_label=is_label) if offsets else ():
            if match.start in offsets:
                title, name = text[match.context_start : match.start], text[match.start : match.end]
                example = text[max(match.start - EXAMPLE_MARGIN, 0) : match.end + EXAMPLE_MARGIN]
                count_match(title + name, title + (match.replacement or name), example)
    hidden_ids = find_hidden_sources(record.account_id, own_mask)
    source_mask = Mask([person], lambda _: hidden_ids)
    for pk, name in Source.objects.filter(account=record.account_id).values_list("pk", "name"):
        if (label := source_mask.label_source(pk, name)) != name:
            count_match(name, label, "")
    matches = sorted(groups.values(), key=lambda group: -group.count)
    match_count = sum(group.count for group in matches if group.text != group.shown_as)
    message = f"Matches masked: {match_count:,}."
    if not match_count:
        message = f"No text in the archive matches “{record.name}”. Check the spelling and account."
    fields = {
        "match_count": match_count,
        "matches": matches[:MAX_PREVIEW_GROUPS],
        "message": message,
    }
    return PseudonymPreview.model_validate(vars(record) | fields)


def _iter_texts(account_id: int) -> Iterator[tuple[str, bool]]:
    """Yield each text of the archive, and whether it is a contributor's name."""
    columns = ("contributor_name", "content", "prompt", "contributor_relation")
    for name, *texts in (
        Fragment.objects.filter(account=account_id).values_list(*columns).iterator()
    ):
        yield name, True
        yield from ((text, False) for text in texts)
    signals = Signal.objects.filter(account=account_id)
    for row in signals.values_list("label", "subject", "definition"):
        yield from ((text, False) for text in row)


def _detect_titles(record: Pseudonym) -> str:
    texts = (text for text, _ in _iter_texts(record.account_id))
    return " ".join(find_titles(record.name, texts))


def save_pseudonym(record: Pseudonym) -> None:
    """Validate and save a new or changed `record`."""
    with _invalidate_on_mask_change(record.account):
        validate_pseudonym(record)
        record.titles = _detect_titles(record)
        record.save(force_update=not record._state.adding)


def delete_pseudonym(*, caller: Caller, pseudonym_id: object) -> None:
    with _invalidate_on_mask_change(caller.account):
        get_record(query_pseudonyms(caller), pseudonym_id).delete()


def _find_affected_fragments(account: User, before: Mask, after: Mask) -> list[UUID]:
    """Return the IDs of fragments whose masked text changes. A prefilter keeps the lock brief."""
    people = before.people + after.people
    altered = Mask(p for p in people if p not in before.people or p not in after.people)
    rows = Fragment.objects.filter(account=account).values_list("pk", "content", "prompt")
    return [
        pk
        for pk, *texts in rows.iterator()
        if any(altered.can_contain_name(text) and before(text) != after(text) for text in texts)
    ]


@contextmanager
def _invalidate_on_mask_change(account: User) -> Iterator[None]:
    """Lock the archive, and on exit invalidate all data derived under the previous mask."""
    with lock_archive(account):
        before = load_mask(account)
        yield
        after = load_mask(account)
        changed = _find_affected_fragments(account, before, after)
        for batch in batched(changed, BATCH_SIZE):
            SearchEntry.objects.filter(fragment__in=batch).delete()
            delete_proposals(account, batch)
        discard_uploads(account.pk, [Upload.Purpose.DOWNLOAD])
        signals = list(query_signals(account).values_list("pk", flat=True))
        mark_syntheses_stale(signals)
        evict_cached_responses(account, signals)
        if changed:
            refresh_index.schedule(account.pk)
