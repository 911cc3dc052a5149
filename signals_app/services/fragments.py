"""Adding, editing, linking, withdrawing and deleting fragments."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Prefetch, QuerySet
from django.utils import timezone

from core.accounts import Caller, get_record
from core.errors import InvalidRequest, NotFound
from core.jobs.uploads import discard_uploads
from signals_app.models import (
    Fragment,
    FragmentVersion,
    MotifLink,
    Recollection,
    SearchEntry,
    Synthesis,
)
from signals_app.services.audio_clips import erase_fragment_audio
from signals_app.services.invalidation import (
    delete_proposals,
    evict_cached_responses,
    invalidate_adjacent_passages,
    invalidate_fragments,
    iter_id_batches,
    lock_archive,
    mark_syntheses_stale,
    redact_notes_and_queries,
    redact_syntheses,
)
from signals_app.services.prompt_visibility import refresh_prompt_states
from signals_app.services.removals import (
    record_fragment_removal,
    record_link_removals,
    record_withdrawal,
)
from signals_app.services.signals import query_signals

BATCH_SIZE = 500
VERSIONED_FIELDS = ("content", "contributor_name", "contributor_relation", "kind", "year")

# Each has `signal_id`, and may have `link_type`, `legibility_effect` and `rationale`.
Links = Sequence[Mapping[str, Any]]


def query_fragments(caller: Caller) -> QuerySet[Fragment]:
    """Return the account's fragments. Without the `write` scope, only published ones."""
    links = Prefetch("links", MotifLink.objects.order_by("created_at", "pk"))
    existing = Fragment.objects.filter(account=caller.account).prefetch_related(links, "source")
    return (
        existing if "write" in caller.scopes else existing.filter(status=Fragment.Status.PUBLISHED)
    )


def get_fragment(caller: Caller, fragment_id: object) -> Fragment:
    return get_record(query_fragments(caller), fragment_id)


def list_fragment_versions(caller: Caller, fragment_id: object) -> list[Recollection]:
    """Every version, from the first to the present one. Readers get only the present one."""
    fragment = get_fragment(caller, fragment_id)
    if "write" not in caller.scopes:
        return [fragment]
    return [*fragment.past_versions.order_by("version"), fragment]


def create_fragment(*, caller: Caller, links: Links = (), **fields: Any) -> Fragment:
    with lock_archive(caller.account):
        fragment = Fragment.objects.create(account=caller.account, **fields)
        linked = _replace_links(fragment, links)
        if fragment.status == Fragment.Status.PUBLISHED:
            mark_syntheses_stale(linked)
        if fragment.prompt:
            refresh_prompt_states(caller.account, [fragment.source_id])
        return get_fragment(caller, fragment.pk)


def update_fragment(
    *, caller: Caller, fragment_id: object, links: Links | None = None, **fields: Any
) -> Fragment:
    """Change the fields given. `links`, if given, replaces all of the fragment's links."""
    with lock_archive(caller.account):
        fragment = get_fragment(caller, fragment_id)
        linked_before = {link.signal_id for link in fragment.links.all()}
        was_published = fragment.status == Fragment.Status.PUBLISHED
        if fragment.prompt_withheld and fields.get("prompt", fragment.prompt) != fragment.prompt:
            fields["prompt_state"] = Fragment.PromptState.REVIEWED
        edited = _save_edits({fragment: fields})
        affected = set() if links is None else _replace_links(fragment, links)
        is_published = fragment.status == Fragment.Status.PUBLISHED
        if edited:
            affected |= linked_before
            invalidate_adjacent_passages(caller.account, [fragment])
            SearchEntry.objects.filter(fragment=fragment).delete()
            delete_proposals(caller.account, [fragment.pk])
            refresh_prompt_states(caller.account, [fragment.source_id])
        if fields.get("status") == Fragment.Status.PRIVATE:
            # An abandoned upload may contain the same text.
            discard_uploads(caller.account.pk)
            if not was_published:
                redact_notes_and_queries([fragment])
        if was_published or is_published:
            mark_syntheses_stale(affected)
        if was_published:
            # Also on unlinking: a later withdrawal would no longer know to look under that signal.
            evict_cached_responses(caller.account, affected)
            if not is_published:
                redact_syntheses(fragment)
        return get_fragment(caller, fragment.pk)


def _save_edits(edits: Mapping[Fragment, Mapping[str, Any]]) -> bool:
    """Apply `edits` in batches, to hold the archive lock briefly. Return whether any changed."""
    past: list[FragmentVersion] = []
    changed = {name for each in edits for name in _apply_fields(each, edits[each], past)}
    if changed:
        FragmentVersion.objects.bulk_create(past, BATCH_SIZE)
        # Several times quicker than `bulk_update`. The archive's lock prevents concurrent deletes.
        Fragment.objects.bulk_create(
            edits, BATCH_SIZE, update_conflicts=True, unique_fields=["id"], update_fields=changed
        )
    return bool(changed)


def _apply_fields(
    fragment: Fragment, fields: Mapping[str, Any], past: list[FragmentVersion]
) -> set[str]:
    changed = {name: value for name, value in fields.items() if getattr(fragment, name) != value}
    if changed.keys() & set(VERSIONED_FIELDS):
        before = {
            name: getattr(fragment, name) for name in (*VERSIONED_FIELDS, "version", "updated_at")
        }
        past.append(FragmentVersion(fragment=fragment, **before))
        changed |= {"version": fragment.version + 1, "updated_at": timezone.now()}
    if "year" in changed:
        changed["year_as_written"] = ""
    if "status" in changed:
        was_withheld = fragment.withdrawn or fragment.status == Fragment.Status.PUBLISHED
        is_pending = changed["status"] == Fragment.Status.PENDING
        changed["withdrawn"] = changed["status"] == Fragment.Status.PRIVATE or (
            is_pending and was_withheld
        )
    if changed.get("withdrawn"):
        record_withdrawal(fragment)
    for name, value in changed.items():
        setattr(fragment, name, value)
    return set(changed)


def update_fragments(account: User, edits: Mapping[Fragment, Mapping[str, Any]]) -> None:
    """Apply `edits` as `update_fragment` would. The caller must hold the archive lock."""
    _save_edits(edits)
    for fragment, fields in edits.items():
        if "status" in fields:
            redact_syntheses(fragment)
    invalidate_fragments(account, list(edits))


def drop_fragments(account: User, fragments: Sequence[Fragment]) -> None:
    """Delete `fragments` without recording removals. The caller must hold the archive lock."""
    if not fragments:
        return
    version_maps = Synthesis.objects.filter(account=account).values_list(
        "fragment_versions", flat=True
    )
    cited_ids = {pk for versions in version_maps.iterator() for pk in versions}
    for fragment in fragments:
        if str(fragment.pk) in cited_ids:
            redact_syntheses(fragment)
    redact_notes_and_queries(fragments)
    invalidate_fragments(account, fragments)
    discard_uploads(account.pk)
    for ids in iter_id_batches(fragments):
        Fragment.objects.filter(pk__in=ids).delete()


def publish_fragments(*, caller: Caller, fragment_ids: Iterable[UUID]) -> int:
    """Publish those of `fragment_ids` that are pending, and return their count."""
    with lock_archive(caller.account):
        pending = Fragment.objects.filter(
            account=caller.account, pk__in=list(fragment_ids), status=Fragment.Status.PENDING
        )
        links = MotifLink.objects.filter(fragment__in=pending)
        mark_syntheses_stale(set(links.values_list("signal_id", flat=True)))
        SearchEntry.objects.filter(fragment__in=pending).delete()
        source_ids = set(pending.values_list("source", flat=True))
        published_count = pending.update(status=Fragment.Status.PUBLISHED, withdrawn=False)
        refresh_prompt_states(caller.account, source_ids)
        return published_count


def delete_fragment(*, caller: Caller, fragment_id: object) -> None:
    with lock_archive(caller.account):
        update_fragment(caller=caller, fragment_id=fragment_id, status=Fragment.Status.PRIVATE)
        fragment = get_fragment(caller, fragment_id)
        refresh_prompt_states(caller.account, [fragment.source_id], deleted_id=fragment.pk)
        record_fragment_removal(fragment)
        erase_fragment_audio(fragment.source_id, [fragment])
        fragment.delete()


def set_link_type(*, caller: Caller, link_id: object, link_type: str) -> MotifLink:
    """Change a link's type, merging it with an existing link of that type."""
    if link_type not in MotifLink.Type.values:
        raise InvalidRequest.from_field(
            "link_type", f"Choose one of: {', '.join(MotifLink.Type.values)}."
        )
    with lock_archive(caller.account):
        link = get_record(MotifLink.objects.filter(fragment__account=caller.account), link_id)
        if link.link_type == link_type:
            return link
        duplicates = link.fragment.links.filter(signal=link.signal_id, link_type=link_type)
        if duplicate := duplicates.first():
            link.merge_duplicate(duplicate)
            duplicate.delete()
        record_link_removals(caller.account.pk, [link])
        link.link_type = link_type
        link.save()
        if link.fragment.status == Fragment.Status.PUBLISHED:
            mark_syntheses_stale([link.signal_id])
    return link


def _replace_links(fragment: Fragment, links: Links) -> set[UUID]:
    """Replace the fragment's links, and return the IDs of the affected signals.

    A retained link keeps its `created_at`, by which emerging signals are ranked.
    """
    requested = _build_links(fragment, links)
    changed = set()
    for existing in fragment.links.all():
        link = requested.pop((existing.signal_id, existing.link_type), None)
        if link is None:
            record_link_removals(fragment.account_id, [existing])
            existing.delete()
        elif (link.legibility_effect, link.rationale) != (
            existing.legibility_effect,
            existing.rationale,
        ):
            existing.legibility_effect, existing.rationale = link.legibility_effect, link.rationale
            existing.save()
        else:
            continue
        changed.add(existing.signal_id)
    MotifLink.objects.bulk_create(requested.values())
    return changed | {signal_id for signal_id, _ in requested}


def _build_links(fragment: Fragment, links: Links) -> dict[tuple[UUID, str], MotifLink]:
    ids = [_as_uuid(link["signal_id"]) for link in links]
    signals = query_signals(fragment.account).in_bulk([pk for pk in ids if pk])
    requested: dict[tuple[UUID, str], MotifLink] = {}
    for position, (signal_id, fields) in enumerate(zip(ids, links, strict=True)):
        if signal_id not in signals:
            field, message = f"links.{position}.signal_id", "This account has no such signal."
            raise NotFound(f"{field}: {message}", fields={field: [message]})
        target_id = signals[signal_id].merged_into_id or signal_id
        link = MotifLink(fragment=fragment, **{**fields, "signal_id": target_id})
        requested.setdefault((link.signal_id, link.link_type), link).merge_duplicate(link)
    return requested


def _as_uuid(value: object) -> UUID | None:
    try:
        return UUID(str(value))
    except ValueError:
        return None
