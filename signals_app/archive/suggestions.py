"""Which signals a fragment might be linked to, and which fragments to a signal."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from django.contrib.auth.models import User

from core.accounts import Caller
from core.nlp.sentences import split_sentences
from core.nlp.words import extract_content_stems
from signals_app.archive.passages import Passage
from signals_app.archive.similarity import Method, Vectorizer, extract_terms, select_method
from signals_app.masks import Mask
from signals_app.models import Fragment, Signal
from signals_app.services.emerging import query_expressing_links, select_latest_per_signal
from signals_app.services.fragments import get_fragment, query_fragments
from signals_app.services.masking import load_caller_mask, load_mask
from signals_app.services.search import retrieve_candidates
from signals_app.services.signals import query_signals, resolve_merged_signal

# These bound the number of texts that one request embeds.
MAX_CANDIDATE_SIGNALS = 300
MAX_RERANKED_SIGNALS = 25
EXAMPLES_PER_SIGNAL = 4
MAX_SENTENCE_COUNT = 12
MAX_CANDIDATE_PASSAGES = 60
MIN_SIMILARITY = {"meaning": 0.25, "wording": 0.05}


@dataclass(frozen=True)
class SignalMatch:
    signal: Signal
    score: float
    linked: bool


@dataclass(frozen=True)
class PassageMatch(Passage):
    score: float


def suggest_signals(
    caller: Caller, fragment_id: object, *, limit: int = 10
) -> tuple[list[SignalMatch], Method]:
    """Rank signals by their label, their definition and their latest `expresses` fragments."""
    fragment, mask = get_fragment(caller, fragment_id), load_caller_mask(caller)
    passage = Passage.from_fragment(fragment, mask)
    signals = _select_candidate_signals(caller.account, fragment)
    descriptions = [mask(describe_signal(signal)) for signal in signals]
    method = select_method(passage.quotation)
    vectorizer = Vectorizer(descriptions, method)
    # One sentence of a long fragment may be all that matches a signal.
    sentences = [span.text for span in split_sentences(passage.quotation)[:MAX_SENTENCE_COUNT]]
    vectors = vectorizer.encode_texts([passage.text, *sentences])
    similarities = (vectorizer.encode_texts(descriptions) @ vectors.T).max(axis=1)
    scores = dict(zip(signals, similarities.tolist(), strict=True))
    top_signals = sorted(signals, key=lambda signal: -scores[signal])[:MAX_RERANKED_SIGNALS]
    for signal, examples in _load_examples(caller.account, top_signals, mask, fragment).items():
        similarity = float((vectorizer.encode_texts(examples) @ vectors[0]).max(initial=0))
        # Examples only raise a score, so a new signal is not penalized for having none.
        scores[signal] += (1 - scores[signal]) * similarity / 2
    linked_ids = {link.signal_id for link in fragment.links.all()}
    return [
        SignalMatch(signal, round(min(scores[signal], 1), 3), signal.pk in linked_ids)
        for signal in sorted(signals, key=lambda signal: -scores[signal])[:limit]
        if scores[signal] >= MIN_SIMILARITY[method]
    ], method


def suggest_passages(
    caller: Caller, signal_id: object, *, limit: int = 20
) -> tuple[list[PassageMatch], Method]:
    """Rank the published fragments that are not linked to the signal."""
    signal, mask = resolve_merged_signal(caller.account, signal_id), load_mask(caller.account)
    unlinked = query_fragments(caller).exclude(pk__in=signal.links.values("fragment"))
    description, subjects = mask(describe_signal(signal)), _SubjectFilter(caller.account)
    result = retrieve_candidates(caller, description, limit=MAX_CANDIDATE_PASSAGES, among=unlinked)
    passages = [
        Passage.from_fragment(each, mask)
        for each in result.fragments
        if subjects.is_compatible(each, signal)
    ]
    method = select_method(" ".join(passage.quotation[:200] for passage in passages))
    vectorizer = Vectorizer([description], method)
    vectors = vectorizer.encode_texts([passage.text for passage in passages])
    examples = vectorizer.encode_texts(_load_examples(caller.account, [signal], mask)[signal])
    scores = vectors @ vectorizer.encode_texts([description])[0]
    scores += (1 - scores) * (vectors @ examples.T).max(axis=1, initial=0) / 2
    return [
        PassageMatch(**passages[index].fields, score=round(min(float(scores[index]), 1), 3))
        for index in (-scores).argsort(kind="stable")[:limit]
        if scores[index] >= MIN_SIMILARITY[method]
    ], method


def describe_signal(signal: Signal) -> str:
    return f"{signal.label}. {signal.definition[:400]}".strip()


class _SubjectFilter:
    """Infers which of the account's subjects a fragment is about."""

    def __init__(self, account: User) -> None:
        subjects = query_signals(account).exclude(subject="").values_list("subject", flat=True)
        self._stems = {name: set(extract_content_stems(name)) for name in subjects.distinct()}
        self._infer_subjects = cache(self._infer_uncached)

    def is_compatible(self, fragment: Fragment, signal: Signal) -> bool:
        """A fragment that names no subject is compatible with every signal."""
        subjects = self._infer_subjects(fragment)
        return not subjects or not signal.subject or signal.subject in subjects

    def _infer_uncached(self, fragment: Fragment) -> set[str]:
        if len(self._stems) < 2:
            return set()
        stems = set(extract_content_stems(f"{fragment.prompt} {fragment.content}"))
        matches = {name: stems & each for name, each in self._stems.items() if stems & each}
        # Of "Ruth Lee" and "Sam Lee", the words "Ruth Lee" name only the first.
        named = {name for name in matches if not any(matches[name] < m for m in matches.values())}
        links = fragment.links.exclude(signal__subject="")
        return named or set(links.values_list("signal__subject", flat=True))


def _select_candidate_signals(account: User, fragment: Fragment) -> list[Signal]:
    active = query_signals(account).filter(status=Signal.Status.ACTIVE)
    subjects, terms = _SubjectFilter(account), extract_terms(fragment.content)
    signals = [
        s for s in active.order_by("-created_at", "pk") if subjects.is_compatible(fragment, s)
    ]
    signals.sort(key=lambda signal: -len(terms & extract_terms(describe_signal(signal))))
    return signals[:MAX_CANDIDATE_SIGNALS]


def _load_examples(
    account: User, signals: list[Signal], mask: Mask, excluded: Fragment | None = None
) -> defaultdict[Signal, list[str]]:
    links = query_expressing_links(account).filter(signal__in=signals).exclude(fragment=excluded)
    links = select_latest_per_signal(links, EXAMPLES_PER_SIGNAL)
    examples = defaultdict(list)
    for link in links.select_related("signal", "fragment"):
        examples[link.signal].append(mask(link.fragment.content))
    return examples
