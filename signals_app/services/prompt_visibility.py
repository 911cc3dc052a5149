"""Withholding from readers the prompts that may repeat unpublished text."""

from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import F, Q

from signals_app.models import Fragment, FragmentVersion
from signals_app.repetition import Exchange, find_repeating_prompts
from signals_app.services.invalidation import invalidate_fragments, iter_id_batches

State = Fragment.PromptState
PUBLISHED = Fragment.Status.PUBLISHED


def refresh_prompt_states(
    account: User, source_ids: Iterable[UUID | None], deleted_id: UUID | None = None
) -> None:
    """Recompute `prompt_state` in each source. Call it with the archive locked.

    Prompts that may repeat the fragment `deleted_id` are locked, before its text is deleted.
    """
    for source_id in set(source_ids):
        group = Fragment.objects.filter(account=account, source=source_id)
        versions = FragmentVersion.objects.filter(fragment__in=group)
        versions = versions.exclude(content=F("fragment__content"))
        is_relevant = ~Q(status=PUBLISHED) | Q(prompt_state=State.WITHHELD)
        # Publishing a fragment refreshes its source, so unpublished prompts can wait until then.
        exposed = group if deleted_id else group.filter(status=PUBLISHED)
        if not exposed.exclude(prompt="").exists() or not (
            group.filter(is_relevant).exists() or versions.exists()
        ):
            continue
        history = defaultdict(list)
        for pk, content in versions.values_list("fragment", "content"):
            history[pk].append(content)
        fragments = list(group.order_by("page", "line", "start_seconds", "created_at", "pk"))
        exchanges = [_build_exchange(fragment, history[fragment.pk]) for fragment in fragments]
        is_dialogue = source_id is not None
        withheld = set(find_repeating_prompts(exchanges, is_dialogue=is_dialogue))
        locked = set()
        if deleted_id:
            isolated = [
                exchange
                if fragment.pk == deleted_id
                else exchange._replace(unpublished_texts=(), is_withdrawn=False)
                for fragment, exchange in zip(fragments, exchanges, strict=True)
            ]
            locked = set(find_repeating_prompts(isolated, is_dialogue=is_dialogue))
        changes = defaultdict(list)
        for index, fragment in enumerate(fragments):
            if index in locked:
                changes[State.LOCKED].append(fragment)
            elif index in withheld and not fragment.prompt_withheld:
                changes[State.WITHHELD].append(fragment)
            elif index not in withheld and fragment.prompt_state == State.WITHHELD:
                changes[State.VISIBLE].append(fragment)
        for state, changed in changes.items():
            for ids in iter_id_batches(changed):
                group.filter(pk__in=ids).update(prompt_state=state)
            invalidate_fragments(account, changed)


def _build_exchange(fragment: Fragment, earlier_texts: list[str]) -> Exchange:
    is_published = fragment.status == PUBLISHED
    return Exchange(
        fragment.prompt,
        fragment.content if is_published else "",
        earlier_texts if is_published else [*earlier_texts, fragment.content],
        is_withdrawn=fragment.withdrawn,
        is_prompt_reviewed=fragment.prompt_state == State.REVIEWED,
    )
