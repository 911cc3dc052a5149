"""Conversations: the terms of the last few turns carry over, with less weight."""

import hashlib
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import NamedTuple

from django.db import transaction
from django.db.models import Max, QuerySet

from oi_app.bulk_sql import iter_batches
from oi_app.models import Graph
from oi_app.models.retrieval import ConversationTerm
from oi_app.retrieval.terms import MAX_TERM_LENGTH, analyze_text, iter_values

CONTEXT_TURN_COUNT = 3
MAX_TERMS_PER_TURN = 32
# Bounded by number and not by age, so that no reply depends on the clock.
MAX_CONVERSATION_COUNT = 1000
# A term keeps this share of its weight for each turn that passes.
TURN_DECAY = 0.4


class ContextTerm(NamedTuple):
    written: str
    emphasis: float


def load_context_terms(graph: Graph, conversation_id: str) -> dict[str, ContextTerm]:
    """The terms of earlier turns, the latest first."""
    kept = list(_query_terms(graph, conversation_id).order_by("-turn", "pk"))
    carried: dict[str, ContextTerm] = {}
    for each in kept:
        age = kept[0].turn - each.turn + 1
        carried.setdefault(each.term, ContextTerm(each.written, TURN_DECAY**age))
    return carried


def list_previous_words(context: Mapping[str, ContextTerm]) -> list[str]:
    """Return the latest turn's words, in order."""
    return [each.written for each in context.values() if each.emphasis == TURN_DECAY]


def append_turn(graph: Graph, conversation_id: str, written: Mapping[str, str]) -> None:
    """Add a turn: its terms, each as it was written."""
    if not written:
        return
    terms = _query_terms(graph, conversation_id)
    with transaction.atomic():
        # An account may ask before its first write. The lock keeps turns in order.
        Graph.objects.select_for_update(no_key=True).get_or_create(account_id=graph.pk)
        turn = (terms.aggregate(last=Max("turn"))["last"] or 0) + 1
        terms.filter(turn__lte=turn - CONTEXT_TURN_COUNT).delete()
        ConversationTerm.objects.bulk_create(
            ConversationTerm(
                graph_id=graph.pk,
                conversation=_hash_conversation_id(conversation_id),
                turn=turn,
                term=term,
                written=word[:MAX_TERM_LENGTH],
            )
            for term, word in islice(written.items(), MAX_TERMS_PER_TURN)
        )
        if turn == 1:
            _evict_oldest(graph)


def _evict_oldest(graph: Graph) -> None:
    kept = ConversationTerm.objects.filter(graph_id=graph.pk)
    by_use = kept.values("conversation").annotate(last=Max("pk")).order_by("-last")
    if stale := list(by_use.values_list("conversation", flat=True)[MAX_CONVERSATION_COUNT:]):
        kept.filter(conversation__in=stale).delete()


def erase_conversation_terms(graph: Graph, removed: Iterable[object], kept: object = None) -> None:
    """Delete the terms of `removed` from every conversation, as a question may quote them.

    Those of `kept` stay: an edit removes only some of a node's words.
    """
    carried = ConversationTerm.objects.filter(graph_id=graph.pk)
    if carried.exists():
        for batch in iter_batches(_extract_words(list(removed)) - _extract_words(kept)):
            carried.filter(term__in=batch).delete()


def _extract_words(content: object) -> set[str]:
    texts = {text for path, value in iter_values(content) for text in (*path, value)}
    return {word for text in texts for words in analyze_text(text) for word in words}


def _query_terms(graph: Graph, conversation_id: str) -> QuerySet[ConversationTerm]:
    return ConversationTerm.objects.filter(
        graph_id=graph.pk, conversation=_hash_conversation_id(conversation_id)
    )


def _hash_conversation_id(conversation_id: str) -> str:
    return hashlib.sha256(conversation_id.encode()).hexdigest()
