"""Narrowing the list of fragments."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from core.accounts import Caller, get_record
from core.nlp.words import fold_word, iter_words
from signals_app.models import IS_EXCLUDED, Fragment, MotifLink, Source
from signals_app.services.fragments import query_fragments
from signals_app.services.masking import load_caller_mask
from signals_app.services.signals import resolve_merged_signal


def filter_fragments(
    caller: Caller,
    *,
    status: str | None = None,
    signal_id: object = None,
    source_id: object = None,
    contributor: str = "",
    year_from: int | None = None,
    year_to: int | None = None,
    unlinked: bool | None = None,
) -> QuerySet[Fragment]:
    wanted = {"status": status, "year__gte": year_from, "year__lte": year_to}
    found = query_fragments(caller).filter(**{k: v for k, v in wanted.items() if v is not None})
    if signal_id is not None:
        signal = resolve_merged_signal(caller.account, signal_id)
        links = (
            signal.links.all() if "write" in caller.scopes else signal.links.filter(~IS_EXCLUDED)
        )
        found = found.filter(pk__in=links.values("fragment"))
    if source_id is not None:
        found = found.filter(
            source=get_record(Source.objects.filter(account=caller.account), source_id)
        )
    if contributor:
        found = found.filter(contributor_name__in=_match_contributors(caller, contributor))
    if unlinked is not None:
        linked = Exists(MotifLink.objects.filter(fragment=OuterRef("pk")))
        found = found.filter(~linked if unlinked else linked)
    return found


def load_fragments_in_order(caller: Caller, ids: Sequence[UUID]) -> list[Fragment]:
    held = query_fragments(caller).in_bulk(ids)
    return [held[pk] for pk in ids if pk in held]


def _match_contributors(caller: Caller, name: str) -> list[str]:
    """Those of that very name, or else those whose name holds its words.

    Names are compared as the caller sees them, so a reader cannot try out a real one.
    """
    mask, asked = load_caller_mask(caller), _tokenize_name(name)
    held = query_fragments(caller).values_list("contributor_name", flat=True).distinct()
    shown = {each: _tokenize_name(mask.label(each)) for each in held}
    same = [each for each, parts in shown.items() if asked and parts == asked]
    return same or [each for each, parts in shown.items() if asked and set(asked) <= set(parts)]


def _tokenize_name(name: str) -> list[str]:
    return [fold_word(word.text) for word in iter_words(name)]
