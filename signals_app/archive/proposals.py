"""Listing and accepting proposed signals."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.db.models.functions import Length

from core.accounts import Caller
from core.errors import InvalidRequest
from core.nlp.words import extract_content_stems
from signals_app.archive import themes
from signals_app.archive.passages import Passage
from signals_app.archive.similarity import Method, Vectorizer, normalize_vectors, select_method
from signals_app.archive.suggestions import MAX_CANDIDATE_SIGNALS, describe_signal
from signals_app.archive.themes import Theme
from signals_app.masks import Mask
from signals_app.models import Fragment, Signal, ThemeProposal
from signals_app.services.fragments import get_fragment
from signals_app.services.invalidation import lock_archive
from signals_app.services.masking import load_mask
from signals_app.services.motif_links import add_link
from signals_app.services.search import load_published_vectors
from signals_app.services.signals import create_signal, query_signals

# Every pair is compared, so a larger archive is sampled by its random IDs.
MAX_FRAGMENT_COUNT = 2_000
# Excludes "Yes, sir".
MIN_PASSAGE_LENGTH = 20
# A stem is rare if it is in at most this many passages, or this fraction of them.
MAX_RARE_COUNT, MAX_RARE_FRACTION = 8, 0.03
# In a sample larger than LARGE_SAMPLE_SIZE, a passage needs MIN_RARE_STEMS rare stems.
LARGE_SAMPLE_SIZE, MIN_RARE_STEMS = 100, 3
# A signal covers a cluster if its description has this similarity to the centroid.
COVERAGE_THRESHOLD = 0.45


def query_unlinked_fragments(account: User) -> QuerySet[Fragment]:
    fragments = Fragment.objects.filter(account=account, status=Fragment.Status.PUBLISHED)
    fragments = fragments.alias(length=Length("content")).select_related("source")
    return fragments.filter(links=None, length__gte=MIN_PASSAGE_LENGTH).order_by("pk")


def propose_signals(caller: Caller, *, limit: int = 10) -> tuple[list[Theme], Method]:
    """Return a language model's stored themes, then repeated questions, then clusters."""
    account, mask = caller.account, load_mask(caller.account)
    sample = query_unlinked_fragments(account)[:MAX_FRAGMENT_COUNT]
    passages = [Passage.from_fragment(fragment, mask) for fragment in sample]
    method = select_method(" ".join(passage.quotation[:200] for passage in passages[:50]))
    signals = list(query_signals(account).order_by("-created_at")[:MAX_CANDIDATE_SIGNALS])
    labels = {mask(signal.label).casefold() for signal in signals}
    descriptions = [mask(describe_signal(signal)) for signal in signals]
    candidates = chain(
        _iter_stored_themes(account, mask),
        _iter_local_themes(account, passages, descriptions, method),
    )
    return list(islice((t for t in candidates if t.label.casefold() not in labels), limit)), method


def accept_proposal(
    *, caller: Caller, label: str, fragment_ids: Sequence[object], **fields: str
) -> Signal:
    """Create the signal, with an `expresses` link from each fragment."""
    with lock_archive(caller.account):
        fragments = [get_fragment(caller, pk) for pk in dict.fromkeys(fragment_ids)]
        if any(fragment.status != Fragment.Status.PUBLISHED for fragment in fragments):
            message = "One of these fragments is not published. List the proposals again."
            raise InvalidRequest.from_field("fragment_ids", message)
        signal = create_signal(caller=caller, label=label, **fields)
        for fragment in fragments:
            add_link(
                caller=caller, fragment_id=fragment.pk, signal_id=signal.pk, link_type="expresses"
            )
    return signal


def _iter_stored_themes(account: User, mask: Mask) -> Iterator[Theme]:
    proposals = ThemeProposal.objects.filter(account=account).order_by("created_at", "label")
    published = Fragment.objects.filter(account=account, status=Fragment.Status.PUBLISHED)
    for proposal in sorted(proposals, key=lambda proposal: -len(proposal.fragment_ids)):
        fragments = published.filter(pk__in=proposal.fragment_ids).select_related("source")
        # If most are linked, it was accepted under another label.
        if len(fragments) > 1 and 2 * fragments.filter(links=None).count() >= len(fragments):
            passages = [Passage.from_fragment(fragment, mask) for fragment in fragments]
            yield Theme(mask(proposal.label), "model", passages)


def _iter_local_themes(
    account: User, passages: list[Passage], descriptions: list[str], method: Method
) -> Iterator[Theme]:
    stems = {p: set(extract_content_stems(p.quotation)) for p in passages}
    counts = Counter(s for p in passages for s in stems[p])
    max_count = max(MAX_RARE_COUNT, MAX_RARE_FRACTION * len(passages))
    rare_stems = {stem for stem, count in counts.items() if count <= max_count}
    if len(passages) > LARGE_SAMPLE_SIZE:
        passages = [p for p in passages if len(stems[p] & rare_stems) >= MIN_RARE_STEMS]
    remaining = {passage.fragment_id: passage for passage in passages}
    for theme in themes.iter_question_themes(passages, method):
        yield theme
        for fragment_id in theme.fragment_ids:
            del remaining[fragment_id]
    passages, texts = list(remaining.values()), [p.quotation for p in remaining.values()]
    vectorizer = Vectorizer(texts, method)
    if method == "meaning":
        ids, vectors = load_published_vectors(account, Fragment.objects.filter(pk__in=remaining))
        passages = [remaining[str(pk)] for pk in ids]
    else:
        vectors = vectorizer.encode_texts(texts)
    signal_vectors = vectorizer.encode_texts(descriptions)
    for theme in themes.iter_cluster_themes(passages, vectors, rare_stems, method):
        total = vectorizer.encode_texts([p.quotation for p in theme.passages]).sum(axis=0)
        if (signal_vectors @ normalize_vectors(total)).max(initial=0) < COVERAGE_THRESHOLD:
            yield theme
