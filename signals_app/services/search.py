"""Finding fragments by their words and their meaning."""

from dataclasses import dataclass
from itertools import compress
from uuid import UUID

import numpy as np
from django.contrib.auth.models import User
from django.db.models import QuerySet

from core.accounts import Caller
from core.nlp.embeddings import Vectors, embedder
from core.nlp.words import extract_content_stems, extract_stems, iter_words
from core.search import vectors
from core.search.bm25 import Bm25
from core.search.snapshot import RowMask, Snapshot
from signals_app.masks import REDACTED_NAME
from signals_app.models import Fragment
from signals_app.services.indexing import FRAGMENTS, refresh_index, update_index
from signals_app.services.masking import can_see_names, load_mask

MAX_MATCH_COUNT = 500
INITIAL_CANDIDATE_COUNT = 2000
MAX_QUERY_TERMS = 40
# A few seconds' work. A search that finds a larger backlog leaves it to a job.
MAX_SYNCHRONOUS_EMBEDDINGS = 500
# The minimum cosine of a match that contains no query term.
MIN_SIMILARITY = 0.3
# What containing every query term adds to the cosine.
LEXICAL_WEIGHT = 0.6
BM25_K1 = 1.2


@dataclass(frozen=True)
class SearchResult:
    fragments: list[Fragment]
    # The number of published fragments that can so far be found only by their words.
    unembedded: int


@dataclass(frozen=True)
class Matches:
    fragment_ids: list[UUID]
    by_meaning: bool
    unembedded: int


class _ScoredQuery:
    """Only published fragments contribute to BM25's statistics, so scores reveal no other text."""

    def __init__(self, caller: Caller, query: str) -> None:
        self.index, self.unembedded = _open_with_vectors(caller.account)
        self.published = self.index.match_any(tags=[Fragment.Status.PUBLISHED])
        query = _mask_query(caller, query) if can_see_names(caller) else query
        terms = list(dict.fromkeys(extract_content_stems(query) or extract_stems(query)))
        bm25 = Bm25(self.index, dict.fromkeys(terms[:MAX_QUERY_TERMS], 1), self.published, BM25_K1)
        self.scores = LEXICAL_WEIGHT * bm25.scores / (sum(bm25.weights.values()) or 1)
        self.is_match = bm25.scores > 0
        self.by_meaning = embedder.get_or_none() is not None
        if self.by_meaning:
            cosines = vectors.compute_similarities(self.index, vectors.embed_texts([query])[0])
            self.scores += cosines
            self.is_match |= cosines >= MIN_SIMILARITY

    def select_ids(self, allowed: RowMask, limit: int) -> list[UUID]:
        rows = np.flatnonzero(allowed)
        top_rows = self.index.select_top(rows, self.scores[rows], limit)
        return [UUID(self.index.read_text("id", row)) for row in top_rows]

    def match_queryset(self, fragments: QuerySet[Fragment]) -> RowMask:
        keys = fragments.order_by().prefetch_related(None).values_list("search_entry", flat=True)
        return np.isin(self.index.keys, [key for key in keys if key])


def retrieve_candidates(
    caller: Caller, question: str, *, limit: int = 50, among: QuerySet[Fragment] | None = None
) -> SearchResult:
    """Return the published fragments nearest to `question`, with no similarity threshold."""
    scored = _ScoredQuery(caller, question)
    allowed = scored.published & (scored.scores > 0)
    if among is not None:
        allowed &= scored.match_queryset(among)
    ids = scored.select_ids(allowed, limit)
    published = Fragment.objects.filter(status=Fragment.Status.PUBLISHED).select_related("source")
    fragments = published.in_bulk(ids)
    return SearchResult([fragments[pk] for pk in ids if pk in fragments], scored.unembedded)


def match_fragments(
    caller: Caller, query: str, *, among: QuerySet[Fragment] | None = None
) -> Matches:
    """Return the fragments that match `query` and that the caller may see, best first."""
    scored = _ScoredQuery(caller, query)
    visible = scored.index.is_live if "write" in caller.scopes else scored.published
    allowed = visible & scored.is_match
    if among is not None:
        # Listing all that a broad filter keeps would cost more than the search itself.
        ids = scored.select_ids(allowed, INITIAL_CANDIDATE_COUNT)
        passing = scored.match_queryset(among.filter(pk__in=ids))
        if len(ids) == INITIAL_CANDIDATE_COUNT and passing.sum() < MAX_MATCH_COUNT:
            passing = scored.match_queryset(among)
        allowed &= passing
    return Matches(
        scored.select_ids(allowed, MAX_MATCH_COUNT), scored.by_meaning, scored.unembedded
    )


def load_published_vectors(
    account: User, among: QuerySet[Fragment] | None = None
) -> tuple[list[UUID], Vectors]:
    """Return the IDs of the embedded fragments, oldest first, and their masked text's vectors."""
    index, _ = _open_with_vectors(account)
    fragments = Fragment.objects.filter(account=account) if among is None else among
    ids = dict(fragments.order_by("created_at", "pk").values_list("search_entry", "pk"))
    rows = index.find_rows([key for key in ids if key])
    keys = [key for key in ids if key in rows]
    codes = vectors.get_vectors(index, [rows[key] for key in keys])
    is_embedded = codes.any(axis=1)
    unit_vectors = (codes[is_embedded] / vectors.QUANTIZATION_SCALE).astype(np.float32)
    return [ids[key] for key in compress(keys, is_embedded)], unit_vectors


def _open_with_vectors(account: User) -> tuple[Snapshot, int]:
    """Return the index, and the number of published fragments whose vectors it lacks."""
    index = update_index(account)
    if not embedder.get_or_none():
        return index, int(index.match_any(tags=[Fragment.Status.PUBLISHED]).sum())
    keys = list(vectors.load_vectors(FRAGMENTS, index))
    if len(keys) > MAX_SYNCHRONOUS_EMBEDDINGS:
        refresh_index.schedule(account.pk)
    elif sum(vectors.embed_documents(FRAGMENTS, account.pk, keys)):
        keys = list(vectors.load_vectors(FRAGMENTS, index))
    return index, len(keys)


def _mask_query(caller: Caller, query: str) -> str:
    """Replace real names in `query` with the pseudonyms under which they are indexed."""
    mask = load_mask(caller.account)
    masked_query = mask(query)
    if REDACTED_NAME not in masked_query:
        return masked_query
    # A surname alone is redacted, but after a title it is indexed under its pseudonym.
    labels = {mask.label(word.text) for word in iter_words(query)}
    return " ".join([masked_query, *sorted(labels - set(masked_query.split()))])
