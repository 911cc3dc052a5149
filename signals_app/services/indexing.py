"""Fragments as a search collection. Only masked text is indexed, so no hidden name can be found."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, batched

import Stemmer
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, F, Sum

from core.jobs.definitions import define_maintenance_job
from core.jobs.execution import JobContext
from core.nlp.embeddings import embedder
from core.nlp.words import get_stem, iter_words
from core.search.collection import Collection, Document
from core.search.snapshot import Snapshot
from core.search.storage import open_index
from core.search.vectors import embed_documents, load_vectors
from signals_app.masks import Mask
from signals_app.models import Fragment, SearchEntry
from signals_app.services.invalidation import lock_archive
from signals_app.services.masking import load_mask

BATCH_SIZE = 500
EMBEDDED_PROMPT_LENGTH = 200
# The interviewer's question says what an answer is about, but the narrator did not say it.
PROMPT_WEIGHT = 0.5

_get_cached_stem = lru_cache(maxsize=50_000)(get_stem)


class FragmentCollection(Collection):
    """Its keys are those of `SearchEntry`."""

    name = "fragments"
    format = f"1 {Stemmer.version()}"
    vector_model = SearchEntry

    def get_version(self, account_id: int) -> str:
        entries = SearchEntry.objects.filter(account=account_id)
        count, checksum = entries.aggregate(n=Count("pk"), sum=Sum(F("pk") % 2**36)).values()
        return f"{count} {checksum}" if count else ""

    def list_changed_keys(
        self, account_id: int, since: str, indexed_keys: Iterable[int]
    ) -> set[int]:
        keys = SearchEntry.objects.filter(account=account_id).values_list("pk", flat=True)
        return set(keys).symmetric_difference(indexed_keys)

    def load_documents(self, account_id: int, keys: Sequence[int]) -> Iterator[Document]:
        # Loaded after `keys` were listed, so the mask is no older than any of their entries.
        mask = load_mask(account_id)
        fragments = Fragment.objects.filter(search_entry__in=keys).annotate(key=F("search_entry"))
        for fragment in fragments.only("status", "content", "prompt", "prompt_state"):
            yield _build_document(fragment.key, fragment, mask)

    @transaction.atomic
    def save_vectors(self, account_id: int, vectors: Mapping[int, Mapping[str, object]]) -> None:
        for key, fields in vectors.items():
            SearchEntry.objects.filter(pk=key).update(**fields)


FRAGMENTS = FragmentCollection()


def _build_document(key: int, fragment: Fragment, mask: Mask) -> Document:
    content, prompt = mask(fragment.content), mask(fragment.published_prompt)
    frequencies, length = defaultdict[str, float](float), 0
    for text, weight in ((content, 1), (prompt, PROMPT_WEIGHT)):
        for word in iter_words(text):
            frequencies[_get_cached_stem(word.text)] += weight
            length += 1
    is_published = fragment.status == Fragment.Status.PUBLISHED
    embedding_text = f"{prompt[-EMBEDDED_PROMPT_LENGTH:]} {content}".strip()
    return Document(
        key=key,
        id=str(fragment.pk),
        term_frequencies=frequencies,
        length=length,
        tags=[fragment.status],
        embedding_text=embedding_text if is_published else "",
    )


def update_index(account: User) -> Snapshot:
    """Give each new or changed fragment an entry, and return the index of them all."""
    fragments = Fragment.objects.filter(account=account)
    if fragments.count() != SearchEntry.objects.filter(account=account).count():
        missing = Fragment.objects.filter(search_entry=None).values_list("pk", flat=True)
        for batch in batched(missing.filter(account=account), BATCH_SIZE):
            with lock_archive(account):
                SearchEntry.objects.bulk_create(
                    SearchEntry(pk=secrets.randbits(62), account=account, fragment_id=pk)
                    for pk in missing.filter(pk__in=batch)
                )
    return open_index(FRAGMENTS, account.pk)


def index_fragments(account: User, report_progress: Callable[[int, int], object]) -> None:
    """Update the index, and embed what is published. Call it in no transaction."""
    keys = list(load_vectors(FRAGMENTS, update_index(account)))
    if keys and embedder.get_or_none():
        for done in accumulate(embed_documents(FRAGMENTS, account.pk, keys)):
            report_progress(done, len(keys))


@define_maintenance_job("index_upkeep", "Index fragments for search")
def refresh_index(context: JobContext) -> None:
    index_fragments(context.caller.account, context.report_progress)
